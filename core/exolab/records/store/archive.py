"""Moving whole runs between databases.

An archive is a ZIP file with `archive.json`, and `runs/ID.bson` and `files/ID` entries. A run's
entry holds its document, followed by its metric documents.
"""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from shutil import copyfileobj

import bson
from bson.errors import BSONError

from exolab.atomic import replacing
from exolab.database.connection import Database, Document
from exolab.errors import InputError
from exolab.records.store.files import missing_files, open_file, put_file
from exolab.records.store.ids import next_id, retire_ids
from exolab.records.store.run import Run, fetch_run
from exolab.records.store.schema import FORMAT, Status

_MANIFEST = "archive.json"


def write_archive(database: Database, run_ids: Iterable[int], target: Path) -> None:
    written: set[bson.ObjectId] = set()
    with (
        replacing(target) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_MANIFEST, json.dumps({"exolab_format": FORMAT}))
        for run_id in sorted(run_ids):
            run = fetch_run(database, run_id)
            if run.status == Status.RUNNING:
                raise InputError(f"Run {run_id} is still running, so it cannot be archived whole.")
            with archive.open(f"runs/{run_id}.bson", "w", force_zip64=True) as entry:
                entry.write(bson.encode(run.document))
                for collection in (database.metrics, database.metrics_continued):
                    for document in collection.find({"run_id": run_id}):
                        entry.write(bson.encode(document))
            for file_id in set(run.files().values()) - written:
                with archive.open(f"files/{file_id}", "w", force_zip64=True) as entry:
                    copyfileobj(open_file(database, file_id), entry)
                written.add(file_id)


def read_archive(database: Database, source: Path) -> list[Document]:
    """Store the archive's runs. For each: its id there, its id here, and whether it is new."""
    try:
        with zipfile.ZipFile(source) as archive:
            if json.loads(archive.read(_MANIFEST))["exolab_format"] > FORMAT:
                raise InputError(f"{source} was written by a newer exolab. Upgrade.")
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")
            retire_ids(database)
            names = [name for name in archive.namelist() if name.startswith("runs/")]
            return [_restore(database, archive, name) for name in names]
    except (zipfile.BadZipFile, zlib.error, KeyError, BSONError, json.JSONDecodeError) as error:
        raise InputError(f"{source} is not a whole exolab archive: {error}") from None


def _restore(database: Database, archive: zipfile.ZipFile, name: str) -> Document:
    with archive.open(name) as entry:
        documents: Iterator[Document] = bson.decode_file_iter(entry)
        run = next(documents)
        old_id = run["_id"]
        # A run of plain Sacred has no uid, and is known by its content.
        run.setdefault("uid", hashlib.sha256(bson.encode(run)).hexdigest()[:32])
        if present := database.runs.find_one({"uid": {"$eq": run["uid"]}}, {"_id": 1}):
            return {"archived_id": old_id, "id": present["_id"], "new": False}
        run["_id"] = run_id = next_id(database, wanted=int(old_id))
        run.pop("sweep_slot", None)
        artifacts = {entry["name"] for entry in run.get("artifacts", [])}
        files = Run.from_document(database, run).files()
        missing = missing_files(database, files.values())
        for file_name, file_id in files.items():
            if file_id in missing:
                prefix = f"artifact://runs/{run_id}/" if file_name in artifacts else ""
                with archive.open(f"files/{file_id}") as content:
                    put_file(database, file_id, prefix + file_name, content)
        for document in documents:
            collection = database.metrics_continued if "part" in document else database.metrics
            document["run_id"] = run_id
            collection.replace_one({"_id": {"$eq": document["_id"]}}, document, upsert=True)
    database.journalled_runs.insert_one(run)
    return {"archived_id": old_id, "id": run_id, "new": True}
