"""Ctrl-C, SIGTERM and SIGHUP stop a run's work, but never the storing of it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self


class Interruption:
    """While this is entered a signal is noted, and only `allowed` blocks are broken off by it."""

    def __init__(self) -> None:
        self.requested = False
        self._allowed = False
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                # nohup asks for SIGHUP to be ignored.
                if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                    self._previous[number] = signal.signal(number, self._handle)
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    @contextmanager
    def allowed(self) -> Iterator[None]:
        """A block in which a signal, even an earlier one, raises KeyboardInterrupt."""
        try:
            self._allowed = True
            if self.requested:
                raise KeyboardInterrupt
            yield
            # Work that catches the interrupt and returns is still only half done.
            if self.requested:
                raise KeyboardInterrupt
        except Exception as error:
            # Compiled code often wraps the interrupt in an error of its own.
            if self.requested:
                raise KeyboardInterrupt from error
            raise
        finally:
            self._allowed = False

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Inside an `allowed` block: a signal takes effect when this one ends."""
        allowed, earlier, self._allowed = self._allowed, self.requested, False
        try:
            yield
        finally:
            self._allowed = allowed
        if allowed and self.requested and not earlier:
            raise KeyboardInterrupt

    def _handle(self, number: int, frame: object) -> None:
        self.requested = True
        if self._allowed:
            raise KeyboardInterrupt
