"""What the simulators draw from. A prior is also its simulator's options."""

import abc
import itertools
import math
from typing import Annotated

import numpy as np

import exolab
from exolab import FloatArray
from exolab_transit.model.bodies import Planet, from_parameters
from exolab_transit.simulate.ranges import Range, Within

EARTH_RADIUS = 0.009168
"""The Earth's radius in solar radii: its size in the model's units beside a star like the Sun."""
PPM = 1e-6

# The corners of the unit cube along the axes that set sizes, distances, periods and masses.
_CORNERS = np.zeros((2**7, 14))
_CORNERS[:, [0, 1, 4, 7, 8, 10, 11]] = list(itertools.product((0, 1), repeat=7))
PLANET_CORNERS, MOON_CORNERS = np.hsplit(_CORNERS, 2)

Noise = Annotated[Range, Within(0.001, 100_000, "ppm")]
MoonRadius = Annotated[Range, Within(0.01, 12, "Earth radii")]
Impact = Annotated[Range, Within(-1, 1)]
Darkening = Annotated[Range, Within(0, 1)]
Angle = Annotated[Range, Within(-math.tau, math.tau, "radians")]


class SystemPrior(exolab.Options):
    """Maps points of the unit cube to parameters, so that uniform points give the simulated ones.

    This is the `prior` of every built-in simulator, and holds its options. A detector that knows it
    can average a likelihood over the very systems that are simulated:

        planets = prior.planets(random.random((k, 7)))
        parameters = np.hstack([planets, prior.moons(planets, random.random((k, 7)))])

    Half of the curves have a moon. Options have the units that observers use, and the methods give
    those of the model: stellar radii, days, radians and fractions of the flux.
    """

    noise: Noise
    """The white noise of one sample, in ppm."""

    @abc.abstractmethod
    def planets(self, unit: FloatArray) -> FloatArray:
        """(k, 7) planet parameters for (k, 7) points."""

    @abc.abstractmethod
    def moons(self, planets: FloatArray, unit: FloatArray) -> FloatArray:
        """(k, 7) moon parameters for (k, 7) points, given one planet (7,) or one for each."""

    def noise_levels(self, unit: FloatArray) -> FloatArray:
        """(k,) standard deviations of the flux for (k,) points."""
        return self.noise.uniform(unit) * PPM

    @property
    def fixed_planet(self) -> Planet | None:
        """The planet, if every curve has the same one."""
        least, most = self.planets(np.array([[0.0] * 7, [1.0] * 7]))
        return from_parameters(np.r_[least, np.zeros(7)])[0] if all(least == most) else None

    def extremes(self) -> tuple[FloatArray, FloatArray]:
        """The planets and the moons that have the largest and smallest sizes and orbits."""
        planets = self.planets(PLANET_CORNERS)
        return planets, self.moons(planets, MOON_CORNERS)

    def signal_reach(self) -> float:
        """The days from mid-transit beyond which no system hides any light."""
        planets, moons = self.extremes()
        sine = (1 + planets[:, 0] + moons[:, 0] + moons[:, 1]) / planets[:, 1]
        return float(np.max(planets[:, 4] / math.tau * np.arcsin(np.minimum(sine, 1))))


def columns(*values: FloatArray | float) -> FloatArray:
    """(k, columns), from (k,) arrays and from numbers that all rows share."""
    return np.stack(np.broadcast_arrays(*values), axis=-1, dtype=np.float64)
