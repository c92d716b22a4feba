"""Impostors that beat their controls, each of which one of the verdict's tests must catch."""

from dataclasses import replace

import numpy as np

import exolab
from exolab_transit import light_curve
from exolab_vet.significance.comparison import Comparison
from exolab_vet.significance.controls import Controls
from exolab_vet.significance.verdict import judge

HOURS = np.array([7, -7, 8, -6, 7])


def numbers(sky):
    """Of five transits: with three, a moon can explain any times."""
    return np.rint((sky.time - 210) / 20).astype(int).clip(0, 4)


def bumps(sky, hours, days):
    """Gaussians of height 1 and this width, at these hours from the five mid-transits."""
    since = sky.time - 210 - 20 * numbers(sky) - hours[numbers(sky)] / 24
    return np.exp(-0.5 * (since / days) ** 2)


def failed(sky, added=0.0, moon=None, delays=(0, 0, 0, 0, 0)):
    planet, time = replace(sky.planet, a=25, period=20), sky.time - np.take(delays, numbers(sky))
    flux = sky.flux(radius=0) * light_curve(time, planet, moon, 0.0204) + added
    options = sky.ephemeris | {"period": 20, "files": [sky.write(sky.time, flux)]}
    target = exolab.build("task", "vet", **options).target
    verdict, outcomes = judge(Comparison(target, 0), Controls([0.0] * 99))
    assert verdict == "inconclusive"
    return [outcome.test for outcome in outcomes if not outcome.passed]


def test_a_moon_that_cannot_explain_the_transit_times(sky):
    assert "free transit times" in failed(sky, moon=sky.moon, delays=(0, 0.2, -0.2, 0.1, 0.3))


def test_a_wave_that_a_spline_follows_and_a_parabola_does_not(sky):
    assert "other trends" in failed(sky, -3e-3 * bumps(sky, 0 * HOURS, 0.3))


def test_wiggles_that_rise_more_than_they_dip(sky):
    wiggles = 1.5 * bumps(sky, HOURS, 0.06) - bumps(sky, -HOURS, 0.06)
    assert "dips, not bumps" in failed(sky, 9e-4 * wiggles)
