"""Run ids, which count up and are never given twice, even after a deletion."""

from collections.abc import Mapping
from typing import Any

from pymongo import ReturnDocument
from pymongo.errors import DuplicateKeyError

from exolab.database.connection import Database, Document

_COUNTER = {"_id": "last_run_id"}


def next_id(database: Database, wanted: int = 0) -> int:
    """A fresh id: `wanted` if no run has had that id or a higher one."""
    step = [{"$set": {"value": {"$max": [{"$add": [{"$ifNull": ["$value", 0]}, 1]}, wanted]}}}]
    counter = database.settings.find_one_and_update(
        _COUNTER, step, upsert=True, return_document=ReturnDocument.AFTER
    )
    assert counter is not None
    return int(counter["value"])


def retire_ids(database: Database) -> None:
    """Move the counter past runs that plain Sacred, which has no counter, wrote here."""
    if newest := database.runs.find_one({"_id": {"$gte": 0}}, {}, sort=[("_id", -1)]):
        database.settings.update_one(_COUNTER, {"$max": {"value": newest["_id"]}}, upsert=True)


def insert_run(database: Database, fields: Document, operators: Mapping[str, Any] = {}) -> int:
    """Store a new run under the next id."""
    while True:
        run_id = next_id(database)
        try:
            database.journalled_runs.update_one(
                {"_id": run_id, "uid": fields["uid"]}, {"$set": fields, **operators}, upsert=True
            )
        except DuplicateKeyError as error:
            if "_id" not in (error.details or {}).get("keyPattern", {}):
                raise
            retire_ids(database)
        else:
            return run_id
