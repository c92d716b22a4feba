"""Eccentric orbits, and a moon whose period is known."""

import numpy as np
import pytest

from exolab_search import Prior, bayes_factor, delta_bic, posterior
from exolab_transit import ECCENTRIC_NAMES, from_parameters, light_curve, light_curves

ECCENTRIC_MOON = {"radius": 0.04, "period": 2.1, "a": 1.2, "ecc": 0.5, "omega": 1.0}


def test_an_eccentric_moon_is_fitted_where_the_prior_offers_it(observe):
    seen = observe(moon=ECCENTRIC_MOON, transits=range(8), reach=0.8)
    circular = seen.run(delta_bic)
    fit = seen.run(delta_bic, prior=Prior(moon_eccentricity=(0, 0.7)))
    assert fit.chi2_moon < seen.true_chi2 < circular.chi2_moon - 20
    assert fit.moon.ecc == pytest.approx(0.5, abs=0.1)
    assert seen.chi2(fit.planet, fit.moon) == pytest.approx(fit.chi2_moon)


def test_a_planet_of_known_eccentricity_gets_its_true_distance(observe):
    seen = observe(moon=None, planet={"ecc": 0.4, "omega": np.pi / 2}, error=3e-5)
    prior, duration = Prior(planet_eccentricity=0.4, planet_omega=90), {"duration": 0.28}
    planet = seen.run(delta_bic, prior=prior, **duration).planet_alone
    assert (planet.ecc, planet.a) == (0.4, pytest.approx(120, rel=0.03))
    assert seen.run(delta_bic, **duration).planet_alone.a > 170


def test_free_eccentricities_leave_the_evidence_of_a_lone_planet_as_it_is(observe):
    seen = observe(moon=None)
    prior = Prior(planet_eccentricity=(0, 0.5), moon_eccentricity=(0, 0.5))
    circular = seen.run(bayes_factor).ln_bayes_factor
    assert seen.run(bayes_factor, prior=prior).ln_bayes_factor == pytest.approx(circular, abs=0.6)


def test_eccentric_samples_have_18_columns_that_give_the_same_light_curves(observe):
    seen = observe(transits=[0, 1], cadence=0.04)
    prior = Prior(planet_eccentricity=(0, 0.5), moon_eccentricity=(0, 0.5))
    found = seen.run(posterior, prior=prior, max_steps=500)
    assert list(found.summary()["parameters"]) == list(ECCENTRIC_NAMES)
    assert np.median(found.columns["moon_radius"]) == pytest.approx(0.03, abs=0.003)
    row = found.samples[0]
    expected = light_curve(seen.time, *from_parameters(row))
    assert light_curves(seen.time, row)[0] == pytest.approx(expected, abs=1e-12)


def test_a_fixed_period_is_kept_and_the_true_one_raises_the_evidence(observe):
    seen = observe(moon={"radius": 0.014, "mass_ratio": 1e-4})
    prior = Prior(moon_period=seen.moon.period)
    fit = seen.run(delta_bic, prior=prior)
    assert (fit.moon.period, fit.chi2_moon < seen.true_chi2) == (seen.moon.period, True)
    true, free, wrong = (
        seen.run(bayes_factor, prior=one).ln_bayes_factor
        for one in (prior, Prior(), Prior(moon_period=7.22))
    )
    assert true > free > wrong


@pytest.mark.parametrize("omega", [(0, 360), 90])
def test_an_eccentricity_that_the_planet_cannot_have_makes_no_moon(observe, omega):
    seen = observe(moon=None, planet={"a": 15, "period": 10}, transits=[0, 1, 2], reach=0.6)
    result = seen.run(bayes_factor, prior=Prior(planet_eccentricity=0.9, planet_omega=omega))
    assert -np.inf < result.ln_bayes_factor < 1
