"""The fitted planet, with or without a moon, put into the target's own noise at other times."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numba
import numpy as np

import exolab_transit as transit
from exolab import IntArray
from exolab_transit import Moon, Planet, Range
from exolab_vet.fit.free_times import FreeTimes
from exolab_vet.fit.target import Target
from exolab_vet.fit.trends import whitening_of
from exolab_vet.fit.windows import TransitWindow
from exolab_vet.settings import SETTINGS
from exolab_vet.significance.baseline import Baseline, independent_runs


class Injector:
    """Light curves like the target's, each with its sampling, fitted and searched as it was.

    Each window's noise is a random run of the baseline, so it holds the star's real glitches.
    Where the baseline is too short, a draw from the fitted noise stands in. `star_radius` is in
    solar radii.
    """

    def __init__(self, target: Target, seed: int, star_radius: float | None = None) -> None:
        self.target, self.seed, self.star_radius = target, seed, star_radius or 1.0
        baselines = [
            Baseline(noise.scaled(far), curve.cadence) if (far := target.baseline(curve)) else None
            for curve, noise in zip(target.instruments, target.noises, strict=True)
        ]
        self._runs: dict[int, tuple[Baseline, IntArray, IntArray]] = {}
        self.simulated: set[int] = set()
        """The instruments whose noise is simulated in any window."""
        shares = np.zeros(len(target.instruments))
        for index, window in enumerate(target.free_times.windows):
            if baseline := baselines[window.instrument]:
                places = baseline.places(window.samples.time)
                starts = baseline.starts(places, target.ephemeris.in_transit(window.samples.time))
                room = independent_runs(starts, places[-1] + 1)
            if baseline and room >= SETTINGS.fewest_baseline_windows:
                self._runs[index] = baseline, places, starts
                shares[window.instrument] += 1 / room
            else:
                self.simulated.add(window.instrument)
        self.independent = max(1, int(1 / shares.max() + 1e-9)) if self._runs else None
        """How many injections fit without sharing a sample. None if all noise is simulated."""

    def statistics(self, count: int, stream: list[int], radius: float = 0) -> Iterator[float]:
        """Those of `count` injections, with a moon of this many stellar radii or without one.

        Injection i depends only on the seed, the `stream` and i. They are made on every core.
        """
        target, planet = self.target, self.target.free_times.planet

        def statistic(index: int) -> float:
            random, windows = np.random.default_rng([self.seed, *stream, index]), []
            moon = physical_moon(planet, radius, self.star_radius, random) if radius else None
            for place, window in enumerate(target.free_times.windows):
                empty = self._without_transit(window, place, random)
                windows.append(empty.with_flux(empty.samples.flux * empty.model(planet, moon)))
            fit = FreeTimes.fit(windows, target.ephemeris, target.prior)
            return fit.search.scan_evidence(self.seed)

        pool = ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
        try:
            yield from pool.map(statistic, range(count))
        finally:
            pool.shutdown(cancel_futures=True)

    def _without_transit(
        self, window: TransitWindow, index: int, random: np.random.Generator
    ) -> TransitWindow:
        if index not in self._runs:
            correlated = window.correlations @ random.standard_normal(window.correlations.shape[1])
            return window.with_flux(random.normal(1 + correlated, window.samples.error))
        baseline, places, starts = self._runs[index]
        rows = baseline.rows[random.choice(starts) + places]
        own, borrowed = window.samples[rows >= 0], baseline.samples[rows[rows >= 0]]
        samples = replace(borrowed, time=own.time, segments=borrowed.segments + own.segments)
        correlations = window.correlations[rows >= 0]
        whitening = whitening_of(samples, correlations, self.target.ephemeris.duration)
        return replace(window, samples=samples, whitening=whitening, correlations=correlations)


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
