"""Any Python value as something that MongoDB stores and queries, and back."""

import dataclasses
import enum
from collections.abc import Mapping, Set
from datetime import datetime
from decimal import Decimal
from typing import Any

from bson import Decimal128

MAX_DEPTH = 40
_INT64 = range(-(2**63), 2**63)
_DECIMAL128 = range(-(10**34) + 1, 10**34)
# MongoDB reads a dot in a key as a path and a dollar as an operator; full-width twins stand in.
_ESCAPE = str.maketrans({".": "．", "$": "＄", "\0": "␀"})
_UNESCAPE = str.maketrans({"．": ".", "＄": "$", "␀": "\0"})


def escape_key(key: object) -> str:
    """A key that MongoDB takes literally. `restored` undoes it."""
    return clean_text(str(key)).translate(_ESCAPE)


def clean_text(text: str) -> str:
    """Text that is valid UTF-8: a stray byte of a file name becomes a backslash escape."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def storable(value: Any, ancestors: tuple[int, ...] = ()) -> Any:
    """Numbers stay numbers whatever their type. What BSON has no form for becomes text."""
    if isinstance(value, enum.Enum):
        value = value.value
    if value is None or isinstance(value, bool | datetime):
        return value
    if isinstance(value, float):
        return float(value)
    if isinstance(value, int):
        return _integer(int(value))
    if isinstance(value, str):
        return clean_text(str(value))
    if id(value) in ancestors or len(ancestors) >= MAX_DEPTH:
        return f"<capped: circular, or nested deeper than {MAX_DEPTH} levels>"
    inside = (*ancestors, id(value))
    if isinstance(value, Mapping):
        return {escape_key(key): storable(item, inside) for key, item in value.items()}
    if isinstance(value, list | tuple | range | Set):
        return [storable(item, inside) for item in value]
    plain = _unwrap(value)
    return clean_text(str(value)) if plain is value else storable(plain, inside)


def _integer(value: int) -> int | Decimal128 | str:
    if value in _INT64:
        return value
    return Decimal128(Decimal(value)) if value in _DECIMAL128 else str(Decimal(value))


def _unwrap(value: Any) -> Any:
    """The plain data inside records, tables, arrays and tensors."""
    if isinstance(value, type):
        return value
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    for method in ("model_dump", "to_dict", "numpy", "tolist"):
        try:
            plain = getattr(value, method)()
        except Exception:  # a result is worth more than the reason why one spelling failed
            continue
        if type(plain) is not type(value):
            return plain
    try:
        return float(value) if hasattr(value, "__float__") else value
    except TypeError, ValueError, OverflowError:
        return value


def restored(value: Any) -> Any:
    """Undo `storable`. Nothing that the data names is ever imported or called."""
    if isinstance(value, dict):
        return {key.translate(_UNESCAPE): restored(item) for key, item in value.items()}
    if isinstance(value, list):
        return [restored(item) for item in value]
    if isinstance(value, Decimal128):
        number = value.to_decimal()
        return int(number) if number.is_finite() and number == int(number) else float(number)
    return value
