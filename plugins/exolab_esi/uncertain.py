"""Positive quantities with error bars, and their way through the formula."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import NDArray

from exolab import BoolArray, FloatArray
from exolab_esi.formula import esi

CONFIDENCE = 0.9
_LONGEST_BAR = 1000
_DRAWS, _STRIDE = 610, 377

# Neighbouring Fibonacci numbers make a lattice that covers the unit square evenly, so intervals
# need few draws and no seed.
LEVELS = (np.arange(_DRAWS) + 0.5) / _DRAWS
_DEVIATES = np.array([NormalDist().inv_cdf(level) for level in LEVELS])
_PAIRING = np.arange(_DRAWS) * _STRIDE % _DRAWS


@dataclass(frozen=True)
class Uncertain:
    """Values, and the standard deviations of their logarithms on each side. NaN is unknown."""

    value: FloatArray
    up: FloatArray
    down: FloatArray

    @classmethod
    def from_bars(cls, value: FloatArray, above: FloatArray, below: FloatArray) -> Self:
        """A bar of zero length is no bar, and one that is given on one side holds for both."""
        lengths = (np.minimum(np.abs(bar), _LONGEST_BAR * value) for bar in (above, below))
        above, below = (np.where(length == 0, np.nan, length) / value for length in lengths)
        above, below = (np.where(np.isnan(a), b, a) for a, b in [(above, below), (below, above)])
        return cls(value, np.log1p(above), -np.log1p(-np.minimum(below, 0.9)))

    @property
    def known(self) -> BoolArray:
        return np.isfinite(self.value)

    @property
    def has_error(self) -> BoolArray:
        return self.known & np.isfinite(self.up)

    def __getitem__(self, rows: BoolArray | NDArray[np.intp]) -> Uncertain:
        return Uncertain(self.value[rows], self.up[rows], self.down[rows])

    def __mul__(self, other: Uncertain | FloatArray | float) -> Uncertain:
        if not isinstance(other, Uncertain):
            return Uncertain(self.value * other, self.up, self.down)
        errors = np.hypot(self.up, other.up), np.hypot(self.down, other.down)
        return Uncertain(self.value * other.value, *errors)

    def __pow__(self, power: float) -> Uncertain:
        up, down = (self.up, self.down) if power > 0 else (self.down, self.up)
        return Uncertain(self.value**power, abs(power) * up, abs(power) * down)

    def otherwise(self, other: Uncertain) -> Uncertain:
        """These values where they are known, and the others elsewhere."""
        pairs = [(self.value, other.value), (self.up, other.up), (self.down, other.down)]
        return Uncertain(*(np.where(self.known, own, theirs) for own, theirs in pairs))

    def within(self, lowest: float, highest: float) -> Uncertain:
        """Other values become unknown."""
        inside = (self.value >= lowest) & (self.value <= highest)
        return Uncertain(np.where(inside, self.value, np.nan), self.up, self.down)

    def assuming(self, error: FloatArray | float) -> Uncertain:
        """With this error wherever a value has none."""
        errors = (np.where(self.has_error, own, error) for own in (self.up, self.down))
        return Uncertain(self.value, *errors)

    def draws(self) -> FloatArray:
        """(planets, draws): the quantiles at `LEVELS`."""
        spread = np.where(_DEVIATES > 0, self.up[:, None], self.down[:, None])
        draws: FloatArray = self.value[:, None] * np.exp(spread * _DEVIATES)
        return draws


def esi_quantiles(radius: FloatArray, flux: FloatArray) -> FloatArray:
    """(3, planets): the interval's low end, the median and the high end, from draws of each."""
    ordered = np.sort(esi(radius, flux[:, _PAIRING]), axis=1)
    tail = int(_DRAWS * (1 - CONFIDENCE) / 2)
    return ordered[:, [tail, _DRAWS // 2, -1 - tail]].T
