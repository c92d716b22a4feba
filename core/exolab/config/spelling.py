"""Names in another letter case."""

from collections.abc import Iterable, Mapping
from typing import Any

from exolab.errors import InputError


def respelled(word: Any, known: Iterable[Any]) -> Any:
    """The one known name that differs from `word` at most in case, or else `word`."""
    matches = [name for name in known if str(name).casefold() == str(word).casefold()]
    return matches[0] if len(matches) == 1 and isinstance(matches[0], str) else word


def with_known_keys(given: Mapping[str, Any], known: Iterable[str]) -> dict[str, Any]:
    names, spellings = set(known), dict[str, str]()
    for key in given:
        name = key if key in names else respelled(key, names)
        if spellings.setdefault(name, key) != key:
            raise InputError(f"'{spellings[name]}' and '{key}' are one key. Spell both '{name}'.")
    return {name: given[key] for name, key in spellings.items()}
