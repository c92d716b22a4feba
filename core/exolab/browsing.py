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
    """The stored runs as a table: a row for each, with dotted columns such as `result.accuracy`.

        exolab.history("config.classifier == 'tv-cnn'", sort="-result.accuracy", limit=5)

    `where` is a filter in the language of docs/history.md, and None takes every run. `sort` names
    a field, with a leading minus for descending order; by default the newest run comes first.
    `limit` is the most rows to return. `columns` picks fields, and None gives all that these runs
    have. A cell is missing where its run lacks the field.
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
    """One stored run, with its output, metric series and artifacts.

    `run_id` is as in `run.id`, or the `id` column of `history`. An unknown one raises `InputError`.
    """
    return fetch_run(connect(), run_id)


def load(run_id: int) -> Any:
    """The trained model that the run with this id stored.

    What comes back is up to the run's task. That of `classify` has `predict(time, flux)`, which
    gives each curve's probability of a moon. Every model has `predict_file(path)`, which is what
    `exolab predict` calls.

    The model's components are built by name, so their plugins must be installed. Nothing stored is
    unpickled or executed. A run without a model raises `InputError`.
    """
    return load_model(get_run(run_id))
