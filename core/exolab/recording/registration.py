"""Putting a run into the database, and claiming it for this process."""

import os
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from pymongo import ReturnDocument

from exolab.arguments import require
from exolab.config.experiment import Experiment
from exolab.config.plan import Plan
from exolab.database.connection import Database, Document
from exolab.errors import InputError
from exolab.recording import pulse
from exolab.recording.provenance import environment, store_files
from exolab.records.store.code import code_stages
from exolab.records.store.editing import checked_tags, checkpoint_folder
from exolab.records.store.formats import up_to_date
from exolab.records.store.ids import insert_run
from exolab.records.store.liveness import PULSE_SECONDS, this_process
from exolab.records.store.schema import FORMAT, SACRED_FORMAT, UNFINISHED, Status
from exolab.records.store.values import storable
from exolab.redaction import Redactor, holds_secrets, redact_config
from exolab.registry import registry

_HEARTBEAT = {"$currentDate": {"heartbeat": True}}


@dataclass(frozen=True)
class Request:
    """A run that is ready to be stored."""

    plan: Plan
    tags: Sequence[str] = ()
    experiment_file: dict[str, str] = field(default_factory=dict)
    """Its text, by its name."""
    folder: Path = field(default_factory=Path.cwd)
    """The folder whose git commit is recorded."""

    @classmethod
    def of(cls, experiment: Experiment, plan: Plan, tags: Sequence[str]) -> Request:
        """With the experiment's own tags before `tags`."""
        require("tags", tags, Iterable, 'a list of texts, such as ["paper"]')
        installed = any(experiment.path in plugin.experiments for plugin in registry().plugins)
        return cls(
            plan,
            checked_tags([*experiment.tags, *checked_tags(tags)]),
            {storable(experiment.path.name): experiment.text},
            Path.cwd() if installed else experiment.path.parent,
        )

    @cached_property
    def redactor(self) -> Redactor:
        return Redactor(self.plan.config, self.plan.secrets)

    @cached_property
    def stored_config(self) -> dict[str, Any]:
        """The plan's config with its secrets hidden."""
        return dict(storable(redact_config(self.plan.config)))

    @cached_property
    def fingerprint(self) -> str:
        """Equal for requests of one config and the same input files."""
        return self.plan.fingerprint(self.stored_config)


def refuse_secrets(stored_config: Mapping[str, Any]) -> None:
    """Raise if a config has lost values by hiding, and so cannot be executed from the database."""
    if holds_secrets(stored_config):
        raise InputError(
            "The config holds a password or token. Those are never stored, so the run cannot be "
            "executed from the database. Have the component read it from an environment variable."
        )


def queue_run(database: Database, request: Request, extra: Mapping[str, Any] = {}) -> int:
    """Store a run as QUEUED, with the further fields `extra`, and return its id."""
    refuse_secrets(request.stored_config)
    fields = _new_run(database, request)
    queued = {"status": Status.QUEUED, "meta.queue_time": datetime.now(UTC)}
    return insert_run(database, {**fields, **queued, **extra})


def start_run(database: Database, request: Request, extra: Mapping[str, Any] = {}) -> Document:
    """Store a run as claimed by this process, and return what executing it needs."""
    fields = {**_new_run(database, request), **_claim(database), **extra}
    return {**fields, "_id": insert_run(database, fields, _HEARTBEAT)}


def claim_run(database: Database, run_id: int, dispatcher: str) -> Document | None:
    """Take a run off the queue. Of any number of racing workers, exactly one gets it."""
    stored = database.journalled_runs.find_one_and_update(
        {"_id": run_id, "status": Status.QUEUED},
        {"$set": {**_claim(database), "dispatcher": dispatcher}, **_HEARTBEAT},
        return_document=ReturnDocument.AFTER,
    )
    if stored is None:
        return None
    run = up_to_date("run", stored, f"Run {run_id}")
    if run is not stored:
        # What the run adds is in today's format, and must not be migrated when it is read.
        database.journalled_runs.replace_one({"_id": run_id}, run)
    if run["attempts"]:
        _note_checkpoint_code(database, run)
    return run


def _note_checkpoint_code(database: Database, run: Document) -> None:
    """A run that goes on from a checkpoint is also the work of the code that wrote it."""
    retried = run["dispatcher"] and run["attempts"][-1]["status"] == Status.FAILED
    resumes = not retried and any(checkpoint_folder(run).glob("[!.]*"))
    change = {"$set": {"checkpoint_code": code_stages(run) if resumes else []}}
    database.runs.update_one({"_id": run["_id"]}, change)


def requeue_run(database: Database, run_id: int, statuses: Sequence[Status] = UNFINISHED) -> bool:
    """Queue a run again, keeping a record of the attempt that did not finish."""
    kept = ("status", "start_time", "stop_time", "fail_trace", "captured_out")
    attempt = {"hostname": "$host.hostname", **{name: f"${name}" for name in kept}}
    attempts = {"$slice": [{"$concatArrays": ["$attempts", [attempt]]}, -10]}
    change: list[Document] = [
        {"$set": {"status": Status.QUEUED, "attempts": attempts, "captured_out": ""}},
        {"$unset": ["stop_time", "fail_trace"]},
    ]
    which = {"_id": run_id, "status": {"$in": list(statuses)}, "exolab_format": {"$lte": FORMAT}}
    return bool(database.journalled_runs.update_one(which, change).matched_count)


def _claim(database: Database) -> Document:
    owner = pulse.watch(database.address.uri, os.getpid(), PULSE_SECONDS)
    claim = {"token": uuid.uuid4().hex, "owner": owner, **this_process()}
    return {"status": Status.RUNNING, "claim": claim, "start_time": datetime.now(UTC)}


def _new_run(database: Database, request: Request) -> Document:
    plan, config = request.plan, request.stored_config
    return {
        "uid": uuid.uuid4().hex,
        "format": SACRED_FORMAT,
        "exolab_format": FORMAT,
        "experiment.name": storable(plan.experiment),
        "experiment.mainfile": next(iter(request.experiment_file), None),
        "command": plan.task.name,
        "config": config,
        "fingerprint": request.fingerprint,
        "meta.command": plan.task.name,
        "meta.options": {},
        "tags": list(request.tags),
        "notes": "",
        "sweeps": [],
        "attempts": [],
        "result": None,
        "resources": [],
        "artifacts": [],
        "captured_out": "",
        "info": {},
        **environment(request.folder),
        **store_files(database, plan, request.experiment_file, request.redactor),
    }
