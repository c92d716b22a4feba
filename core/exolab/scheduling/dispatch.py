"""Handing queued runs to workers until none is left."""

import time
import uuid
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, Future, wait

from pymongo.errors import ConnectionFailure

from exolab.console import say
from exolab.database.connection import Address, Database, Document
from exolab.errors import DatabaseError
from exolab.recording.registration import requeue_run
from exolab.records.store.access import connect
from exolab.records.store.schema import FORMAT, Status
from exolab.redaction import redact
from exolab.scheduling.workers import Workers

ATTEMPTS = 3
POLL_SECONDS = 0.5
OUTAGE_SECONDS = 60


class Dispatcher:
    """The database alone knows each run's state, so any number of dispatchers can race."""

    def __init__(self, database: Database, workers: Workers, run_ids: list[int] | None) -> None:
        """With `run_ids`, see those runs to their end. Without, empty the queue."""
        self._address, self._workers = database.address, workers
        self._name = uuid.uuid4().hex
        self._wanted: Document = {"exolab_format": {"$lte": FORMAT}}
        self.followed: Document = {"dispatcher": self._name}
        """The query for the runs whose outcome is this dispatcher's to report."""
        if run_ids is not None:
            self._wanted = self.followed = {"_id": {"$in": run_ids}}
        self._in_flight: dict[Future[str], int] = {}
        self._attempts: Counter[int] = Counter()
        self._ended: list[int] = []
        self._unstored: set[int] = set()
        self.given_up: set[int] = set()

    def drain(self) -> None:
        """Return once no run is left to wait for. A short outage of the database is sat out."""
        outage_began = None
        while True:
            try:
                if not self._advance(connect(self._address)):
                    return
                outage_began = None
            except (ConnectionFailure, DatabaseError) as error:
                if outage_began is None or self._in_flight:
                    outage_began = time.monotonic()
                if time.monotonic() - outage_began > OUTAGE_SECONDS:
                    raise DatabaseError(
                        f"{error}\nFinished runs wait in the spool, and the rest in the queue."
                    ) from None
            self._collect()

    def _advance(self, database: Database) -> bool:
        """Give every free worker a run. False once there is nothing left to wait for."""
        if self._unstored:
            self._workers.check(database)
            self.given_up |= self._unstored
            self._unstored = set()
        self._report(database)
        busy = [*self._in_flight.values(), *self.given_up]
        open_states = {"status": {"$in": [Status.RUNNING, Status.DIED]}, "_id": {"$nin": busy}}
        awaited = list(database.runs.find({"$and": [self.followed, open_states]}, {"status": 1}))
        for run in awaited:
            if run["status"] == Status.DIED and self._may_try(run["_id"]):
                say(f"The worker of run {run['_id']} died. The run is queued again.")
                requeue_run(database, run["_id"], [Status.DIED])
        queued = {"status": Status.QUEUED, "_id": {"$nin": busy}}
        if (free := self._workers.capacity() - len(self._in_flight)) > 0:
            which = {"$and": [self._wanted, queued]}
            for run in database.runs.find(which, {"_id": 1}, sort=[("_id", 1)], limit=free):
                # Only the dispatcher may start the private server.
                job = (Address(self._address.uri), run["_id"], self._name)
                self._in_flight[self._workers.submit(*job)] = run["_id"]
        return bool(self._in_flight or awaited)

    def _may_try(self, run_id: int) -> bool:
        self._attempts[run_id] += 1
        if self._attempts[run_id] >= ATTEMPTS:
            self.given_up.add(run_id)
        return run_id not in self.given_up

    def _collect(self) -> None:
        if not self._in_flight:
            time.sleep(POLL_SECONDS)
        for future in wait(self._in_flight, POLL_SECONDS, FIRST_COMPLETED).done:
            run_id = self._in_flight.pop(future)
            self._ended.append(run_id)
            try:
                if not_stored := future.result():
                    say(not_stored)
                    self._unstored.add(run_id)
            except Exception as error:
                cause = redact(str(error).strip().partition("\n")[0])
                say(f"A worker could not finish run {run_id}: {cause or type(error).__name__}")

    def _report(self, database: Database) -> None:
        ended = {"_id": {"$in": self._ended}}
        for run in database.runs.find(ended, {"status": 1, "dispatcher": 1}):
            if run["status"] == Status.QUEUED:
                self._may_try(run["_id"])
            elif run.get("dispatcher") == self._name and run["status"] != Status.RUNNING:
                say(f"Run {run['_id']}: {run['status']}")
        self._ended = []
