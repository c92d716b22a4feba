"""Noticing fields that no run has. A query on one is valid, and almost always a typo."""

from collections.abc import Iterable, Iterator
from typing import Any

from exolab.console import flatten, say
from exolab.database.connection import Database, Document
from exolab.errors import InputError, suggestion
from exolab.records.query.directions import is_best, require_direction
from exolab.records.query.fields import parse, stored_path

RUNS_TO_LEARN_FROM = 30
_OPEN_GROUPS = ("config", "result", "metric_summary", "host")


def check_fields(
    database: Database, query: Document, names: Iterable[str] = (), *, refuse: bool = False
) -> None:
    """Say so, or with `refuse` raise, if the query or `names` hold a field that no run has.

    A filter on a best value that some of its runs cannot have is always refused.
    """
    for path in filter(is_best, _paths_in(query)):
        require_direction(database, path, _apart_from_best_values(query))
    paths = {*_paths_in(query), *(stored_path(parse(name.lstrip("+-"))) for name in names)}
    for path in sorted(paths):
        stands_for_parent = path.endswith(".name") and path.removesuffix(".name") in paths
        if path.partition(".")[0] not in _OPEN_GROUPS or stands_for_parent:
            continue
        if not database.runs.find_one({path: {"$exists": True}}, {"_id": 1}):
            _report(database, path, refuse)


def _report(database: Database, path: str, refuse: bool) -> None:
    recent = database.runs.find({}, _OPEN_GROUPS, sort=[("_id", -1)], limit=RUNS_TO_LEARN_FROM)
    known = {key.removesuffix(".name") for run in recent for key, _ in flatten(run)}
    problem = f"No run has the field '{path}'. {suggestion(path, known - {'_id'})}"
    problem = problem.replace("metric_summary", "metrics")
    if refuse:
        raise InputError(problem)
    if known:
        say(problem)


def _apart_from_best_values(query: Document) -> Document:
    """The runs that the query could match, whatever their best values are."""
    if "$and" in query:
        return {"$and": [_apart_from_best_values(part) for part in query["$and"]]}
    return {} if any(map(is_best, _paths_in(query))) else query


def _paths_in(query: Any) -> Iterator[str]:
    for key, value in query.items():
        if key.startswith("$"):
            yield from (path for part in value for path in _paths_in(part))
        else:
            yield key
