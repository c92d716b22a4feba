"""The coordinates in which the searches move, and their map to the model's parameters.

A point's coordinates run from 0 to 1 across the prior. They are what a light curve measures, so
that they are nearly independent: the duration stands for the planet's distance, and the moon's
phase is that of its offset along the transit chord at the middle transit.

The planet's coordinates count from the start of a point and the moon's from its end, since an
eccentric orbit adds two to either.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exolab import FloatArray, InputError
from exolab_search.model.ephemeris import Ephemeris
from exolab_search.model.prior import Prior
from exolab_transit import ECCENTRIC_NAMES, Moon, Planet, by_name, from_parameters, jit

RADIUS, DURATION, IMPACT, MIDTIME, PERIOD, Q1, Q2, ECCENTRICITY, OMEGA = range(9)
MOON_ECCENTRICITY, MOON_OMEGA, MOON_RADIUS, DISTANCE, PHASE, ORBITS, MASS, TILT, NODE = range(-9, 0)
CIRCULAR = 7
"""The coordinates of one body on a circular orbit."""
UNIFORM_VARIANCE = 1 / 12
"""Of a coordinate's prior, for the steps that treat it as a Gaussian."""
LAST_CONTACT = 0.9999
"""The largest impact parameter, as a share of the one at which the planet misses the star."""

type Bounds = tuple[float, float]


class _Ranges(NamedTuple):
    """The prior as plain numbers for the compiled map. Angles are in radians."""

    radius: Bounds
    half_angle: Bounds
    """Of the orbit, from mid-transit to where the planet's centre leaves the star."""
    impact: Bounds
    midtime: Bounds
    period: Bounds
    q1: Bounds
    q2: Bounds
    eccentricity: Bounds
    omega: Bounds
    moon_radius: Bounds
    distance: Bounds
    """As multiples of the planet's radius times its chord, and of its distance from the star."""
    orbits: Bounds
    mass: Bounds
    tilt: Bounds
    moon_eccentricity: Bounds
    moon_period: float


@dataclass(frozen=True)
class ParameterSpace:
    """The prior as a unit cube. A point is a planet alone, or a planet followed by its moon.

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

    @cached_property
    def planet_size(self) -> int:
        """How many coordinates a planet alone has."""
        return CIRCULAR + 2 * (self.prior.planet_eccentricity[1] > 0)

    @cached_property
    def size(self) -> int:
        """How many a planet with its moon has."""
        return self.planet_size + CIRCULAR + 2 * (self.prior.moon_eccentricity[1] > 0)

    @cached_property
    def angles(self) -> list[int]:
        """The moon's coordinates that wrap around from 1 to 0."""
        return [PHASE, NODE, MOON_OMEGA] if self.prior.moon_eccentricity[1] else [PHASE, NODE]

    @property
    def origin(self) -> float:
        """The ephemeris's time of the middle transit."""
        return self.ephemeris.midtime(self.middle)

    @property
    def midtime_range(self) -> float:
        """The days by which the middle transit may lie from that time."""
        return self.prior.timing * self.ephemeris.duration

    @property
    def period_range(self) -> float:
        """The days by which the period may lie from the ephemeris's."""
        return min(2 * self.midtime_range / max(self.span, 1), self.ephemeris.period / 4)

    @cached_property
    def orbits(self) -> Bounds:
        """The fewest and the most orbits that the moon makes in one of the planet's.

        A fixed period leaves the ORBITS coordinate without effect, so that any range serves.
        """
        period, longest = self.ephemeris.period, self.prior.longest_period or np.inf
        if self.prior.moon_period:
            return 10.0, 20.0
        return max(period / longest, 3**0.5), period / self.prior.shortest_period

    def orbit_count(self, coordinate: FloatArray) -> FloatArray:
        """The planet's period over the moon's, at these values of the ORBITS coordinate."""
        fewest, most = self.orbits
        return np.asarray(fewest * np.exp(coordinate * math.log(most / fewest)))

    def orbit_coordinate(self, count: FloatArray) -> FloatArray:
        """The inverse of `orbit_count`."""
        fewest, most = self.orbits
        return np.asarray(np.log(np.maximum(count, 1e-9) / fewest) / math.log(most / fewest))

    def alias_step(self, coordinate: FloatArray) -> FloatArray:
        """How far one more orbit moves the ORBITS coordinate."""
        fewest, most = self.orbits
        return np.asarray(1 / (self.orbit_count(coordinate) * math.log(most / fewest)))

    def parameters(self, points: FloatArray) -> FloatArray:
        """(k, 18) model parameters of k points, with time from `origin`."""
        rows = np.zeros((len(points), len(ECCENTRIC_NAMES)))
        _fill_parameters(np.ascontiguousarray(points), self._ranges, by_name(rows))
        return rows

    def ln_prior(self, points: FloatArray) -> FloatArray:
        """(k,) log-densities in the unit cube: flat, but for the sin i of isotropic orbits."""
        density = ((points >= 0) & (points <= 1)).all(axis=1).astype(np.float64)
        if points.shape[1] == self.size:
            steepest = math.radians(self.prior.max_inclination)
            density *= np.abs(np.sin(points[:, TILT] * steepest))
            density *= steepest / (1 - math.cos(steepest))
        with np.errstate(divide="ignore"):
            return np.log(density)

    def at_epoch(self, points: FloatArray) -> FloatArray:
        """Model parameters in the user's time system, with t0 at the ephemeris's epoch.

        They are (k, 14) if the prior's orbits are circular, and else (k, 18).
        """
        rows = self.parameters(points)
        system = by_name(rows)
        period, ephemeris = system["planet_period"], self.ephemeris
        system["planet_t0"] += ephemeris.epoch + self.middle * (ephemeris.period - period)
        system["moon_phase"] -= 2 * np.pi * (self.middle * period / system["moon_period"] % 1)
        system["moon_phase"] %= 2 * np.pi
        return rows[:, : self.size].copy() if self.size == 2 * CIRCULAR else rows

    def records(self, point: FloatArray) -> tuple[Planet, Moon]:
        """The system at one point, in the user's time system."""
        return from_parameters(self.at_epoch(point[None])[0])

    def planet_like(self, other: ParameterSpace, point: FloatArray) -> FloatArray:
        """A planet of another space in this one, on its ephemeris. It may lie outside the cube."""
        own = np.full(self.planet_size, 0.5)
        own[IMPACT] = point[IMPACT]
        axes = {RADIUS: "radius", DURATION: "half_angle", Q1: "q1", Q2: "q2"}
        for index, name in axes.items():
            bounds = np.array([getattr(space._ranges, name) for space in (other, self)])
            theirs, (low, high) = np.log(bounds) if index in (RADIUS, DURATION) else bounds
            own[index] = (np.interp(point[index], [0, 1], theirs) - low) / max(high - low, 1e-12)
        return own

    @cached_property
    def _ranges(self) -> _Ranges:
        prior, period = self.prior, float(self.ephemeris.period)
        share, factor = self.ephemeris.duration / period, prior.duration_factor
        drift = self.period_range if self.span else 0.0
        return _Ranges(
            radius=prior.planet_radius,
            half_angle=(np.pi * share / factor, np.pi * min(share * factor, 0.45)),
            impact=(0.0, self.highest_impact * LAST_CONTACT),
            midtime=(-self.midtime_range, self.midtime_range),
            period=(period - drift, period + drift),
            q1=prior.q1,
            q2=prior.q2,
            eccentricity=prior.planet_eccentricity,
            omega=(math.radians(prior.planet_omega[0]), math.radians(prior.planet_omega[1])),
            moon_radius=prior.moon_radius,
            distance=(prior.closest, prior.farthest),
            orbits=self.orbits,
            mass=prior.mass_ratio,
            tilt=(0.0, math.radians(prior.max_inclination)),
            moon_eccentricity=prior.moon_eccentricity,
            moon_period=prior.moon_period or 0.0,
        )


@jit
def _fill_parameters(points: FloatArray, prior: _Ranges, systems: np.ndarray) -> None:
    for row in range(len(points)):
        at, system = points[row], systems[row]
        system.planet_radius = radius = _log_uniform(at[RADIUS], prior.radius)
        system.planet_b = b = (1 + radius) * _uniform(at[IMPACT], prior.impact)
        system.planet_t0 = _uniform(at[MIDTIME], prior.midtime)
        system.planet_period = system.moon_period = _uniform(at[PERIOD], prior.period)
        system.planet_q1, system.planet_q2 = _uniform(at[Q1], prior.q1), _uniform(at[Q2], prior.q2)
        # Half the chord of the planet's centre, which sets the width of the dip at half its depth.
        # It is kept above 0 for a planet that only grazes the star.
        chord = math.sqrt((1 - b * b + math.hypot(1 - b * b, radius)) / 2)
        along = chord / math.sin(_log_uniform(at[DURATION], prior.half_angle))
        system.planet_a = a = max(math.hypot(along, b), (1 + radius) / LAST_CONTACT)
        if prior.eccentricity[1]:
            system.planet_ecc = ecc = _uniform(at[ECCENTRICITY], prior.eccentricity)
            system.planet_omega = omega = _uniform(at[OMEGA], prior.omega)
            # The same speed across the star as on the circular orbit.
            a_eccentric = a * math.sqrt(1 - ecc * ecc) / (1 + ecc * math.sin(omega))
            system.planet_a = max(a_eccentric, (1 + radius) / (1 - ecc) / LAST_CONTACT)
        if len(at) < 2 * CIRCULAR:
            continue
        farthest = prior.distance[1] * a
        closest = min(prior.distance[0] * radius * chord, farthest)
        orbits = _log_uniform(at[ORBITS], prior.orbits)
        system.moon_radius = radius * _uniform(at[MOON_RADIUS], prior.moon_radius)
        system.moon_a = _log_uniform(at[DISTANCE], (closest, farthest))
        system.moon_period = prior.moon_period or system.planet_period / orbits
        system.moon_mass_ratio = _log_uniform(at[MASS], prior.mass)
        system.moon_inclination = tilt = _uniform(at[TILT], prior.tilt)
        system.moon_node = node = math.tau * at[NODE]
        turn = math.atan2(math.sin(node) * math.cos(tilt), math.cos(node))
        system.moon_phase = math.tau * at[PHASE] - turn
        if prior.moon_eccentricity[1]:
            system.moon_ecc = _uniform(at[MOON_ECCENTRICITY], prior.moon_eccentricity)
            system.moon_omega = (math.tau * at[MOON_OMEGA] - turn) % math.tau
            system.moon_phase -= system.moon_omega


@jit
def _uniform(unit: float, bounds: Bounds) -> float:
    return bounds[0] + (bounds[1] - bounds[0]) * unit


@jit
def _log_uniform(unit: float, bounds: Bounds) -> float:
    return bounds[0] * math.exp(unit * math.log(bounds[1] / bounds[0]))
