"""How a planet changes to make room for a moon, where that is too much for a linear step."""

import numpy as np

from exolab import FloatArray
from exolab_search.model.parameters import MIDTIME, PERIOD, PHASE, RADIUS, ParameterSpace
from exolab_transit import by_name

SLOWEST = 0.3
"""The least speed of the planet, as a share of its barycentre's, that Newton's method assumes."""


def depth_compensated(space: ParameterSpace, points: FloatArray) -> FloatArray:
    """Points with a smaller planet where a close moon deepens the transit."""
    system, points = by_name(space.parameters(points)), points.copy()
    added = (system["moon_radius"] / system["planet_radius"]) ** 2
    shrinking = np.log1p(added * np.exp(-(system["moon_a"] ** 2))) / 2
    points[:, RADIUS] -= shrinking / max(np.ptp(np.log(space.prior.planet_radius)), 1e-3)
    return points


def timing_compensated(space: ParameterSpace, points: FloatArray, seen: list[int]) -> FloatArray:
    """With the ephemeris that hides the timing variations, if only one or two transits are seen."""
    if not 0 < len(seen) <= 2:
        return points
    first, last = seen[0], seen[-1]
    delays = _timing_variations(space, points, np.array([[first], [last]]))
    drift = (delays[1] - delays[0]) / max(last - first, 1)
    points = points.copy()
    points[:, MIDTIME] -= (delays[0] - first * drift) / (2 * space.midtime_range)
    points[:, PERIOD] -= drift / (2 * space.period_range)
    return points


def _timing_variations(space: ParameterSpace, points: FloatArray, seen: np.ndarray) -> FloatArray:
    """The days τ by which the planet trails its barycentre: τ + A sin(phase + rate τ) = 0."""
    system = by_name(space.parameters(points))
    period, mass, node = system["planet_period"], system["moon_mass_ratio"], system["moon_node"]
    along_chord = np.hypot(np.cos(node), np.sin(node) * np.cos(system["moon_inclination"]))
    reflex = system["moon_a"] * along_chord * mass / (1 + mass)
    swing = reflex * period / (2 * np.pi * system["planet_a"])
    rate = 2 * np.pi / system["moon_period"]
    phase = 2 * np.pi * points[:, PHASE] + rate * period * seen
    delay = np.zeros_like(phase)
    for _ in range(3):
        angle = phase + rate * delay
        delay -= (delay + swing * np.sin(angle)) / (1 + swing * rate * np.cos(angle)).clip(SLOWEST)
    return np.asarray(delay)
