"""Moving whole runs between databases.

An archive is a ZIP file with `archive.json`, and `runs/ID.bson` and `files/ID` entries. A run's
entry holds its document, followed by its metric documents.
"""

import json
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from shutil import copyfileobj

import bson

from exolab.atomic import replacing
from exolab.database.connection import Database, Document
from exolab.errors import InputError
from exolab.records.store.files import open_file
from exolab.records.store.formats import up_to_date
from exolab.records.store.run import fetch_run
from exolab.records.store.schema import FORMAT, Status

_MANIFEST = "archive.json"
# MongoDB stores no larger document, and no run has more documents than this.
MAX_DOCUMENT_BYTES = 2**24
MAX_DOCUMENTS_OF_A_RUN = 20_000
_AWARE_TIMES: bson.CodecOptions[Document] = bson.CodecOptions(tz_aware=True)


def write_archive(database: Database, run_ids: Iterable[int], target: Path) -> None:
    """Pack runs with their metrics and files into `target`, which is replaced whole or not at all.

    A run that is still running is refused. Checkpoints stay behind.
    """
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


def run_entries(archive: zipfile.ZipFile, subject: str) -> list[str]:
    """The names of the runs' entries, once the archive is known to be whole."""
    with archive.open(_MANIFEST) as entry:
        up_to_date("archive", json.loads(entry.read(MAX_DOCUMENT_BYTES)), subject)
    if damaged := archive.testzip():
        raise zipfile.BadZipFile(f"{damaged} is damaged")
    return [name for name in archive.namelist() if name.startswith("runs/")]


def documents_in(archive: zipfile.ZipFile, name: str) -> Iterator[Document]:
    """A run's document, and then those of its metrics."""
    with archive.open(name) as entry:
        for _ in range(MAX_DOCUMENTS_OF_A_RUN):
            if not (head := entry.read(4)):
                return
            size = int.from_bytes(head, "little")
            if not len(head) < size <= MAX_DOCUMENT_BYTES:
                raise zipfile.BadZipFile(f"{name} holds a document of {size:,} bytes")
            yield bson.decode(head + entry.read(size - len(head)), _AWARE_TIMES)
    raise zipfile.BadZipFile(f"{name} holds {MAX_DOCUMENTS_OF_A_RUN:,} documents or more")
