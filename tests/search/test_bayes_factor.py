import numpy as np
import pytest
from scipy.special import logsumexp

from exolab_search import Ephemeris, Noise, Prior, bayes_factor, delta_bic
from exolab_search.model.parameters import TILT, ParameterSpace
from exolab_transit import chi_squared


@pytest.mark.parametrize("transits", [[0], [0, 1, 3]])
def test_it_agrees_with_an_average_over_the_prior(observe, transits):
    seen = observe(transits=transits, cadence=0.06, error=1.5e-3, moon={"radius": 0.025})
    prior = Prior(planet_radius=(0.085, 0.095), duration_factor=1.1, timing=0.03)
    located = seen.run(delta_bic, prior=prior, duration=0.4).planet_alone
    space = ParameterSpace(
        prior,
        Ephemeris(period=located.period, epoch=located.t0, duration=0.4),
        transits[-1] // 2,
        transits[-1],
    )
    points = np.random.default_rng(0).random((600_000, 14))
    points[:, TILT] = np.arccos(points[:, TILT]) / (np.pi / 2)
    alone, with_moon = (
        logsumexp(-chi_squared(seen.time, seen.flux, seen.error, space.at_epoch(drawn)) / 2)
        for drawn in (points[:, :7], points)
    )
    result = seen.run(bayes_factor, prior=prior, duration=0.4, precision=0.07)
    assert result.ln_bayes_factor == pytest.approx(with_moon - alone, abs=0.3)


def test_a_moon_that_cannot_show_has_no_evidence_either_way(observe):
    prior = Prior(moon_radius=(0, 1e-3), mass_ratio=(1e-9, 1e-8))
    assert observe().run(bayes_factor, prior=prior).ln_bayes_factor == pytest.approx(0, abs=0.1)


def test_a_planet_alone_counts_against_a_moon_and_a_clear_moon_is_decisive(observe):
    assert observe(moon=None).run(bayes_factor).ln_bayes_factor < 0
    seen = observe()
    fit, evidence = seen.run(delta_bic), seen.run(bayes_factor)
    occam_penalty = (fit.chi2_planet - fit.chi2_moon) / 2 - evidence.ln_bayes_factor
    assert 10 < occam_penalty < 40


def test_seeds_agree_on_a_marginal_moon_within_the_stated_error(observe):
    seen = observe(moon={"radius": 0.0108, "mass_ratio": 0.001})
    results = [seen.run(bayes_factor, seed=seed) for seed in range(5)]
    values = [result.ln_bayes_factor for result in results]
    assert 0 < np.mean(values) < 10
    assert 0 < np.std(values, ddof=1) < 1.5 * max(result.error for result in results) < 0.4
    assert seen.run(bayes_factor, seed=0) == results[0]


@pytest.mark.parametrize("search", [bayes_factor, delta_bic])
@pytest.mark.parametrize("radius", [0.0, 0.7])
def test_a_planet_outside_the_prior_gives_finite_figures(observe, search, radius):
    result = observe(planet={"radius": radius}, moon=None, transits=[0, 1]).run(search)
    assert all(np.isfinite(value) for value in vars(result).values() if isinstance(value, float))


def test_trends_fake_a_moon_unless_they_are_marginalised(observe):
    seen = observe(moon=None)
    slopes = np.outer([4e-4, -5e-4, 6e-4, 3e-4], np.linspace(-1, 1, seen.time.size // 4)).ravel()
    sloped = seen.flux + slopes - 1e-4
    assert seen.run(bayes_factor, flux=sloped, noise=Noise()).ln_bayes_factor > 10
    level, tilted = (
        seen.run(bayes_factor, flux=flux, noise=Noise(trend=1)) for flux in (seen.flux, sloped)
    )
    assert tilted.ln_bayes_factor == pytest.approx(level.ln_bayes_factor, abs=0.4)
    assert tilted.ln_bayes_factor < 0


def test_red_noise_fakes_a_moon_unless_it_is_marginalised(observe):
    def covariance(lag):
        return 2.5e-4**2 * np.exp(-lag / 0.3)

    alone, with_moon = observe(moon=None), observe(moon={"radius": 0.045})
    root = np.linalg.cholesky(covariance(np.abs(alone.time[:, None] - alone.time)))
    red = root @ np.random.default_rng(1).standard_normal(alone.time.size)
    noise = Noise(trend=0, covariance=covariance)
    assert alone.run(bayes_factor, flux=alone.flux + red, noise=Noise()).ln_bayes_factor > 10
    assert alone.run(bayes_factor, flux=alone.flux + red, noise=noise).ln_bayes_factor < 2
    assert with_moon.run(bayes_factor, flux=with_moon.flux + red, noise=noise).ln_bayes_factor > 10
    assert alone.run(delta_bic, flux=alone.flux + red, noise=noise).delta_bic > 0
