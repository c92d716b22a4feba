"""YAML 1.2 into plain data, within limits that keep a hostile file cheap to refuse."""

from datetime import date
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from exolab.errors import InputError

MAX_CHARACTERS = 200_000
MAX_DEPTH = 30
MAX_VALUES = 100_000
MAX_EXPANDED_CHARACTERS = 1_000_000


def parse_yaml(text: str, origin: str) -> Any:
    """The data in `text`. Errors start with `origin`."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{origin} is longer than the limit of {MAX_CHARACTERS:,} characters.")
    try:
        _check_extent(text, origin)
        return _plain(YAML(typ="safe", pure=True).load(text))
    except InputError:
        raise
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}," if mark else ""
        problem = getattr(error, "problem", None) or error
        # The parser quotes both values of a repeated key, and one may be a password.
        problem = str(problem).partition(" with value ")[0]
        if problem.startswith("mapping values"):
            problem += ". A title needs a # before it, and text with a colon needs quotes."
        raise InputError(f"{origin}{where} is not valid YAML: {problem}") from None


def _check_extent(text: str, origin: str) -> None:
    """Measure the data as it will be once aliases are expanded, without expanding them."""
    values = characters = 0
    anchored: dict[str | None, tuple[int, int]] = {}
    open_collections: list[tuple[str | None, int, int]] = []
    for event in YAML(typ="safe", pure=True).parse(text):
        size = 0, 0
        if isinstance(event, events.CollectionStartEvent):
            open_collections.append((event.anchor, values, characters))
            anchored[event.anchor] = MAX_VALUES, 0  # an alias inside its own anchor never ends
            size = 1, 0
        elif isinstance(event, events.CollectionEndEvent):
            anchor, values_before, characters_before = open_collections.pop()
            anchored[anchor] = values - values_before, characters - characters_before
        elif isinstance(event, events.AliasEvent):
            size = anchored.get(event.anchor, (1, 0))
        elif isinstance(event, events.ScalarEvent):
            size = anchored[event.anchor] = 1, len(event.value)
        values, characters = values + size[0], characters + size[1]
        if len(open_collections) > MAX_DEPTH:
            raise InputError(f"{origin} is nested deeper than the limit of {MAX_DEPTH} levels.")
        if values > MAX_VALUES:
            raise InputError(f"{origin} expands to more than the limit of {MAX_VALUES:,} values.")
        if characters > MAX_EXPANDED_CHARACTERS:
            limit = f"{MAX_EXPANDED_CHARACTERS:,} characters"
            raise InputError(f"{origin} expands to more than the limit of {limit}.")


def _plain(value: Any, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        raise ValueError(f"its aliases nest deeper than the limit of {MAX_DEPTH} levels")
    if isinstance(value, dict):
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, depth + 1) for item in value]
    return value.isoformat() if isinstance(value, date) else value
