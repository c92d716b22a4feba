import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import exolab
import exolab.testing
from exolab_transit import EARTH_RADIUS, PARAMETER_NAMES, Planet, light_curves

NAMES = ("paper-1", "paper-2", "paper-3", "paper-general", "physical")
FLAWS = {"red_noise": [50, 200], "gaps": 0.2}
ARRAYS = ("time", "flux", "error", "mask", "period", "epoch", "duration")
FAR_INDICES = np.array([2**42, 7, 2**40 + 1, 0, 7, 2**42 - 1])


def build(name, **options):
    return exolab.build("simulator", name, **options)


def simulate(simulator, count, *, windowed=True):
    return simulator.simulate(5, np.arange(count), windowed=windowed)


def rows_of(truth):
    return np.nan_to_num(np.column_stack([truth.parameters[name] for name in PARAMETER_NAMES]))


def residuals(curves, truth):
    return curves.flux - light_curves(curves.time, rows_of(truth), curves.exposure)


def assert_same_curves(one, other, names=ARRAYS):
    for name in names:
        assert_array_equal(getattr(one, name), getattr(other, name))


@pytest.fixture(params=[*NAMES, "flawed"])
def simulator(request):
    return build("physical", **FLAWS) if request.param == "flawed" else build(request.param)


@pytest.mark.parametrize("name", NAMES)
def test_conformance(name):
    exolab.testing.check_component("simulator", name)


def test_a_curve_depends_only_on_seed_and_index(simulator):
    together, _ = simulator.simulate(2**32 - 1, FAR_INDICES, windowed=True)
    for row, index in enumerate(FAR_INDICES):
        alone, _ = simulator.simulate(2**32 - 1, np.array([index]), windowed=True)
        assert_same_curves(alone, together[row])
    others, _ = simulator.simulate(0, FAR_INDICES, windowed=True)
    assert len(np.unique(np.vstack([together.flux, others.flux]), axis=0)) == 10
    assert len(simulate(simulator, 0)[0]) == 0


def test_windows_are_cut_from_the_full_curves_and_hold_all_the_signal(simulator):
    full, truth = simulate(simulator, 200, windowed=False)
    windowed, _ = simulate(simulator, 200)
    assert_same_curves(windowed, full.cut(simulator.window))
    assert windowed.sample_count == full.flux.shape[1]
    assert simulator.prior.signal_reach() < simulator.window.reach * simulator.window.cadence
    model = light_curves(full.time, rows_of(truth), full.exposure)
    assert np.all(np.delete(model, simulator.window.indices, axis=1) == 1)
    assert np.all(model[:, simulator.window.indices].min(axis=1) < 1)


def test_labels_are_balanced_and_are_not_the_parity():
    _, truth = simulate(build("paper-1"), 4000)
    assert np.all(truth.has_moon.reshape(-1, 2).sum(axis=1) == 1)
    assert truth.has_moon[::2].mean() == pytest.approx(0.5, abs=0.04)
    assert_array_equal(np.isnan(truth.parameters["moon_radius"]), ~truth.has_moon)


def test_nothing_but_the_flux_depends_on_the_label(simulator, monkeypatch):
    curves, truth = simulate(simulator, 50)
    monkeypatch.setattr(type(simulator.prior), "moons", lambda self, planets, unit: 0 * unit)
    moonless, _ = simulate(simulator, 50)
    assert_same_curves(curves, moonless, set(ARRAYS) - {"flux"})
    assert_array_equal((curves.flux != moonless.flux).any(axis=1), truth.has_moon)


@pytest.mark.parametrize("name", NAMES)
def test_the_flux_is_the_true_model_with_independent_gaussian_noise(name):
    curves, truth = simulate(build(name), 400)
    assert_array_equal(curves.error[:, 0], truth.parameters["noise"])
    noise = residuals(curves, truth) / curves.error
    assert stats.kstest(noise.ravel(), "norm").pvalue > 0.001
    for products in (noise[1:] * noise[:-1], noise[:, 1:] * noise[:, :-1], noise**2 - 1):
        assert abs(products.mean()) < 4 * products.std() / np.sqrt(products.size)


@pytest.mark.parametrize(
    ("name", "options", "minutes"),
    [("paper-1", {}, 0), ("paper-general", {}, 0), ("physical", {"cadence": 60}, 60)],
)
def test_the_stated_exposure_is_that_of_the_flux(name, options, minutes):
    curves, truth = simulate(build(name, noise=0.001, **options), 4)
    assert curves.exposure == pytest.approx(minutes / 1440)
    assert np.abs(residuals(curves, truth)).max() < 1e-8


def test_set_1_is_the_papers():
    simulator = build("paper-1")
    curves, truth = simulate(simulator, 2000)
    assert curves.flux.shape == (2000, 324)
    assert simulator.prior.fixed_planet == Planet(
        radius=0.11, a=183, b=0, t0=0, period=287, q1=0.6, q2=0.4
    )
    time = simulate(simulator, 1, windowed=False)[0].time.reshape(4, 2449)
    assert_allclose(time, 287 * np.arange(4)[:, None] + (np.arange(2449) - 1224) * 29.4 / 1440)
    radius, a, phase, period, mass_ratio, *tilts = rows_of(truth)[truth.has_moon, 7:].T
    assert (set(a), set(period), np.any(tilts)) == ({2.055}, {0.5523}, False)
    assert_allclose(mass_ratio, 0.0942 * (radius / 0.04584) ** 3)
    units = (
        (radius / EARTH_RADIUS - 0.25) / 4.75,
        phase / (2 * np.pi),
        (curves.error[:, 0] * 1e6 - 25) / 475,
    )
    assert all(stats.kstest(unit, "uniform").pvalue > 0.001 for unit in units)


@pytest.mark.parametrize(
    ("name", "options", "radii", "noises"),
    [
        ("paper-2", {}, np.arange(0.25, 5, 0.5), [100]),
        ("paper-2", {"moon_radius": 0.75}, [0.75], [100]),
        ("paper-3", {}, [1], np.arange(25, 500, 50)),
        ("paper-3", {"noise": 375}, [1], [375]),
    ],
)
def test_subsets(name, options, radii, noises):
    simulator = build(name, **options)
    _, truth = simulate(simulator, 600)
    assert_allclose(
        np.unique(truth.parameters["moon_radius"][truth.has_moon]) / EARTH_RADIUS, radii
    )
    assert_allclose(np.unique(truth.parameters["noise"]) * 1e6, noises)
    assert simulator.window == build("paper-1").window


def test_the_general_set_fills_table_7():
    simulator = build("paper-general")
    _, truth = simulate(simulator, 4000)
    low = np.array(
        [0.065, 49.5, -1, 0, 200, 0.4, 0.4, 0.0065, 0.00215, 0, 0.5, 0.001, -np.pi, -np.pi]
    )
    high = np.array(
        [0.126, 281.7, 1, 0, 300, 0.6, 0.6, 0.0504, 1.075, 2 * np.pi, 10, 0.2, np.pi, np.pi]
    )
    rows = rows_of(truth)[truth.has_moon]
    assert np.all(np.abs([rows.min(axis=0) - low, rows.max(axis=0) - high]) <= (high - low) / 100)
    assert simulator.prior.fixed_planet is None


def test_physical_systems_obey_kepler_roche_and_hill():
    simulator = build("physical", star_mass=1, planet_mass=317.8)
    _, truth = simulate(simulator, 1000)
    _, a, _, _, period, _, _, radius, moon_a, _, moon_period, ratio, *_ = rows_of(truth)[
        truth.has_moon
    ].T
    au, jupiter_mass = 215.032, 1 / 1047.6
    assert_allclose((a / au) ** 3, (period / 365.257) ** 2, rtol=1e-4)
    assert_allclose(
        (moon_a / au) ** 3, (moon_period / 365.257) ** 2 * jupiter_mass * (1 + ratio), rtol=1e-3
    )
    assert 2 <= np.min(moon_a / (2.44 * radius / np.cbrt(ratio))) < 2.1
    assert 0.47 < np.max(moon_a / (a * np.cbrt(jupiter_mass / 3))) <= 0.49


def test_the_physical_prior_infers_each_star_from_its_planet():
    prior = build("physical").prior
    unit = np.random.default_rng(0).random((50, 7))
    planets = prior.planets(unit)
    assert_allclose(prior.star_masses(planets), prior.star_mass.uniform(unit[:, 1]))
    assert_allclose(prior.moons(planets[0], unit), prior.moons(planets[[0] * 50], unit))


def test_red_noise_has_its_size_and_timescale():
    curves, truth = simulate(build("physical", noise=0.01, red_noise=200, red_timescale=0.2), 300)
    noise = residuals(curves, truth) / 200e-6
    assert noise.std() == pytest.approx(1, abs=0.02)
    assert np.mean(noise[:, 10:] * noise[:, :-10]) == pytest.approx(
        np.exp(-10 * curves.exposure / 0.2), abs=0.03
    )


def test_gaps_have_their_share_and_length():
    curves, _ = simulate(build("physical", gaps=0.1), 300, windowed=False)
    assert curves.mask.mean() == pytest.approx(0.1, abs=0.01)
    assert np.all(curves.flux[curves.mask] == 1)
    length = curves.mask.sum() / (np.diff(curves.mask).sum() / 2) * curves.exposure
    assert length == pytest.approx(0.25 / 0.9, rel=0.1)


def test_options_survive_a_stored_config_and_a_worker(simulator):
    prior = simulator.prior
    assert type(prior).model_validate_json(prior.model_dump_json()) == prior
    assert_same_curves(
        simulate(pickle.loads(pickle.dumps(simulator)), 2)[0], simulate(simulator, 2)[0]
    )


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("paper-1", {"noise": -5}, "noise: should lie between"),
        ("paper-1", {"noise": float("nan")}, "noise: should lie between"),
        ("paper-1", {"noise": [500, 25]}, "lower end first"),
        ("paper-1", {"noise": [1, 2, 3]}, r"a number or \[low, high\]"),
        ("paper-1", {"moon_radius": "big"}, "moon_radius: should be a number"),
        ("paper-2", {"moon_radius": [1, 2]}, "a number or 'subsets'"),
        ("paper-general", {"moon_a": 100}, "hit the star"),
        ("paper-general", {"period": 10_000}, "longer than"),
        ("physical", {"period": 2}, "no room for a moon"),
        ("physical", {"moon_radius": 9}, "must not exceed"),
        ("physical", {"planet_mass": 5}, "outweigh"),
        ("physical", {"baseline": 60}, "overlap"),
        ("physical", {"transits": 1000, "cadence": 1}, "limit"),
    ],
)
def test_bad_options_are_explained(name, options, message):
    with pytest.raises(exolab.InputError, match=message):
        build(name, **options)
