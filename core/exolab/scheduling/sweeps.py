"""Registering the runs of a sweep, each once."""

import hashlib
from collections.abc import Sequence

from pymongo.errors import DuplicateKeyError

from exolab.config.experiment import Experiment, Grid
from exolab.config.overrides import MAX_SWEEP_RUNS
from exolab.config.plan import make_plan
from exolab.database.connection import Database
from exolab.errors import InputError
from exolab.recording.registration import Request, queue_run, refuse_secrets, requeue_run
from exolab.records.store.schema import UNFINISHED, Status

_REUSED_FIRST = [Status.COMPLETED, Status.RUNNING, Status.QUEUED, *UNFINISHED]


def plan_sweep(
    experiment: Experiment, grids: Sequence[Grid], repeats: int, tags: Sequence[str]
) -> list[Request]:
    """Every run of the sweep, validated. Repeats count up from each point's own seed."""
    points = [point for grid in grids for point in experiment.expand(grid)]
    if not 0 < repeats * len(points) <= MAX_SWEEP_RUNS:
        raise InputError(
            f"{repeats:,} repeats of {len(points):,} configs are not within the limits of a sweep: "
            f"1 to {MAX_SWEEP_RUNS:,} runs."
        )
    if repeats > 1 and len({str(point.get("seed")) for _, point in points}) > 1:
        raise InputError("This sweep lists its seeds already. Give seeds or repeats, not both.")
    requests: dict[str, Request] = {}
    for source, point in points:
        first = make_plan(source.name, point)
        first.task.build()
        seeds = range(first.seed + 1, first.seed + repeats)
        for plan in (first, *(make_plan(source.name, point | {"seed": s}) for s in seeds)):
            request = Request.of(source, plan, tags)
            refuse_secrets(request.stored_config)
            requests.setdefault(request.fingerprint, request)
    return list(requests.values())


def sweep_name(experiment: Experiment, requests: Sequence[Request]) -> str:
    """The same for the same runs."""
    digest = hashlib.sha256("".join(sorted(one.fingerprint for one in requests)).encode())
    return f"{experiment.name[:100]}-{digest.hexdigest()[:6]}"


def completed_runs(database: Database, requests: Sequence[Request]) -> list[int]:
    """The newest completed run of each request that has one."""
    fingerprints = [request.fingerprint for request in requests]
    which = {"fingerprint": {"$in": fingerprints}, "status": Status.COMPLETED}
    found = database.runs.find(which, {"fingerprint": 1}, sort=[("_id", 1)])
    newest = {run["fingerprint"]: run["_id"] for run in found}
    return [newest[fingerprint] for fingerprint in fingerprints if fingerprint in newest]


def register_sweep(database: Database, requests: Sequence[Request], name: str) -> dict[int, Status]:
    """Queue what has not completed. Returns the status that each run now has."""
    return dict(_register(database, request, name) for request in requests)


def _register(database: Database, request: Request, name: str) -> tuple[int, Status]:
    fingerprint = request.fingerprint
    twins = list(database.runs.find({"fingerprint": fingerprint}, {"status": 1}))
    if not twins:
        try:
            # The slot is unique, so two sweeps that start at once register a run only once.
            extra = {"sweeps": [name], "sweep_slot": fingerprint}
            return queue_run(database, request, extra), Status.QUEUED
        except DuplicateKeyError:
            return _register(database, request, name)
    run = min(twins, key=lambda twin: (_REUSED_FIRST.index(twin["status"]), -twin["_id"]))
    labels = {"sweeps": name, "tags": {"$each": list(request.tags)}}
    database.journalled_runs.update_one({"_id": run["_id"]}, {"$addToSet": labels})
    if len(twins) > 1:
        others = {"fingerprint": fingerprint, "_id": {"$ne": run["_id"]}}
        database.journalled_runs.update_many(others, {"$pull": {"sweeps": name}})
    if run["status"] in UNFINISHED:
        requeue_run(database, run["_id"])
        return run["_id"], Status.QUEUED
    return run["_id"], Status(run["status"])
