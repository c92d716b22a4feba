"""The rival of a moon: a lone planet whose every transit comes at a time of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from exolab import FloatArray
from exolab_search import Ephemeris, JointSearch, Prior, Visit
from exolab_transit import Moon, Planet, light_curves, to_parameters, transit_duration
from exolab_vet.midtimes import Timing
from exolab_vet.noise import Trend, polynomials
from exolab_vet.windows import Window

# These are in durations.
FARTHEST_SHIFT = 2.5
SHIFT_STEP = 1 / 16
USUAL_SHIFT = 0.03
"""The scale of a heavy-tailed prior, which keeps faint transits from wandering off to noise."""
SHIFT_SCATTER = 0.05
"""How far a transit may move to first order from where it was fitted."""
WORST_TIME_ERROR = 0.25

WORST_DEPTH_ERROR = 0.25
TRIAL_DEPTHS = np.geomspace(1e-3, 30, 60)
DARKENING_SCATTER = 0.3
NO_MASS = (1e-5, 1e-5)


@dataclass(frozen=True)
class FreeTimes:
    """The target and every control go through this, and through nothing else."""

    windows: Sequence[Window]
    ephemeris: Ephemeris
    prior: Prior
    seed: int
    plain: list[Visit]
    """With the trends and the correlated noise."""
    rough_planet: Planet
    shifts: dict[int, float]
    """How long after `rough_planet`'s each transit comes."""

    @classmethod
    def fit(
        cls,
        windows: Sequence[Window],
        ephemeris: Ephemeris,
        prior: Prior,
        seed: int,
        trend: Trend = polynomials,
    ) -> Self:
        plain = [window.visit(trend, ephemeris.duration) for window in windows]
        fit = cls(windows, ephemeris, prior, seed, plain, catalogue_planet(ephemeris), {})
        fit = fit._retimed(TRIAL_DEPTHS)
        planet = JointSearch(fit._aligned(plain), ephemeris, prior).planet
        return replace(fit, rough_planet=planet)._retimed(np.ones(1))

    @cached_property
    def visits(self) -> list[Visit]:
        """With room for each transit's own depth and limb darkening, too."""
        return [
            Visit(visit.samples, visit.whitening.plus(self._changes(index)))
            for index, visit in enumerate(self.plain)
        ]

    @cached_property
    def aligned(self) -> list[Visit]:
        """Those visits moved onto one period, each with room to move a little more."""
        scale = SHIFT_SCATTER * self.ephemeris.duration
        shapes = (
            np.column_stack([self._changes(index), scale * self._delay(index)])
            for index in range(len(self.plain))
        )
        pairs = zip(self.plain, shapes, strict=True)
        return self._aligned([Visit(one.samples, one.whitening.plus(more)) for one, more in pairs])

    @cached_property
    def search(self) -> JointSearch:
        """For a moon's dips alone: its pull on the planet tells nothing where times are free."""
        return self.search_of(self.aligned)

    def search_of(self, aligned: Sequence[Visit]) -> JointSearch:
        massless = self.prior.model_copy(update={"mass_ratio": NO_MASS})
        return JointSearch(aligned, self.ephemeris, massless, self.seed)

    @property
    def planet(self) -> Planet:
        return self.search.planet

    @cached_property
    def statistic(self) -> float:
        """About ln B for a moon's dips."""
        return self.search.glance()

    @cached_property
    def chi2(self) -> FloatArray:
        """Of each window."""
        return np.array([visit.chi2(visit.model(self.planet)) for visit in self.aligned])

    @property
    def detection(self) -> float:
        """How much χ² rises without any transit, less what the shifts cost."""
        flat = sum(visit.chi2(np.ones(1)) for visit in self.plain)
        costs = _shift_cost(np.array(list(self.shifts.values())) / self.ephemeris.duration)
        return float(flat - self.chi2.sum() - costs.sum())

    @property
    def duration(self) -> float:
        return float(transit_duration(to_parameters(self.planet)))

    def planet_of(self, number: int, planet: Planet) -> Planet:
        """The planet, moved to the time of one transit."""
        return replace(planet, t0=planet.t0 + self.shifts.get(number, 0.0))

    @cached_property
    def timings(self) -> list[Timing]:
        return self._timings(self.planet, None)

    def exact_shifts(self, planet: Planet, moon: Moon | None) -> dict[int, float]:
        """For a fit to the aligned visits, which leave its times loose."""
        shifts = dict(self.shifts)
        for timing in self._timings(planet, moon):
            number = self.windows[timing.window].number
            shifts[number] = timing.time - planet.t0 - number * planet.period
        return shifts

    def _timings(self, planet: Planet, moon: Moon | None) -> list[Timing]:
        """Of the transits that the windows hold enough of."""
        found, scale = [], self.ephemeris.duration
        for index, (window, visit) in enumerate(zip(self.windows, self.plain, strict=True)):
            darkening = self._changes(index)[:, 1:]
            if darkening.size:
                visit = Visit(visit.samples, visit.whitening.plus(darkening))
            moved = self.planet_of(window.number, planet)
            timing = Timing.measure(index, visit, moved, moon, window.number, scale)
            # A transit that is missing slides to the edge of the samples, where nothing shows it.
            is_near = abs(self.shifts[window.number]) < scale / 2
            is_seen = timing.depth_error < WORST_DEPTH_ERROR * timing.depth
            if timing.time_error < WORST_TIME_ERROR * scale and (is_near or is_seen):
                found.append(timing)
        return found

    def darkening(self, instrument: int) -> tuple[float, float]:
        """The u1 and u2 of one instrument."""
        u = np.array(self.planet.limb_darkening)
        changes = [
            visit.whitening(self._changes(index)[:, 1:].T)
            @ visit.whitening(visit.samples.flux - visit.model(self.planet))
            for index, (window, visit) in enumerate(zip(self.windows, self.aligned, strict=True))
            if window.instrument == instrument and window.has_own_darkening
        ]
        if changes:
            # A dip is the mean of those at u = (0, 0), (1, 0) and (0, 1), weighted by their light.
            light = np.array([2 / 3, 5 / 6])
            shares = u * light / (1 - u @ (1 - light)) + DARKENING_SCATTER * np.mean(changes, 0)
            u = shares / light / (1 + (shares / light) @ (1 - light))
        return float(u[0]), float(u[1])

    def _aligned(self, visits: Sequence[Visit]) -> list[Visit]:
        return [
            Visit(visit.samples.shifted(-self.shifts[window.number]), visit.whitening)
            for window, visit in zip(self.windows, visits, strict=True)
        ]

    def _dips(self, index: int, **changes: FloatArray | list[float]) -> FloatArray:
        """One window's flux less 1, for each of some variants of the rough planet."""
        window, samples = self.windows[index], self.plain[index].samples
        planet = self.planet_of(window.number, self.rough_planet)
        rows = np.tile(to_parameters(planet), (len(next(iter(changes.values()))), 1))
        rows[:, 3] += changes.get("delay", 0.0)
        rows[:, 5], rows[:, 6] = changes.get("q1", planet.q1), changes.get("q2", planet.q2)
        return light_curves(samples.time, rows, samples.exposure) - 1

    def _delay(self, index: int) -> FloatArray:
        """The change of the flux for each day that the transit comes later."""
        step = 1e-3 * self.ephemeris.duration
        early, late = self._dips(index, delay=[-step, step])
        return np.asarray((late - early) / (2 * step))

    def _changes(self, index: int) -> FloatArray:
        """(n, 1 or 3) likely changes of the depth and, for a further instrument, the darkening."""
        window = self.windows[index]
        shapes = window.depth_scatter * self._dips(index, delay=[0.0])
        if window.has_own_darkening:
            uniform, *others = self._dips(index, q1=[0, 1, 1], q2=[0, 0.5, 0])
            shapes = np.vstack([shapes, DARKENING_SCATTER * (np.array(others) - uniform)])
        return shapes.T

    def _retimed(self, depths: FloatArray) -> Self:
        """With the best time for each transit, at the best of these multiples of the depth."""
        duration = self.ephemeris.duration
        room = min(self.prior.reach(self.ephemeris), self.ephemeris.period / 2) / duration - 0.5
        steps = int(min(room, FARTHEST_SHIFT) / SHIFT_STEP)
        grid = np.arange(-steps, steps + 1, dtype=np.float64) * SHIFT_STEP
        fit = replace(self, shifts={})
        gains = {w.number: np.tile(-_shift_cost(grid), (len(depths), 1)) for w in self.windows}
        for index, (window, visit) in enumerate(zip(self.windows, self.plain, strict=True)):
            dips = visit.whitening(fit._dips(index, delay=grid * duration))
            matches = dips @ visit.whitening(visit.samples.flux - 1)
            gains[window.number] += 2 * np.outer(depths, matches)
            gains[window.number] -= np.outer(depths**2, np.einsum("kn,kn->k", dips, dips))
        depth = np.argmax(np.sum([gain.max(axis=1) for gain in gains.values()], axis=0))
        shifts = {n: float(grid[gain[depth].argmax()] * duration) for n, gain in gains.items()}
        fit = replace(self, shifts=shifts)
        return fit._stepped(depths[depth])._stepped(depths[depth])

    def _stepped(self, depth: float) -> Self:
        """After a Gauss–Newton step in every transit's time."""
        duration = self.ephemeris.duration
        sums = {number: np.array([0, (SHIFT_SCATTER * duration) ** -2]) for number in self.shifts}
        for index, (window, visit) in enumerate(zip(self.windows, self.plain, strict=True)):
            residuals = visit.samples.flux - 1 - depth * self._dips(index, delay=[0.0])[0]
            white = visit.whitening(np.array([residuals, depth * self._delay(index)]))
            sums[window.number] += white @ white[1]
        most = SHIFT_STEP * duration
        steps = {
            n: float(np.clip(pull / weight, -most, most)) for n, (pull, weight) in sums.items()
        }
        return replace(self, shifts={n: shift + steps[n] for n, shift in self.shifts.items()})


def _shift_cost(durations: FloatArray) -> FloatArray:
    return 3 * np.log1p((durations / USUAL_SHIFT) ** 2)


def catalogue_planet(ephemeris: Ephemeris) -> Planet:
    radius, b = 0.1, 0.4
    chord = np.sqrt((1 + radius) ** 2 - b**2)
    a = float(np.hypot(chord / np.sin(np.pi * ephemeris.duration / ephemeris.period), b))
    period, epoch = ephemeris.period, ephemeris.epoch
    return Planet(radius=radius, a=a, b=b, t0=epoch, period=period, q1=0.4, q2=0.35)
