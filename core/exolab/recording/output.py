"""What a run prints, kept in bounded memory."""

import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO

from exolab.recording.log_records import stream_handlers, unprinted_records

HEAD_BYTES = 50_000
TAIL_BYTES = 150_000
FULL_OUTPUT = "exolab/output.txt"


class Output:
    """Sacred's own capture keeps everything in memory, and loses text to its heartbeat thread."""

    def __init__(self, redact: Callable[[str], str]) -> None:
        self.redact = redact
        self._file = tempfile.SpooledTemporaryFile(HEAD_BYTES + TAIL_BYTES)  # noqa: SIM115
        self._size = 0
        self._lock = threading.RLock()
        self._thread = threading.local()

    @contextmanager
    def capturing(self) -> Iterator[None]:
        """Log handlers keep the streams that they were made with, so they are switched too."""
        standard: list[Any] = [sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__]
        tees: dict[int, Any] = {id(one): _Tee(one, self) for one in standard}
        for handler in stream_handlers():
            handler.stream = tees.get(id(handler.stream), handler.stream)
        out, err = tees[id(sys.stdout)], tees[id(sys.stderr)]
        try:
            with (
                redirect_stdout(out),
                redirect_stderr(err),
                unprinted_records(self.append, self._writes_by_this_thread),
            ):
                yield
        finally:
            for handler in stream_handlers():
                if isinstance(handler.stream, _Tee) and handler.stream.output is self:
                    handler.stream = handler.stream.original

    def append(self, text: str) -> None:
        self._thread.writes = self._writes_by_this_thread() + 1
        # A library can hold on to the stream after the run, and a full disk must not end one.
        with self._lock, suppress(ValueError, OSError):
            self._size += self._file.write(text.encode(errors="backslashreplace"))

    def _writes_by_this_thread(self) -> int:
        return getattr(self._thread, "writes", 0)

    @property
    def is_long(self) -> bool:
        """Whether the run's document can hold only its two ends."""
        return self._size > HEAD_BYTES + TAIL_BYTES

    def excerpt(self) -> str:
        """All of a short output, or both ends of a long one."""
        with self._lock:
            if not self.is_long:
                return self._readable(self._read(0, self._size))
            # Cut between words, since half a secret would not be recognised.
            head = self._read(0, HEAD_BYTES).rsplit(None, 1)[:1]
            tail = self._read(self._size - TAIL_BYTES, TAIL_BYTES).split(None, 1)[-1:]
        gap = f"\n<capped: of {self._size:,} bytes, the middle is only in {FULL_OUTPUT}>\n"
        return self._readable(b"".join(head)) + gap + self._readable(b"".join(tail))

    def write_all(self, target: Path) -> None:
        """Write the whole output to a file, without its secrets."""
        with self._lock, target.open("w", encoding="utf-8", newline="") as copy:
            self._file.seek(0)
            while lines := self._file.readlines(1_000_000):
                copy.write(self.redact(b"".join(lines).decode(errors="replace")))

    def close(self) -> None:
        with self._lock:
            self._file.close()

    def _read(self, start: int, length: int) -> bytes:
        self._file.seek(start)
        data = self._file.read(length)
        self._file.seek(self._size)
        return data

    def _readable(self, data: bytes) -> str:
        """As a terminal would have left it: a progress bar shows only its last state."""
        lines = data.decode(errors="replace").split("\n")
        return self.redact("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))


class _Tee:
    def __init__(self, stream: TextIO, output: Output) -> None:
        self.original, self.output = stream, output

    def write(self, text: str) -> int:
        self.output.append(text)
        # A closed terminal or pipe is no reason to lose a run.
        with suppress(OSError):
            self.original.write(self.output.redact(text))
        return len(text)

    def writelines(self, lines: list[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.original, name)
