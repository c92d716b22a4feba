"""The metric points of a run that uses checkpoints, in their order among those checkpoints.

The database gets points every few seconds, so a killed run would lose some that its checkpoint
already covers. The journal has each at once. It is a file of JSON lines beside the checkpoints.
"""

import json
import os
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from exolab.database.connection import Document
from exolab.interfaces import Direction
from exolab.recording.checkpoints import CheckpointWatch
from exolab.recording.resumption import EarlierSeries
from exolab.records.store.editing import checkpoint_folder, journal_file
from exolab.records.store.series import Series


class Journal:
    """It writes nothing until `begin`, so a run without checkpoints pays nothing for it."""

    def __init__(self, run: Document) -> None:
        self._run = run
        self._watch: CheckpointWatch | None = None
        self._descriptor: int | None = None
        self._unwritten = b""
        self._lock = threading.RLock()
        self.has_begun = False

    def recover(
        self, stored: dict[str, Series]
    ) -> tuple[dict[str, EarlierSeries], dict[str, Direction]] | None:
        """What earlier attempts logged and declared. None if they left no checkpoint."""
        watch = CheckpointWatch(checkpoint_folder(self._run))
        if watch.is_empty:
            journal_file(self._run).unlink(missing_ok=True)
            return None
        earlier = {name: EarlierSeries(series) for name, series in stored.items()}
        directions: dict[str, Direction] = {}
        saves, last_state = 0, ""
        for entry in self._read():
            match entry:
                case ["checkpoint", state]:
                    saves, last_state = saves + 1, state
                case ["point", name, index, step, value, seconds]:
                    one = earlier.setdefault(name, EarlierSeries(Series()))
                    one.put(index, step, value, datetime.fromtimestamp(seconds, UTC), saves)
                case ["cut", name, length] if name in earlier:
                    earlier[name].cut(length)
                case ["best", name, direction]:
                    directions[name] = direction
        self._watch = watch
        if watch.state != last_state:
            saves += 1
            self._note_checkpoint(watch)
        for one in earlier.values():
            one.saves = saves
        return earlier, directions

    def begin(self) -> None:
        """Start writing, and watching the folder of checkpoints."""
        self._watch = self._watch or CheckpointWatch(checkpoint_folder(self._run))
        self.has_begun = True

    def point(self, name: str, index: int, step: int, value: float) -> None:
        """Note the `index`th point of a series, after any checkpoint that was saved before it."""
        if self._watch:
            with self._lock:
                if self._watch.has_changed():
                    self._note_checkpoint(self._watch)
                self._write("point", name, index, step, value, time.time())

    def cut(self, name: str, length: int) -> None:
        """Note that only the first `length` points of a series remain."""
        self._write("cut", name, length)

    def direction(self, name: str, best: Direction) -> None:
        self._write("best", name, best)

    def close(self) -> None:
        with self._lock:
            self._watch = None
            if self._descriptor is not None:
                os.close(self._descriptor)
                self._descriptor = None

    def _note_checkpoint(self, watch: CheckpointWatch) -> None:
        self._write("checkpoint", watch.state)

    def _read(self) -> list[Any]:
        entries = []
        with suppress(FileNotFoundError), journal_file(self._run).open("rb") as file:
            for line in file:
                with suppress(ValueError):  # a line that a full disk cut short
                    entries.append(json.loads(line))
        return entries

    def _write(self, *entry: object) -> None:
        # A full disk must not end the run: what does not fit is written with the next entry.
        with self._lock, suppress(OSError):
            if self._watch is None:
                return
            self._unwritten += f"\n{json.dumps(entry)}".encode()
            if self._descriptor is None:
                flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
                self._descriptor = os.open(journal_file(self._run), flags, 0o600)
            self._unwritten = self._unwritten[os.write(self._descriptor, self._unwritten) :]
