"""The tables that describe runs, for the terminal and for reports alike."""

from collections.abc import Sequence
from typing import Any

from exolab.console import flatten
from exolab.records.query.fields import DATES, GROUPS, STATISTICS, parse, value_of
from exolab.records.store.code import named
from exolab.records.store.run import Run
from exolab.records.views.comparison import Differences, headline_results, result_of, varied_options

Table = tuple[list[str], list[list[Any]]]
"""The names of the columns, and the rows."""
SHOWN_OPTIONS = 3
_LEADING_COLUMNS = ("id", "experiment", "status")


def as_table(runs: Sequence[Run], columns: Sequence[str] | None = None) -> Table:
    """The given fields of each run, or all of them."""
    summaries = [run.summary() for run in runs]
    if columns:
        for name in columns:
            parse(name)
        return list(columns), [[value_of(one, name) for name in columns] for one in summaries]
    flat = [{k: v for k, v in flatten(one) if k not in GROUPS or v} for one in summaries]
    names = [*dict.fromkeys([*_LEADING_COLUMNS, *DATES, *(key for one in flat for key in one)])]
    names.sort(key=lambda name: _group_rank(name.partition(".")[0]))
    return names, [[one.get(name) for name in names] for one in flat]


def _group_rank(root: str) -> int:
    return GROUPS.index(root) if root in GROUPS else -1


def listing_columns(runs: Sequence[Run]) -> list[str]:
    """What tells these runs apart, and how they did."""
    tags = ["tags"] if any(run.tags for run in runs) else []
    options = varied_options(runs)
    # The seed comes last, and is what tells repeats apart.
    options = options[:SHOWN_OPTIONS] + [o for o in options[SHOWN_OPTIONS:] if o == "config.seed"]
    return ["id", "experiment", "status", "start_time", *options, *headline_results(runs), *tags]


def pairs(nested: dict[str, Any]) -> Table:
    """A row of dotted key and value for each leaf that is not empty."""
    return ["", ""], [
        [key, value] for key, value in flatten(nested) if value not in (None, "", [], {})
    ]


def overview(run: Run) -> Table:
    """When and where a run ran, how it ended, and its labels."""
    repository: dict[str, Any] = next(iter(run.document["experiment"].get("repositories", [])), {})
    return pairs(
        {
            "status": run.status,
            "started": run.start_time,
            "seconds": run.seconds,
            "host": run.host.get("hostname"),
            "commit": run.commit
            and run.commit + (" (with changes)" if repository["dirty"] else ""),
            "plugins": sorted(set(run.document.get("plugins", {}).values())),
            "earlier attempts": [one["status"] for one in run.document.get("attempts", [])],
            "sweeps": run.sweeps,
            "tags": run.tags,
            "notes": run.notes,
            "artifacts": run.artifacts,
        }
    )


def result_tables(run: Run, *, brief: bool = False) -> dict[str, Table]:
    """By title. Each list of records gets its own table. `brief` leaves out what lies deep."""
    tables: dict[str, Table] = {"Result": (["", ""], [])}
    for key, value in pairs(result_of(run))[1]:
        is_records = _is_records(value)
        if brief and key.count(".") + is_records > 1:
            continue
        if is_records:
            names = list(dict.fromkeys(name for record in value for name in record))
            title = key.replace("_", " ").replace(".", ": ").capitalize()
            tables[title] = names, [[record.get(name) for name in names] for record in value]
        else:
            tables["Result"][1].append([key, value])
    return {title: table for title, table in tables.items() if table[1]}


def metric_table(run: Run) -> Table:
    """A row for each metric, with its statistics."""
    rows = [[name, *(one.get(key) for key in STATISTICS)] for name, one in run.metrics.items()]
    return ["metric", *STATISTICS], rows


def side_by_side(runs: Sequence[Run], differing: Differences) -> Table:
    """A column for each run, and a row for each key. Lists of records are too wide for that."""
    columns = ["", *(f"run {run.id}" for run in runs)]
    rows = [[key, *values] for key, values in differing.items()]
    return columns, [row for row in rows if not any(map(_is_records, row))]


def _is_records(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(x, dict) for x in value)


def group_table(groups: Sequence[dict[str, Any]]) -> Table:
    """A row for each group from `group_runs`, with its fields as mean ± deviation."""
    if not groups:
        return ["runs"], []
    mixed = any(group["mixed"] for group in groups)
    rows = [
        [
            *group["group"].values(),
            len(group["runs"]),
            *(_mean_text(spread, len(group["runs"])) for spread in group["values"].values()),
            *[named(group["mixed"])] * mixed,
        ]
        for group in groups
    ]
    return [*groups[0]["group"], "runs", *groups[0]["values"], *["runs differ in"] * mixed], rows


def _mean_text(spread: dict[str, Any], runs: int) -> str:
    if spread["mean"] is None:
        return ""
    deviation = "" if spread["deviation"] is None else f" ± {spread['deviation']:.2g}"
    partial = f" ({spread['count']} runs)" if spread["count"] < runs else ""
    return f"{spread['mean']:.4g}{deviation}{partial}"
