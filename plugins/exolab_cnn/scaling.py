"""From flux to what a network can learn from. On raw flux it stays at chance."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from exolab import Curves, Dataset, FloatArray

SAMPLES_TO_FIT = 4_000_000
MOST_CURVES_TO_FIT = 8_000
SMALLEST_ERROR = 1e-7

Inputs = NDArray[np.float32]


class Scaling(Protocol):
    """A record of arrays, which are saved with the weights. It is fitted on training curves."""

    @classmethod
    def fit(cls, training: Dataset) -> Self: ...

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one scaled curve."""

    def __call__(self, curves: Curves) -> Inputs: ...


def moonless_sample(training: Dataset) -> Curves:
    """The moonless ones among the first training curves, or all of those if none is."""
    count = min(len(training), MOST_CURVES_TO_FIT, max(2, SAMPLES_TO_FIT // training.length))
    curves, truth = training.take(range(count))
    return curves if truth.has_moon.all() else curves[~truth.has_moon]


def typical_flux(curves: Curves) -> FloatArray:
    """(n,): the median over the curves that have each sample."""
    # A sample that lies in a gap of every curve keeps the gap's flux.
    hidden = curves.mask & ~curves.mask.all(axis=0)
    return np.asarray(np.nanmedian(np.where(hidden, np.nan, curves.flux), axis=0))


def residuals(curves: Curves, expected: FloatArray, knee: float = 1) -> Inputs:
    """In errors, compressed beyond `knee`, and 0 in gaps."""
    scaled: Inputs = (curves.flux - expected).astype(np.float32)
    scaled /= np.maximum(knee * curves.error, SMALLEST_ERROR, dtype=np.float32)
    scaled[curves.mask] = 0
    return np.float32(knee) * np.arcsinh(scaled, out=scaled)


@dataclass(frozen=True)
class TypicalResiduals:
    """Each curve's residuals from the typical moonless one."""

    typical_flux: FloatArray

    @classmethod
    def fit(cls, training: Dataset) -> Self:
        return cls(typical_flux(moonless_sample(training)))

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.typical_flux), 1

    def __call__(self, curves: Curves) -> Inputs:
        return residuals(curves, self.typical_flux)[..., None]
