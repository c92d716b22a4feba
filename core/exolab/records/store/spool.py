"""What a run has produced and the database has not confirmed, kept on the local disk.

Every write replaces a whole document or file under a known id, so a delivery can be repeated
after it broke off at any point.
"""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import bson
from bson import ObjectId
from bson.errors import InvalidBSON
from pymongo import DeleteOne, ReplaceOne
from pymongo.errors import PyMongoError

from exolab.console import say
from exolab.database.connection import Database, Document
from exolab.locations import home_folder
from exolab.locks import try_lock
from exolab.records.store.files import delete_files, put_file
from exolab.records.store.schema import FORMAT

_CONTENTS = "outbox.bson"


@dataclass
class Outbox:
    """One run's changes since the last delivery. `fields` are set in its document."""

    folder: Path
    run_id: int
    token: str
    """The claim under which the run is executed."""
    fields: Document = field(default_factory=dict)
    documents: dict[tuple[str, ObjectId], Document | None] = field(default_factory=dict)
    """By collection and id. None deletes the document."""
    files: dict[ObjectId, str] = field(default_factory=dict)
    """The names of the files that lie in `folder` under their ids."""
    replaced_files: list[ObjectId] = field(default_factory=list)

    def save(self, *, durable: bool = False) -> None:
        """Write it into `folder`, whole or not at all. If `durable`, it outlasts a power cut."""
        header = {
            "format": FORMAT,
            "run_id": self.run_id,
            "token": self.token,
            "fields": self.fields,
            "files": [*self.files.items()],
            "replaced_files": self.replaced_files,
        }
        draft = self.folder / "draft"
        try:
            with draft.open("wb") as file:
                file.write(bson.encode(header))
                for key, document in self.documents.items():
                    file.write(bson.encode({"key": key, "document": document}))
        except OSError:
            draft.unlink(missing_ok=True)  # the database may need the room
            raise
        if durable:
            for path in (draft, *(self.folder / str(file_id) for file_id in self.files)):
                with path.open("rb") as written:
                    os.fsync(written.fileno())
        draft.replace(self.folder / _CONTENTS)

    @classmethod
    def load(cls, folder: Path) -> Self:
        header, *entries = bson.decode_all((folder / _CONTENTS).read_bytes())
        documents = {(e["key"][0], e["key"][1]): e["document"] for e in entries}
        return cls(
            folder,
            header["run_id"],
            header["token"],
            header["fields"],
            documents,
            dict(header["files"]),
            header["replaced_files"],
        )

    def deliver(self, database: Database) -> bool:
        """Write everything. False if the run was deleted, or another worker has taken it over."""
        ours = {"_id": self.run_id, "claim.token": self.token}
        if (self.files or self.documents) and not database.runs.find_one(ours, {"_id": 1}):
            return False
        if size := sum((self.folder / str(file_id)).stat().st_size for file_id in self.files):
            database.require_room(size)
        for file_id, name in self.files.items():
            with (self.folder / str(file_id)).open("rb") as content:
                put_file(database, file_id, f"artifact://runs/{self.run_id}/{name}", content)
        for collection in {collection for collection, _ in self.documents}:
            writes: list[ReplaceOne[Document] | DeleteOne] = [
                ReplaceOne({"_id": key}, document, upsert=True)
                if document
                else DeleteOne({"_id": key})
                for (target, key), document in self.documents.items()
                if target == collection
            ]
            database.mongo[collection].bulk_write(writes, ordered=False)
        # Last, so that a run shows as completed only when all of it is there.
        change = {"$set": self.fields, "$currentDate": {"heartbeat": True}}
        if not database.journalled_runs.update_one(ours, change).matched_count:
            return False
        delete_files(database, self.replaced_files)
        (self.folder / _CONTENTS).unlink(missing_ok=True)
        delivered = self.files
        self.fields, self.documents, self.files, self.replaced_files = {}, {}, {}, []
        for file_id in delivered:
            (self.folder / str(file_id)).unlink()
        return True


class SpoolFolder:
    """The folder of one run in the spool, locked by the process that may touch it."""

    def __init__(self, database: Database, token: str) -> None:
        self.path = home_folder("spool", database.identity) / token
        self._lock = self.path.with_suffix(".lock")

    def acquire(self) -> bool:
        """Lock and make the folder. False if another process holds it."""
        self._held = self._lock.open("w")
        if not try_lock(self._held):
            self._held.close()
            return False
        self.path.mkdir(exist_ok=True)
        return True

    def release(self, *, keep: bool) -> None:
        if not keep:
            shutil.rmtree(self.path, ignore_errors=True)
            self._lock.unlink(missing_ok=True)
        self._held.close()


def drop_spooled(database: Database, runs: Iterable[Document]) -> None:
    """Remove what runs that are being deleted have left in the spool."""
    tokens = {run.get("claim", {}).get("token") for run in runs}
    for folder in _spool_folders(database):
        if folder.path.name in tokens and folder.acquire():
            folder.release(keep=False)


def _spool_folders(database: Database) -> list[SpoolFolder]:
    # Someone who only reads a shared server needs no writable home folder.
    with suppress(OSError):
        paths = home_folder("spool", database.identity).iterdir()
        return [SpoolFolder(database, path.name) for path in paths if path.is_dir()]
    return []


def spooled_count() -> int:
    """How many runs under this `EXOLAB_HOME` have data that waits, for any database."""
    return len(list(home_folder("spool").glob(f"*/*/{_CONTENTS}")))


def deliver_spool(database: Database) -> None:
    """Store what earlier processes had to leave behind for this database."""
    for folder in _spool_folders(database):
        path = folder.path
        if not folder.acquire():
            continue
        keep = True
        try:
            if (path / _CONTENTS).exists():
                _deliver_left_behind(database, Outbox.load(path))
            keep = False
        except (PyMongoError, OSError, ValueError, InvalidBSON) as error:
            cause = database.address.explain(error) if isinstance(error, PyMongoError) else error
            say(f"A run in {path} is still not stored: {cause}")
        finally:
            folder.release(keep=keep)


def _deliver_left_behind(database: Database, outbox: Outbox) -> None:
    if outbox.deliver(database):
        say(f"Stored run {outbox.run_id} from the local spool.")
    else:
        say(f"Run {outbox.run_id} has been deleted or run again, so its spooled data is dropped.")
