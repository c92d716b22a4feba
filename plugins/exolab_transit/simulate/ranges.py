"""Options that are one number, or a range to draw from."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic_core import core_schema

from exolab import FloatArray
from exolab.units import in_unit

SUBSETS = "subsets"
# As astropy spells them. All other ranges are plain ratios.
_UNITS = {
    "days": "d",
    "radians": "rad",
    "ppm": "1e-6",
    "Earth radii": "earthRad",
    "Earth masses": "earthMass",
    "solar masses": "solMass",
}


@dataclass(frozen=True)
class Range:
    """The numbers from `low` to `high`, or `steps` evenly spaced ones among them.

    It is the value of a prior's option, in that option's unit: `noise=[50, 200]` becomes
    `Range(50, 200)`, and `noise=100` becomes `Range(100, 100)`. Its methods turn uniform numbers
    from 0 to 1, of any shape, into draws from it.
    """

    low: float
    high: float
    steps: int | None = None

    def uniform(self, unit: FloatArray) -> FloatArray:
        """The quantiles at `unit`, which runs from 0 to 1."""
        if self.steps:
            step = np.minimum((unit * self.steps).astype(np.int64), self.steps - 1)
            return np.asarray(np.linspace(self.low, self.high, self.steps)[step])
        return self.low + unit * (self.high - self.low)

    def log_uniform(self, unit: FloatArray) -> FloatArray:
        """low · (high / low)^unit, for a positive range: each factor of ten is equally likely."""
        return np.asarray(self.low * (self.high / self.low) ** unit)


@dataclass(frozen=True)
class Within:
    """The limits of an option: `Annotated[Range, Within(0, 1)]`.

    A config gives one number or [low, high]. An option with `subsets` takes that word in place of
    the pair.
    """

    least: float
    most: float
    unit: str = ""
    subsets: Range | None = None

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        spelling = core_schema.plain_serializer_function_ser_schema(_spell)
        return core_schema.no_info_plain_validator_function(self._parse, serialization=spelling)

    def _plain(self, given: Any) -> Any:
        """Numbers in this option's unit, from a quantity or a pair of them."""
        plain = in_unit(given, _UNITS.get(self.unit, ""), "it")
        return plain.tolist() if isinstance(plain, np.ndarray) else plain

    def _parse(self, given: object) -> Range:
        spelled = _spell(given) if isinstance(given, Range) else self._plain(given)
        if isinstance(given, Range) and given.steps and given != self.subsets:
            raise ValueError(f"cannot be drawn from the steps of {given}")
        if self.subsets and spelled == SUBSETS:
            return self.subsets
        is_pair = isinstance(spelled, list | tuple) and not self.subsets
        ends: Any = spelled if is_pair else (spelled, spelled)
        try:
            low, high = (math.nan if isinstance(end, bool) else float(end) for end in ends)
        except TypeError, ValueError, OverflowError:
            other = f"'{SUBSETS}'" if self.subsets else "[low, high]"
            raise ValueError(f"should be a number or {other}, not {given!r:.80}") from None
        if not all(self.least <= end <= self.most for end in (low, high)):
            limits = f"{self.least:g} and {self.most:g} {self.unit}".strip()
            raise ValueError(f"should lie between {limits}, not {given!r:.80}")
        if low > high:
            raise ValueError(f"should give the lower end first, not {given!r:.80}")
        return Range(low, high)


def _spell(value: Range) -> object:
    if value.steps:
        return SUBSETS
    return value.low if value.low == value.high else [value.low, value.high]


def default(*spelled: float | str) -> Any:
    """The default of a `Range` option, as a config would give it."""
    return spelled if len(spelled) > 1 else spelled[0]
