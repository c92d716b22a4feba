"""`exolab runs`: the commands that look at the history."""

from pathlib import Path
from typing import Annotated

import typer

from exolab.atomic import replacing
from exolab.cli import runs_edit, runs_move
from exolab.cli.output import announce, list_runs, show_run
from exolab.cli.selectors import (
    Columns,
    RunId,
    RunIds,
    Sweep,
    Where,
    chosen_runs,
    field_list,
    selection,
)
from exolab.console import JsonFlag, print_json, print_table, printable, say
from exolab.errors import InputError
from exolab.records.query.selection import NEWEST_FIRST, select_runs
from exolab.records.query.typos import check_fields
from exolab.records.store.access import connect
from exolab.records.store.run import fetch_run
from exolab.records.views import comparison, grouping, tabulation

TABLE_ROWS = 50

app = typer.Typer(no_args_is_help=True, help="Find, compare, report and move stored runs.")
app.add_typer(runs_edit.app)
app.add_typer(runs_move.app)


@app.command("list")
def list_(
    where: Where = None,
    sweep: Sweep = None,
    sort: Annotated[
        str, typer.Option(metavar="KEY", help="A field; -result.accuracy puts the highest first.")
    ] = NEWEST_FIRST,
    limit: Annotated[
        int | None,
        typer.Option(min=0, help=f"Without it, a table shows {TABLE_ROWS} and JSON all."),
    ] = None,
    columns: Columns = None,
    as_json: JsonFlag = False,
) -> None:
    """List runs, newest first."""
    database, query = selection(None, where, sweep)
    check_fields(database, {}, [sort, *field_list(columns)])
    shortened = limit is None and not as_json
    runs = select_runs(database, query, sort, TABLE_ROWS + 1 if shortened else limit)
    shown = runs[:TABLE_ROWS] if shortened else runs
    list_runs(shown, as_json, field_list(columns), sort.lstrip("+-"))
    if len(shown) < len(runs):
        say(f"These are the first {TABLE_ROWS} runs. --limit shows more.")


@app.command()
def show(
    run_id: RunId,
    output: Annotated[bool, typer.Option("--output", help="Show what the run printed.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show one run."""
    run = fetch_run(connect(), run_id)
    if as_json:
        print_json(run.details())
    elif output:
        print(printable(run.output), end="")
    else:
        show_run(run)


@app.command()
def compare(
    run_ids: RunIds = None,
    where: Where = None,
    sweep: Sweep = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Overlay the learning curves.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show results side by side, with what differs in config and environment."""
    runs = chosen_runs(run_ids, where, sweep)
    if len(runs) < 2:
        raise InputError("A comparison needs two runs or more.")
    if plot:
        from exolab.records.views.charts import MAX_RUNS, learning_curves

        if plot.suffix.lower() not in (".png", ""):
            raise InputError(f"The plot is a PNG image, so {plot} should end in .png.")
        if len(runs) > MAX_RUNS:
            say(f"The plot shows the first {MAX_RUNS} of {len(runs)} runs.")
        drawn = learning_curves(runs)
        if drawn is None:
            raise InputError("These runs have no learning curves to plot.")
        with replacing(plot) as draft:
            draft.write_bytes(drawn)
    parts = comparison.compare(runs)
    if as_json:
        print_json({"runs": [run.id for run in runs], **parts})
        return
    for title, differing in parts.items():
        if differing:
            print_table(*tabulation.side_by_side(runs, differing), title=title.capitalize())
        elif title in ("config", "environment"):
            print(f"\nThe {title} is the same.")


@app.command()
def group(
    run_ids: RunIds = None,
    where: Where = None,
    sweep: Sweep = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Fields. Without it: all but the seed."),
    ] = None,
    columns: Columns = None,
    as_json: JsonFlag = False,
) -> None:
    """Give the mean and standard deviation of completed runs over their seeds."""
    database, query = selection(run_ids, where, sweep, strict=True)
    check_fields(database, {}, field_list(by) + field_list(columns), refuse=True)
    runs = select_runs(database, query)
    fields = field_list(columns) or comparison.headline_results(runs)
    groups = grouping.group_runs(runs, field_list(by), fields)
    if as_json:
        print_json(groups)
    else:
        print_table(*tabulation.group_table(groups))
    if left_out := len(runs) - sum(len(one["runs"]) for one in groups):
        say(f"Left out as unfinished or since repeated: {left_out} of {len(runs)} runs.")


@app.command()
def report(
    run_ids: RunIds = None,
    where: Where = None,
    sweep: Sweep = None,
    output: Annotated[Path, typer.Option("--output", "-o")] = Path("report.html"),
    as_json: JsonFlag = False,
) -> None:
    """Write one self-contained HTML page for a run, a sweep or any other runs."""
    from exolab.records.views.report import report as make_report

    runs = chosen_runs(run_ids, where, sweep)
    with replacing(output) as draft:
        draft.write_text(make_report(runs, f"Sweep {sweep}" if sweep else "").html(), "utf-8")
    announce(output, [run.id for run in runs], as_json)
