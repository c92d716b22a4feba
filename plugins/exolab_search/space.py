"""The coordinates in which the searches move, and their map to the model's 14 parameters.

A point has 14 coordinates that run from 0 to 1 across the prior. They are what a light curve
measures, so that they are nearly independent: the duration stands for the planet's distance, and
the moon's phase is that of its offset along the transit chord at the middle transit.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exolab import FloatArray, InputError
from exolab_search.photometry import Ephemeris
from exolab_search.prior import Prior
from exolab_transit import Moon, Planet, from_parameters

DIMENSIONS = 14
RADIUS, DURATION, IMPACT, MIDTIME, PERIOD, Q1, Q2 = range(7)
MOON_RADIUS, DISTANCE, PHASE, ORBITS, MASS, TILT, NODE = range(7, 14)
PLANET, MOON = slice(0, 7), slice(7, 14)
ANGLES = [PHASE, NODE]
NO_MOON = np.array([0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.0])
"""The last seven model parameters of a planet alone."""
UNIFORM_VARIANCE = 1 / 12
LAST_CONTACT = 0.9999
"""The largest impact parameter, as a share of the one at which the planet misses the star."""


@dataclass(frozen=True)
class Space:
    """A point of seven coordinates is a planet alone, and one of 14 has a moon."""

    prior: Prior
    ephemeris: Ephemeris
    middle: int
    """The number of the transit from which the model's time is counted."""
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
        return self.ephemeris.epoch + self.middle * self.ephemeris.period

    @property
    def slack(self) -> float:
        """How far the middle transit may lie from the catalogue's time."""
        return self.prior.timing * self.ephemeris.duration

    @property
    def drift(self) -> float:
        """How far the period may lie from the catalogue's. With one transit it stays there."""
        return min(2 * self.slack / max(self.span, 1), self.ephemeris.period / 4)

    @cached_property
    def orbits(self) -> tuple[float, float]:
        """The fewest and the most orbits that the moon makes in one of the planet's."""
        period, longest = self.ephemeris.period, self.prior.longest_period or np.inf
        return max(period / longest, 3**0.5), period / self.prior.shortest_period

    def orbit_count(self, coordinate: FloatArray) -> FloatArray:
        return _geometric(coordinate, *self.orbits)

    def orbit_coordinate(self, count: FloatArray) -> FloatArray:
        fewest, most = self.orbits
        return np.asarray(np.log(np.maximum(count, 1e-9) / fewest) / np.log(most / fewest))

    def parameters(self, points: FloatArray) -> FloatArray:
        """(k, 14) model parameters of (k, 7) or (k, 14) points, with time from `origin`."""
        prior, catalogue, at = self.prior, self.ephemeris, points.T
        rows = np.empty((DIMENSIONS, len(points)))
        rows[0] = radius = _geometric(at[RADIUS], *prior.planet_radius)
        rows[2] = b = at[IMPACT] * self.highest_impact * (1 + radius) * LAST_CONTACT
        rows[3] = self.slack * (2 * at[MIDTIME] - 1)
        rows[4] = period = catalogue.period + (self.span > 0) * self.drift * (2 * at[PERIOD] - 1)
        rows[5] = _linear(at[Q1], *prior.q1)
        rows[6] = _linear(at[Q2], *prior.q2)
        share = catalogue.duration / catalogue.period
        longest = min(share * prior.duration_factor, 0.45)
        angle = np.pi * _geometric(at[DURATION], share / prior.duration_factor, longest)
        # Half the chord of the planet's centre, which sets the width of the dip at half its depth.
        # It is kept above 0 for a planet that only grazes the star.
        chord = np.sqrt((1 - b**2 + np.hypot(1 - b**2, radius)) / 2)
        rows[1] = a = np.hypot(chord / np.sin(angle), b).clip((1 + radius) / LAST_CONTACT)
        if len(at) < DIMENSIONS:
            rows[MOON] = NO_MOON[:, None]
            return np.ascontiguousarray(rows.T)
        farthest = prior.farthest * a
        closest = np.minimum(prior.closest * radius * chord, farthest)
        rows[7] = radius * _linear(at[MOON_RADIUS], *prior.moon_radius)
        rows[8] = _geometric(at[DISTANCE], closest, farthest)
        rows[10] = period / self.orbit_count(at[ORBITS])
        rows[11] = _geometric(at[MASS], *prior.mass_ratio)
        rows[12] = tilt = at[TILT] * np.radians(prior.max_inclination)
        rows[13] = node = 2 * np.pi * at[NODE]
        rows[9] = 2 * np.pi * at[PHASE] - np.arctan2(np.sin(node) * np.cos(tilt), np.cos(node))
        return np.ascontiguousarray(rows.T)

    def ln_prior(self, points: FloatArray) -> FloatArray:
        """The density in the unit cube: flat, but for the tilt of isotropic orbits."""
        inside = ((points >= 0) & (points <= 1)).all(axis=1)
        density = inside.astype(np.float64)
        if points.shape[1] == DIMENSIONS:
            steepest = np.radians(self.prior.max_inclination)
            density *= (
                np.abs(np.sin(points[:, TILT] * steepest)) * steepest / (1 - np.cos(steepest))
            )
        with np.errstate(divide="ignore"):
            return np.log(density)

    def at_epoch(self, points: FloatArray) -> FloatArray:
        """Model parameters in the user's time system, with t0 at the catalogue's epoch."""
        rows = self.parameters(points)
        rows[:, 3] += self.ephemeris.epoch + self.middle * (self.ephemeris.period - rows[:, 4])
        rows[:, 9] -= 2 * np.pi * (self.middle * rows[:, 4] / rows[:, 10] % 1)
        rows[:, 9] %= 2 * np.pi
        return rows

    def records(self, point: FloatArray) -> tuple[Planet, Moon]:
        return from_parameters(self.at_epoch(point[None])[0])


def folded(points: FloatArray) -> FloatArray:
    """The same light curves, with the impact parameter, the tilt and the angles in range."""
    points = points.copy()
    if points.shape[1] == DIMENSIONS:
        points[:, NODE] += 0.5 * ((points[:, IMPACT] < 0) ^ (points[:, TILT] < 0))
        points[:, TILT] = np.abs(points[:, TILT])
        points[:, ANGLES] %= 1
    points[:, IMPACT] = np.abs(points[:, IMPACT])
    return points


def _linear(coordinate: FloatArray, low: float, high: float) -> FloatArray:
    return low + (high - low) * coordinate


def _geometric(
    coordinate: FloatArray, low: float | FloatArray, high: float | FloatArray
) -> FloatArray:
    return np.asarray(low * np.exp(coordinate * np.log(high / low)))
