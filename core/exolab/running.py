"""Starting runs from Python. The command line calls the same functions."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exolab.arguments import require, unwanted
from exolab.config.files import find_experiment
from exolab.config.plan import make_plan
from exolab.console import say
from exolab.database.connection import Database
from exolab.errors import NO_ROOM, DatabaseError, ExolabError, InputError
from exolab.recording.execution import Outcome, execute_new, execute_queued
from exolab.recording.interruption import Interruption
from exolab.recording.registration import Request, queue_run, refuse_secrets, requeue_run
from exolab.records.store.access import connect, connect_to_write
from exolab.records.store.code import CODE_FIELDS, differing_code, named
from exolab.records.store.editing import checked_tags
from exolab.records.store.run import Run, fetch_run, fetch_runs
from exolab.records.store.schema import Status
from exolab.records.views.comparison import (
    Differences,
    differences,
    environment_differences,
    result_of,
)
from exolab.scheduling.dispatch import Dispatcher
from exolab.scheduling.reuse import ChangedCode
from exolab.scheduling.surroundings import around_a_task
from exolab.scheduling.sweeps import completed_runs, plan_sweep, register_sweep, sweep_name
from exolab.scheduling.workers import Workers, open_workers


class _AboutARun(BaseException):
    run: Run

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled with its message as it stands, and without the cause, which may hold a secret."""
        return _rebuilt, (type(self), self.args), vars(self)


def _rebuilt(kind: type[_AboutARun], args: tuple[Any, ...]) -> _AboutARun:
    return kind.__new__(kind, *args)


class RunFailed(_AboutARun, ExolabError):
    """The run raised an error, which is this one's `__cause__`.

    `run` is the run as it was stored: FAILED, with its traceback, output and metrics so far.
    """

    def __init__(self, run: Run, cause: BaseException | None) -> None:
        # The stored traceback, unlike the error itself, is free of secrets.
        _, _, message = run.traceback.rstrip().rpartition(f"{type(cause).__name__}: ")
        if isinstance(cause, ExolabError):
            super().__init__(f"Run {run.id} failed: {message}")
        elif isinstance(cause, OSError) and cause.errno in NO_ROOM:
            super().__init__(
                f"Run {run.id} failed: {message}\nMake room under EXOLAB_HOME and in the temporary "
                f"folder. `exolab runs resume {run.id}` then continues it."
            )
        else:
            super().__init__(f"Run {run.id} failed.\n{run.traceback.rstrip()}")
        self.run = run
        self.exit_status = cause.exit_status if isinstance(cause, ExolabError) else 1


class RunInterrupted(_AboutARun, KeyboardInterrupt):
    """Ctrl-C or a signal stopped a run. `run` is what was stored, which `resume` continues."""

    def __init__(self, run: Run) -> None:
        resumable = run.status == Status.INTERRUPTED
        advice = f" `exolab runs resume {run.id}` continues it." if resumable else ""
        super().__init__(f"Interrupted. Run {run.id} is stored as {run.status}.{advice}")
        self.run = run


def run(
    experiment: str | Path,
    overrides: Mapping[str, Any] | None = None,
    *,
    tags: Sequence[str] = (),
    queue: bool = False,
) -> Run:
    """Execute an experiment in this process, and return the stored run.

        run = exolab.run("classify", {"classifier": "tv-cnn", "classifier.epochs": 5})
        run.result["accuracy"]

    `experiment` is a name from `exolab experiments`, or a YAML file. `overrides` replace its
    settings, and may be nested or have dotted keys. `tags` are labels to find the run by. With
    `queue`, the run is only registered, and comes back QUEUED for `work` to execute.

    A bad config raises `InputError`, and nothing is stored. An error in the task raises
    `RunFailed`, and Ctrl-C a `KeyboardInterrupt`: both hold the stored run as `.run`.
    """
    found = find_experiment(experiment)
    require("The overrides", overrides, Mapping | None, 'a mapping, such as {"seed": 3}')
    plan = make_plan(found.name, found.configure(overrides or {}))
    request = Request.of(found, plan, tags)
    with around_a_task():
        task = plan.task.build()
        database = connect_to_write()
        if queue:
            return fetch_run(database, queue_run(database, request))
        return _concluded(database, execute_new(database, request, task))


def resume(run_id: int) -> Run:
    """Continue a run that was interrupted, died or failed, and return it once it has completed.

    It keeps its id, and goes on from its last checkpoint under `EXOLAB_HOME`, or else starts over.
    A queued run is executed. One that is running or has completed raises `InputError`, and
    failures are raised as by `run`.
    """
    database = connect()
    stored = fetch_run(database, run_id)
    refuse_secrets(stored.config)
    outcome = None
    if requeue_run(database, stored.id) or stored.status == Status.QUEUED:
        with around_a_task():
            outcome = execute_queued(database, stored.id)
    if outcome is None:
        status = fetch_run(database, run_id).status
        raise InputError(
            f"Run {run_id} is {status}, and cannot be resumed. See `exolab runs rerun`."
        )
    return _concluded(database, outcome)


@dataclass(frozen=True)
class Rerun:
    """A stored run beside its repetition, as `rerun` returns them.

    Both kinds of changes map a dotted key to [before, now], and hold only what differs.
    """

    original: Run
    run: Run
    result_changes: Differences
    """[before, now] for each key of the result that differs."""
    environment_changes: Differences
    """The same for package versions, the host, the git commit, the code and the input files."""

    @property
    def matched(self) -> bool:
        """Whether the two results are exactly equal."""
        return not self.result_changes


def rerun(run_id: int) -> Rerun:
    """Execute a stored config again as a new run, and return the two with their differences.

    The seed is the stored one. The code, the packages and the input files are today's, so this
    shows whether a result still holds. Failures are raised as by `run`.
    """
    database = connect()
    original = fetch_run(database, run_id)
    refuse_secrets(original.config)
    described = original.document["experiment"]
    names = [name for name, _ in described["sources"] if name == described["mainfile"]]
    texts = {name: original.artifact(f"sources/{name}").decode() for name in names}
    plan = make_plan(original.experiment, original.config)
    request = Request(plan, (), texts, Path(described["base_dir"]))
    with around_a_task():
        origin = {"meta.rerun_of": original.document.get("uid")}
        outcome = execute_new(database, request, plan.task.build(), origin)
    pair = [original, _concluded(database, outcome)]
    return Rerun(
        original=original,
        run=pair[1],
        result_changes=differences([result_of(one) for one in pair]),
        environment_changes=environment_differences(pair),
    )


def sweep(
    experiment: str | Path,
    grid: Mapping[str, Any] | list[Mapping[str, Any]] | None = None,
    *,
    repeats: int = 1,
    name: str | None = None,
    tags: Sequence[str] = (),
    queue: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
    changed_code: ChangedCode = None,
) -> list[Run]:
    """Execute an experiment for each point of a grid, and return the runs in the grid's order.

        exolab.sweep("classify", {"classifier": ["tv-cnn", "moonnet"]}, repeats=5, jobs=2)

    `grid` maps dotted keys to their alternatives, of which every combination is a point. A list
    of grids gives the points of each. `repeats` runs each point with that many seeds, counting up
    from its own. `name` is what `--sweep` finds the runs by, and by default follows from them.

    The runs are executed by `jobs` local processes, or by the workers of the Dask scheduler at
    the address `scheduler`. With `queue` they are only registered, for `work`. A run that fails
    stops no other and raises nothing: check each `status`.

    A point that has completed before, with the same input files, is not executed again, and an
    unfinished one goes on. If the code of their components has changed since, `InputError` names
    it, unless `changed_code` says to "keep" those runs or to "redo" them as new ones.
    """
    _check_changed_code(changed_code)
    require("The sweep's name", name, str | None, "text")
    if queue and (jobs != 1 or scheduler):
        raise InputError("A queued sweep is only registered. Give jobs or a scheduler to `work`.")
    found = find_experiment(experiment)
    requests = plan_sweep(found, grid, repeats, tags)
    [name] = checked_tags([sweep_name(found, requests) if name is None else name])
    database = connect()
    with closing(open_workers(jobs, scheduler)) as workers:
        workers.check(database)
        states = register_sweep(database, requests, name, changed_code)
        done = sum(status == Status.COMPLETED for status in states.values())
        say(f"Sweep {name}: {len(states)} runs, {done} of them completed earlier.")
        if not queue:
            _drain(Dispatcher(database, workers, list(states)), workers)
    _point_out_mixed_code(database, [name])
    return fetch_runs(database, states)


def find_sweep(
    experiment: str | Path,
    grid: Mapping[str, Any] | list[Mapping[str, Any]] | None = None,
    *,
    repeats: int = 1,
    changed_code: ChangedCode = None,
) -> tuple[list[Run], int]:
    """Look up a sweep without executing or registering anything.

    The first three arguments are those of `sweep`. Returns the completed runs in the grid's order,
    and the number of runs that the whole sweep has.

    Runs of different code raise `InputError`, unless `changed_code` is "keep", which takes them
    as they are, or "redo", which leaves out those whose code has changed.
    """
    _check_changed_code(changed_code)
    requests = plan_sweep(find_experiment(experiment), grid, repeats, ())
    return completed_runs(connect(), requests, changed_code), len(requests)


def _check_changed_code(changed_code: object) -> None:
    if not isinstance(changed_code, str | None) or changed_code not in (None, "keep", "redo"):
        raise unwanted("changed_code", "'keep' or 'redo'", changed_code)


def _point_out_mixed_code(database: Database, sweeps: Iterable[str]) -> None:
    """Old runs may have been kept, and code may change while a queue is worked on."""
    for name in sweeps:
        runs = database.runs.find({"sweeps": name, "status": Status.COMPLETED}, CODE_FIELDS)
        if differing := differing_code(runs):
            say(f"Sweep {name} holds runs of different code: {named(differing)}.")


def work(*, jobs: int = 1, scheduler: str | None = None) -> list[Run]:
    """Execute queued runs until there are none, and return those that this call took on, by id.

    They go to `jobs` local processes, which share the cores, or to the workers of the Dask
    scheduler at the address `scheduler`. Any number of calls may work on one queue: each run is
    claimed once. A run that fails stops no other and raises nothing: check each `status`.
    """
    database = connect()
    with closing(open_workers(jobs, scheduler)) as workers:
        workers.check(database)
        dispatcher = Dispatcher(database, workers, None)
        _drain(dispatcher, workers)
    taken = {*database.runs.distinct("_id", dispatcher.followed), *dispatcher.given_up}
    runs = fetch_runs(database, sorted(taken))
    _point_out_mixed_code(database, sorted({name for one in runs for name in one.sweeps}))
    return runs


def _drain(dispatcher: Dispatcher, workers: Workers) -> None:
    with Interruption() as interruption, closing(workers), interruption.allowed():
        dispatcher.drain()


def _concluded(database: Database, outcome: Outcome) -> Run:
    if outcome.not_stored:
        raise DatabaseError(outcome.not_stored)
    stored = fetch_run(database, outcome.run_id)
    if outcome.interrupted:
        raise RunInterrupted(stored)
    if outcome.status != Status.COMPLETED:
        raise RunFailed(stored, outcome.error) from outcome.error
    return stored
