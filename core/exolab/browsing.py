"""Reading the history from Python."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from exolab.arguments import require, texts, whole_number
from exolab.records.query.expression import to_query
from exolab.records.query.selection import NEWEST_FIRST, select_runs
from exolab.records.query.typos import check_fields
from exolab.records.store.access import connect
from exolab.records.store.models import load_model
from exolab.records.store.run import Run, fetch_run
from exolab.records.views.tabulation import as_table

if TYPE_CHECKING:
    import pandas as pd


def history(
    where: str | None = None,
    *,
    sort: str = NEWEST_FIRST,
    limit: int | None = None,
    columns: Sequence[str] | None = None,
) -> pd.DataFrame:
    """A row for each run that matches, with dotted columns such as `result.accuracy`.

    `sort` names a field, with a leading minus for descending order.
    """
    import pandas as pd

    require("where", where, str | None, 'a filter, such as "result.accuracy > 0.9"')
    require("sort", sort, str, 'a field, such as "-result.accuracy"')
    limit = None if limit is None else whole_number("limit", limit)
    columns = None if columns is None else texts("columns", columns, '["id", "config.seed"]')
    query, database = to_query(where), connect()
    check_fields(database, query, [sort, *(columns or ())])
    names, rows = as_table(select_runs(database, query, sort, limit), columns)
    return pd.DataFrame(rows, columns=names)


def get_run(run_id: int) -> Run:
    """One stored run, with its output, metric series and artifacts."""
    return fetch_run(connect(), run_id)


def load(run_id: int) -> Any:
    """The model that a run stored."""
    return load_model(get_run(run_id))
