"""A Sacred observer that writes MongoObserver's schema, and loses nothing in an outage."""

import json
import shutil
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import bson
from pymongo.errors import PyMongoError

from exolab.console import say
from exolab.database.connection import Database, Document, open_database
from exolab.database.room import RESERVE_BYTES
from exolab.errors import NO_ROOM, ExolabError
from exolab.interfaces import Direction
from exolab.recording.host import device_in_use, host_info
from exolab.recording.journal import Journal
from exolab.recording.metrics import MetricWriter
from exolab.recording.output import FULL_OUTPUT, Output
from exolab.recording.resumption import EarlierSeries
from exolab.recording.sacred_api import RunObserver
from exolab.records.store.schema import Status
from exolab.records.store.series import Series, read_series
from exolab.records.store.spool import Outbox
from exolab.records.store.values import escape_key, restored, storable
from exolab.redaction import Redactor

BEAT_SECONDS = 2
PATIENCE_SECONDS = 10
DEVICE_CHECK_SECONDS = 60
MAX_RESULT_BYTES = 1_000_000
MAX_TRACE_CHARACTERS = 100_000
FULL_RESULT = "exolab/result.json"


class DurableObserver(RunObserver):  # type: ignore[misc]
    """Events only fill the outbox. Its delivery may fail and be repeated any number of times."""

    def __init__(self, database: Database, run: Document, spool: Path, redactor: Redactor) -> None:
        self._database, self.run, self._redactor = database, run, redactor
        self.output = Output(redactor.text)
        self.outbox = Outbox(spool, run["_id"], run["claim"]["token"])
        self.journal = Journal(run)
        self.earlier_series: dict[str, EarlierSeries] = {}
        """Those of earlier attempts that this one has not yet added to."""
        self.problem = ""
        """Why the last delivery failed."""
        self.superseded = False
        self.is_spooled = False
        """The run's end is safe on the local disk."""
        self.directions: dict[str, Direction] = {}
        self._writers: dict[str, MetricWriter] = {}
        self._artifacts = {entry["name"]: entry["file_id"] for entry in run["artifacts"]}
        self._lock = threading.RLock()
        self._last_delivery = time.monotonic()
        self._device: str | None = None
        self._next_device_check = 0.0
        if run["attempts"]:
            self._take_over(read_series(database, run["_id"]))

    def _take_over(self, stored: dict[str, Series]) -> None:
        """Without a checkpoint nothing of an earlier attempt is part of this one."""
        for name, series in stored.items():
            self.outbox.documents.update(MetricWriter(self.run, name).discard(len(series.steps)))
        if recovered := self.journal.recover(stored):
            self.earlier_series, self.directions = recovered
            for name, earlier in self.earlier_series.items():
                self.restart_series(name, earlier.points, 0)
        else:
            self.outbox.replaced_files += self._artifacts.values()
            self._artifacts = {}
            self.update({"artifacts": []})
        self._list_series()

    def started_event(self, start_time: datetime, _id: int, **described: Any) -> int:
        self._start_time = start_time
        return _id

    def update(self, fields: Document) -> None:
        """Set fields of the run's document, by dotted name, with the next delivery."""
        with self._lock:
            self.outbox.fields.update(fields)

    def log_metrics(self, metrics_by_name: dict[str, Document], info: Document) -> None:
        with self._lock:
            for name, points in metrics_by_name.items():
                if name not in self._writers:
                    self._writers[name] = MetricWriter(self.run, name)
                self.outbox.documents.update(self._writers[name].add(points))
            if metrics_by_name:
                self._list_series()

    def restart_series(self, name: str, kept: Series, replaced_count: int) -> None:
        """Put `kept` in the place of a series' earlier points."""
        with self._lock:
            writer = self._writers[name] = MetricWriter(self.run, name)
            self.outbox.documents.update(writer.discard(replaced_count))
            if kept.steps:
                self.outbox.documents.update(writer.add(kept.part(0, None)))

    def _list_series(self) -> None:
        writers = self._writers.items()
        summaries = {escape_key(n): one.summary(self.directions.get(n)) for n, one in writers}
        listed = [{"name": name, "id": str(one.first_id)} for name, one in writers]
        self.update({"metric_summary": summaries, "info": {"metrics": listed} if listed else {}})

    def heartbeat_event(self, **state: Any) -> None:
        # Sacred also beats as a run ends, just before the final delivery.
        if time.monotonic() - self._last_delivery > BEAT_SECONDS / 2:
            self.update({"status": Status.RUNNING, "captured_out": self.output.excerpt()})
            if time.monotonic() > self._next_device_check:
                self._note_device()
            self.flush()

    def _note_device(self) -> None:
        """Asked now and then, so that a killed run has one too. A GPU that was used stays."""
        device = device_in_use()
        if self._device in (None, "cpu") or device not in (None, "cpu"):
            self._device = device
        self._next_device_check = time.monotonic() + DEVICE_CHECK_SECONDS
        self.update({"host": {**host_info(), "device": self._device}})

    def artifact_event(self, name: str, filename: str, **described: Any) -> None:
        """The file must be in the spool, where it stays until it is delivered."""
        file_id = bson.ObjectId()
        with self._lock:
            shutil.move(filename, self.outbox.folder / str(file_id))
            if replaced := self._artifacts.get(name):
                if self.outbox.files.pop(replaced, None):
                    (self.outbox.folder / str(replaced)).unlink()
                self.outbox.replaced_files.append(replaced)
            self.outbox.files[file_id] = name
            self._artifacts[name] = file_id
            listed = [{"name": name, "file_id": id_} for name, id_ in self._artifacts.items()]
            self.update({"artifacts": listed})

    def completed_event(self, stop_time: datetime, result: Any) -> None:
        self._end(Status.COMPLETED, stop_time, {"result": result})

    def interrupted_event(self, interrupt_time: datetime, status: str) -> None:
        self._end(Status.INTERRUPTED, interrupt_time, {})

    def failed_event(self, fail_time: datetime, fail_trace: list[str]) -> None:
        trace = self._redactor.text(storable("".join(fail_trace)))
        if len(trace) > MAX_TRACE_CHARACTERS:
            half = MAX_TRACE_CHARACTERS // 2
            trace = f"{trace[:half]}\n<capped>\n{trace[-half:]}"
        self._end(Status.FAILED, fail_time, {"fail_trace": trace.splitlines(keepends=True)})

    def _end(self, status: Status, moment: datetime, fields: Document) -> None:
        spans = [(one["start_time"], one["stop_time"]) for one in self.run["attempts"]]
        seconds = sum((b - a).total_seconds() for a, b in [*spans, (self._start_time, moment)])
        self.update({"status": status, "stop_time": moment.replace(tzinfo=UTC), "seconds": seconds})
        self.update({**fields, "captured_out": self.output.excerpt()})
        self._note_device()
        if self.output.is_long:
            self._attach(FULL_OUTPUT, self.output.write_all)

    def stage(self, write: Callable[[Path], object]) -> Path:
        """A new file in the spool. On a full disk it is written again, with the reserve's help."""
        staged, room = self.outbox.folder / uuid.uuid4().hex, self._database.room
        try:
            try:
                write(staged)
            except OSError as error:
                if error.errno not in NO_ROOM or room is None:
                    raise
                staged.unlink(missing_ok=True)
                room.balance(RESERVE_BYTES)
                write(staged)
        except BaseException:
            staged.unlink(missing_ok=True)
            raise
        return staged

    def _attach(self, name: str, write: Callable[[Path], object]) -> bool:
        """Add one of exolab's own artifacts. False if there is no room for it."""
        try:
            self.artifact_event(name, str(self.stage(write)))
        except OSError:
            return False
        return True

    def stored_form(self, stored: Any) -> Any:
        """The result as the document holds it. One that is too large also becomes an artifact."""
        if _size(stored) <= MAX_RESULT_BYTES:
            return stored
        text = json.dumps(restored(stored), default=str)
        where = f"the artifact {FULL_RESULT} holds this"
        if not self._attach(FULL_RESULT, lambda path: path.write_text(text)):
            say(f"There is no room to store the whole result of run {self.run['_id']}:\n{text}")
            where = "the disk was full, so this was only shown"
        return _capped(stored, MAX_RESULT_BYTES, f"<capped: {where}>")

    def flush(self) -> bool:
        """Try one delivery. True if there is nothing left to deliver."""
        with self._lock:
            # The disk may be full while the database is not, so neither waits for the other.
            with suppress(OSError):
                self.outbox.save()
            try:
                self.superseded = not self.outbox.deliver(self._database)
                self.problem = ""
            except PyMongoError as error:
                self.problem = self._database.address.explain(error)
            except OSError as error:
                self.problem = error.strerror or str(error)
            self._last_delivery = time.monotonic()
            return not self.problem

    def finish(self, *, patient: bool) -> bool:
        """The last delivery. If it fails, the spool keeps the run for the next command."""
        deadline = time.monotonic() + (PATIENCE_SECONDS if patient else 0)
        if self._database.room:
            self._database.room.balance()
        while not self.flush():
            with suppress(OSError):
                self.outbox.save(durable=True)
                self.is_spooled = True
            if time.monotonic() > deadline:
                return False
            time.sleep(0.5)
            with suppress(ExolabError, OSError):
                open_database(self._database.address)  # starts the private server again
        return True


def _size(value: Any) -> int:
    return len(bson.encode({"": value}))


def _capped(value: Any, budget: int, pointer: str) -> Any:
    """Small entries stay queryable; bulky ones give way to a pointer to the artifact."""
    if _size(value) <= budget:
        return value
    if isinstance(value, dict) and (share := budget // len(value)) >= 200:
        return {key: _capped(item, share, pointer) for key, item in value.items()}
    return pointer
