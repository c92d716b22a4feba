"""Changing stored runs: tags, notes and deletion."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from exolab.database.connection import Database, Document
from exolab.errors import InputError
from exolab.locations import home_folder
from exolab.records.store.files import delete_files
from exolab.records.store.ids import retire_ids
from exolab.records.store.liveness import has_ended_here
from exolab.records.store.run import Run
from exolab.records.store.schema import Status
from exolab.records.store.spool import drop_spooled
from exolab.records.store.values import clean_text
from exolab.redaction import Redactor

MAX_TAG_CHARACTERS = 200
MAX_NOTE_CHARACTERS = 100_000


def checked_tags(tags: Iterable[str]) -> list[str]:
    """The tags as they are stored: each once, and without secrets. One text is one tag."""
    tags = [tags] if isinstance(tags, str) else list(tags)
    for tag in tags:
        if not (isinstance(tag, str) and tag.strip() and len(tag) <= MAX_TAG_CHARACTERS):
            raise InputError(f"A tag is text of 1 to {MAX_TAG_CHARACTERS} characters: {tag!r:.80}")
    return list(dict.fromkeys(Redactor().note(clean_text(tag)) for tag in tags))


def change_tags(run: Run, tags: Iterable[str], *, remove: bool = False) -> None:
    """Add tags to a stored run, or take them off. The `run` object stays as it was."""
    change: Document = {"$addToSet": {"tags": {"$each": checked_tags(tags)}}}
    if remove:
        change = {"$pullAll": {"tags": checked_tags(tags)}}
    run.database.journalled_runs.update_one({"_id": run.id}, change)


def add_note(run: Run, text: str, *, replace: bool = False) -> None:
    """Add a line to the run's notes."""
    if len(text) + (0 if replace else len(run.notes)) > MAX_NOTE_CHARACTERS:
        raise InputError(f"A run's notes may hold {MAX_NOTE_CHARACTERS:,} characters.")
    earlier = "" if replace else {"$ifNull": ["$notes", ""]}
    joined = {"$concat": [earlier, "\n", {"$literal": Redactor().note(clean_text(text))}]}
    change = [{"$set": {"notes": {"$ltrim": {"input": joined, "chars": "\n"}}}}]
    run.database.journalled_runs.update_one({"_id": run.id}, change)


def checkpoint_folder(document: Document) -> Path:
    """Named after the run's uid, since ids repeat between databases."""
    return home_folder("checkpoints") / Path(document["uid"]).name


def journal_file(document: Document) -> Path:
    """Where a run that uses checkpoints notes its metric points, for a resume."""
    return checkpoint_folder(document).with_suffix(".metrics")


def remove_checkpoints(document: Document) -> None:
    """Remove a run's checkpoints from this machine, and the journal that goes with them."""
    folder = checkpoint_folder(document)
    if folder.exists():
        shutil.rmtree(folder, ignore_errors=True)
        journal_file(document).unlink(missing_ok=True)


def delete_runs(database: Database, runs: Sequence[Run]) -> None:
    """Remove runs with their metrics, artifacts, checkpoints, and files that no other run uses."""
    # A full disk can keep the server from hearing that a run has ended.
    running = [
        str(run.id)
        for run in runs
        if run.status == Status.RUNNING and not has_ended_here(run.document.get("claim", {}))
    ]
    if running:
        raise InputError(f"Run {', '.join(running)} is still running. Nothing was deleted.")
    with database.freeing_room():
        drop_spooled(database, [run.document for run in runs])
        for run in runs:
            if "uid" in run.document:
                remove_checkpoints(run.document)
        _delete_documents(database, runs)


def _delete_documents(database: Database, runs: Sequence[Run]) -> None:
    retire_ids(database)
    ids = {"$in": [run.id for run in runs]}
    # The documents go last, so that a deletion that broke off can be repeated.
    database.metrics.delete_many({"run_id": ids})
    database.metrics_continued.delete_many({"run_id": ids})
    files = {file_id for run in runs for file_id in run.files().values()}
    own = {entry["file_id"] for run in runs for entry in run.document.get("artifacts", [])}
    shared = {file_id for file_id in files - own if _used_elsewhere(database, file_id, ids)}
    delete_files(database, files - shared)
    database.journalled_runs.delete_many({"_id": ids})


def _used_elsewhere(database: Database, file_id: object, ids: Document) -> bool:
    uses = [
        {"experiment.sources": {"$elemMatch": {"$elemMatch": {"$eq": file_id}}}},
        {"inputs.file_id": file_id},
    ]
    return database.runs.find_one({"_id": {"$not": ids}, "$or": uses}, {"_id": 1}) is not None
