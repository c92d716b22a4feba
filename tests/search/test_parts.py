import numpy as np
import pytest
from scipy.special import logsumexp

from exolab_search import Noise, Prior
from exolab_search.importance import Sample
from exolab_search.linear import LinearPlanet
from exolab_search.photometry import Ephemeris, Photometry
from exolab_search.planet import fit_planet
from exolab_search.problem import Problem
from exolab_search.scan import Scan
from exolab_search.space import IMPACT, MASS, MOON_RADIUS, PLANET, TILT, folded


def red(lag):
    return 3e-4**2 * np.exp(-lag / 0.4)


def problem_of(seen, noise):
    photometry = Photometry.checked(seen.time, seen.flux, seen.error)
    catalogue = Ephemeris(period=seen.planet.period, epoch=seen.planet.t0, duration=0.42)
    return Problem.around_transits(photometry, catalogue, Prior(), noise, 0)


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
    problem = problem_of(observe(moon=None, transits=[0, 1, 4]), noise)
    planet = LinearPlanet(problem, fit_planet(problem).points[0])
    scan = Scan(planet, np.random.default_rng(0))
    scan.extend(400)
    points = scan.points.copy()
    points[:, PLANET] = planet.stepped(scan.shifts).clip(0, 1)
    exact = (problem.chi2(planet.point[None]) - problem.chi2(points)) / 2
    faint = (points[:, MOON_RADIUS] > 0.05) & (points[:, MOON_RADIUS] < 0.2) & (scan.scores > -5)
    faint &= points[:, MASS] < 0.5
    assert np.ptp(scan.scores[faint]) > 4
    assert np.median(np.abs(exact - scan.scores)[faint]) < 0.3


def test_folding_leaves_the_light_curve_as_it_is(observe):
    problem = problem_of(observe(), Noise())
    points = np.random.default_rng(0).random((40, 14))
    points[:, [IMPACT, TILT]] -= 0.5
    assert np.isfinite(problem.space.ln_prior(folded(points))).all()
    assert problem.models(folded(points)) == pytest.approx(problem.models(points), abs=1e-9)


def test_the_importance_sampler_integrates_a_narrow_peak_without_bias():
    estimates = []
    for seed in range(10):
        sample = Sample(6, np.random.default_rng(seed))
        for count in (200, 200, 300, 500, 800):
            offsets = (sample.propose(count) - 0.3) / 0.05
            sample.record(-(offsets**2).sum(axis=1) / 2 - 6 * np.log(0.05 * np.sqrt(2 * np.pi)))
        estimates.append(np.exp(logsumexp(sample.ln_weights)))
    assert np.mean(estimates) == pytest.approx(1, abs=0.15)
