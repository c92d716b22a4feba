"""Checks of what Python callers pass, whose errors say what is wanted."""

import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any

from exolab.errors import InputError


def unwanted(name: str, wanted: str, value: object) -> InputError:
    """Only text and numbers are quoted: a mapping may be huge, or hold a password."""
    plain = value is None or isinstance(value, str | float) or _is_small_integer(value)
    given = f"{value!r:.80}" if plain else f"a value of type {type(value).__name__}"
    return InputError(f"{name} should be {wanted}, not {given}.")


def _is_small_integer(value: object) -> bool:
    return isinstance(value, numbers.Integral) and abs(int(value)) < 2**128


def require(name: str, value: object, kinds: Any, wanted: str) -> None:
    """Raise unless `value` is an instance of `kinds`. `wanted` completes "`name` should be"."""
    if not isinstance(value, kinds):
        raise unwanted(name, wanted, value)


def whole_number(name: str, value: Any, wanted: str = "a whole number") -> int:
    """Also from digits, and from the floats that a row of a DataFrame holds. Nothing is rounded."""
    if isinstance(value, str):
        if value.strip().isdecimal() and len(value) < 40:
            return int(value)
    elif isinstance(value, numbers.Real) and not isinstance(value, bool) and value % 1 == 0:
        return int(value)  # type: ignore[call-overload,no-any-return]
    raise unwanted(name, wanted, value)


def texts(name: str, value: Any, example: str) -> list[str]:
    """Any iterable of texts as a list. One text alone is refused, with `example` as advice."""
    wanted = f"a list of texts, such as {example}"
    if isinstance(value, str | bytes | Mapping | os.PathLike) or not isinstance(value, Iterable):
        raise unwanted(name, wanted, value)
    listed = list(value)
    for item in listed:
        require(f"Each of {name}", item, str, "text")
    return listed
