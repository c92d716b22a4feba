"""Files in GridFS."""

import mimetypes
from collections.abc import Iterable
from typing import IO

import gridfs
from bson import ObjectId

from exolab.database.connection import Database
from exolab.errors import ExolabError

LARGE_BYTES = 1_000_000


def missing_files(database: Database, file_ids: Iterable[ObjectId]) -> set[ObjectId]:
    """Those of the ids under which no whole file is stored."""
    wanted = set(file_ids)
    return wanted - set(database.mongo["fs.files"].distinct("_id", {"_id": {"$in": [*wanted]}}))


def put_file(database: Database, file_id: ObjectId, name: str, content: IO[bytes]) -> None:
    """Store a file. An id always means the same bytes, so uploads may repeat or race."""
    chunk_size = gridfs.DEFAULT_CHUNK_SIZE
    chunks = database.mongo["fs.chunks"]
    length = 0
    # GridFS's own writer fails on the chunks that a broken or concurrent upload left.
    while data := content.read(chunk_size):
        key = {"files_id": file_id, "n": length // chunk_size}
        chunks.update_one(key, {"$setOnInsert": {"data": data}}, upsert=True)
        length += len(data)
    entry = {
        "filename": name,
        "length": length,
        "chunkSize": chunk_size,
        "contentType": mimetypes.guess_type(name)[0],
        "metadata": None,
    }
    change = {"$set": entry, "$currentDate": {"uploadDate": True}}
    database.mongo["fs.files"].update_one({"_id": file_id}, change, upsert=True)
    if length > LARGE_BYTES:
        database.write_out()


def open_file(database: Database, file_id: ObjectId) -> gridfs.GridOut:
    """A binary stream of a stored file, which is read a chunk at a time."""
    try:
        return gridfs.GridFS(database.mongo).get(file_id)
    except gridfs.NoFile:
        raise ExolabError(f"The stored file {file_id} is missing from the database.") from None


def delete_files(database: Database, file_ids: Iterable[ObjectId]) -> None:
    """The entries go before the chunks, so that no file is listed and only half there."""
    if among := [*file_ids]:
        database.mongo["fs.files"].delete_many({"_id": {"$in": among}})
        database.mongo["fs.chunks"].delete_many({"files_id": {"$in": among}})
