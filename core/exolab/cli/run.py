"""`exolab run`, `sweep` and `work`."""

from collections.abc import Sequence
from typing import Annotated, Literal

import typer

import exolab
from exolab.cli.output import executing, list_runs, run_and_show
from exolab.config.overrides import parse_assignments, parse_grid
from exolab.console import JsonFlag, print_table
from exolab.errors import ExolabError
from exolab.records.store.run import Run
from exolab.records.store.schema import Status
from exolab.records.views.comparison import headline_results
from exolab.records.views.grouping import group_runs
from exolab.records.views.tabulation import group_table

Experiment = Annotated[
    str, typer.Argument(help="A name from `exolab experiments`, or a YAML file.")
]
Tags = Annotated[list[str] | None, typer.Option("--tag", help="A label; may be repeated.")]
Queue = Annotated[bool, typer.Option("--queue", help="Only register, for `exolab work`.")]
Jobs = Annotated[int, typer.Option(min=1, help="How many local processes share the cores.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Use the workers of this Dask scheduler.")
]


def run(
    experiment: Experiment,
    overrides: Annotated[list[str] | None, typer.Argument(metavar="[KEY.PATH=VALUE]...")] = None,
    queue: Queue = False,
    tags: Tags = None,
    as_json: JsonFlag = False,
) -> None:
    """Run an experiment and store it.

    For example: exolab run classify classifier=tv-cnn classifier.epochs=5 seed=3
    """
    settings = parse_assignments(overrides or [])
    run_and_show(experiment, settings, tags=tags or [], queue=queue, as_json=as_json)


def sweep(
    experiment: Experiment,
    grid: Annotated[list[str] | None, typer.Argument(metavar="[KEY.PATH=A,B,C]...")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Run each point with this many seeds.")] = 1,
    name: Annotated[str | None, typer.Option(help="What to call the sweep.")] = None,
    queue: Queue = False,
    tags: Tags = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    changed_code: Annotated[
        Literal["keep", "redo"] | None,
        typer.Option(help="What to do with earlier runs whose components' code has changed."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run an experiment for each point of a grid.

    Repeating the command skips what has completed and retries the rest. For example:
    exolab sweep classify classifier=tv-cnn simulator.noise=100,300 seed=0..4
    """
    with executing(as_json):
        runs = exolab.sweep(
            experiment,
            parse_grid(grid or []),
            repeats=repeats,
            name=name,
            tags=tags or [],
            queue=queue,
            jobs=jobs,
            scheduler=scheduler,
            changed_code=changed_code,
        )
    list_runs(runs, as_json)
    groups = group_runs(runs, (), headline_results(runs))
    if not as_json and any(len(group["runs"]) > 1 for group in groups):
        print_table(*group_table(groups), title="Mean ± deviation over seeds")
    if not queue:
        _require_completed(runs)


def work(jobs: Jobs = 1, scheduler: Scheduler = None, as_json: JsonFlag = False) -> None:
    """Execute the runs that are queued, until there are none."""
    with executing(as_json):
        runs = exolab.work(jobs=jobs, scheduler=scheduler)
    list_runs(runs, as_json)
    _require_completed(runs)


def _require_completed(runs: Sequence[Run]) -> None:
    if unfinished := [run.id for run in runs if run.status != Status.COMPLETED]:
        raise ExolabError(
            f"{len(unfinished)} of {len(runs)} runs did not complete. "
            f"See `exolab runs show {unfinished[0]}`."
        )
