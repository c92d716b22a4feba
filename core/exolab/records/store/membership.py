"""Which sweep made a run, and which sweeps only use it."""

from collections.abc import Iterable, Sequence

from exolab.database.connection import Database, Document
from exolab.records.store.run import Run

MAKER = "made_by_sweep"


def maker_of(run: Document, twins: Iterable[Document]) -> str | None:
    """The sweep that registered a run, if that is certain. `twins` share its fingerprint."""
    if MAKER in run or "sweep_slot" not in run:
        return run.get(MAKER)
    # Without the field, the maker is the first sweep, unless it has moved on to a twin.
    moved_on = any(twin.get("sweeps") for twin in twins if twin["_id"] != run["_id"])
    return None if moved_on else next(iter(run["sweeps"]), None)


def belongs_only_to(run: Run, sweep: str) -> bool:
    """Whether the sweep made the run, and no other sweep has it."""
    same = {"fingerprint": run.document.get("fingerprint")}
    twins = run.database.runs.find(same, {"sweeps": 1})
    return run.sweeps == [sweep] and maker_of(run.document, twins) == sweep


def leave_sweep(database: Database, sweep: str, run_ids: Sequence[int]) -> None:
    """Take runs out of a sweep, without forgetting which sweep made them."""
    members = {"_id": {"$in": list(run_ids)}, "sweeps": sweep}
    for run in database.runs.find(members, ["sweeps", "sweep_slot", "fingerprint", MAKER]):
        twins = database.runs.find({"fingerprint": run.get("fingerprint")}, {"sweeps": 1})
        change = {"$pull": {"sweeps": sweep}, "$set": {MAKER: maker_of(run, twins)}}
        database.journalled_runs.update_one({"_id": run["_id"]}, change)
