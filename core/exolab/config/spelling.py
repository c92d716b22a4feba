"""Keys and names in another letter case."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from exolab.errors import InputError
from exolab.hooks import KINDS

# Symbols such as M and m may be two options.
LONGEST_SYMBOL = 2


def respelled(word: Any, known: Iterable[Any]) -> Any:
    """The one known name that differs from `word` at most in case, or else `word`."""
    matches = [name for name in known if str(name).casefold() == str(word).casefold()]
    return matches[0] if len(matches) == 1 and isinstance(matches[0], str) else word


def with_keys(given: Mapping[str, Any], spell: Callable[[str], str]) -> dict[str, Any]:
    """The mapping with each key as `spell` gives it. Two keys that become one are refused."""
    spellings: dict[str, str] = {}
    for key in given:
        if (first := spellings.setdefault(spell(key), key)) != key:
            raise InputError(f"'{first}' and '{key}' are one key. Spell both '{spell(key)}'.")
    return {name: given[key] for name, key in spellings.items()}


def lowered(settings: Mapping[str, Any]) -> dict[str, Any]:
    """With the keys of the task and its components in lower case, so that layers of them merge.

    What lies deeper may be a user's own mapping, and stays as it is.
    """
    return {
        key: lowered(value) if isinstance(value, Mapping) and _is_component(key) else value
        for key, value in with_keys(settings, _lowered_key).items()
    }


def _lowered_key(key: str) -> str:
    first, dot, rest = str(key).partition(".")
    first = first.lower() if len(first) > LONGEST_SYMBOL else first
    return first + dot + (_lowered_key(rest) if first in KINDS else rest)


def _is_component(key: str) -> bool:
    return all(part in KINDS for part in key.split("."))
