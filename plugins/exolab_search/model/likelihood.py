"""The likelihood of any point of the prior, given the visits."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from exolab import FloatArray
from exolab_search.model.ephemeris import Ephemeris
from exolab_search.model.noise import Visit
from exolab_search.model.parameters import ParameterSpace
from exolab_search.model.photometry import Photometry
from exolab_search.model.prior import Prior
from exolab_transit import chi_squared, light_curves

CACHED_VALUES = 2**16
"""How many model values are made at once, so that they stay in the processor's cache."""


class Likelihood:
    """ln L = −χ² / 2, with χ² = Σ |W (flux − model)|² over the visits and W each one's `Whitening`.

    The visits come in order of time, and hold n samples in all. Every method takes k points of
    `space` at once, as a (k, 7) or (k, 14) array.
    """

    def __init__(
        self, visits: Sequence[Visit], ephemeris: Ephemeris, prior: Prior, highest_impact: float = 1
    ) -> None:
        parts = [visit.samples for visit in visits]
        numbers = [ephemeris.number(part.time[len(part) // 2]) for part in parts]
        middle, span = (numbers[0] + numbers[-1]) // 2, numbers[-1] - numbers[0]
        self.visits = visits
        self.numbers = np.subtract(numbers, middle)
        """The number of each visit's transit, from the middle one."""
        self.space = ParameterSpace(prior, ephemeris, middle, span, highest_impact)
        self.samples = Photometry.joined(parts).shifted(-self.space.origin)
        self.edges = np.array([*accumulate(map(len, parts), initial=0)])
        """The row at which each visit starts, and n."""
        rows = (slice(*ends) for ends in pairwise(self.edges.tolist()))
        self.whitenings = [(own, visit.whitening) for own, visit in zip(rows, visits, strict=True)]
        each = np.repeat([part.exposure for part in parts], np.diff(self.edges))
        self._exposures = {one: np.flatnonzero(each == one) for one in np.unique(each).tolist()}
        self._is_white = not any(visit.whitening.variances.size for visit in visits)

    @property
    def exposure(self) -> float | tuple[float, ...]:
        """In days: one value if the visits agree, and else each one's."""
        each = tuple(visit.samples.exposure for visit in self.visits)
        return each[0] if len(self._exposures) == 1 else each

    def whiten(self, residuals: FloatArray) -> FloatArray:
        """W r, for (..., n) residuals."""
        if self._is_white:
            return residuals / self.samples.error
        return np.concatenate([apply(residuals[..., rows]) for rows, apply in self.whitenings], -1)

    def transposed(self, white: FloatArray) -> FloatArray:
        """Wᵀ w, for (..., n) whitened values."""
        return self.whiten(white * self.samples.error) / self.samples.error

    def models(self, points: FloatArray) -> FloatArray:
        """(k, n) fluxes."""
        time, parameters = self.samples.time, self.space.parameters(points)
        if len(self._exposures) == 1:
            return light_curves(time, parameters, self.samples.exposure)
        flux = np.empty((len(points), time.size))
        for exposure, rows in self._exposures.items():
            flux[:, rows] = light_curves(time[rows], parameters, exposure)
        return flux

    def residuals(self, points: FloatArray) -> FloatArray:
        """(k, n) whitened differences of the data from the models."""
        return self.whiten(self.samples.flux - self.models(points))

    def chi2(self, points: FloatArray) -> FloatArray:
        """(k,)"""
        data = self.samples
        if self._is_white and len(self._exposures) == 1:
            parameters = self.space.parameters(points)
            return chi_squared(data.time, data.flux, data.error, parameters, data.exposure)
        residuals = (self.residuals(points[rows]) for rows in batches(len(points), len(data)))
        return np.hstack([np.vecdot(white, white) for white in residuals])

    def ln_posterior(self, points: FloatArray) -> FloatArray:
        """(k,), not normalised, and −∞ outside the prior."""
        ln_density = self.space.ln_prior(points)
        inside = np.isfinite(ln_density)
        if inside.any():
            ln_density[inside] -= self.chi2(points[inside]) / 2
        return ln_density


def batches(count: int, values_each: int) -> list[slice]:
    """Slices that cover `count` rows, each small enough for the processor's cache."""
    size = max(1, CACHED_VALUES // values_each)
    return [slice(start, start + size) for start in range(0, count, size)]
