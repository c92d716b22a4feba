"""A prior of systems that could exist: giants on long orbits around Sun-like stars."""

import math
from typing import Annotated, Self

import numpy as np
import pydantic

from exolab import FloatArray
from exolab.units import days_times
from exolab_transit.simulate.priors import (
    EARTH_RADIUS,
    MOON_CORNERS,
    PLANET_CORNERS,
    PPM,
    Angle,
    Darkening,
    Impact,
    MoonRadius,
    Noise,
    SystemPrior,
    columns,
)
from exolab_transit.simulate.ranges import Range, Within, default

MINUTES_PER_DAY = 1440
"""Options give a cadence in minutes, and the model takes days."""
EARTH_MASS = 3.003489e-6
"""In solar masses."""
GRAVITY = 2942.2062
"""Newton's constant in solar radii, solar masses and days."""

STAR_RADIUS_POWER = 0.8
"""In solar units, a main-sequence star's radius is about its mass to this power."""
_FLUID_ROCHE = 2.44
_LARGEST_ROCKY_RADIUS = 1.23
_MASS_SCATTER = Range(1 / 1.5, 1.5)

Days = Annotated[float, days_times(1)]


def _typical_mass(radius: FloatArray) -> FloatArray:
    """In Earth units: rock up to a size, and beyond it an ever thicker envelope."""
    rocky = np.minimum(radius, _LARGEST_ROCKY_RADIUS)
    return np.asarray(rocky**3.58 * (radius / rocky) ** 1.7)


class PhysicalPrior(SystemPrior):
    """Both orbits obey Kepler's law, and the moon's lies between the Roche and Hill limits.

    For a star of mass M, a planet of mass m, and a moon of radius r and mass f m:

        a³ = G M (period / 2π)²                 moon a³ = G m (1 + f) (moon period / 2π)²
        Roche limit = 2.44 r / ∛f               Hill radius = a ∛(m / 3M)

    Both orbits are circular. A range is one number or [low, high], and uniform unless it says not.
    """

    noise: Noise = default(30, 500)
    """The white noise of one sample in ppm, log-uniform."""
    star_mass: Annotated[Range, Within(0.1, 3, "solar masses")] = default(0.8, 1.2)
    """In solar masses. The radius is the mass to the power 0.8."""
    q1: Darkening = default(0.25, 0.6)
    q2: Darkening = default(0.2, 0.5)
    planet_radius: Annotated[Range, Within(0.5, 25, "Earth radii")] = default(7, 13)
    """In Earth radii."""
    planet_mass: Annotated[Range, Within(0.1, 5000, "Earth masses")] = default(60, 640)
    """In Earth masses, log-uniform."""
    period: Annotated[Range, Within(1, 10_000, "days")] = default(100, 400)
    """In days, log-uniform."""
    b: Impact = default(0, 0.9)
    moon_radius: MoonRadius = default(0.5, 4)
    """In Earth radii, log-uniform. The mass follows from it, within a factor of 1.5."""
    moon_inclination: Angle = default(0, 1)
    """In radians from the planet's orbital plane."""
    roche_multiple: float = pydantic.Field(2.0, ge=1)
    """The nearest moon, in Roche limits. Distances are log-uniform."""
    hill_fraction: float = pydantic.Field(0.49, gt=0, le=1)
    """The furthest moon, in Hill radii."""

    transits: int = pydantic.Field(4, ge=1, le=1000)
    cadence: Annotated[float, days_times(MINUTES_PER_DAY)] = pydantic.Field(29.4, ge=0.3, le=240)
    """In minutes. Each sample is the mean over this time."""
    baseline: Days = pydantic.Field(2.0, ge=0, le=1000)
    """The days observed on each side of the span in which a moon can show."""
    red_noise: Annotated[Range, Within(0, 100_000, "ppm")] = default(0)
    """The standard deviation of correlated noise in ppm. The errors leave it out."""
    red_timescale: Days = pydantic.Field(0.5, gt=0)
    """The days over which its correlation falls by a factor of e."""
    gaps: float = pydantic.Field(0.0, ge=0, le=0.9)
    """The fraction of samples that is lost, on average."""
    gap_length: Days = pydantic.Field(0.25, gt=0, le=1000)
    """In days, to the nearest whole sample."""

    @pydantic.model_validator(mode="after")
    def _can_exist(self) -> Self:
        if self.moon_radius.high > self.planet_radius.low:
            raise ValueError("moon_radius must not exceed planet_radius.")
        if (
            _typical_mass(np.array(self.moon_radius.high)) * _MASS_SCATTER.high
            > self.planet_mass.low
        ):
            raise ValueError(
                "A moon could outweigh its planet: raise planet_mass or lower moon_radius."
            )
        *_, nearest, furthest = self._moon_limits(self.planets(PLANET_CORNERS), MOON_CORNERS)
        if np.any(nearest > furthest):
            raise ValueError(
                "The Roche and Hill limits leave no room for a moon: raise period or "
                "hill_fraction, or lower roche_multiple."
            )
        return self

    def noise_levels(self, unit: FloatArray) -> FloatArray:
        return self.noise.log_uniform(unit) * PPM

    def planets(self, unit: FloatArray) -> FloatArray:
        star_mass, period = self.star_mass.uniform(unit[:, 1]), self.period.log_uniform(unit[:, 4])
        star_radius = star_mass**STAR_RADIUS_POWER
        return columns(
            self.planet_radius.uniform(unit[:, 0]) * EARTH_RADIUS / star_radius,
            np.cbrt(GRAVITY * star_mass * (period / math.tau) ** 2) / star_radius,
            self.b.uniform(unit[:, 2]),
            (unit[:, 3] - 0.5) * self.cadence / MINUTES_PER_DAY,
            period,
            self.q1.uniform(unit[:, 5]),
            self.q2.uniform(unit[:, 6]),
        )

    def star_masses(self, planets: FloatArray) -> FloatArray:
        """In solar masses, from the density that each planet's orbit shows."""
        density = planets[..., 1] ** 3 * (math.tau / planets[..., 4]) ** 2 / GRAVITY
        mass = density ** (1 / (1 - 3 * STAR_RADIUS_POWER))
        return np.asarray(np.clip(mass, self.star_mass.low, self.star_mass.high))

    def moons(self, planets: FloatArray, unit: FloatArray) -> FloatArray:
        radius, mass_ratio, mass, nearest, furthest = self._moon_limits(planets, unit)
        a = nearest * (furthest / nearest) ** unit[:, 1]
        period = planets[..., 4] * np.sqrt((a / planets[..., 1]) ** 3 / (mass * (1 + mass_ratio)))
        phase, node = math.tau * unit[:, 2], math.tau * unit[:, 6]
        inclination = self.moon_inclination.uniform(unit[:, 5])
        return columns(radius, a, phase, period, mass_ratio, inclination, node)

    def _moon_limits(self, planets: FloatArray, unit: FloatArray) -> tuple[FloatArray, ...]:
        """Its radius and mass ratio, the planet's mass over the star's, and its distance limits."""
        star_mass = self.star_masses(planets)
        size, planet_mass = (
            self.moon_radius.log_uniform(unit[:, 0]),
            self.planet_mass.log_uniform(unit[:, 3]),
        )
        radius = size * EARTH_RADIUS / star_mass**STAR_RADIUS_POWER
        mass_ratio = _typical_mass(size) * _MASS_SCATTER.log_uniform(unit[:, 4]) / planet_mass
        mass = planet_mass * EARTH_MASS / star_mass
        roche = np.maximum(_FLUID_ROCHE * radius / np.cbrt(mass_ratio), planets[..., 0] + radius)
        hill = planets[..., 1] * np.cbrt(mass / 3)
        return radius, mass_ratio, mass, self.roche_multiple * roche, self.hill_fraction * hill
