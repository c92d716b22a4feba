"""Which stored run, if any, stands for a point of a sweep."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from exolab.database.connection import Database, Document
from exolab.errors import InputError
from exolab.recording.code import CurrentCode
from exolab.recording.registration import Request
from exolab.records.store.code import CODE_FIELDS, named
from exolab.records.store.schema import UNFINISHED, Status

ChangedCode = Literal["keep", "redo"] | None

_REUSED_FIRST = [Status.COMPLETED, Status.RUNNING, Status.QUEUED, *UNFINISHED]


@dataclass(frozen=True)
class Twin:
    """A stored run with the config and inputs of a request."""

    id: int
    status: Status
    changed: set[str]
    """The code that has changed since, and that the run's result has or would have in it."""


def find_twins(
    database: Database, requests: Sequence[Request], code: CurrentCode
) -> dict[str, list[Twin]]:
    """The stored runs that could stand for each request, by its fingerprint."""
    plans = {request.fingerprint: request.plan for request in requests}
    fields = ["fingerprint", "status", "attempts.status", *CODE_FIELDS]
    twins = defaultdict(list)
    for run in database.runs.find({"fingerprint": {"$in": list(plans)}}, fields):
        changed = code.changed_since(run, plans[run["fingerprint"]]) if _holds_work(run) else set()
        twins[run["fingerprint"]].append(Twin(run["_id"], Status(run["status"]), changed))
    return twins


def _holds_work(run: Document) -> bool:
    """A run that never began has none, and a sweep retries a failure from its start."""
    latest = (run["attempts"] or [run])[-1] if run["status"] == Status.QUEUED else run
    return latest["status"] not in (Status.QUEUED, Status.FAILED)


def best_twin(twins: Sequence[Twin], changed_code: ChangedCode) -> Twin | None:
    """A run of today's code is preferred. None if the point needs a new run."""
    newest_completed = max((one.id for one in twins if one.status == Status.COMPLETED), default=0)
    usable = [
        twin
        for twin in twins
        if (twin.status == Status.COMPLETED or twin.id > newest_completed)
        and not (twin.changed and changed_code == "redo")
    ]

    def rank(twin: Twin) -> tuple[bool, bool, int, int]:
        unfinished = changed_code == "keep" and twin.status != Status.COMPLETED
        return unfinished, bool(twin.changed), _REUSED_FIRST.index(twin.status), -twin.id

    return min(usable, key=rank, default=None)


def refuse_changed_code(chosen: Sequence[Twin | None]) -> None:
    """Raise an `InputError` that names the code, if any of a sweep's runs had other code."""
    if stale := [twin for twin in chosen if twin and twin.changed]:
        changed = named({name for twin in stale for name in twin.changed})
        raise InputError(
            f"The code has changed since {len(stale)} of this sweep's {len(chosen)} runs ran, "
            f"such as run {stale[0].id}: {changed}.\n"
            "`--changed-code keep` goes on with those runs. `--changed-code redo` makes new ones, "
            "and leaves the old in the history. In Python, give changed_code='keep' or 'redo'."
        )
