"""The samples near the transits, and the likelihood of any point given them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from numbers import Integral, Real
from typing import Self

import numpy as np

from exolab import FloatArray, InputError
from exolab.units import in_days
from exolab_search.noise import Noise, Whitening
from exolab_search.photometry import FEWEST_FOR_A_CADENCE, OTHER_CADENCE, Ephemeris, Photometry
from exolab_search.prior import Prior
from exolab_search.space import Space
from exolab_transit import Moon, Planet, chi_squared, light_curve, light_curves

FEWEST_IN_TRANSIT = 3
LONG_EXPOSURE = 0.03
BINS_PER_DURATION = 48
CACHED_VALUES = 2**16
"""How many model values are made at once, so that they stay in the processor's cache."""


class NoTransitError(InputError):
    """The samples show no transit at the ephemeris."""


@dataclass(frozen=True)
class Visit:
    """One instrument's samples around one transit, and their noise."""

    samples: Photometry
    whitening: Whitening

    def model(self, planet: Planet, moon: Moon | None = None) -> FloatArray:
        return light_curve(self.samples.time, planet, moon, self.samples.exposure)

    def chi2(self, model: FloatArray) -> float:
        return float(np.sum(self.whitening(self.samples.flux - model) ** 2))


@dataclass(frozen=True)
class Transit:
    number: int
    """Counted from the middle transit."""
    samples: slice
    exposure: float
    whitening: Whitening


@dataclass(frozen=True)
class Problem:
    space: Space
    near: Photometry
    """The samples that a planet or a moon of the prior can darken, with time from the origin."""
    transits: list[Transit]
    distant_chi2: float = 0.0
    """Of all other samples, which no parameter changes."""
    binned: Problem | None = None

    @classmethod
    def of_visits(cls, visits: Sequence[Visit], ephemeris: Ephemeris, prior: Prior) -> Self:
        """The visits come in order of time."""
        parts = [visit.samples for visit in visits]
        numbers = [int(ephemeris.locate(part.time[len(part) // 2])[0]) for part in parts]
        space = Space(prior, ephemeris, (numbers[0] + numbers[-1]) // 2, numbers[-1] - numbers[0])
        edges = pairwise(accumulate(map(len, parts), initial=0))
        transits = [
            Transit(number - space.middle, slice(*run), visit.samples.exposure, visit.whitening)
            for number, run, visit in zip(numbers, edges, visits, strict=True)
        ]
        return cls(space, Photometry.joined(parts).shifted(-space.origin), transits)

    @classmethod
    def around_transits(
        cls,
        photometry: Photometry,
        ephemeris: Ephemeris,
        prior: Prior | None,
        noise: Noise | None,
        exposure: float | None,
    ) -> Problem:
        prior, noise = prior or Prior(), noise or Noise()
        if not isinstance(prior, Prior):
            raise InputError(f"The prior must be an exolab_search.Prior, not {prior!r:.80}.")
        if not isinstance(noise, Noise):
            raise InputError(f"The noise must be an exolab_search.Noise, not {noise!r:.80}.")
        _check_coverage(photometry, ephemeris)
        runs = ephemeris.windows(photometry.time, prior.reach(ephemeris))
        cadences = _cadences([photometry[run] for run in runs])
        fine, coarse = [], []
        for run, cadence in zip(runs, cadences, strict=True):
            fine.append(replace(photometry[run], exposure=_exposure(exposure, cadence, ephemeris)))
            coarse.append(fine[-1].binned(ephemeris.duration / BINS_PER_DURATION, cadence))

        def problem(parts: list[Photometry]) -> Problem:
            visits = [Visit(part, noise.whitening(part.time, part.error)) for part in parts]
            return cls.of_visits(visits, ephemeris, prior)

        squares = ((photometry.flux - 1) / photometry.error) ** 2
        for run in runs:
            squares[run] = 0
        return replace(
            problem(fine),
            distant_chi2=float(squares.sum()) if noise == Noise() else 0.0,
            binned=problem(coarse) if sum(map(len, coarse)) < sum(map(len, fine)) else None,
        )

    def with_prior(self, prior: Prior) -> Problem:
        """On the same samples."""
        binned = self.binned and self.binned.with_prior(prior)
        return replace(self, space=replace(self.space, prior=prior), binned=binned)

    @property
    def coarse(self) -> Problem:
        """The same problem with a fine cadence binned, for the steps that only look for modes."""
        return self.binned or self

    @property
    def exposure(self) -> float | tuple[float, ...]:
        each = tuple(transit.exposure for transit in self.transits)
        return each[0] if len(set(each)) == 1 else each

    @cached_property
    def _exposures(self) -> dict[float, np.ndarray]:
        """The samples that have each exposure."""
        counts = [transit.samples.stop - transit.samples.start for transit in self.transits]
        each = np.repeat([transit.exposure for transit in self.transits], counts)
        return {exposure: np.flatnonzero(each == exposure) for exposure in np.unique(each).tolist()}

    @cached_property
    def _is_white(self) -> bool:
        return not any(transit.whitening.variances.size for transit in self.transits)

    def whiten(self, residuals: FloatArray) -> FloatArray:
        if self._is_white:
            return residuals / self.near.error
        parts = [transit.whitening(residuals[..., transit.samples]) for transit in self.transits]
        return np.concatenate(parts, axis=-1)

    def models(self, points: FloatArray) -> FloatArray:
        time, parameters = self.near.time, self.space.parameters(points)
        if len(self._exposures) == 1:
            return light_curves(time, parameters, self.near.exposure)
        flux = np.empty((len(points), time.size))
        for exposure, samples in self._exposures.items():
            flux[:, samples] = light_curves(time[samples], parameters, exposure)
        return flux

    def residuals(self, points: FloatArray) -> FloatArray:
        """(k, n) whitened differences of the data from the model at each of k points."""
        return self.whiten(self.near.flux - self.models(points))

    def chi2(self, points: FloatArray) -> FloatArray:
        """(k,), over the samples near the transits."""
        near = self.near
        if self._is_white and len(self._exposures) == 1:
            parameters = self.space.parameters(points)
            return chi_squared(near.time, near.flux, near.error, parameters, near.exposure)
        chi2 = np.empty(len(points))
        for rows in batches(len(points), near.time.size):
            white = self.residuals(points[rows])
            chi2[rows] = np.einsum("kn,kn->k", white, white)
        return chi2

    def ln_posterior(self, points: FloatArray) -> FloatArray:
        """(k,), not normalised, and −∞ outside the prior."""
        ln_density = self.space.ln_prior(points)
        inside = np.isfinite(ln_density)
        if inside.any():
            ln_density[inside] -= self.chi2(points[inside]) / 2
        return ln_density


def generator(seed: int) -> np.random.Generator:
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    return np.random.default_rng(seed)


def batches(count: int, values_each: int) -> list[slice]:
    size = max(1, CACHED_VALUES // values_each)
    return [slice(start, start + size) for start in range(0, count, size)]


def _cadences(parts: list[Photometry]) -> list[float]:
    """The same for all windows, but for those that were plainly sampled otherwise."""
    usual = Photometry.joined(parts).cadence
    own = (part.cadence if len(part) > FEWEST_FOR_A_CADENCE else usual for part in parts)
    return [usual if 1 / OTHER_CADENCE < one / usual < OTHER_CADENCE else one for one in own]


def _exposure(given: float | None, cadence: float, ephemeris: Ephemeris) -> float:
    exposure = cadence if given is None else in_days(given, "The exposure")
    if not (isinstance(exposure, Real) and exposure >= 0):
        raise InputError(f"The exposure must be zero or more days, not {exposure}.")
    if exposure > max(min(ephemeris.duration, 2 * cadence), LONG_EXPOSURE):
        raise InputError(
            f"An exposure of {exposure:g} days outlasts the transit or the step between samples. "
            "Give `exposure` in days."
        )
    return float(exposure)


def _check_coverage(photometry: Photometry, ephemeris: Ephemeris) -> None:
    offsets = ephemeris.locate(photometry.time)[1]
    count = np.count_nonzero(np.abs(offsets) <= ephemeris.duration / 2)
    if count < FEWEST_IN_TRANSIT:
        raise NoTransitError(
            f"{f'Only {count}' if count else 'No'} samples lie in transit. They run from "
            f"{photometry.time[0]:.2f} to {photometry.time[-1]:.2f}, and the epoch is "
            f"{ephemeris.epoch:.2f} with a period of {ephemeris.period:g} days. Check the "
            "ephemeris, and that the epoch is in the time system of the samples."
        )
