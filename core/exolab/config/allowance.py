"""Limits on the size that settings have once aliases and shared objects are written out."""

import copy
import functools
from collections.abc import Iterable, Mapping, Set
from typing import Any

from exolab.config.yaml_text import MAX_CHARACTERS, MAX_DEPTH, MAX_EXPANDED_CHARACTERS, parse_yaml
from exolab.errors import InputError

MAX_SWEEP_RUNS = 10_000
MAX_TOTAL_VALUES = 1_000_000
MAX_SWEEP_CHARACTERS = 50_000_000
# A list of grids, a grid, and a key's alternatives.
_LEVELS_OF_A_SWEEP = 3

_parsed = functools.lru_cache(maxsize=32)(parse_yaml)


class Allowance:
    """What several pieces of input may add up to. Measuring stops as soon as it is spent."""

    def __init__(self, subject: str, characters: int = MAX_EXPANDED_CHARACTERS) -> None:
        self._subject, self._most_characters = subject, characters
        self._values = self._characters = self._written = 0
        self._texts: dict[str, Any] = {}

    @classmethod
    def of_a_sweep(cls, subject: str = "The sweep") -> Allowance:
        """With room for the text of many runs."""
        return cls(subject, MAX_SWEEP_CHARACTERS)

    def parse(self, text: str, origin: str) -> Any:
        """The data in YAML text. Errors in the text itself start with `origin`."""
        if text not in self._texts:
            self._written += len(text)
            if self._written > MAX_CHARACTERS >= len(text):
                raise self._refusal(f"{MAX_CHARACTERS:,} characters of YAML")
            self._texts[text] = _parsed(text, origin)
        return copy.deepcopy(self.spend(self._texts[text]))

    def spend[T](self, value: T, times: int = 1) -> T:
        """Count `value` as if it stood there `times` times, and return it. Too much is refused."""
        self._spend([value], times, 0)
        return value

    def _spend(self, values: Iterable[Any], times: int, depth: int) -> None:
        if depth > MAX_DEPTH + _LEVELS_OF_A_SWEEP:
            raise self._refusal(f"{MAX_DEPTH} levels")
        for value in values:
            self._values += times
            if isinstance(value, str | bytes):
                self._characters += times * len(value)
            elif isinstance(value, Mapping):
                self._characters += times * sum(len(key) for key in value if type(key) is str)
                self._spend(value.values(), times, depth + 1)
            elif isinstance(value, list | tuple | range | Set):
                self._spend(value, times, depth + 1)
            elif hasattr(value, "ndim") and isinstance(getattr(value, "size", None), int):
                self._values += times * value.size
            if self._values > MAX_TOTAL_VALUES:
                raise self._refusal(f"{MAX_TOTAL_VALUES:,} values")
            if self._characters > self._most_characters:
                raise self._refusal(f"{self._most_characters:,} characters")

    def _refusal(self, limit: str) -> InputError:
        return InputError(f"{self._subject} expands to more than the limit of {limit}.")
