"""The arguments with which `exolab runs` commands pick their runs."""

from typing import Annotated

import typer

from exolab.database.connection import Database, Document
from exolab.errors import InputError, suggestion
from exolab.records.query.expression import to_query
from exolab.records.query.typos import check_fields
from exolab.records.store.access import connect
from exolab.records.store.run import Run, fetch_runs
from exolab.records.store.values import storable

RunId = Annotated[int, typer.Argument(metavar="ID")]
RunIds = Annotated[list[int] | None, typer.Argument(metavar="[ID]...")]
Where = Annotated[
    str | None,
    typer.Option(metavar="EXPR", help="A filter: \"result.accuracy > 0.9 and 'paper' in tags\"."),
]
Sweep = Annotated[str | None, typer.Option(metavar="NAME", help="Only the runs of this sweep.")]
Columns = Annotated[
    str | None, typer.Option(metavar="A,B", help="Fields, such as id,config.seed,result.accuracy.")
]


def field_list(text: str | None) -> list[str]:
    return [name.strip() for name in (text or "").split(",") if name.strip()]


def selection(
    run_ids: list[int] | None, where: str | None, sweep: str | None, *, strict: bool = False
) -> tuple[Database, Document]:
    """The query for the runs that meet all that is given."""
    conditions = [to_query(where)]
    database = connect()
    check_fields(database, conditions[0], refuse=strict)
    if run_ids:
        conditions.append({"_id": {"$in": [run.id for run in fetch_runs(database, run_ids)]}})
    if sweep is not None:
        conditions.append({"sweeps": storable(sweep)})
        if not database.runs.find_one(conditions[-1], {"_id": 1}):
            known = database.runs.distinct("sweeps")
            raise InputError(
                f"There is no sweep '{sweep}'. {suggestion(sweep, filter(None, known))}"
            )
    return database, {"$and": conditions}


def chosen_runs(run_ids: list[int] | None, where: str | None, sweep: str | None) -> list[Run]:
    """Whole runs, for commands that must be told which."""
    if not (run_ids or (where or "").strip() or sweep):
        raise InputError("Say which runs: give ids, --where or --sweep.")
    database, query = selection(run_ids, where, sweep, strict=True)
    matching = set(database.runs.distinct("_id", query))
    if not matching:
        raise InputError("No run matches.")
    return fetch_runs(database, [one for one in run_ids or sorted(matching) if one in matching])
