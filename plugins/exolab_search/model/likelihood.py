"""The likelihood of any point of the prior, given the visits."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import accumulate
from typing import Any, Self

import numpy as np

from exolab import FloatArray, IntArray
from exolab_search.model.ephemeris import Ephemeris
from exolab_search.model.noise import Visit
from exolab_search.model.parameters import ParameterSpace
from exolab_search.model.photometry import Photometry
from exolab_search.model.prior import Prior
from exolab_transit import chi_squared, jit, light_curves, share_rows

CACHED_VALUES, FEWEST_IN_A_BATCH = 2**16, 16
"""How many model values are made at once, so that they stay in the processor's cache."""
EXACT = 3e-7
"""The error of an exposure's mean flux in a final fit."""


class Likelihood:
    """ln L = −χ² / 2, with χ² = Σ |W (flux − model)|² over the visits and W each one's `Whitening`.

    The visits come in order of time, and hold n samples in all. Every method takes k points of
    `space` at once. `tolerance` is the error that the model's mean over an exposure may have.
    """

    def __init__(
        self, visits: Sequence[Visit], ephemeris: Ephemeris, prior: Prior, tolerance: float = EXACT
    ) -> None:
        parts = [visit.samples for visit in visits]
        numbers = [ephemeris.number(part.time[len(part) // 2]) for part in parts]
        middle, span = (numbers[0] + numbers[-1]) // 2, numbers[-1] - numbers[0]
        self.visits, self.tolerance = visits, tolerance
        self.numbers = np.subtract(numbers, middle)
        """The number of each visit's transit, from the middle one."""
        self.space = ParameterSpace(prior, ephemeris, middle, span)
        self.samples = Photometry.joined(parts).shifted(-self.space.origin)
        self.edges = np.array([*accumulate(map(len, parts), initial=0)])
        """The row at which each visit starts, and n."""
        self.exposures = np.repeat([part.exposure for part in parts], np.diff(self.edges))
        """(n,) days."""
        distinct = {part.exposure for part in parts}
        self._rows = {one: np.flatnonzero(self.exposures == one) for one in distinct}
        self._ranks = np.array([visit.whitening.variances.size for visit in visits])
        self._removed = np.concatenate([visit.whitening.removed.ravel() for visit in visits])

    def within(self, **changes: Any) -> Self:
        """On the same samples, with other fields in its `space`."""
        other = copy(self)
        other.space = replace(self.space, **changes)
        other.samples = self.samples.shifted(self.space.origin - other.space.origin)
        return other

    @property
    def exposure(self) -> float | tuple[float, ...]:
        """In days: one value if the visits agree, and else each one's."""
        each = tuple(visit.samples.exposure for visit in self.visits)
        return each[0] if len(self._rows) == 1 else each

    def whiten(self, residuals: FloatArray) -> FloatArray:
        """W r, for (..., n) residuals."""
        white = np.divide(residuals, self.samples.error, order="C")
        if self._removed.size:
            _remove_noise(
                white.reshape(-1, white.shape[-1]), self.edges, self._ranks, self._removed
            )
        return np.asarray(white)

    def transposed(self, white: FloatArray) -> FloatArray:
        """Wᵀ w, for (..., n) whitened values."""
        return self.whiten(white * self.samples.error) / self.samples.error

    def models(self, points: FloatArray) -> FloatArray:
        """(k, n) fluxes."""
        time, parameters = self.samples.time, self.space.parameters(points)
        if len(self._rows) == 1:
            return light_curves(time, parameters, self.samples.exposure, tolerance=self.tolerance)
        flux = np.empty((len(points), time.size))
        for exposure, rows in self._rows.items():
            flux[:, rows] = light_curves(time[rows], parameters, exposure, tolerance=self.tolerance)
        return flux

    def residuals(self, points: FloatArray) -> FloatArray:
        """(k, n) whitened differences of the data from the models."""
        models = self.models(points)
        return self.whiten(np.subtract(self.samples.flux, models, out=models))

    def chi2(self, points: FloatArray) -> FloatArray:
        """(k,) values, without the constant of the normalisation."""
        data, chi2 = self.samples, np.empty(len(points))
        if not self._removed.size and len(self._rows) == 1:
            arguments = data.time, data.flux, data.error, self.space.parameters(points)
            return chi_squared(*arguments, data.exposure, tolerance=self.tolerance)

        def work(part: slice) -> None:
            for rows in batches(len(chi2[part]), len(data)):
                white = self.residuals(points[part][rows])
                chi2[part][rows] = np.vecdot(white, white)

        share_rows(work, len(points))
        return chi2

    def ln_posterior(self, points: FloatArray) -> FloatArray:
        """(k,), not normalised, and −∞ outside the prior."""
        ln_density = self.space.ln_prior(points)
        inside = np.isfinite(ln_density)
        if inside.any():
            ln_density[inside] -= self.chi2(points[inside]) / 2
        return ln_density


def batches(count: int, values_each: int, fewest: int = FEWEST_IN_A_BATCH) -> list[slice]:
    """Slices that cover `count` rows, each small enough for the processor's cache if it can be."""
    size = max(fewest, CACHED_VALUES // values_each)
    return [slice(start, start + size) for start in range(0, count, size)]


@jit(fastmath=True)
def _remove_noise(scaled: FloatArray, edges: IntArray, ranks: IntArray, flat: FloatArray) -> None:
    """x −= V Vᵀ x in each visit, as in `Whitening`. `flat` holds each V in turn."""
    used = 0
    for visit, rank in enumerate(ranks):
        start, size = edges[visit], edges[visit + 1] - edges[visit]
        if rank:
            basis = flat[used : used + size * rank].reshape(size, rank)
            block = np.empty((len(scaled), size))
            for row in range(len(scaled)):
                source, target = scaled[row, start:], block[row]
                for sample in range(size):
                    target[sample] = source[sample]
            noise = np.dot(np.dot(block, basis), basis.T)
            for row in range(len(scaled)):
                target, source = scaled[row, start:], noise[row]
                for sample in range(size):
                    target[sample] -= source[sample]
        used += size * rank
