"""A connection to the database that holds the runs."""

import functools
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import pymongo
import pymongo.common
from pymongo.errors import ConfigurationError, ConnectionFailure, OperationFailure, PyMongoError

from exolab.database.private import PrivateServer, room_of
from exolab.errors import DatabaseError, InputError
from exolab.redaction import Redactor, hide_credentials

Document = dict[str, Any]

URI_VARIABLE = "EXOLAB_MONGO_URI"
DEFAULT_NAME = "exolab"
UNAUTHORIZED = 13
AUTHENTICATION_FAILED = 18
_SERVERS_OWN = ("admin", "config", "local", "$external")
# Options in the URI win over these.
_CLIENT_DEFAULTS = {
    "appName": "exolab",
    "serverSelectionTimeoutMS": 5000,
    "socketTimeoutMS": 120_000,
    "serverMonitoringMode": "poll",
}
# Every command waits at exit for the driver's threads. Polling, and short naps, let them end soon.
pymongo.common.MIN_HEARTBEAT_INTERVAL = 0.03


@dataclass(frozen=True)
class Address:
    """Where the database is. It travels to workers, whose logs must not show the password."""

    uri: str = field(repr=False)
    private: bool = False

    def __str__(self) -> str:
        return hide_credentials(self.uri)

    def explain(self, error: Exception) -> str:
        """The driver's error in few words."""
        cause = str(error).partition(" (configured timeouts")[0].partition(", full error")[0]
        problem = "cannot be reached" if isinstance(error, ConnectionFailure) else "refused"
        if self.private:
            cause = PrivateServer().lack_of_room() or cause
        cause = Redactor(self.uri).text(cause.partition(" to execute command {")[0])
        return f"MongoDB at {self} {problem}: {cause}{self._advice(error)}"

    def _advice(self, error: Exception) -> str:
        """A URI names two databases, the user's and the runs', and they are easily confused."""
        code = error.code if isinstance(error, OperationFailure) else None
        if code not in (UNAUTHORIZED, AUTHENTICATION_FAILED):
            return ""
        login = _client(self.uri, os.getpid()).options.pool_options._credentials
        if login is None:
            return f"\nGive a user and a password in {URI_VARIABLE}."
        if code == AUTHENTICATION_FAILED:
            return (
                f"\nThe user was looked up in the database '{login.source}'. If it was created in "
                "another, name that in the URI, as in ?authSource=admin."
            )
        return (
            f"\nThe runs are in the database '{_database_name(self.uri)}', where the user needs "
            "the role readWrite. To use another, name it in the URI's path, as in HOST/DATABASE."
        )


class Database:
    """The collections of Sacred's schema, and exolab's own beside them."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self.room = room_of(address.uri)
        """None on a server that someone else looks after."""
        try:
            self.mongo = _client(address.uri, os.getpid())[_database_name(address.uri)]
        except PyMongoError as error:
            raise DatabaseError(address.explain(error)) from None
        self.runs = self.mongo["runs"]
        self.metrics = self.mongo["metrics"]
        self.metrics_continued = self.mongo["metrics_continued"]
        self.settings = self.mongo["exolab"]
        # The journal is sequential, so waiting for it once secures every earlier write too.
        concern = pymongo.WriteConcern(**{**self.mongo.write_concern.document, "j": True})
        self.journalled_runs = self.runs.with_options(write_concern=concern)
        try:
            self.identity: str = self._prepare()
        except PyMongoError as error:
            raise DatabaseError(address.explain(error)) from None

    def require_room(self, size: int) -> None:
        """Raise OSError rather than have the private server end on a write of `size` bytes."""
        if self.room:
            self.room.require(size)

    def write_out(self) -> None:
        """Move the journal into the data files, which a restart on a full disk could not do."""
        if self.room and self.room.is_tight:
            self.mongo.client.admin.command("fsync")

    @contextmanager
    def freeing_room(self) -> Iterator[None]:
        """Around a deletion, whose bytes MongoDB would otherwise keep for itself."""
        if self.room is None:
            yield
            return
        with self.room.whole_reserve():
            yield
            self.mongo.client.admin.command("fsync")
            for name in self.mongo.list_collection_names():
                with suppress(OperationFailure):  # a busy server declines, and reuses the room
                    self.mongo.command("compact", name, freeSpaceTargetMB=1)

    def _prepare(self) -> str:
        """Index a new database, and return the name that tells it from all others."""
        if marker := self.settings.find_one({"_id": "database"}):
            return str(marker["identity"])
        try:
            self._create_indexes()
        except OperationFailure as error:
            if error.code == UNAUTHORIZED:
                return "read-only"
            raise
        new = {"$setOnInsert": {"identity": uuid.uuid4().hex}}
        self.settings.update_one({"_id": "database"}, new, upsert=True)
        return self._prepare()

    def _create_indexes(self) -> None:
        index = pymongo.IndexModel
        plain = ("experiment.name", "tags", "sweeps", "fingerprint", "start_time", "seconds")
        self.runs.create_indexes(
            [
                index([("status", 1), ("_id", 1)]),
                *(index(key) for key in plain),
                *(index(key, unique=True, sparse=True) for key in ("uid", "sweep_slot")),
                *(index(f"{group}.$**") for group in ("result", "config", "metric_summary")),
            ]
        )
        self.metrics.create_index([("run_id", 1), ("name", 1)])
        self.mongo["fs.chunks"].create_index([("files_id", 1), ("n", 1)], unique=True)
        self.metrics_continued.create_index([("run_id", 1), ("name", 1)])


@functools.cache
def _client(uri: str, process: int) -> pymongo.MongoClient[Document]:
    """One client for each server and process: clients do not survive a fork."""
    given = {name.lower() for name in re.findall(r"[?&;](\w+)=", uri)}
    options: Document = {k: v for k, v in _CLIENT_DEFAULTS.items() if k.lower() not in given}
    try:
        return pymongo.MongoClient(uri, tz_aware=True, **options)
    except PyMongoError, ValueError:
        # The parser's own message can quote a piece of the password.
        raise InputError(
            f"{URI_VARIABLE} is not a usable MongoDB URI. It should look like "
            "mongodb://HOST:27017/DATABASE, with special characters in a password percent-encoded."
        ) from None


@functools.cache
def _database_name(uri: str) -> str:
    """The URI's path, or else `exolab`, or else the `authSource` of a user who is kept out of that.

    Of the last two, one that holds a history goes first, so that new rights move nobody's runs.
    """
    client = _client(uri, os.getpid())
    login = client.options.pool_options._credentials
    if login is None or login.source in _SERVERS_OWN:
        return client.get_default_database(DEFAULT_NAME).name
    with suppress(ConfigurationError):
        return client.get_default_database().name
    has_history = {}
    for name in (DEFAULT_NAME, login.source):
        try:
            has_history[name] = bool(client[name]["exolab"].find_one({"_id": "database"}))
        except OperationFailure as error:
            if error.code != UNAUTHORIZED:
                raise
    return max(has_history, key=has_history.__getitem__, default=DEFAULT_NAME)


def configured_address() -> Address:
    """That in `EXOLAB_MONGO_URI`, or else the private server's. Nothing is started."""
    if uri := os.environ.get(URI_VARIABLE, "").strip():
        return Address(uri)
    return Address(PrivateServer().uri, private=True)


def open_database(address: Address | None = None) -> Database:
    """Connect, starting the private server if that is the one in use."""
    address = address or configured_address()
    if address.private and (server := PrivateServer()).uri == address.uri:
        server.start()
    return Database(address)
