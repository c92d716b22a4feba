"""Executing one run inside Sacred."""

import logging
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from exolab.config.plan import Plan, make_plan
from exolab.console import to_json
from exolab.database.connection import Database, Document
from exolab.errors import ExolabError
from exolab.interfaces import Task
from exolab.progress import ProgressBars
from exolab.recording.interruption import Interruption
from exolab.recording.logger import RunLogger
from exolab.recording.observer import BEAT_SECONDS, DurableObserver
from exolab.recording.provenance import environment, source_texts, store_files
from exolab.recording.registration import Request, claim_run, start_run
from exolab.recording.sacred_api import SacredRun
from exolab.records.store.editing import remove_checkpoints
from exolab.records.store.schema import Status
from exolab.records.store.spool import SpoolFolder
from exolab.records.store.values import restored, storable
from exolab.redaction import Redactor

# Standard output and the frameworks' random states belong to the whole process.
_ONE_RUN_AT_A_TIME = threading.RLock()
_SILENT = logging.Logger("sacred", logging.CRITICAL)


@dataclass(frozen=True)
class Outcome:
    """How an execution ended. A task's error is carried here, not raised."""

    run_id: int
    status: Status
    error: BaseException | None
    interrupted: bool
    """A signal arrived, even if too late to stop the run."""
    not_stored: str
    """Why the database lacks the end of the run, if it does."""


def execute_new(
    database: Database, request: Request, task: Task, extra: Mapping[str, Any] = {}
) -> Outcome:
    """Register a run and execute its built task in this process. `extra` joins its document."""
    with _ONE_RUN_AT_A_TIME, Interruption() as interruption:
        run = start_run(database, request, extra)
        return _execute(
            database, run, lambda _: (request.plan, task), request.redactor, interruption
        )


def execute_queued(database: Database, run_id: int, dispatcher: str = "") -> Outcome | None:
    """None if another worker got the run first."""
    with _ONE_RUN_AT_A_TIME, Interruption() as interruption:
        run = claim_run(database, run_id, dispatcher)
        if run is None:
            return None
        # What failed may have been mended since, so only an explicit resume builds on it.
        if dispatcher and run["attempts"] and run["attempts"][-1]["status"] == Status.FAILED:
            remove_checkpoints(run)

        def build(observer: DurableObserver) -> tuple[Plan, Task]:
            return _build_from_store(database, run, observer)

        return _execute(database, run, build, Redactor(), interruption)


def _build_from_store(
    database: Database, run: Document, observer: DurableObserver
) -> tuple[Plan, Task]:
    """Validate the config again, and record this worker's environment in place of the queuer's."""
    experiment = run["experiment"]
    observer.update(environment(Path(experiment["base_dir"])))
    plan = make_plan(experiment["name"], restored(run["config"]))
    queued_with = {entry["option"]: entry["sha256"] for entry in run["inputs"]}
    for option, (path, digest) in plan.inputs.items():
        if queued_with.get(option, digest) != digest:
            raise ExolabError(f"{path} has changed since this run was registered. Start a new run.")
    files = store_files(database, plan, {}, Redactor())
    files["experiment.sources"][:0] = [
        source for source in experiment["sources"] if source[0] == experiment["mainfile"]
    ]
    observer.update({**files, "config": Request(plan).stored_config})
    return plan, plan.task.build()


def _execute(
    database: Database,
    run: Document,
    build: Callable[[DurableObserver], tuple[Plan, Task]],
    redactor: Redactor,
    interruption: Interruption,
) -> Outcome:
    spool = SpoolFolder(database, run["claim"]["token"])
    spool.acquire()
    observer = DurableObserver(database, run, spool.path, redactor)

    def work(log: RunLogger) -> Any:
        with observer.output.capturing(), interruption.allowed():
            plan, task = build(observer)
            result = task.run(seed=run["config"]["seed"], log=log)

        def vocabulary() -> str:
            return "\n".join([str(run["config"]), *source_texts(plan, {}, redactor).values()])

        stored = observer.stored_form(redactor.result(storable(result), vocabulary))
        log.require_artifacts(stored)
        return stored

    sacred_run = _sacred_run(run, work, observer)
    error, stored = None, False
    bars = ProgressBars()
    log = RunLogger(sacred_run, observer, bars, interruption)
    try:
        with bars:
            sacred_run(log)
    except BaseException as raised:
        error = raised
    try:
        stored = observer.finish(patient=not interruption.requested)
    finally:
        spool.release(keep=not stored)
        observer.output.close()
        observer.journal.close()
    status = Status(sacred_run.status or Status.FAILED)
    finished = status == Status.COMPLETED and (stored or observer.is_spooled)
    if (finished or not log.is_resumable) and not observer.superseded:
        remove_checkpoints(run)
    interrupted = interruption.requested or isinstance(error, KeyboardInterrupt)
    return Outcome(run["_id"], status, error, interrupted, _not_stored(run["_id"], observer))


def _not_stored(run_id: int, observer: DurableObserver) -> str:
    if observer.superseded:
        return f"Run {run_id} was not stored: meanwhile it was deleted or given to another worker."
    if not observer.problem:
        return ""
    if observer.is_spooled:
        message = (
            f"Run {run_id} is not stored yet. {observer.problem}\nIt is kept in "
            f"{observer.outbox.folder}, and the next exolab command that reaches the database "
            "will store it."
        )
    else:
        message = (
            f"Run {run_id} is not stored. {observer.problem}\nIts end could not be written to "
            f"{observer.outbox.folder} either. `exolab runs resume {run_id}` continues it."
        )
    if (result := observer.outbox.fields.get("result")) is not None:
        message += f"\nIts result is:\n{to_json(restored(result), indent=None)}"
    return message


def _sacred_run(run: Document, work: Any, observer: DurableObserver) -> SacredRun:
    """Built directly: Sacred's Experiment would parse the config again, and decode it unsafely."""
    work.prefix, work.signature = "", SimpleNamespace(name=run["command"])
    sacred_run = SacredRun(
        config=run["config"],
        config_modifications=None,
        main_function=work,
        observers=[observer],
        root_logger=_SILENT,
        run_logger=_SILENT,
        experiment_info={},
        host_info=run["host"],
        pre_run_hooks=[],
        post_run_hooks=[],
    )
    sacred_run._id = run["_id"]
    sacred_run.capture_mode = "no"
    sacred_run.beat_interval = BEAT_SECONDS
    return sacred_run
