"""What the searches assume before they see the data."""

import math
from typing import Annotated, Self

import pydantic

import exolab
from exolab.units import days_times, held_in
from exolab_search.model.ephemeris import Ephemeris


def _as_pair(bounds: object) -> object:
    return (bounds, bounds) if isinstance(bounds, int | float) else bounds


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError(f"should give its lower bound first, not {list(bounds)}")
    return bounds


Days = Annotated[pydantic.PositiveFloat, days_times(1)]
Fraction = Annotated[float, pydantic.Field(ge=0, le=1)]
PositiveFraction = Annotated[float, pydantic.Field(gt=0, le=1)]
_PAIR, _ORDERED = pydantic.BeforeValidator(_as_pair), pydantic.AfterValidator(_ordered)
Fractions = Annotated[tuple[Fraction, Fraction], _PAIR, _ORDERED]
Eccentricity = Annotated[float, pydantic.Field(ge=0, le=0.9)]
Eccentricities = Annotated[tuple[Eccentricity, Eccentricity], _PAIR, _ORDERED]
Degrees = Annotated[float, held_in("deg")]
PositiveFractions = Annotated[tuple[PositiveFraction, PositiveFraction], _PAIR, _ORDERED]


class Prior(exolab.Options):
    """What the searches assume of the planet and the moon: ranges, of which one number fixes one.

    The moon's distance and period are independent, so the planet's mass is free. Every
    orientation of its orbit is equally likely, and it reaches at most to the Hill radius
    a (M / 3 M★)^⅓. Uniform q1 and q2 cover every physical quadratic limb darkening (Kipping 2013).

    A Bayes factor depends on these ranges: doubling one that the data rule out halves it.
    """

    moon_radius: Fractions = (0.0, 1.0)
    """In planet radii; uniform."""
    mass_ratio: PositiveFractions = (1e-5, 1.0)
    """Moon over planet; log-uniform."""
    closest: pydantic.PositiveFloat = 1.0
    """The smallest orbit, in planet radii times the transit chord in stellar diameters."""
    planet_mass: float = pydantic.Field(default=0.003, gt=0, le=0.1)
    """The heaviest planet, in stellar masses. Orbits are log-uniform out to its Hill radius."""
    shortest_period: Days = 0.3
    """Of the moon, in days; log-uniform."""
    longest_period: Days | None = None
    """Never more than the period at the Hill radius, which is the planet's over √3."""
    moon_period: Days | None = None
    """Fixes the moon's period, in days, in place of that range."""
    moon_eccentricity: Eccentricities = (0.0, 0.0)
    """Uniform, with the periastron anywhere."""
    max_inclination: Degrees = pydantic.Field(default=90.0, gt=0, le=90)
    """In degrees. 90 allows any tilt: a retrograde orbit transits as a prograde one does."""
    planet_radius: PositiveFractions = (0.001, 0.5)
    """In stellar radii; log-uniform."""
    planet_eccentricity: Eccentricities = (0.0, 0.0)
    """Uniform. The planet's distance follows from it and the transit's duration."""
    planet_omega: Annotated[tuple[Degrees, Degrees], _PAIR, _ORDERED] = (0.0, 360.0)
    """The argument of periastron of an eccentric planet, in degrees; uniform."""
    duration_factor: float = pydantic.Field(default=3.0, gt=1, le=10)
    """The true duration lies within this factor of the catalogue's; log-uniform."""
    timing: float = pydantic.Field(default=1.0, gt=0, le=10)
    """How far, in durations, the middle transit may lie from where it was located, and the others
    relative to it; uniform."""
    q1: Fractions = (0.0, 1.0)
    """Limb darkening; uniform."""
    q2: Fractions = (0.0, 1.0)

    @pydantic.model_validator(mode="after")
    def _periods_in_order(self) -> Self:
        if self.longest_period is not None and self.longest_period <= self.shortest_period:
            raise ValueError("longest_period should exceed shortest_period")
        return self

    @property
    def farthest(self) -> float:
        """The Hill radius over the planet's distance from its star."""
        return float((self.planet_mass / 3) ** (1 / 3))

    def with_any_planet(self) -> Self:
        """With the same moons, and any circular planet up to the star's size."""
        shape = {"planet_radius": (0.001, 1.0), "duration_factor": 10.0}
        darkening = {"q1": (0.0, 1.0), "q2": (0.0, 1.0)}
        return self.model_copy(update=shape | darkening | {"planet_eccentricity": (0.0, 0.0)})

    def reach(self, ephemeris: Ephemeris) -> float:
        """The days from the catalogue's mid-transit that a moon can reach, with room for timing."""
        orbit = ephemeris.period * self.farthest / math.tau
        return orbit * (1 + self.moon_eccentricity[1]) + ephemeris.duration * (1 + self.timing)
