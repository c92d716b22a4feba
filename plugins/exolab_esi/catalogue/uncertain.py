"""Positive quantities with error bars."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import NDArray

from exolab import BoolArray, FloatArray

DRAWS = 610
LEVELS = (np.arange(DRAWS) + 0.5) / DRAWS
"""The probabilities whose quantiles stand for a distribution."""
_DEVIATES = np.array([NormalDist().inv_cdf(level) for level in LEVELS])
_LONGEST_BAR, _DEEPEST_BAR = 1000, 0.9
"""As shares of the value: a bar that reaches zero has no logarithm."""


@dataclass(frozen=True)
class Uncertain:
    """Positive values, each with a two-sided log-normal distribution. NaN is unknown.

    `value` is the median, and `up` and `down` are the standard deviations of its logarithm above
    and below. All three are (planets,). Products add them in quadrature, and a power x^p scales
    them by |p|, as for independent errors.
    """

    value: FloatArray
    up: FloatArray
    down: FloatArray

    @classmethod
    def from_bars(cls, value: FloatArray, above: FloatArray, below: FloatArray) -> Self:
        """From error bars in the values' own unit: up = ln(1 + above/x), down = −ln(1 − below/x).

        A bar of zero length is no bar, and one that is given on one side holds for both. A bar
        counts up to 1000 times the value, and down to a tenth of it.
        """
        lengths = (np.minimum(np.abs(bar), _LONGEST_BAR * value) for bar in (above, below))
        above, below = (np.where(length == 0, np.nan, length) / value for length in lengths)
        above, below = (np.where(np.isnan(a), b, a) for a, b in [(above, below), (below, above)])
        return cls(value, np.log1p(above), -np.log1p(-np.minimum(below, _DEEPEST_BAR)))

    @property
    def known(self) -> BoolArray:
        """(planets,): where there is a value."""
        return np.isfinite(self.value)

    @property
    def has_error(self) -> BoolArray:
        """(planets,): where there is a value with an error."""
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
