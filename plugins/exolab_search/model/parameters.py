"""The coordinates in which the searches move, and their map to the model's 14 parameters.

A point has 14 coordinates that run from 0 to 1 across the prior. They are what a light curve
measures, so that they are nearly independent: the duration stands for the planet's distance, and
the moon's phase is that of its offset along the transit chord at the middle transit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exolab import FloatArray, InputError
from exolab_search.model.ephemeris import Ephemeris
from exolab_search.model.prior import Prior
from exolab_transit import Moon, Planet, by_name, from_parameters

DIMENSIONS = 14
RADIUS, DURATION, IMPACT, MIDTIME, PERIOD, Q1, Q2 = range(7)
MOON_RADIUS, DISTANCE, PHASE, ORBITS, MASS, TILT, NODE = range(7, 14)
PLANET, MOON = slice(0, 7), slice(7, 14)
ANGLES = [PHASE, NODE]
UNIFORM_VARIANCE = 1 / 12
"""Of a coordinate's prior, for the steps that treat it as a Gaussian."""
LAST_CONTACT = 0.9999
"""The largest impact parameter, as a share of the one at which the planet misses the star."""


@dataclass(frozen=True)
class ParameterSpace:
    """The prior as a unit cube. A point of seven coordinates is a planet, and one of 14 has a moon.

    Time is counted from the middle transit, where the epoch and the period are uncorrelated.
    """

    prior: Prior
    ephemeris: Ephemeris
    middle: int
    """The number of the transit from which time is counted."""
    span: int
    """How many periods lie between the first transit and the last."""
    highest_impact: float = 1.0
    """As a share of the prior's. Below 1, the unit cube covers only that part of the prior."""

    def __post_init__(self) -> None:
        if self.orbits[0] >= self.orbits[1]:
            raise InputError(
                f"A planet with a period of {self.ephemeris.period:g} days cannot hold a moon with "
                f"one of {self.prior.shortest_period:g} days. Lower the prior's shortest_period."
            )

    @property
    def origin(self) -> float:
        """The catalogue's time of the middle transit."""
        return self.ephemeris.midtime(self.middle)

    @property
    def midtime_range(self) -> float:
        """The days by which the middle transit may lie from the catalogue's time."""
        return self.prior.timing * self.ephemeris.duration

    @property
    def period_range(self) -> float:
        """The days by which the period may lie from the catalogue's."""
        return min(2 * self.midtime_range / max(self.span, 1), self.ephemeris.period / 4)

    @cached_property
    def orbits(self) -> tuple[float, float]:
        """The fewest and the most orbits that the moon makes in one of the planet's."""
        period, longest = self.ephemeris.period, self.prior.longest_period or np.inf
        return max(period / longest, 3**0.5), period / self.prior.shortest_period

    def orbit_count(self, coordinate: FloatArray) -> FloatArray:
        """The planet's period over the moon's, at these values of the ORBITS coordinate."""
        return _log_uniform(coordinate, *self.orbits)

    def orbit_coordinate(self, count: FloatArray) -> FloatArray:
        """The inverse of `orbit_count`."""
        fewest, most = self.orbits
        return np.asarray(np.log(np.maximum(count, 1e-9) / fewest) / np.log(most / fewest))

    def parameters(self, points: FloatArray) -> FloatArray:
        """(k, 14) model parameters of (k, 7) or (k, 14) points, with time from `origin`."""
        prior, catalogue, at = self.prior, self.ephemeris, points.T
        rows = np.zeros((len(points), DIMENSIONS))
        system = by_name(rows)
        drift = (self.span > 0) * self.period_range * (2 * at[PERIOD] - 1)
        system["planet_radius"] = radius = _log_uniform(at[RADIUS], *prior.planet_radius)
        system["planet_b"] = b = at[IMPACT] * self.highest_impact * (1 + radius) * LAST_CONTACT
        system["planet_t0"] = self.midtime_range * (2 * at[MIDTIME] - 1)
        system["planet_period"] = system["moon_period"] = period = catalogue.period + drift
        system["planet_q1"] = _uniform(at[Q1], *prior.q1)
        system["planet_q2"] = _uniform(at[Q2], *prior.q2)
        share = catalogue.duration / catalogue.period
        longest = min(share * prior.duration_factor, 0.45)
        angle = np.pi * _log_uniform(at[DURATION], share / prior.duration_factor, longest)
        # Half the chord of the planet's centre, which sets the width of the dip at half its depth.
        # It is kept above 0 for a planet that only grazes the star.
        chord = np.sqrt((1 - b**2 + np.hypot(1 - b**2, radius)) / 2)
        system["planet_a"] = np.hypot(chord / np.sin(angle), b).clip((1 + radius) / LAST_CONTACT)
        if len(at) < DIMENSIONS:
            return rows
        farthest = prior.farthest * system["planet_a"]
        closest = np.minimum(prior.closest * radius * chord, farthest)
        system["moon_radius"] = radius * _uniform(at[MOON_RADIUS], *prior.moon_radius)
        system["moon_a"] = _log_uniform(at[DISTANCE], closest, farthest)
        system["moon_period"] = period / self.orbit_count(at[ORBITS])
        system["moon_mass_ratio"] = _log_uniform(at[MASS], *prior.mass_ratio)
        system["moon_inclination"] = tilt = at[TILT] * np.radians(prior.max_inclination)
        system["moon_node"] = node = 2 * np.pi * at[NODE]
        turn = np.arctan2(np.sin(node) * np.cos(tilt), np.cos(node))
        system["moon_phase"] = 2 * np.pi * at[PHASE] - turn
        return rows

    def ln_prior(self, points: FloatArray) -> FloatArray:
        """(k,) log-densities in the unit cube: flat, but for the sin i of isotropic orbits."""
        density = ((points >= 0) & (points <= 1)).all(axis=1).astype(np.float64)
        if points.shape[1] == DIMENSIONS:
            steepest = np.radians(self.prior.max_inclination)
            density *= np.abs(np.sin(points[:, TILT] * steepest))
            density *= steepest / (1 - np.cos(steepest))
        with np.errstate(divide="ignore"):
            return np.log(density)

    def at_epoch(self, points: FloatArray) -> FloatArray:
        """(k, 14) model parameters in the user's time system, with t0 at the catalogue's epoch."""
        rows = self.parameters(points)
        system = by_name(rows)
        period, catalogue = system["planet_period"], self.ephemeris
        system["planet_t0"] += catalogue.epoch + self.middle * (catalogue.period - period)
        system["moon_phase"] -= 2 * np.pi * (self.middle * period / system["moon_period"] % 1)
        system["moon_phase"] %= 2 * np.pi
        return rows

    def records(self, point: FloatArray) -> tuple[Planet, Moon]:
        """The system at one point, in the user's time system."""
        return from_parameters(self.at_epoch(point[None])[0])


def _uniform(unit: FloatArray, low: float, high: float) -> FloatArray:
    return low + (high - low) * unit


def _log_uniform(unit: FloatArray, low: float | FloatArray, high: float | FloatArray) -> FloatArray:
    return np.asarray(low * np.exp(unit * np.log(high / low)))
