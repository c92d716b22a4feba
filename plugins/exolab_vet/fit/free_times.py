"""The rival of a moon: a lone planet whose every transit comes at a time of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from exolab import FloatArray
from exolab_search import Ephemeris, JointSearch, Prior, TransitFinder
from exolab_transit import Moon, Planet
from exolab_vet.fit.windows import NUDGE, Timing, TransitWindow
from exolab_vet.settings import SETTINGS

DELAY_STEP = 1 / 16
"""In durations, of the grid on which transits are looked for: about one ingress."""
TRIAL_DEPTHS = np.geomspace(1e-3, 30, 60)
"""Multiples of the trial planet's depth, from 10 ppm to 30%."""


@dataclass(frozen=True)
class FreeTimes:
    """The planet alone, with each window's `delay` fitted.

    Timing shifts have causes besides a moon, such as another planet's pull, so with the times
    free only a moon's own dips can count for it.
    """

    windows: Sequence[TransitWindow]
    ephemeris: Ephemeris
    prior: Prior
    rough: JointSearch
    """The first fit. The delays count from its planet, whose slopes give the nuisance terms."""

    @classmethod
    def fit(cls, windows: Sequence[TransitWindow], ephemeris: Ephemeris, prior: Prior) -> Self:
        """Find the transits with a trial planet, fit the planet there, and find them again."""
        windows = _timed(windows, ephemeris, prior, ephemeris.trial_planet(), TRIAL_DEPTHS)
        massless = prior.with_any_planet().model_copy(update={"mass_ratio": (1e-5, 1e-5)})
        aligned = [window.aligned() for window in windows]
        rough = JointSearch(aligned, ephemeris, massless)
        windows = _timed(windows, ephemeris, prior, rough.planet, np.ones(1))
        return cls(windows, ephemeris, prior, rough)

    @cached_property
    def visits(self) -> list[TransitWindow]:
        """The windows with each transit's depth and limb darkening marginalised to first order."""
        return [window.marginalising(self._changes(window)) for window in self.windows]

    @cached_property
    def aligned(self) -> list[TransitWindow]:
        """Those visits moved onto one period, each with a small further delay marginalised too."""
        visits, step = [], NUDGE * self.ephemeris.duration
        for window in self.windows:
            early, late = (window.delayed(self.rough.planet, days) for days in (-step, step))
            slope = SETTINGS.delay_scatter * (late - early) / (2 * NUDGE)
            changes = np.column_stack([self._changes(window), slope])
            visits.append(window.marginalising(changes).aligned())
        return visits

    @cached_property
    def search(self) -> JointSearch:
        """Of the aligned visits, for a massless moon: with free times its pull tells nothing."""
        return self.rough.on(self.aligned)

    @cached_property
    def planet(self) -> Planet:
        return self.search.planet

    @cached_property
    def chi2(self) -> FloatArray:
        """Of each window."""
        return np.array([visit.chi2(visit.model(self.planet)) for visit in self.aligned])

    @property
    def residuals(self) -> FloatArray:
        """(n,), the flux of all windows in turn, less the planet's."""
        return np.concatenate([one.samples.flux - one.model(self.planet) for one in self.aligned])

    @property
    def delays(self) -> dict[int, float]:
        """In days, by the number of the transit."""
        return {window.number: window.delay for window in self.windows}

    @property
    def transit_delta_chi2(self) -> float:
        """How much χ² rises without any transit, less what the delays cost under their prior."""
        costs = _delay_cost(np.array([*self.delays.values()]) / self.ephemeris.duration)
        return float(sum(window.chi2(1) for window in self.windows) - self.chi2.sum() - costs.sum())

    @cached_property
    def timings(self) -> dict[int, Timing]:
        """By the index of each window that holds enough of its transit."""
        return self.timings_of(self.planet, None)

    def timings_of(self, planet: Planet, moon: Moon | None) -> dict[int, Timing]:
        """The same for any system that was fitted to the aligned visits."""
        found, duration, worst = {}, self.ephemeris.duration, SETTINGS.worst_timing_error
        for index, window in enumerate(self.windows):
            if window.has_own_darkening:
                window = window.marginalising(window.darkening_changes(self.rough.planet))
            timing = window.time_transit(planet, moon, duration)
            # A transit that is missing slides to the edge of the samples, where nothing shows it.
            is_near = abs(window.delay) < duration / 2
            is_seen = timing.depth_error < worst * timing.depth
            if timing.time_error < worst * duration and (is_near or is_seen):
                found[index] = timing
        return found

    def midtime(self, index: int) -> float:
        """The measured time of one window's transit."""
        number, delay = self.windows[index].number, self.timings[index].delay
        return self.planet.t0 + number * self.planet.period + delay

    def linear_ephemeris(self) -> tuple[Ephemeris, FloatArray | None]:
        """The weighted line through the mid-times, and the (2, 2) covariance of period and epoch.

        The covariance grows by the reduced χ² of the line. One transit leaves the period as given.
        """
        given, numbers = self.ephemeris, np.array([self.windows[i].number for i in self.timings])
        late = np.array([*map(self.midtime, self.timings)]) - given.epoch - numbers * given.period
        weights = np.array([1 / timing.time_error for timing in self.timings.values()])
        if len(set(numbers)) < 2:
            shift = float(np.average(late, weights=weights**2)) if late.size else 0.0
            return replace(given, epoch=given.epoch + shift), None
        line, covariance = np.polyfit(numbers, late, 1, w=weights, cov="unscaled")
        excess = np.sum((weights * (late - np.polyval(line, numbers))) ** 2) / max(len(late) - 2, 1)
        period, epoch = float(given.period + line[0]), float(given.epoch + line[1])
        return replace(given, period=period, epoch=epoch), covariance * max(excess, 1)

    def limb_darkening(self, instrument: int) -> tuple[float, float]:
        """The u1 and u2 of one instrument."""
        u = np.array(self.planet.limb_darkening)
        changes = [
            visit.whitening(window.darkening_changes(self.rough.planet).T)
            @ visit.residuals(visit.model(self.planet))
            for window, visit in zip(self.windows, self.aligned, strict=True)
            if window.instrument == instrument and window.has_own_darkening
        ]
        if changes:
            # A dip is the mean of those at u = (0, 0), (1, 0) and (0, 1), weighted by their light.
            light = np.array([2 / 3, 5 / 6])
            change = SETTINGS.darkening_scatter * np.mean(changes, axis=0)
            shares = u * light / (1 - u @ (1 - light)) + change
            u = shares / light / (1 + (shares / light) @ (1 - light))
        return float(u[0]), float(u[1])

    def _changes(self, window: TransitWindow) -> FloatArray:
        depth = window.depth_scatter * (window.delayed(self.rough.planet) - 1)
        return np.column_stack([depth, window.darkening_changes(self.rough.planet)])


def _timed(
    windows: Sequence[TransitWindow],
    ephemeris: Ephemeris,
    prior: Prior,
    planet: Planet,
    depths: FloatArray,
) -> list[TransitWindow]:
    """With the best delay for each transit, at the best of these multiples of the depth."""
    duration = ephemeris.duration
    room = min(prior.reach(ephemeris), ephemeris.period / 2) / duration - 0.5
    steps = int(min(room, SETTINGS.farthest_delay) / DELAY_STEP)
    grid = DELAY_STEP * np.arange(-steps, steps + 1.0)
    finder = TransitFinder(windows, planet, grid * duration)
    delays, depth = finder.each_transit(depths, _delay_cost(grid))
    if depth != 1:
        planet = ephemeris.trial_planet(depth)
    # The instruments that saw one transit share its time, and the grid's is one more estimate.
    grid_weight = (SETTINGS.delay_scatter * duration) ** -2
    sums = {number: np.array([0, grid_weight]) for number in delays}
    for window in windows:
        start = delays[window.number]
        timing = replace(window, delay=start).time_transit(planet, None, duration, steps=2)
        sums[window.number] += np.array([timing.delay - start, 1]) / timing.time_error**2
    delays = {number: delays[number] + pull / weight for number, (pull, weight) in sums.items()}
    return [replace(window, delay=delays[window.number]) for window in windows]


def _delay_cost(durations: FloatArray) -> FloatArray:
    """−2 ln p of Student's t with two degrees of freedom."""
    return 3 * np.log1p((durations / SETTINGS.usual_delay) ** 2)
