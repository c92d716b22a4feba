"""`exolab runs`: the commands that take data out of the database, or bring it in."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from exolab.atomic import replacing
from exolab.cli.output import announce
from exolab.cli.selectors import Columns, RunId, RunIds, Sweep, Where, field_list, selection
from exolab.console import JsonFlag, print_json, print_table, printable, say, to_json
from exolab.errors import InputError
from exolab.records.query.selection import select_runs
from exolab.records.store.access import connect
from exolab.records.store.run import fetch_run
from exolab.records.store.schema import Status
from exolab.records.store.series import read_series
from exolab.records.views.tabulation import as_table
from exolab.spreadsheet import print_csv, write_csv

app = typer.Typer()


@app.command()
def artifacts(
    run_id: RunId,
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FOLDER", help="Where to put them.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List a run's artifacts, sources and inputs, or fetch them.

    With names, they go to the folder run-ID. With --output alone, all are fetched.
    """
    run = fetch_run(connect(), run_id)
    listed = list(run.files())
    if names or output:
        folder = output or Path(f"run-{run_id}")
        targets = {name: folder / name for name in names or listed}
        for name, target in targets.items():
            if not target.resolve().is_relative_to(folder.resolve()):
                raise InputError(f"The artifact '{name}' would land outside {folder}.")
            run.download(name, target)
        listed = [str(target) for target in targets.values()]
    if as_json:
        print_json(listed)
    else:
        print(printable("\n".join(listed)))


@app.command()
def export(
    run_ids: RunIds = None,
    where: Where = None,
    sweep: Sweep = None,
    columns: Columns = None,
    metrics: Annotated[
        bool, typer.Option("--metrics", help="A row for each metric point, not for each run.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .json file.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write runs as CSV or JSON: all of them, unless some are chosen."""
    suffix = output.suffix.lower() if output else ".json" if as_json else ".csv"
    if suffix not in (".csv", ".json"):
        raise InputError(f"{output} should end in .csv or .json. See also `exolab runs archive`.")
    if metrics and columns:
        raise InputError("--metrics has columns of its own, so it takes no --columns.")
    database, query = selection(run_ids, where, sweep)
    runs = select_runs(database, query, "id")
    names, rows = as_table(runs, field_list(columns))
    if metrics:
        names = ["id", "metric", "step", "value", "time"]
        rows = [
            [run.id, name, *point]
            for run in runs
            for name, series in read_series(database, run.id).items()
            for point in zip(series.steps, series.values, series.timestamps, strict=True)
        ]
    if suffix == ".json":
        flat = (dict(zip(names, row, strict=True)) for row in rows)
        text = to_json(list(flat) if columns or metrics else [run.summary() for run in runs])
        if output is None:
            print(text)
            return
        with replacing(output) as draft:
            draft.write_text(f"{text}\n")
    elif output is None:
        print_csv(sys.stdout, names, rows)
        return
    else:
        write_csv(output, names, rows)
    announce(output, [run.id for run in runs], as_json)


@app.command()
def archive(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.zip")],
    run_ids: RunIds = None,
    where: Where = None,
    sweep: Sweep = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the file if it exists.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Pack whole runs into one file for `exolab runs import`: all, unless some are chosen."""
    from exolab.records.store.archive import write_archive

    if output.is_file() and not overwrite:
        raise InputError(f"{output} exists. Choose another name, or add --overwrite to replace it.")
    database, query = selection(run_ids, where, sweep)
    running = [] if run_ids else database.runs.distinct("_id", query | {"status": Status.RUNNING})
    chosen = sorted(set(database.runs.distinct("_id", query)) - set(running))
    if running:
        say(f"Left out because they are still running: {', '.join(map(str, running))}.")
    if not chosen:
        raise InputError("No run matches.")
    write_archive(database, chosen, output)
    announce(output, chosen, as_json)


@app.command("import")
def import_(
    source: Annotated[Path, typer.Argument(metavar="FILE.zip")], as_json: JsonFlag = False
) -> None:
    """Store the runs of an archive. Of a run that is here already, the further state wins."""
    from exolab.records.store.importing import read_archive

    imported = read_archive(connect(), source)
    if as_json:
        print_json(imported)
    else:
        print_table(
            ["id in the archive", "id here", "new", "updated"],
            [[*one.values()] for one in imported],
        )
