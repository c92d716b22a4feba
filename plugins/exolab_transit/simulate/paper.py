"""The priors of the four data sets of Alshehhi et al. 2020 (A&A 640, A41)."""

import math
from typing import Annotated, Self

import numpy as np
import pydantic

from exolab import FloatArray
from exolab_transit.simulate.priors import (
    EARTH_RADIUS,
    Angle,
    Darkening,
    Impact,
    MoonRadius,
    Noise,
    SystemPrior,
    columns,
)
from exolab_transit.simulate.ranges import SUBSETS, Range, Within, default


class PaperPrior(SystemPrior):
    """The paper's Table 2: one planet, and a coplanar moon of the Earth's density."""

    noise: Noise = default(25, 500)
    moon_radius: MoonRadius = default(0.25, 5)
    """In Earth radii."""

    def planets(self, unit: FloatArray) -> FloatArray:
        return np.tile([0.11, 183.0, 0.0, 0.0, 287.0, 0.6, 0.4], (len(unit), 1))

    def moons(self, planets: FloatArray, unit: FloatArray) -> FloatArray:
        radius = self.moon_radius.uniform(unit[:, 0])
        mass_ratio = 0.0942 * (radius / 5) ** 3
        return columns(
            radius * EARTH_RADIUS, 2.055, math.tau * unit[:, 2], 0.5523, mass_ratio, 0, 0
        )

    def signal_reach(self) -> float:
        # The same for all the paper's sets, so that a network trained on one can score the others.
        return max(super().signal_reach(), 0.81)


class RadiusSubsetsPrior(PaperPrior):
    """The paper's set 2: Table 2's system, with one of ten moon radii at a fixed noise."""

    noise: Noise = default(100)
    moon_radius: Annotated[Range, Within(0.01, 12, "Earth radii", Range(0.25, 4.75, 10))] = default(
        SUBSETS
    )
    """In Earth radii. The subsets are 0.25, 0.75, … 4.75."""


class NoiseSubsetsPrior(PaperPrior):
    """The paper's set 3: Table 2's system, with an Earth-sized moon at one of ten noise levels."""

    noise: Annotated[Range, Within(0.001, 100_000, "ppm", Range(25, 475, 10))] = default(SUBSETS)
    """In ppm. The subsets are 25, 75, … 475."""
    moon_radius: MoonRadius = default(1)


class GeneralPrior(SystemPrior):
    """The paper's Table 7: independent and uniform, whatever Kepler's law says."""

    noise: Noise = default(50, 500)
    planet_radius: Annotated[Range, Within(0.001, 1, "stellar radii")] = default(0.065, 0.126)
    """In stellar radii."""
    planet_a: Annotated[Range, Within(2, 100_000, "stellar radii")] = default(49.5, 281.7)
    """In stellar radii."""
    b: Impact = default(-1, 1)
    period: Annotated[Range, Within(51, 100_000, "days")] = default(200, 300)
    """In days."""
    q1: Darkening = default(0.4, 0.6)
    q2: Darkening = default(0.4, 0.6)
    moon_radius: MoonRadius = default(0.709, 5.497)
    """In Earth radii, for a star of the Sun's size."""
    moon_a: Annotated[Range, Within(0, 1000, "stellar radii")] = default(0.00215, 1.075)
    """In stellar radii: the table's 0.00001 to 0.005, read as au."""
    moon_period: Annotated[Range, Within(0.01, 10_000, "days")] = default(0.5, 10)
    """In days."""
    mass_ratio: Annotated[Range, Within(0, 1)] = default(0.001, 0.2)
    moon_inclination: Angle = default(-math.pi, math.pi)
    """In radians."""
    moon_node: Angle = default(-math.pi, math.pi)
    """In radians."""

    @pydantic.model_validator(mode="after")
    def _fits_the_curves(self) -> Self:
        planets, moons = self.extremes()
        if np.any(1 + planets[:, 0] + moons[:, 0] + moons[:, 1] >= planets[:, 1]):
            raise ValueError("moon_a is so large beside planet_a that a moon could hit the star.")
        return self

    def planets(self, unit: FloatArray) -> FloatArray:
        ranges = (
            self.planet_radius,
            self.planet_a,
            self.b,
            Range(0, 0),
            self.period,
            self.q1,
            self.q2,
        )
        return columns(*map(Range.uniform, ranges, unit.T, strict=True))

    def moons(self, planets: FloatArray, unit: FloatArray) -> FloatArray:
        sizes = (self.moon_radius, self.moon_a, Range(0, math.tau), self.moon_period)
        ranges = (*sizes, self.mass_ratio, self.moon_inclination, self.moon_node)
        radius, *others = map(Range.uniform, ranges, unit.T, strict=True)
        return columns(radius * EARTH_RADIUS, *others)
