"""A star's photometry, cleaned, with its noise fitted and cut into windows around the transits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from exolab import FloatArray, transit_number
from exolab_search import Ephemeris, NoTransitError, Prior, bic_penalty
from exolab_transit import Moon, Planet, light_curve
from exolab_vet.fit.free_times import FreeTimes
from exolab_vet.fit.noise import StarNoise
from exolab_vet.fit.outliers import without_outliers
from exolab_vet.fit.trends import Trend, polynomial, spline, whitening_of
from exolab_vet.fit.windows import TransitWindow
from exolab_vet.io.instruments import FEWEST_SAMPLES
from exolab_vet.io.light_curve import LightCurve
from exolab_vet.settings import SETTINGS


@dataclass(frozen=True)
class Target:
    """One planet in one star's light curves, each of which has its own noise."""

    instruments: list[LightCurve]
    noises: list[StarNoise]
    ephemeris: Ephemeris
    prior: Prior

    @classmethod
    def prepare(cls, instruments: Sequence[LightCurve], given: Ephemeris, prior: Prior) -> Self:
        """Find the transits under a spline, then clean the rest and fit its noise."""
        binned = [curve.binned(given.duration)[0] for curve in instruments]
        inside = sum(given.in_transit(curve.time).sum() for curve in binned)
        reach = prior.reach(given)
        near = [curve for curve in binned if given.windows(curve.time, reach, FEWEST_SAMPLES)]
        if inside < FEWEST_SAMPLES or not near:
            raise NoTransitError(f"Too few samples fall in a transit: {inside}.")
        raw = cls(near, [StarNoise()] * len(near), given, prior)
        rough = FreeTimes.fit(raw._cleaned(None).windows(spline), given, prior)
        target = replace(raw._cleaned(rough), ephemeris=rough.linear_ephemeris()[0])
        return target._with_noise(rough, rough.planet)[0]

    @cached_property
    def free_times(self) -> FreeTimes:
        """The fit of the planet alone to the target's own windows."""
        return FreeTimes.fit(self.windows(), self.ephemeris, self.prior)

    def windows(self, trend: Trend = polynomial) -> list[TransitWindow]:
        """In order of time. The instrument that measures the transits best is the main one."""
        ephemeris, windows = self.ephemeris, []
        errors = (curve.error[ephemeris.in_transit(curve.time)] for curve in self.instruments)
        main = np.argmax([np.sum(error**-2) for error in errors])
        for index, (curve, noise) in enumerate(zip(self.instruments, self.noises, strict=True)):
            stray = SETTINGS.depth_scatter if index == main else SETTINGS.depth_scatter_elsewhere
            for rows in ephemeris.windows(curve.time, self.prior.reach(ephemeris), FEWEST_SAMPLES):
                samples = noise.scaled(curve[rows])
                correlations = noise.correlations(samples)
                window = TransitWindow(
                    samples=samples,
                    whitening=whitening_of(samples, correlations, ephemeris.duration, trend),
                    instrument=index,
                    number=ephemeris.number(samples.time[0]),
                    correlations=correlations,
                    depth_scatter=float(np.hypot(stray, noise.variability)),
                    has_own_darkening=bool(index != main),
                )
                windows.append(window)
        return sorted(windows, key=lambda window: window.samples.time[0])

    def baseline(self, curve: LightCurve) -> LightCurve | None:
        """An instrument's samples beyond every moon's reach, if they are enough to stand alone."""
        reach = self.prior.reach(self.ephemeris)
        is_far = self.ephemeris.distance(curve.time) > reach
        lengths = [rows.stop - rows.start for rows in self.ephemeris.windows(curve.time, reach)]
        needed = max(SETTINGS.fewest_baseline_windows * max(lengths, default=0), sum(lengths))
        return curve[is_far] if is_far.sum() >= max(needed, 1) else None

    def with_noise_beside_a_moon(self) -> Self:
        """Noise that was fitted among the transits may have swallowed a moon.

        It is fitted again without the best moon, and kept if that wins by BIC.
        """
        if all(map(self.baseline, self.instruments)):
            return self
        own, fit = self.free_times, self.free_times.search.delta_bic()
        _, ln_alone = self._with_noise(own, own.planet)
        other, ln_moon = self._with_noise(own, fit.planet, fit.moon)
        return other if 2 * (ln_moon - ln_alone) > bic_penalty(fit.sample_count) else self

    def _cleaned(self, fit: FreeTimes | None) -> Self:
        models = self._models(fit, fit.planet) if fit else [np.ones(1)] * len(self.instruments)
        instruments = [
            without_outliers(curve, model, self.ephemeris.duration / 4)
            for curve, model in zip(self.instruments, models, strict=True)
        ]
        return replace(self, instruments=instruments)

    def _with_noise(
        self, fit: FreeTimes, planet: Planet, moon: Moon | None = None
    ) -> tuple[Self, float]:
        """With the noise of the baseline, or else of the residuals; and its log-likelihood."""
        fits = [
            StarNoise.fit(self.baseline(curve) or replace(curve, flux=curve.flux - model))
            for curve, model in zip(self.instruments, self._models(fit, planet, moon), strict=True)
        ]
        return replace(self, noises=[noise for noise, _ in fits]), sum(value for _, value in fits)

    def _models(self, fit: FreeTimes, planet: Planet, moon: Moon | None = None) -> list[FloatArray]:
        """At all of each instrument's times, with each transit where the fit found it."""
        timings, models = fit.timings_of(planet, moon).items(), []
        known = fit.delays | {fit.windows[index].number: timing.delay for index, timing in timings}
        for curve in self.instruments:
            numbers = transit_number(curve.time, fit.ephemeris.period, fit.ephemeris.epoch)
            numbers, rows = np.unique(numbers, return_inverse=True)
            delays = np.array([known.get(number, 0.0) for number in numbers])[rows]
            models.append(light_curve(curve.time - delays, planet, moon, curve.exposure))
        return models
