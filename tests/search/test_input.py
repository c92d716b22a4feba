import numpy as np
import pytest
from astropy import units
from astropy.time import Time

from exolab import InputError
from exolab_search import Noise, Prior, bayes_factor, delta_bic, posterior


def spoiled(values, value):
    return np.where(np.arange(values.size) == 7, value, values)


MISTAKES = {
    "no samples with a finite": lambda seen: {"flux": np.nan * seen.flux},
    "period is in m": lambda seen: {"period": 3 * units.m},
    "array of numbers": lambda seen: {"error": "small"},
    "must be positive": lambda seen: {"error": spoiled(np.ones(seen.time.size), 0)},
    "of one length": lambda seen: {"flux": seen.flux[1:]},
    "one-dimensional": lambda seen: {"time": seen.time[None], "flux": seen.flux[None]},
    "has no samples": lambda seen: {"time": [], "flux": []},
    "must be 1 out of transit": lambda seen: {"flux": seen.flux - 1},
    "No samples lie in transit": lambda seen: {"epoch": seen.planet.t0 + 30},
    "in hours, it is 0.425 days": lambda seen: {"duration": 10.2},
    "period must be a positive": lambda seen: {"period": -3},
    "epoch must be a finite": lambda seen: {"epoch": np.nan},
    "exposure must be zero or more": lambda seen: {"exposure": -1},
    "outlasts the step": lambda seen: {"exposure": 29.4},
    "cannot hold a moon": lambda seen: {"prior": Prior(shortest_period=100)},
    "exolab_search.Prior": lambda seen: {"prior": {"timing": 2}},
    "in the flux's unit": lambda seen: {"error": 200},
    "times its errors": lambda seen: {"error": seen.error / 2},
    "beside the transits is not 1": lambda seen: {"flux": seen.flux - 2e-4},
    "positive number of days, not None": lambda seen: {"period": None},
    "exolab_search.Noise": lambda seen: {"noise": 1e-4},
    "seed must be": lambda seen: {"seed": -1},
    "not finite at every lag": lambda seen: {"noise": Noise(covariance=lambda lag: lag * np.nan)},
}


@pytest.mark.parametrize("search", [delta_bic, bayes_factor, posterior])
@pytest.mark.parametrize("message", MISTAKES)
def test_bad_input_is_named(observe, search, message):
    seen = observe(moon=None)
    with pytest.raises(InputError, match=message):
        seen.run(search, **MISTAKES[message](seen))


@pytest.mark.parametrize(
    ("planet", "catalogue"),
    [
        ({}, {"epoch": 2_455_010.5}),
        ({}, {"period": 154.1}),
        ({}, {"duration": 0.11}),
        ({"radius": 0.6}, {}),
    ],
)
def test_a_planet_beyond_the_prior_is_no_moon(observe, planet, catalogue):
    seen = observe(planet=planet, moon=None, reach=2)
    assert seen.run(bayes_factor, **catalogue).ln_bayes_factor < 0


def test_the_evidence_has_no_cliff_in_the_timing_option(observe):
    seen = observe(moon=None, reach=2)
    on_time = seen.run(bayes_factor).ln_bayes_factor
    for timing in (0.05, 0.99, 1.0, 1.01):
        late = seen.run(bayes_factor, epoch=2_455_010.5, prior=Prior(timing=timing))
        assert late.ln_bayes_factor == pytest.approx(on_time, abs=0.6)


@pytest.mark.parametrize(
    "ranges",
    [{"planet_radius": (0.01, 0.08)}, {"duration_factor": 1.01}, {"q1": 0.0}, {"q1": 1, "q2": 1}],
)
def test_a_prior_that_keeps_the_planet_from_its_transits_makes_no_moon(observe, ranges):
    assert observe(moon=None).run(bayes_factor, prior=Prior(**ranges)).ln_bayes_factor < 0


@pytest.mark.parametrize("noise", [None, Noise(trend=1)])
@pytest.mark.parametrize(("row", "sigmas"), [(7, -15), (62, -9), (62, 9), (50, -12), (185, -100)])
def test_a_lone_outlier_in_or_beside_a_transit_is_left_out(observe, noise, row, sigmas):
    seen = observe(moon=None)
    flux = seen.flux + sigmas * seen.error * (np.arange(seen.time.size) == row)
    result = seen.run(bayes_factor, flux=flux, noise=noise)
    assert result.outliers == (seen.time[row],)
    assert result.ln_bayes_factor < 0


def test_an_outlier_stays_if_the_data_are_to_be_taken_as_they_are_and_a_moon_has_none(observe):
    seen = observe(moon=None, transits=[0, 1])
    assert not seen.run(delta_bic, flux=spoiled(seen.flux, 0.997), noise=Noise()).outliers
    heavy = observe(moon={"radius": 0.0, "mass_ratio": 0.02}, cadence=0.04).run(delta_bic)
    assert (heavy.outliers, heavy.delta_bic < 0) == ((), True)


@pytest.mark.parametrize(
    ("search", "option"),
    [(delta_bic, "sample_count"), (bayes_factor, "precision"), (posterior, "max_steps")],
)
def test_options_out_of_range_are_named(observe, search, option):
    with pytest.raises(InputError, match=option):
        observe().run(search, **{option: 0})


@pytest.mark.parametrize(
    "ranges", [{"moon_radius": (0.5, 0.1)}, {"mass_ratio": (0, 1)}, {"longest_period": 0.2}]
)
def test_impossible_priors_are_refused(ranges):
    with pytest.raises(ValueError, match=next(iter(ranges))):
        Prior(**ranges)


def test_units_are_converted(observe):
    seen = observe(transits=[0, 1], exposure=0.02)
    plain = seen.run(delta_bic, duration=0.425)
    given = {
        "time": (seen.time * units.day).to("h"),
        "flux": 100 * seen.flux * units.percent,
        "error": 1e6 * seen.error * units.Unit(1e-6),
        "period": (seen.planet.period * units.day).to("yr"),
        "epoch": Time(seen.planet.t0, format="jd"),
        "duration": 10.2 * units.hour,
        "exposure": 28.8 * units.minute,
    }
    fit = seen.run(delta_bic, **given)
    assert fit.exposure == pytest.approx(0.02)
    assert fit.chi2_planet == pytest.approx(plain.chi2_planet, abs=0.01)
    assert Prior(shortest_period=12 * units.hour).shortest_period == 0.5


def test_rows_that_are_not_finite_are_gaps(observe):
    seen = observe(transits=[0, 1])
    error = np.full(seen.time.size, seen.error)
    columns = {"time": seen.time.copy(), "flux": np.ma.array(seen.flux, copy=True), "error": error}
    whole = {name: np.delete(values, [3, 4, 5, 6]) for name, values in columns.items()}
    columns["time"][3], columns["error"][4] = np.inf, np.nan
    columns["flux"][5], columns["flux"][6] = -np.inf, np.ma.masked
    assert seen.run(delta_bic, **columns) == seen.run(delta_bic, **whole)


@pytest.mark.parametrize("search", [delta_bic, bayes_factor])
def test_the_exposure_comes_from_the_sampling_even_if_half_is_lost(observe, search):
    seen = observe(exposure=0.02, moon=None, transits=[0, 1])
    kept = np.random.default_rng(0).random(seen.time.size) < 0.45
    data = {"time": seen.time[kept], "flux": seen.flux[kept]}
    result = seen.run(search, **data, exposure=None)
    assert result.exposure == pytest.approx(0.02)
    assert result == seen.run(search, **data, exposure=result.exposure)
    assert seen.run(search, **data, exposure=0).exposure == 0


def test_long_exposures_are_no_moon_by_default_and_each_transit_has_its_own(observe):
    slow = observe(exposure=0.04, cadence=0.04, moon=None, error=2e-5, transits=[0, 1])
    fast = observe(exposure=0.01, cadence=0.01, moon=None, error=2e-5, transits=[2])
    data = {key: np.append(getattr(slow, key), getattr(fast, key)) for key in ("time", "flux")}
    result = slow.run(bayes_factor, **data, exposure=None)
    assert result.exposure == pytest.approx((0.04, 0.04, 0.01))
    assert result.ln_bayes_factor < 0
    assert slow.run(bayes_factor, **data, exposure=0, noise=Noise()).ln_bayes_factor > 10


@pytest.mark.parametrize(("durations", "timing"), [(6, 8), (5.3, 1), (9, 1)])
def test_transits_far_from_the_catalogue_are_located(observe, durations, timing):
    seen, prior = observe(moon=None, reach=5, transits=[0, 1]), Prior(timing=timing)
    epoch = seen.planet.t0 + durations * 0.42
    assert seen.run(bayes_factor, epoch=epoch, prior=prior).ln_bayes_factor < 0


def test_half_the_true_period_is_refused(observe):
    seen = observe(moon=None, transits=[0, 0.5, 1, 1.5, 2])
    with pytest.raises(InputError, match="no transit near 2455086"):
        seen.run(bayes_factor, period=seen.planet.period / 2)


def test_a_moon_keeps_the_planet_that_the_prior_fixes(observe):
    fit = observe(moon={"a": 0.4}).run(delta_bic, prior=Prior(planet_radius=0.09, q1=0.4, q2=0.3))
    assert (fit.planet.radius, fit.planet.q1, fit.planet.q2) == (0.09, 0.4, 0.3)
    assert fit.planet_alone.radius > 0.091


def test_several_outliers_and_one_that_outweighs_the_planet(observe):
    seen, rows = observe(moon=None), [7, 50, 70]
    flux = seen.flux - 8 * seen.error * np.isin(np.arange(seen.time.size), rows)
    assert seen.run(bayes_factor, flux=flux).outliers == tuple(seen.time[rows])
    small = observe(moon=None, planet={"radius": 0.02}, transits=[0])
    result = small.run(bayes_factor, flux=spoiled(small.flux, 0.96))
    assert (result.outliers, result.ln_bayes_factor < 1) == ((small.time[7],), True)


def test_a_cadence_that_changes_within_a_transit(observe):
    slow = observe(exposure=0.02, cadence=0.02, moon=None, error=3e-5, transits=[0, 1])
    fast = observe(exposure=0.001, cadence=0.001, moon=None, error=1.3e-4, transits=[0])
    early, late = (slow.time < slow.planet.t0) | (slow.time > 2_455_100), fast.time > fast.planet.t0
    data = {
        key: np.append(getattr(slow, key)[early], getattr(fast, key)[late])
        for key in ("time", "flux")
    }
    error = np.repeat([slow.error, fast.error], [early.sum(), late.sum()])
    result = slow.run(bayes_factor, **data, error=error, exposure=None)
    assert result.exposure == pytest.approx((0.02, 0.001, 0.02), rel=1e-4)
    assert result.ln_bayes_factor < 0
