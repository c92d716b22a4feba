from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from transit.systems import LONG_CADENCE, MOON, PLANET

from exolab import InputError
from exolab_transit import (
    PARAMETER_NAMES,
    chi_squared,
    from_parameters,
    light_curve,
    light_curves,
    to_parameters,
    transit_duration,
)

TIME = (PLANET.period * np.arange(-1, 2)[:, None] + np.linspace(-1.5, 1.5, 147)).ravel()
ROW = to_parameters(PLANET, MOON)
ROWS = ROW * np.random.default_rng(0).normal(1, 0.001, (40, 14))
ERROR = np.random.default_rng(1).uniform(5e-5, 2e-4, len(TIME))
FLUX = np.random.default_rng(2).normal(light_curve(TIME, PLANET, MOON), ERROR)

IMPOSSIBLE = [
    ("planet_radius", -0.1), ("planet_a", 1.05), ("planet_a", -183), ("planet_b", 200),
    ("planet_period", 0), ("planet_q1", 1.1), ("planet_q1", -0.1), ("planet_q2", 1.1),
    ("planet_q2", -0.1), ("moon_radius", -0.01), ("moon_a", -1), ("moon_period", -3),
    ("moon_mass_ratio", -0.1),
    *((name, value) for name in PARAMETER_NAMES for value in (np.nan, np.inf)),
]  # fmt: skip


@pytest.mark.parametrize(("name", "value"), IMPOSSIBLE)
def test_impossible_parameters_are_refused_by_name_and_spoil_only_their_row(name, value):
    rows = np.array([ROW, ROW, ROW])
    rows[1, PARAMETER_NAMES.index(name)] = value
    with pytest.raises(InputError, match=name.replace("_", "'s ", 1)):
        from_parameters(rows[1])
    before, spoilt, after = chi_squared(TIME, FLUX, ERROR, rows)
    assert before == after < spoilt == np.inf
    assert np.isnan(light_curves(TIME, rows)).mean(axis=1).tolist() == [0, 1, 0]


@pytest.mark.parametrize("body", [PLANET, MOON])
@pytest.mark.parametrize("ecc", [-0.1, 1, 1.5])
def test_unbound_orbits_are_refused(body, ecc):
    with pytest.raises(InputError, match="ecc"):
        replace(body, ecc=ecc)


def test_a_periastron_inside_the_star_is_refused():
    with pytest.raises(InputError, match="outside the star"):
        replace(PLANET, ecc=0.999)


def test_rows_and_records_convert_both_ways():
    assert from_parameters(ROW) == (PLANET, MOON)
    turned = replace(MOON, omega=1)
    from_row = light_curves(TIME, to_parameters(PLANET, turned))[0]
    assert_array_equal(from_row, light_curve(TIME, PLANET, turned))
    with pytest.raises(InputError, match="eccentric"):
        to_parameters(PLANET, replace(MOON, ecc=0.1))


def test_a_row_that_ends_in_zeros_is_the_planet_alone():
    assert_array_equal(light_curves(TIME, np.r_[ROW[:7], [0] * 7])[0], light_curve(TIME, PLANET))


def test_the_duration_runs_from_first_to_last_contact():
    contact = transit_duration(ROW) / 2
    inside, outside = light_curve(contact * np.array([1 - 1e-5, 1 + 1e-5]), PLANET)
    assert inside < outside == 1


@pytest.mark.parametrize("exposure", [0, LONG_CADENCE])
@pytest.mark.parametrize("order", [slice(None), np.random.default_rng(3).permutation(len(TIME))])
def test_batches_agree_with_single_curves(exposure, order):
    time, flux, error = TIME[order], FLUX[order], ERROR[order]
    models = np.array([light_curve(time, *from_parameters(row), exposure) for row in ROWS])
    assert_array_equal(light_curves(time, ROWS, exposure), models)
    assert_array_equal(light_curves(np.tile(time, (len(ROWS), 1)), ROWS, exposure), models)
    expected = (((flux - models) / error) ** 2).sum(axis=1)
    assert_allclose(chi_squared(time, flux, error, ROWS, exposure), expected, rtol=1e-10)


@pytest.mark.parametrize("count", [0, 1, 7, 8, 9, 1023, 1024, 1025, 5000])
@pytest.mark.parametrize("exposure", [0, 0.3])
def test_any_number_of_samples(count, exposure):
    time = np.linspace(-0.2, 0.3, count)
    flux = light_curve(time, PLANET, MOON, exposure)
    assert flux.shape == (count,)
    assert_array_equal(flux[-9:], [light_curve(t, PLANET, MOON, exposure) for t in time[-9:]])
    assert chi_squared(time, flux + 1e-4, 1e-4, ROW, exposure) == pytest.approx([count])


def test_many_transits_of_a_short_period():
    planet = replace(PLANET, a=4, period=0.9)
    time = np.arange(50_000) * LONG_CADENCE
    folded = (time + 0.45) % 0.9 - 0.45
    assert_allclose(light_curve(time, planet), light_curve(folded, planet), rtol=0, atol=1e-8)


def test_any_kind_of_array_is_taken():
    expected = light_curve(np.array([0.0, 287.0]), PLANET)
    for time in ([0, 287], np.array([0, 287], ">f4"), np.array([0.0, 5, 287])[::2]):
        assert_array_equal(light_curve(time, PLANET), expected)
    assert light_curve(np.zeros((2, 3)), PLANET).shape == (2, 3)
    expected = chi_squared(TIME, FLUX, ERROR, ROWS)
    assert_array_equal(chi_squared(list(TIME), FLUX, ERROR, np.asfortranarray(ROWS)), expected)
    assert chi_squared(TIME, FLUX, ERROR, ROWS[:0]).shape == (0,)


def with_one(values, value, place=5):
    changed = values.copy()
    changed[place] = value
    return changed


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"time": with_one(TIME, np.nan)}, "time holds NaN"),
        ({"time": with_one(TIME, np.inf, -1)}, "time holds NaN or infinity"),
        ({"flux": with_one(FLUX, np.nan)}, "flux holds NaN"),
        ({"flux": np.ma.masked_less(FLUX, 0.99)}, "masked"),
        ({"error": with_one(ERROR, 0)}, "above 0"),
        ({"error": with_one(ERROR, -1e-4)}, "above 0"),
        ({"error": with_one(ERROR, np.inf)}, "error holds"),
        ({"error": 1e-300}, "overflows"),
        ({"flux": FLUX[1:]}, "one shape"),
        ({"parameters": ROWS[:, :13]}, r"\(k, 14\)"),
        ({"exposure": -1}, "exposure"),
        ({"exposure": np.nan}, "exposure"),
    ],
)
def test_bad_data_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        chi_squared(**{"time": TIME, "flux": FLUX, "error": ERROR, "parameters": ROWS, **changes})


def test_arguments_in_the_wrong_place_are_named():
    with pytest.raises(InputError, match="not Planet and float"):
        light_curve(TIME, PLANET, 0.02)
    with pytest.raises(InputError, match="to_parameters"):
        chi_squared(TIME, FLUX, ERROR, [PLANET])
    with pytest.raises(InputError, match="times come before"):
        light_curve(PLANET, TIME)


def test_bad_times_are_named():
    with pytest.raises(InputError, match="time holds NaN"):
        light_curve([np.nan], PLANET)
    with pytest.raises(InputError, match="shape"):
        light_curves(np.zeros((3, 5)), ROWS)


def test_threads_change_no_result(monkeypatch):
    rows = np.tile(ROWS, (100, 1))
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    expected = chi_squared(TIME[::-1], FLUX[::-1], ERROR[::-1], rows)
    models = light_curves(TIME, rows)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    with ThreadPoolExecutor(4) as pool:
        calls = [
            pool.submit(chi_squared, TIME[::-1], FLUX[::-1], ERROR[::-1], rows) for _ in range(8)
        ]
        assert_array_equal(light_curves(TIME, rows), models)
    for call in calls:
        assert_array_equal(call.result(), expected)
