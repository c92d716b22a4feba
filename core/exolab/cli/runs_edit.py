"""`exolab runs`: the commands that change a run, or execute it again."""

import sys
from typing import Annotated

import typer

import exolab
from exolab.cli.output import executing, list_runs, show_outcome
from exolab.cli.selectors import RunId, RunIds, Sweep, Where, chosen_runs
from exolab.console import JsonFlag, as_text, print_json, print_table, printable, say
from exolab.errors import InputError
from exolab.records.store import editing
from exolab.records.store.access import connect
from exolab.records.store.membership import belongs_only_to, leave_sweep
from exolab.records.store.run import fetch_run
from exolab.records.store.values import storable
from exolab.records.views.tabulation import side_by_side

app = typer.Typer()


@app.command()
def tag(
    run_id: RunId,
    tags: Annotated[list[str], typer.Argument(metavar="TAG...")],
    remove: Annotated[bool, typer.Option("--remove", help="Take the tags off.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Add tags to a run, or remove them."""
    editing.change_tags(fetch_run(connect(), run_id), tags, remove=remove)
    _show_field(run_id, "tags", as_json)


@app.command()
def note(
    run_id: RunId,
    text: str,
    replace: Annotated[bool, typer.Option("--replace", help="Drop the earlier notes.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Add a line to a run's notes."""
    editing.add_note(fetch_run(connect(), run_id), text, replace=replace)
    _show_field(run_id, "notes", as_json)


def _show_field(run_id: int, name: str, as_json: bool) -> None:
    value = getattr(fetch_run(connect(), run_id), name)
    if as_json:
        print_json({"id": run_id, name: value})
    else:
        print(printable(f"The {name} of run {run_id}: {as_text(value) or 'none'}"))


@app.command()
def delete(
    run_ids: RunIds = None,
    where: Where = None,
    sweep: Sweep = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Delete runs for good, with their metrics, artifacts and checkpoints.

    With --sweep, only the runs that the sweep made and no other sweep has. The rest just leave it.
    """
    chosen = chosen_runs(run_ids, where, sweep)
    runs = [run for run in chosen if sweep is None or belongs_only_to(run, storable(sweep))]
    kept = sorted({run.id for run in chosen} - {run.id for run in runs})
    if not yes:
        if as_json or not sys.stdin.isatty():
            raise InputError(f"This would delete {len(runs)} run(s) for good. Add --yes to do so.")
        list_runs(runs, as_json=False)
        typer.confirm("Delete these for good?", abort=True)
    editing.delete_runs(chosen[0].database, runs)
    if kept:
        leave_sweep(chosen[0].database, storable(sweep), kept)
        say(
            "Kept, as this sweep is not known to have made them or another has them: "
            f"{', '.join(map(str, kept))}."
        )
    if as_json:
        print_json({"deleted": [run.id for run in runs]})
    else:
        print(f"Deleted {len(runs)} run(s).")


@app.command()
def resume(run_id: RunId, as_json: JsonFlag = False) -> None:
    """Continue an unfinished run, from its last checkpoint if it has one."""
    show_outcome(lambda: exolab.resume(run_id), as_json)


@app.command()
def rerun(run_id: RunId, as_json: JsonFlag = False) -> None:
    """Execute a run's config again; say whether the result matched, and what has changed."""
    with executing(as_json):
        again = exolab.rerun(run_id)
    changes = {
        "result_changes": again.result_changes,
        "environment_changes": again.environment_changes,
    }
    if as_json:
        print_json({**again.run.details(), "rerun_of": run_id, "matched": again.matched, **changes})
        return
    verdict = "matches" if again.matched else "differs from"
    print(f"The result of run {again.run.id} {verdict} that of run {run_id}.")
    if not again.environment_changes:
        print("The environment is the same.")
    for title, differing in changes.items():
        if differing:
            table = side_by_side([again.original, again.run], differing)
            print_table(*table, title=title.replace("_", " ").capitalize())
