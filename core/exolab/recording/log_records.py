"""Bringing what `logging` emits into a run's output."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

_FORMATTER = logging.Formatter("%(levelname)s:%(name)s:%(message)s")


def stream_handlers() -> list[logging.StreamHandler[Any]]:
    """Those that hold a stream of their own. The last resort looks up `sys.stderr` each time."""
    # Only this list also has the handlers behind a queue.
    handlers = (reference() for reference in list(vars(logging)["_handlerList"]))
    return [h for h in handlers if isinstance(h, logging.StreamHandler) and "stream" in vars(h)]


@contextmanager
def unprinted_records(append: Callable[[str], None], writes: Callable[[], int]) -> Iterator[None]:
    """Append each record that a handler takes without printing it, as one for a file does.

    A handler of our own would switch off `basicConfig` and the last resort, and miss the loggers
    that do not propagate.
    """
    call_handlers = logging.Logger.callHandlers

    def call_and_keep(self: logging.Logger, record: logging.LogRecord) -> None:
        before = writes()
        call_handlers(self, record)
        if writes() == before and _is_taken(self, record):
            with suppress(Exception):  # the handler has reported a bad format already
                append(f"{_FORMATTER.format(record)}\n")

    logging.Logger.callHandlers = call_and_keep  # type: ignore[method-assign]
    try:
        yield
    finally:
        logging.Logger.callHandlers = call_handlers  # type: ignore[method-assign]


def _is_taken(logger: logging.Logger | None, record: logging.LogRecord) -> bool:
    handlers: list[logging.Handler] = []
    while logger:
        handlers += [one for one in logger.handlers if record.levelno >= one.level]
        logger = logger.parent if logger.propagate else None
    # What goes into a queue is printed later, by another thread.
    if any(hasattr(handler, "queue") for handler in handlers):
        return False
    return any(not isinstance(one, logging.NullHandler) and one.filter(record) for one in handlers)
