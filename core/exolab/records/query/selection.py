"""Finding runs: filtered, sorted and limited by the database."""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from exolab.database.connection import Database, Document
from exolab.errors import InputError
from exolab.records.query.directions import require_direction
from exolab.records.query.fields import parse, stored_path
from exolab.records.store.run import DETAILS, Run

NEWEST_FIRST = "-id"
_PROJECTION = dict.fromkeys(DETAILS, False)
# A range matches only values of its own type, and no range matches NaN.
_RANKED: tuple[Document, ...] = (
    {"$gte": -math.inf},
    {"$gte": ""},
    {"$gte": False},
    {"$gte": datetime(1, 1, 2)},
)


def select_runs(
    database: Database, query: Document, sort: str = NEWEST_FIRST, limit: int | None = None
) -> list[Run]:
    """`sort` is a field, with a leading minus for descending order. NaN and missing rank last."""
    if limit is not None and not 0 <= limit < 2**63:
        raise InputError(f"The limit should be a count of runs, not {limit}.")
    require_direction(database, stored_path(parse(sort.lstrip("+-"))), query)
    documents: list[Document] = []
    for condition, order in _stages(database, sort):
        wanted = (limit or 0) and limit - len(documents)
        if limit is not None and wanted == 0:
            break
        both = {"$and": [query, condition]}
        documents += database.runs.find(both, _PROJECTION, sort=[order], limit=wanted)
    unique = {document["_id"]: document for document in documents}
    return [Run.from_document(database, document) for document in unique.values()]


def _stages(database: Database, sort: str) -> Iterator[tuple[Document, tuple[str, int]]]:
    """Conditions that together cover every run, in the order in which their runs rank."""
    direction = -1 if sort.startswith("-") else 1
    parts = parse(sort.lstrip("+-"))
    if parts == ["id"]:
        yield {}, ("_id", direction)
        return
    path = stored_path(parts)
    paths = [path, f"{path}.name"] if parts[0] == "config" else [path]
    ranked: list[Any] = []
    for key in paths:
        for values in _RANKED:
            if database.runs.find_one({key: values}, {"_id": 1}):
                ranked.append({key: values})
                yield {key: values}, (key, direction)
    yield ({"$nor": ranked} if ranked else {}), ("_id", -1)
