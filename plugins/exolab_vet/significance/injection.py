"""The fitted planet, with or without a moon, put into the target's own noise at other times."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import exolab_transit as transit
from exolab import FloatArray
from exolab_transit import Moon, Planet, Range
from exolab_vet.fit.free_times import FreeTimes
from exolab_vet.settings import SETTINGS
from exolab_vet.significance.comparison import Comparison
from exolab_vet.significance.control_noise import ControlNoise

FIRST_BATCH, VALUES_IN_A_BATCH = 64, 4_000_000
"""The first is small, since it may settle the matter. The others bound the memory."""


class Injector:
    """Light curves with the target's sampling, matched against the target's own bank of moons.

    The bank marginalises the planet and each transit's time to first order, so an injection needs
    no fit. Only controls that could decide a verdict are fitted in full, as the target was.
    `star_radius` is in solar radii.
    """

    def __init__(self, fits: Comparison, star_radius: float | None = None) -> None:
        self.fits, self.star_radius = fits, star_radius or 1.0
        self.noise = ControlNoise(fits.target)
        free = fits.free_times
        self._planet = np.concatenate([visit.model(free.planet) for visit in free.aligned])

    def controls(self, count: int) -> Iterator[float]:
        """The statistics of the planet alone, `count` times."""
        random, done = np.random.default_rng([self.fits.seed, 1]), 0
        largest = max(VALUES_IN_A_BATCH // self._planet.size // FIRST_BATCH, 1) * FIRST_BATCH
        while done < count:
            size = min(count - done, largest if done else FIRST_BATCH)
            fluxes = self.noise.draw(size, random) * self._planet
            statistics = self.fits.bank.statistics(fluxes - self._planet)
            highest = np.argsort(-statistics)[
                : math.ceil(1.5 * SETTINGS.candidate_probability * size)
            ]
            if (rows := highest[statistics[highest] > SETTINGS.least_statistic - 1]).size:
                statistics[rows] = self.fitted_statistics(fluxes[rows])
            yield from statistics.tolist()
            done += size

    def moons(self, count: int, radius: float, stream: int) -> FloatArray:
        """The statistics of `count` moons of this many stellar radii.

        They have no mass, since a free time for each transit takes up their pull.
        """
        random, free = np.random.default_rng([self.fits.seed, 2, stream]), self.fits.free_times
        moons = (physical_moon(free.planet, radius, self.star_radius, random) for _ in range(count))
        rows = [transit.to_parameters(free.planet, replace(moon, mass_ratio=0)) for moon in moons]
        parts = (visit.samples for visit in free.aligned)
        models = np.hstack([transit.light_curves(one.time, rows, one.exposure) for one in parts])
        return self.fits.bank.statistics(self.noise.draw(count, random) * models - self._planet)

    def fitted_statistics(self, fluxes: FloatArray) -> FloatArray:
        """For (k, n) fluxes, each after the very fit that the target went through."""
        free, residuals = self.fits.free_times, []
        for flux in fluxes:
            parts = np.split(flux, free.search.likelihood.edges[1:-1])
            windows = [
                one.aligned().with_flux(part) for one, part in zip(free.windows, parts, strict=True)
            ]
            residuals.append(FreeTimes.fit(windows, free.ephemeris, free.prior).residuals)
        return self.fits.bank.statistics(np.array(residuals))


def physical_moon(
    planet: Planet, radius: float | None, star_radius: float, random: np.random.Generator
) -> Moon:
    """From the `physical` prior, around this planet. `radius`, if given, is in stellar radii."""
    mass = star_radius ** (1 / transit.STAR_RADIUS_POWER)
    ranges = {"star_mass": Range(mass, mass)}
    if radius:
        earths = radius * star_radius / transit.EARTH_RADIUS
        ranges["moon_radius"] = Range(earths, earths)
    own, _ = np.split(transit.to_parameters(planet), 2)
    [moon] = transit.PhysicalPrior().model_copy(update=ranges).moons(own, random.random((1, 7)))
    return transit.from_parameters(np.append(own, moon))[1]
