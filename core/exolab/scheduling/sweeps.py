"""Registering the runs of a sweep, each once."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from pymongo.errors import DuplicateKeyError

from exolab.arguments import require, whole_number
from exolab.config.allowance import MAX_SWEEP_RUNS, Allowance
from exolab.config.experiment import Experiment, as_grid
from exolab.config.plan import make_plan
from exolab.database.connection import Database
from exolab.errors import InputError
from exolab.recording.code import CurrentCode
from exolab.recording.registration import Request, queue_run, refuse_secrets, requeue_run
from exolab.records.store.code import differing_code
from exolab.records.store.membership import MAKER, leave_sweep
from exolab.records.store.run import Run, fetch_runs
from exolab.records.store.schema import UNFINISHED, Status
from exolab.scheduling.reuse import ChangedCode, Twin, best_twin, find_twins, refuse_changed_code


def plan_sweep(
    experiment: Experiment, grid: Any, repeats: int, tags: Sequence[str]
) -> list[Request]:
    """Every run of the sweep, validated. Repeats count up from each point's own seed."""
    wanted = 'a mapping such as {"seed": [0, 1]}, or a list of them'
    require("The grid", grid, Mapping | list | tuple | None, wanted)
    spelled = grid if isinstance(grid, list | tuple) else [grid or {}]
    repeats = whole_number("repeats", repeats)
    if not 0 < repeats * len(spelled) <= MAX_SWEEP_RUNS:
        raise InputError(
            f"{repeats:,} repeats of {len(spelled):,} grids are not within the limits of a sweep: "
            f"1 to {MAX_SWEEP_RUNS:,} runs."
        )
    allowance = Allowance.of_a_sweep()
    points = experiment.expand(*(as_grid(one, allowance) for one in spelled), repeats=repeats)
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


def completed_runs(
    database: Database, requests: Sequence[Request], changed_code: ChangedCode
) -> list[Run]:
    """The completed run of each request that has one. Old code is refused only in a mixture."""
    twins = find_twins(database, requests, CurrentCode())
    completed = (
        [twin for twin in twins[request.fingerprint] if twin.status == Status.COMPLETED]
        for request in requests
    )
    chosen = [best_twin(candidates, changed_code) for candidates in completed]
    runs = fetch_runs(database, [twin.id for twin in chosen if twin])
    if changed_code is None and differing_code(run.document for run in runs):
        refuse_changed_code(chosen)
    return runs


def register_sweep(
    database: Database, requests: Sequence[Request], name: str, changed_code: ChangedCode
) -> dict[int, Status]:
    """Queue what has not completed. Returns the status that each run now has."""
    code = CurrentCode()
    twins = find_twins(database, requests, code)
    if changed_code is None:
        refuse_changed_code([best_twin(twins[one.fingerprint], None) for one in requests])
    states = {}
    for request in requests:
        known = twins[request.fingerprint]
        while not (registered := _register(database, request, name, known, changed_code)):
            known = find_twins(database, [request], code)[request.fingerprint]
        states[registered[0]] = registered[1]
    return states


def _register(
    database: Database, request: Request, name: str, twins: list[Twin], changed_code: ChangedCode
) -> tuple[int, Status] | None:
    """None if another sweep has just registered this very run."""
    run = best_twin(twins, changed_code)
    if others := [twin.id for twin in twins if twin is not run]:
        leave_sweep(database, name, others)
    if run is None:
        # The slot is unique, so two sweeps that start at once register a run only once.
        slot = request.fingerprint + (f" after {max(others)}" if others else "")
        try:
            extra = {"sweeps": [name], MAKER: name, "sweep_slot": slot}
            return queue_run(database, request, extra), Status.QUEUED
        except DuplicateKeyError:
            return None
    labels = {"sweeps": name, "tags": {"$each": list(request.tags)}}
    database.journalled_runs.update_one({"_id": run.id}, {"$addToSet": labels})
    if run.status in UNFINISHED:
        requeue_run(database, run.id)
        return run.id, Status.QUEUED
    return run.id, run.status
