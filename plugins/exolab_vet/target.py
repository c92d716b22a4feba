"""Photometry and an ephemeris, checked against each other and ready to search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from exolab import FloatArray
from exolab_search import BINS_PER_DURATION, Ephemeris, NoTransitError, Prior
from exolab_transit import Moon, Planet, light_curve
from exolab_vet.free_times import FreeTimes
from exolab_vet.instruments import FEWEST_SAMPLES, Instrument
from exolab_vet.midtimes import refined
from exolab_vet.noise import StarNoise, splines
from exolab_vet.outliers import find_outliers
from exolab_vet.stretches import Stretch
from exolab_vet.windows import Window

FEWEST_SPARE_WINDOWS = 8
"""Photometry beside the transits with room for fewer windows is too little of a baseline."""
DEPTH_SCATTER, DEPTH_SCATTER_ELSEWHERE = 0.005, 0.05
"""For stray light, within the main instrument and between instruments."""


@dataclass(frozen=True)
class Target:
    instruments: list[Instrument]
    ephemeris: Ephemeris
    prior: Prior
    noises: list[StarNoise] | None = None

    @classmethod
    def prepare(cls, instruments: Sequence[Instrument], given: Ephemeris, prior: Prior) -> Self:
        """Find the transits under a stiff trend, then clean the rest and fit its noise."""
        binned = [one.binned(given.duration / BINS_PER_DURATION) for one in instruments]
        raw = cls(_covering(binned, given, prior), given, prior)
        rough = FreeTimes.fit(raw._cleaned(None).windows, given, prior, 0, splines)
        ephemeris = refined(given, rough.timings, rough.windows)[0]
        target = replace(raw._cleaned(rough), ephemeris=ephemeris)
        return replace(target, noises=[noise for noise, _ in target._noise_fits(rough)])

    @cached_property
    def windows(self) -> list[Window]:
        """In order of time."""
        main, windows = int(np.argmax([self._weight(one) for one in self.instruments])), []
        for index, instrument in enumerate(self.instruments):
            stretch, noise = self.scaled(index), self.noises[index] if self.noises else None
            variability = float(np.hypot(noise.slow_sigma, noise.fast_sigma)) if noise else 0.0
            stray = DEPTH_SCATTER if index == main else DEPTH_SCATTER_ELSEWHERE
            windows += [
                Window(
                    instrument=index,
                    number=int(self.ephemeris.locate(part.samples.time[0])[0]),
                    stretch=part,
                    correlations=noise.shapes(part) if noise else np.empty((len(part), 0)),
                    depth_scatter=float(np.hypot(stray, variability)),
                    has_own_darkening=index != main,
                )
                for part in (stretch[run] for run in self.runs(instrument))
            ]
        return sorted(windows, key=lambda window: window.stretch.samples.time[0])

    def fit(self, windows: Sequence[Window], seed: int) -> FreeTimes:
        return FreeTimes.fit(windows, self.ephemeris, self.prior, seed)

    def scaled(self, index: int) -> Stretch:
        """One instrument's samples with their fitted errors."""
        stretch = self.instruments[index].stretch
        scale = self.noises[index].error_scale if self.noises else 1.0
        return stretch.changed(error=scale * stretch.samples.error)

    def runs(self, instrument: Instrument) -> list[slice]:
        return _runs(instrument, self.ephemeris, self.prior)

    def spare(self, index: int) -> np.ndarray | None:
        """Which of an instrument's samples lie beyond every moon's reach, if those are enough."""
        instrument = self.instruments[index]
        distance = np.abs(self.ephemeris.locate(instrument.stretch.samples.time)[1])
        is_spare = distance > self.prior.reach(self.ephemeris)
        lengths = [run.stop - run.start for run in self.runs(instrument)]
        needed = max(FEWEST_SPARE_WINDOWS * max(lengths, default=0), sum(lengths))
        return is_spare if is_spare.sum() >= needed else None

    def with_noise_beside_a_moon(self, own: FreeTimes) -> Self:
        """Noise that was fitted among the transits may have swallowed a moon.

        It is fitted again without the best moon, and kept if that wins by BIC.
        """
        if all(self.spare(index) is not None for index in range(len(self.instruments))):
            return self
        fit = own.search.delta_bic(sum(len(window.stretch) for window in own.windows))
        alone, both = self._noise_fits(own), self._noise_fits(own, fit.planet, fit.moon)
        gain = 2 * sum(new - old for (_, new), (_, old) in zip(both, alone, strict=True))
        penalty = fit.delta_bic + fit.chi2_planet - fit.chi2_moon
        return replace(self, noises=[noise for noise, _ in both]) if gain > penalty else self

    def _weight(self, instrument: Instrument) -> float:
        samples = instrument.stretch.samples
        inside = np.abs(self.ephemeris.locate(samples.time)[1]) < self.ephemeris.duration / 2
        return float(np.sum(samples.error[inside] ** -2))

    def _cleaned(self, fit: FreeTimes | None) -> Self:
        instruments = []
        for one in self.instruments:
            time, model = one.stretch.samples.time, _model(one, fit) if fit else 1.0
            is_out = find_outliers(
                one.stretch, model, int(self.ephemeris.duration / one.cadence / 4)
            )
            dropped = np.append(one.dropped, time[is_out])
            instruments.append(replace(one, stretch=one.stretch[~is_out], dropped=dropped))
        return replace(self, instruments=instruments)

    def _noise_fits(
        self, fit: FreeTimes, planet: Planet | None = None, moon: Moon | None = None
    ) -> list[tuple[StarNoise, float]]:
        fits = []
        for index, one in enumerate(self.instruments):
            if (is_spare := self.spare(index)) is not None:
                fits.append(StarNoise.fit(one.stretch[is_spare]))
            else:
                residuals = one.stretch.samples.flux - _model(one, fit, planet, moon)
                fits.append(StarNoise.fit(one.stretch.changed(flux=residuals)))
        return fits


def _model(
    instrument: Instrument, fit: FreeTimes, planet: Planet | None = None, moon: Moon | None = None
) -> FloatArray:
    """At all of an instrument's times, with each transit where the fit found it."""
    samples, planet = instrument.stretch.samples, planet or fit.planet
    known = fit.exact_shifts(planet, moon)
    numbers, rows = np.unique(fit.ephemeris.locate(samples.time)[0], return_inverse=True)
    shifts = np.array([known.get(int(number), 0.0) for number in numbers])[rows]
    return light_curve(samples.time - shifts, planet, moon, samples.exposure)


def _runs(instrument: Instrument, ephemeris: Ephemeris, prior: Prior) -> list[slice]:
    runs = ephemeris.windows(instrument.stretch.samples.time, prior.reach(ephemeris))
    return [run for run in runs if run.stop - run.start >= FEWEST_SAMPLES]


def _covering(
    instruments: Sequence[Instrument], ephemeris: Ephemeris, prior: Prior
) -> list[Instrument]:
    """The instruments that observed near a transit."""
    times = np.concatenate([one.stretch.samples.time for one in instruments])
    inside = np.count_nonzero(np.abs(ephemeris.locate(times)[1]) < ephemeris.duration / 2)
    near = [one for one in instruments if _runs(one, ephemeris, prior)]
    if inside < FEWEST_SAMPLES or not near:
        raise NoTransitError(f"{f'Only {inside}' if inside else 'No'} samples fall in a transit.")
    return near
