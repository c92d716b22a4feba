"""A planet, with or without a moon, put into the target's own noise at other times."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from exolab import IntArray
from exolab_transit import (
    EARTH_RADIUS,
    STAR_RADIUS_POWER,
    Moon,
    PhysicalPrior,
    Planet,
    Range,
    from_parameters,
    to_parameters,
)
from exolab_vet.spare import SpareSamples, room
from exolab_vet.target import FEWEST_SPARE_WINDOWS, Target
from exolab_vet.windows import Window


@dataclass(frozen=True)
class _Source:
    spare: SpareSamples
    pattern: IntArray
    starts: IntArray
    room: int


class Injector:
    """Each injection has the target's own sampling. Simulated noise stands in for a baseline that
    is too short."""

    def __init__(self, target: Target) -> None:
        self._windows, ephemeris = target.windows, target.ephemeris
        spares = {
            index: SpareSamples.of(target.scaled(index)[is_spare], instrument.cadence)
            for index, instrument in enumerate(target.instruments)
            if (is_spare := target.spare(index)) is not None
        }
        self._sources: dict[int, _Source] = {}
        for index, window in enumerate(self._windows):
            if spare := spares.get(window.instrument):
                offsets = ephemeris.locate(window.stretch.samples.time)[1]
                pattern = spare.pattern(window.stretch)
                starts = spare.starts(pattern, np.abs(offsets) < ephemeris.duration / 2)
                if (count := room(starts, pattern[-1] + 1)) >= FEWEST_SPARE_WINDOWS:
                    self._sources[index] = _Source(spare, pattern, starts, count)

    @property
    def simulated(self) -> set[int]:
        """The instruments whose noise is simulated in any window."""
        return {w.instrument for index, w in enumerate(self._windows) if index not in self._sources}

    @property
    def independent(self) -> int | None:
        """How many injections fit without sharing a sample. None if all noise is simulated."""
        shares: Counter[int] = Counter()
        for index, source in self._sources.items():
            shares[self._windows[index].instrument] += 1 / source.room  # type: ignore[assignment]
        return max(1, int(1 / max(shares.values()) + 1e-9)) if shares else None

    def empty_windows(self, random: np.random.Generator) -> list[Window]:
        return [
            _borrowed(window, self._sources[index], random)
            if index in self._sources
            else _simulated(window, random)
            for index, window in enumerate(self._windows)
        ]

    def inject(
        self, planet: Planet, moon: Moon | None, random: np.random.Generator
    ) -> list[Window]:
        return [
            window.with_flux(window.stretch.samples.flux * window.model(planet, moon))
            for window in self.empty_windows(random)
        ]


def _borrowed(window: Window, source: _Source, random: np.random.Generator) -> Window:
    rows = source.spare.borrow(random.choice(source.starts), source.pattern)
    own, lent = window.stretch[rows >= 0], source.spare.stretch[rows[rows >= 0]]
    stretch = replace(lent.changed(time=own.samples.time), segments=lent.segments + own.segments)
    return replace(window, stretch=stretch, correlations=window.correlations[rows >= 0])


def _simulated(window: Window, random: np.random.Generator) -> Window:
    correlated = window.correlations @ random.standard_normal(window.correlations.shape[1])
    return window.with_flux(random.normal(1 + correlated, window.stretch.samples.error))


def physical_moon(
    planet: Planet, radius: float | None, star_radius: float, random: np.random.Generator
) -> Moon:
    """From the `physical` prior, around this planet. `radius` is in stellar radii."""
    mass = star_radius ** (1 / STAR_RADIUS_POWER)
    ranges = {"star_mass": Range(mass, mass)}
    if radius:
        earths = radius * star_radius / EARTH_RADIUS
        ranges["moon_radius"] = Range(earths, earths)
    row = to_parameters(planet)
    row[7:] = PhysicalPrior().model_copy(update=ranges).moons(row[:7], random.random((1, 7)))[0]
    return from_parameters(row)[1]
