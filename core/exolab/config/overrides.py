"""`key.path=value` arguments, and merging them into a config."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from exolab.arguments import texts
from exolab.config.allowance import MAX_SWEEP_RUNS, Allowance
from exolab.config.spelling import lowered, respelled
from exolab.config.yaml_text import MAX_DEPTH
from exolab.errors import InputError

MAX_OVERRIDES = 1_000

_KEY = re.compile(rf"[\w-]+(\.[\w-]+){{0,{MAX_DEPTH}}}")
_TYPED_WORD = re.compile(
    r"[-+]?([0-9][0-9_]*\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|true|false|null", re.IGNORECASE
)
_RANGE = re.compile(r"([0-9]{1,18})\.\.([0-9]{1,18})")
_STRUCTURED = ("[", "{", '"', "'")


def parse_overrides(arguments: Iterable[str]) -> dict[str, Any]:
    """A nested mapping from `key.path=value` arguments, as `exolab.run` takes it.

    `["seed=3", "classifier.epochs=5"]` gives `{"seed": 3, "classifier": {"epochs": 5}}`. Numbers,
    true, false, null, lists and mappings are spelled as in YAML, and all else is text.
    """
    return apply_overrides({}, parse_assignments(arguments))


def parse_assignments(arguments: Iterable[str]) -> dict[str, Any]:
    """Values by dotted key. Numbers, booleans, null, lists and mappings are spelled as in YAML."""
    allowance = Allowance("The list of overrides")
    return {key: _value(key, text, allowance) for key, text in _split(arguments).items()}


def parse_grid(arguments: Iterable[str]) -> dict[str, list[Any]]:
    """The alternatives of each key, from `key.path=a,b,c` or `key.path=0..4`."""
    allowance, size = Allowance.of_a_sweep(), Allowance.of_a_sweep()
    return {
        key: list(size.spend(alternatives(key, text, allowance)))
        for key, text in _split(arguments).items()
    }


def alternatives(key: str, text: str, allowance: Allowance) -> Sequence[Any]:
    """The values that `text` lists, as in `a,b,c`, `0..4` or `[1,2],[3,4]`."""
    origin = f"The value of {key}"
    if text.startswith(_STRUCTURED) or any(f",{mark}" in text for mark in _STRUCTURED):
        return list(allowance.parse(f"[{text}]", origin))
    if span := _RANGE.fullmatch(text):
        numbers = range(int(span[1]), int(span[2]) + 1)
        if not 0 < len(numbers) <= MAX_SWEEP_RUNS:
            raise InputError(f"{key}: a range must hold from 1 to {MAX_SWEEP_RUNS:,} numbers.")
        return numbers
    words = allowance.spend([word.strip() for word in text.split(",")])
    typed = list(filter(_TYPED_WORD.fullmatch, words))
    parsed = allowance.parse(f"[{','.join(typed)}]", origin) if typed else []
    values = dict(zip(typed, parsed, strict=True))
    return [values.get(word, word) for word in words]


def _split(arguments: Iterable[str]) -> dict[str, str]:
    arguments = texts("the overrides", arguments, '["seed=3"]')
    if len(arguments) > MAX_OVERRIDES:
        raise InputError(f"There are more overrides than the limit of {MAX_OVERRIDES:,}.")
    found = {}
    for argument in arguments:
        key, equals, text = (part.strip() for part in argument.partition("="))
        if not equals or not _KEY.fullmatch(key):
            raise InputError(f"'{key:.80}' is not of the form key.path=value.")
        if key in found:
            raise InputError(f"{key} is given twice.")
        found[key] = text
    return found


def _value(key: str, text: str, allowance: Allowance) -> Any:
    if text.startswith(_STRUCTURED) or _TYPED_WORD.fullmatch(text):
        return allowance.parse(text, f"The value of {key}")
    return text


def apply_overrides(config: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of `config` with a value set at each dotted key.

    Short keys go first, so `classifier.epochs=3 classifier=tv-cnn` keeps the epochs.
    """
    merged, overrides = dict(config), lowered(overrides)
    copies: dict[int, Any] = {}
    for key in sorted(overrides, key=lambda key: key.count(".")):
        *path, last = key.split(".")
        if len(path) > MAX_DEPTH:
            raise InputError(f"'{key:.80}' is nested deeper than the limit of {MAX_DEPTH} levels.")
        group = merged
        for name in path:
            # Each group is copied once, however many keys are set in it.
            if id(group.get(name)) not in copies:
                group[name] = dict(_as_mapping(group.get(name)))
                copies[id(group[name])] = group[name]
            group = group[name]
        group[last] = _merge(group.get(last), overrides[key])
    return merged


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
