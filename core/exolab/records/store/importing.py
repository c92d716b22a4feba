"""Storing the runs of an archive, and reconciling them with those that are here already."""

import hashlib
import itertools
import zipfile
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import bson
from bson.errors import BSONError

from exolab.console import say
from exolab.database.connection import Database, Document
from exolab.errors import ExolabError, InputError
from exolab.records.store.archive import documents_in, run_entries
from exolab.records.store.editing import remove_checkpoints
from exolab.records.store.files import delete_files, missing_files, put_file
from exolab.records.store.ids import next_id, retire_ids
from exolab.records.store.membership import MAKER, maker_of
from exolab.records.store.run import Run, fetch_run
from exolab.records.store.schema import Status
from exolab.records.store.zips import DAMAGE, open_zip

ALWAYS_ALLOWED_BYTES = 1_000_000_000
_NEVER = datetime.min.replace(tzinfo=UTC)


def read_archive(database: Database, source: Path) -> list[Document]:
    """Store the runs of the archive `source`, or none if it is damaged.

    A run is known by its uid. Of one that is here already, the further state wins, and tags, notes
    and sweeps of both copies are then joined. Returns a record for each run: its `archived_id`,
    its `id` here, and whether it is `new` or was `updated`.
    """
    try:
        with open_zip(source, str(source), ALWAYS_ALLOWED_BYTES) as archive:
            importer = _Importer(database, archive)
            names = run_entries(archive, str(source))
            for name in names:
                importer.check(name)
            retire_ids(database)
            return [importer.restore(name) for name in names]
    except ExolabError:
        raise
    except (*DAMAGE, BSONError, ValueError, StopIteration) as error:
        raise InputError(f"{source} is not a whole exolab archive: {error}") from None


class _Importer:
    def __init__(self, database: Database, archive: zipfile.ZipFile) -> None:
        self._database, self._archive = database, archive
        self._twins: dict[str | None, list[Document]] = defaultdict(list)

    def check(self, name: str) -> None:
        """Read a run through, so that a bad one is met before any is stored."""
        documents = documents_in(self._archive, name)
        run = Run.from_document(self._database, next(documents))
        for file_id in run.files().values():
            self._archive.getinfo(f"files/{file_id}")
        if not all({"_id", "name", "steps", "values"} <= one.keys() for one in documents):
            raise zipfile.BadZipFile(f"{name} holds a document that is no metric")
        self._twins[run.document.get("fingerprint")].append({"_id": run.id, "sweeps": run.sweeps})

    def restore(self, name: str) -> Document:
        stored = next(documents_in(self._archive, name))
        # A run of plain Sacred has no uid, and is known by its content.
        stored.setdefault("uid", hashlib.sha256(bson.encode(stored)).hexdigest()[:32])
        run = Run.from_document(self._database, stored).document
        report = {"archived_id": run["_id"], "id": None, "new": False, "updated": False}
        if maker := maker_of(run, self._twins[run.get("fingerprint")]):
            run[MAKER] = maker
        run.pop("sweep_slot", None)
        if present := self._database.runs.find_one({"uid": {"$eq": run["uid"]}}, {"_id": 1}):
            here = fetch_run(self._database, present["_id"])
            return report | {"id": here.id, "updated": self._update(here, run, name)}
        run["_id"] = next_id(self._database, wanted=int(run["_id"]))
        self._store_parts(run, name)
        self._database.journalled_runs.insert_one(run)
        return report | {"id": run["_id"], "new": True}

    def _update(self, here: Run, run: Document, name: str) -> bool:
        database, old = self._database, here.document
        if here.status == run["status"] == Status.COMPLETED:
            if old.get("claim") != run.get("claim"):
                say(f"Run {here.id} has completed both here and there. The one here stays.")
            return False
        if _progress(run) <= _progress(old):
            return False
        if here.status == Status.RUNNING:
            say(f"Run {here.id} is running here, and stays. Import again if it does not complete.")
            return False
        run |= {"_id": here.id, **_labels(old, run)}
        series = self._store_parts(run, name)
        unchanged = {"_id": here.id, "status": here.status, "claim": old.get("claim")}
        if not database.journalled_runs.replace_one(unchanged, run).matched_count:
            raise ExolabError(f"Run {here.id} was started while it was imported. Import again.")
        for collection in (database.metrics, database.metrics_continued):
            collection.delete_many({"run_id": here.id, "_id": {"$nin": series}})
        delete_files(database, _artifact_ids(old) - _artifact_ids(run))
        if run["status"] == Status.COMPLETED:
            remove_checkpoints(run)
        return True

    def _store_parts(self, run: Document, name: str) -> list[bson.ObjectId]:
        """Store a run's files and metrics, and return the ids of the metrics' documents."""
        database, artifacts = self._database, _artifact_ids(run)
        files = Run.from_document(database, run).files()
        missing = missing_files(database, files.values())
        for file_name, file_id in files.items():
            if file_id in missing:
                prefix = f"artifact://runs/{run['_id']}/" if file_id in artifacts else ""
                with self._archive.open(f"files/{file_id}") as content:
                    put_file(database, file_id, prefix + file_name, content)
        stored = []
        for document in itertools.islice(documents_in(self._archive, name), 1, None):
            collection = database.metrics_continued if "part" in document else database.metrics
            document["run_id"] = run["_id"]
            collection.replace_one({"_id": {"$eq": document["_id"]}}, document, upsert=True)
            stored.append(document["_id"])
        return stored


def _progress(run: Document) -> tuple[bool, int, datetime]:
    """Whether it has completed, how often it has begun, and when it last worked."""
    begun = len(run.get("attempts", [])) + (run["status"] != Status.QUEUED)
    return run["status"] == Status.COMPLETED, begun, run.get("heartbeat") or _NEVER


def _labels(here: Document, archived: Document) -> Document:
    """What people and sweeps have put on either copy."""
    notes = here["notes"].split("\n") if here.get("notes") else []
    notes += [line for line in archived.get("notes", "").splitlines() if line not in notes]
    lists = {
        name: list(dict.fromkeys([*here.get(name, []), *archived.get(name, [])]))
        for name in ("tags", "sweeps")
    }
    own = {name: here[name] for name in ("sweep_slot", MAKER) if name in here}
    return {"notes": "\n".join(notes), **lists, **own}


def _artifact_ids(run: Document) -> set[bson.ObjectId]:
    return {entry["file_id"] for entry in run.get("artifacts", [])}
