"""The field names of queries and columns, and where each lies in a stored document."""

import functools
import re
from collections.abc import Sequence
from typing import Any

from exolab.errors import InputError, suggestion
from exolab.records.query.directions import no_direction
from exolab.records.store.values import escape_key

STATISTICS = ("last", "best", "min", "max", "count")
_STORED_AS = {
    "id": "_id",
    "experiment": "experiment.name",
    "metrics": "metric_summary",
    "artifacts": "artifacts.name",
    "commit": "experiment.repositories.commit",
}
GROUPS = ("config", "result", "metrics", "host")
NUMBERS = ("id", "seconds")
DATES = ("start_time", "stop_time")
LISTS = ("tags", "sweeps", "artifacts")
TEXTS = ("experiment", "status", "notes", "commit")
FIELDS = (*GROUPS, *NUMBERS, *DATES, *LISTS, *TEXTS)


_PART = re.compile(r"""\[(?:'([^']*)'|"([^"]*)"|(\d+))\]|(?:^|\.)([^.\[]*)""")


@functools.lru_cache(maxsize=256)
def parse(name: str) -> list[str]:
    """The checked parts of a name such as `config.seed` or `result['a.b'][0]`."""
    matches = list(_PART.finditer(name))
    if "".join(match[0] for match in matches) != name:
        raise InputError(f"'{name:.80}' is not a field name.")
    return checked([match[match.lastindex or 0] for match in matches])


def spelled(group: str, key: str) -> str:
    """The name that `parse` reads as this key: `result.a`, or `result['a.b']` if it must be."""
    return f"{group}[{key!r}]" if re.search(r"[.\[]", key) else f"{group}.{key}"


def checked(parts: Sequence[str]) -> list[str]:
    """The parts of a field's name. A metric is (metrics, its whole name, a statistic)."""
    root, *rest = parts
    if root not in FIELDS:
        raise InputError(f"Runs have no field '{root}'. {_guess(root)}")
    if rest and root not in GROUPS:
        raise InputError(f"'{root}' has no parts: write it alone, not '{'.'.join(parts)}'.")
    if "" in rest:
        raise InputError(f"'{'.'.join(parts)}' is not a field name.")
    if root == "metrics" and rest:
        statistic = rest.pop() if len(rest) > 1 and rest[-1] in STATISTICS else "last"
        return [root, ".".join(rest), statistic]
    return [root, *rest]


def stored_path(parts: Sequence[str]) -> str:
    """The path in a run's document: (metrics, loss) lies at `metric_summary.loss.last`."""
    root, *rest = checked(parts)
    return ".".join([_STORED_AS.get(root, root), *map(escape_key, rest)])


def value_of(summary: dict[str, Any], name: str) -> Any:
    """A field of a run's summary, or None. A component stands for its name."""
    value: Any = summary
    parts = parse(name)
    for part in parts:
        if isinstance(value, list) and part.isdecimal():
            value = value[int(part)] if int(part) < len(value) else None
        else:
            value = value.get(part) if isinstance(value, dict) else None
    if value is None and parts[::2] == ["metrics", "best"] and parts[1] in summary["metrics"]:
        raise no_direction(summary["id"], parts[1])
    if name.startswith("config.") and isinstance(value, dict):
        return value.get("name", value)
    return value


def _guess(word: str) -> str:
    guess = suggestion(word, FIELDS)
    if guess.startswith("Did"):
        return guess
    return f"Did you mean 'result.{word}' or 'config.{word}'? Text needs quotes. {guess}"
