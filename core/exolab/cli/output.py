"""Showing runs on the command line."""

import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from exolab.console import as_text, print_json, print_table, printable, results_only
from exolab.errors import ExolabError
from exolab.records.store.run import Run
from exolab.records.store.schema import Status
from exolab.records.views import tabulation


def run_and_show(
    experiment: str | Path,
    overrides: Mapping[str, Any],
    *,
    tags: Sequence[str] = (),
    queue: bool = False,
    as_json: bool = False,
    show: Callable[[Run], None] | None = None,
) -> Run:
    """Do what `exolab run` does, for a plugin's own command. `show` prints its result."""
    from exolab.running import run

    return show_outcome(lambda: run(experiment, overrides, tags=tags, queue=queue), as_json, show)


def show_outcome(
    execute: Callable[[], Run], as_json: bool, show: Callable[[Run], None] | None = None
) -> Run:
    with executing(as_json):
        run = execute()
    if as_json:
        print_json(run.details())
    elif run.status == Status.QUEUED:
        print(f"Run {run.id} is queued. `exolab work` executes it.")
    else:
        (show or _print_result)(run)
        print(f"\nRun {run.id} completed in {run.seconds:.1f} s. See `exolab runs show {run.id}`.")
    return run


@contextmanager
def executing(as_json: bool) -> Iterator[None]:
    """Keeps standard output clear, and reports a run that ends badly."""
    from exolab.running import RunFailed, RunInterrupted

    try:
        with results_only():
            yield
    except (RunFailed, RunInterrupted) as error:
        if as_json:
            print_json(error.run.details())
        if isinstance(error, RunFailed):
            raise
        raise ExolabError(str(error)) from None
    except KeyboardInterrupt:
        raise ExolabError("Interrupted. Repeat the command to go on.") from None


def show_run(run: Run) -> None:
    print_table(*tabulation.overview(run), title=f"Run {run.id}: {run.experiment}")
    print_table(*tabulation.pairs(run.config), title="Config")
    if run.metrics:
        print_table(*tabulation.metric_table(run), title="Metrics")
    _print_result(run, brief=False)
    if run.traceback:
        print_table([""], [[run.traceback.rstrip()]], title="Traceback")


def _print_result(run: Run, *, brief: bool = True) -> None:
    for title, table in tabulation.result_tables(run, brief=brief).items():
        print_table(*table, title=title)


def list_runs(
    runs: Sequence[Run], as_json: bool, columns: Sequence[str] = (), sorted_by: str = "id"
) -> None:
    if as_json and not columns:
        print_json([run.summary() for run in runs])
        return
    names, rows = tabulation.as_table(runs, columns or _fitting_columns(runs, sorted_by))
    if as_json:
        print_json([dict(zip(names, row, strict=True)) for row in rows])
    elif rows:
        print_table(names, rows)
    else:
        print("No runs.")


def _fitting_columns(runs: Sequence[Run], sorted_by: str) -> list[str]:
    """The usual columns, less the least telling where a terminal is too narrow for all."""
    names = list(dict.fromkeys([*tabulation.listing_columns(runs), sorted_by]))
    if not sys.stdout.isatty():
        return names
    widths = {
        name: 2 + max(len(text) for text in (*name.split(".", 1), *map(as_text, cells)))
        for name, *cells in zip(names, *tabulation.as_table(runs, names)[1], strict=True)
    }
    results, options = ([n for n in names if n.startswith(g)] for g in ("result", "config"))
    for name in ("start_time", *results[:0:-1], "tags", *options[:0:-1]):
        if name != sorted_by and sum(widths.values()) > shutil.get_terminal_size().columns:
            widths.pop(name, None)
    return list(widths)


def announce(output: Path, run_ids: Sequence[int], as_json: bool) -> None:
    if as_json:
        print_json({"output": output, "runs": run_ids})
    else:
        print(printable(f"Wrote {len(run_ids)} run(s) to {output}."))
