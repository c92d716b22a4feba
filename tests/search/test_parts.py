import numpy as np
import pytest
from scipy.special import logsumexp

from exolab import InputError
from exolab_search import (
    Ephemeris,
    JointSearch,
    Noise,
    Photometry,
    Prior,
    TransitFinder,
    Visit,
    delta_bic,
)
from exolab_search.model.parameters import IMPACT, MASS, MOON_RADIUS, TILT
from exolab_search.optimise.least_squares import confined
from exolab_search.scan.importance import ImportanceSampler
from exolab_search.scan.moons import Scan


def red(lag):
    return 3e-4**2 * np.exp(-lag / 0.4)


def search_of(seen, noise):
    whole = Photometry.checked(seen.time, seen.flux, seen.error, seen.exposure)
    catalogue = Ephemeris(period=seen.planet.period, epoch=seen.planet.t0, duration=0.42)
    parts = [whole[run] for run in catalogue.windows(whole.time, 5)]
    visits = [Visit(part, noise.whitening(part.time, part.error)) for part in parts]
    return JointSearch(visits, catalogue, Prior())


@pytest.mark.parametrize(("count", "tolerance"), [(1, 1e-6), (150, 1e-3), (1500, 0.02)])
def test_whitening_is_the_inverse_covariance(count, tolerance):
    random = np.random.default_rng(0)
    time, error = np.sort(random.uniform(0, 3, count)), random.uniform(2e-4, 5e-4, count)
    covariance = np.diag(error**2) + red(np.abs(time[:, None] - time)) + 1
    residuals = np.linalg.cholesky(covariance) @ random.standard_normal(count)
    whitening = Noise(trend=0, covariance=red).whitening(time, error)
    expected = residuals @ np.linalg.solve(covariance, residuals)
    assert np.sum(whitening(residuals) ** 2) == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize("noise", [Noise(), Noise(trend=1, covariance=red)])
def test_the_scans_scores_are_close_to_the_exact_likelihood(observe, noise):
    search = search_of(observe(moon=None, transits=[0, 1, 4]), noise)
    scan = Scan(search.likelihood, search.alone.best, np.random.default_rng(0))
    likelihood, planet, points = search.likelihood, scan.planet, scan.points.copy()
    points[:, :7] = planet.stepped(scan.shifts).clip(0, 1)
    exact = (likelihood.chi2(planet.point[None]) - likelihood.chi2(points)) / 2
    faint = (points[:, MOON_RADIUS] > 0.05) & (points[:, MOON_RADIUS] < 0.2) & (scan.scores > -5)
    faint &= points[:, MASS] < 0.5
    assert np.ptp(scan.scores[faint]) > 4
    assert np.median(np.abs(exact - scan.scores)[faint]) < 0.5


def test_reflecting_into_the_prior_leaves_the_light_curve_as_it_is(observe):
    likelihood = search_of(observe(), Noise()).likelihood
    points = np.random.default_rng(0).random((40, 14))
    points[:, [IMPACT, TILT]] -= 0.5
    inside = confined(likelihood.space, points)
    assert np.isfinite(likelihood.space.ln_prior(inside)).all()
    assert likelihood.models(inside) == pytest.approx(likelihood.models(points), abs=1e-9)


def test_the_importance_sampler_integrates_a_narrow_peak_without_bias():
    estimates = []
    for seed in range(10):
        sample = ImportanceSampler(6, np.random.default_rng(seed))
        for count in (200, 200, 300, 500, 800):
            offsets = (sample.propose(count) - 0.3) / 0.05
            sample.record(-(offsets**2).sum(axis=1) / 2 - 6 * np.log(0.05 * np.sqrt(2 * np.pi)))
        estimates.append(np.exp(logsumexp(sample.ln_weights)))
    assert np.mean(estimates) == pytest.approx(1, abs=0.15)


def test_one_light_curve_is_the_joint_search_of_its_transits(observe):
    seen = observe(transits=[0, 1])
    joint, single = search_of(seen, Noise()).delta_bic(), seen.run(delta_bic, duration=0.42)
    assert joint.delta_bic == pytest.approx(single.delta_bic, abs=0.05)
    assert joint.chi2_planet == pytest.approx(single.chi2_planet)


def test_binning_a_visit_keeps_the_chi_squared_of_a_smooth_signal(observe):
    [visit] = search_of(
        observe(transits=[0], cadence=0.002), Noise(trend=1, covariance=red)
    ).likelihood.visits
    dip = visit.with_flux(visit.model(observe().planet))
    assert len(dip.binned(0.42, 0.002).samples) == len(dip.samples) / 4
    assert dip.binned(0.42, 0.002).chi2(1) == pytest.approx(dip.chi2(1), rel=0.15)


def test_the_finder_gives_each_transits_delay_and_the_depth(observe):
    seen = observe(moon=None, transits=[0, 2], planet={"period": 153.8})
    catalogue = Ephemeris(period=153.7, epoch=seen.planet.t0 - 0.1, duration=0.42)
    visits, delays = search_of(seen, Noise()).likelihood.visits, np.linspace(-0.5, 0.5, 101)
    finder = TransitFinder(visits, catalogue.trial_planet(), delays)
    found, depth = finder.each_transit(np.linspace(0.1, 2, 20), 0 * delays)
    assert found == pytest.approx({0: 0.1, 2: 0.3})
    assert depth == pytest.approx(0.8, abs=0.11)


def test_visits_have_the_exposure_of_their_sampling_and_come_in_order(observe):
    seen = observe(transits=[0, 1])
    whole = Photometry.checked(seen.time, seen.flux, seen.error)
    assert whole.exposure == pytest.approx(0.02)
    search = search_of(seen, Noise())
    both = Visit(whole, Noise().whitening(whole.time, whole.error))
    for visits in ([], search.likelihood.visits[::-1], [both]):
        with pytest.raises(InputError, match="in order of time, each around a single transit"):
            JointSearch(visits, search.ephemeris, Prior())
