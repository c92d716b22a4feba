"""`key.path=value` arguments, and merging them into a config."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from exolab.config.spelling import lowered, respelled
from exolab.config.yaml_text import MAX_DEPTH, parse_yaml
from exolab.errors import InputError

MAX_SWEEP_RUNS = 10_000

_KEY = re.compile(rf"[\w-]+(\.[\w-]+){{0,{MAX_DEPTH}}}")
_TYPED_WORD = re.compile(
    r"[-+]?([0-9][0-9_]*\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|true|false|null", re.IGNORECASE
)
_RANGE = re.compile(r"([0-9]{1,18})\.\.([0-9]{1,18})")
_STRUCTURED = ("[", "{", '"', "'")


def parse_overrides(arguments: Iterable[str]) -> dict[str, Any]:
    """A nested mapping from `key.path=value` arguments."""
    return apply_overrides({}, parse_assignments(arguments))


def parse_assignments(arguments: Iterable[str]) -> dict[str, Any]:
    """Values by dotted key. Numbers, booleans, null, lists and mappings are spelled as in YAML."""
    return {key: _value(key, text) for key, text in _split(arguments).items()}


def parse_grid(arguments: Iterable[str]) -> dict[str, list[Any]]:
    """The alternatives of each key, from `key.path=a,b,c` or `key.path=0..4`."""
    return {key: alternatives(key, text) for key, text in _split(arguments).items()}


def alternatives(key: str, text: str) -> list[Any]:
    if text.startswith(_STRUCTURED) or any(f",{mark}" in text for mark in _STRUCTURED):
        return list(parse_yaml(f"[{text}]", f"The value of {key}"))
    if span := _RANGE.fullmatch(text):
        numbers = range(int(span[1]), int(span[2]) + 1)
        if not 0 < len(numbers) <= MAX_SWEEP_RUNS:
            raise InputError(f"{key}: a range must hold from 1 to {MAX_SWEEP_RUNS:,} numbers.")
        return list(numbers)
    return [_value(key, word.strip()) for word in text.split(",")]


def _split(arguments: Iterable[str]) -> dict[str, str]:
    texts = {}
    for argument in arguments:
        key, equals, text = (part.strip() for part in argument.partition("="))
        if not equals or not _KEY.fullmatch(key):
            raise InputError(f"'{key:.80}' is not of the form key.path=value.")
        if key in texts:
            raise InputError(f"{key} is given twice.")
        texts[key] = text
    return texts


def _value(key: str, text: str) -> Any:
    if text.startswith(_STRUCTURED) or _TYPED_WORD.fullmatch(text):
        return parse_yaml(text, f"The value of {key}")
    return text


def apply_overrides(config: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of `config` with a value set at each dotted key.

    Short keys go first, so `classifier.epochs=3 classifier=tv-cnn` keeps the epochs.
    """
    merged, overrides = dict(config), lowered(overrides)
    for key in sorted(overrides, key=lambda key: str(key).count(".")):
        merged = _assign(merged, str(key).split("."), overrides[key])
    return merged


def _assign(current: Any, path: list[str], value: Any) -> Any:
    if not path:
        return _merge(current, value)
    group = _as_mapping(current)
    return {**group, path[0]: _assign(group.get(path[0]), path[1:], value)}


def _merge(current: Any, value: Any) -> Any:
    """Options add to those that are there, unless the value chooses another component."""
    name = _as_mapping(current).get("name")
    if isinstance(current, Mapping) and isinstance(value, str) and respelled(value, [name]) == name:
        return current
    if not isinstance(value, Mapping):
        return value
    group = _as_mapping(current) if respelled(value.get("name", name), [name]) == name else {}
    return {**group, **{key: _merge(group.get(key), item) for key, item in value.items()}}


def _as_mapping(value: Any) -> Mapping[str, Any]:
    if isinstance(value, str):
        return {"name": value}
    return value if isinstance(value, Mapping) else {}
