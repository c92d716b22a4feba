from dataclasses import astuple, replace

import astropy.units as u
import numpy as np
import pytest
from astropy.table import MaskedColumn
from astropy.time import Time
from transit.systems import MOON, PLANET

import exolab
from exolab import InputError
from exolab_transit import (
    Range,
    chi_squared,
    light_curve,
    light_curves,
    sky_positions,
    to_parameters,
)

TIME = PLANET.t0 + np.linspace(-0.5, 0.5, 50)
HOURS = 24 * TIME * u.hour
ROW = to_parameters(PLANET, MOON)
PPM = u.Unit(1e-6)


def test_records_convert_their_fields():
    planet = replace(
        PLANET, period=PLANET.period * 24 * u.hour, radius=PLANET.radius * 100 * u.percent
    )
    moon = replace(MOON, phase=np.degrees(MOON.phase) * u.deg, period=MOON.period * 1440 * u.min)
    assert astuple(planet) + astuple(moon) == pytest.approx(astuple(PLANET) + astuple(MOON))
    with pytest.raises(InputError, match="planet's radius is in earthRad"):
        replace(PLANET, radius=1 * u.R_earth)
    with pytest.raises(InputError, match="planet's period must be one number"):
        replace(PLANET, period=[1, 2] * u.day)


def test_arrays_are_converted():
    flux = light_curve(TIME, PLANET, MOON, 0.02)
    assert flux.min() < 0.999
    np.testing.assert_allclose(light_curve(HOURS, PLANET, MOON, 28.8 * u.min), flux)
    np.testing.assert_allclose(light_curves([HOURS], ROW, 28.8 * u.min)[0], flux)
    np.testing.assert_allclose(sky_positions(HOURS, PLANET), sky_positions(TIME, PLANET), atol=1e-9)
    found = chi_squared(HOURS, 100 * (flux + 1e-4) * u.percent, 100 * PPM, ROW, 28.8 * u.min)
    assert found == pytest.approx([50])


def test_dates_need_a_date_for_t0():
    dates = Time(2457000, TIME, format="jd")
    dated = replace(PLANET, t0=Time(2457000, PLANET.t0, format="jd"))
    np.testing.assert_allclose(light_curve(dates, dated), light_curve(TIME, PLANET))
    with pytest.raises(InputError, match="t0 must be a date"):
        light_curve(dates, PLANET)


@pytest.mark.parametrize("name", ["time", "flux", "error"])
def test_masked_samples_never_count(name):
    data = {"time": TIME, "flux": np.ones(50), "error": np.ones(50)}
    data[name] = MaskedColumn(data[name], mask=np.arange(50) == 3)
    with pytest.raises(InputError, match=f"{name} .* is masked"):
        chi_squared(**data, parameters=ROW)


def test_options_are_converted():
    given = {"period": [2400, 4800] * u.hour, "noise": (50 * PPM, 0.01 * u.percent)}
    prior = exolab.build("simulator", "physical", **given, cadence=0.5 * u.hour).prior
    found = (*astuple(prior.period)[:2], *astuple(prior.noise)[:2], prior.cadence)
    assert found == pytest.approx((100, 200, 50, 100, 30))


@pytest.mark.parametrize(
    ("name", "options", "problem"),
    [
        ("physical", {"period": 100 * u.km}, "period.*km"),
        ("physical", {"gaps": 0.1, "gap_length": 0.001}, "gap_length"),
        ("paper-2", {"moon_radius": Range(1, 2, 3)}, "steps"),
    ],
)
def test_options_that_cannot_be_honoured_are_refused(name, options, problem):
    with pytest.raises(InputError, match=problem):
        exolab.build("simulator", name, **options)
