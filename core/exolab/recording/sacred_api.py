"""The parts of Sacred that exolab uses. No other module imports it."""

import pkgutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import Any


@contextmanager
def _importable_sacred() -> Iterator[None]:
    """Sacred imports pandas unasked, and wants two names that Python and setuptools dropped."""
    stand_in: Any = ModuleType("pkg_resources")
    stand_in.working_set = ()
    stand_in.resource_filename = lambda package, name: str(
        Path(sys.modules[package].__path__[0], name)
    )
    absent: dict[str, Any] = {"pkg_resources": stand_in, "pandas": None}
    added = [name for name in absent if name not in sys.modules]
    sys.modules.update({name: absent[name] for name in added})
    vars(pkgutil)["find_loader"] = find_spec
    try:
        yield
    finally:
        del vars(pkgutil)["find_loader"]
        for name in added:
            del sys.modules[name]


with _importable_sacred():
    from sacred.metrics_logger import linearize_metrics
    from sacred.observers import RunObserver
    from sacred.run import Run


class SacredRun(Run):  # type: ignore[misc]
    """Sacred's run, made to pass on every metric point, in order."""

    def __init__(self, **described: Any) -> None:
        super().__init__(**described)
        self._points_in_order = threading.Lock()
        # Sacred's own queue takes a lock in Python for every point: a third of a point's cost.
        self._metrics._logged_metrics = SimpleQueue()

    def pass_on_metrics(self) -> None:
        """Give the observers the points that wait for the next heartbeat."""
        with self._points_in_order:
            waiting = linearize_metrics(self._metrics.get_last_metrics())
            for observer in self.observers:
                observer.log_metrics(waiting, self.info)

    def _emit_heartbeat(self) -> None:
        with self._points_in_order:
            super()._emit_heartbeat()

    def _stop_heartbeat(self) -> None:
        """Wait for the last heartbeat, which carries the last metrics. Sacred waits 2 s only."""
        super()._stop_heartbeat()
        if self._heartbeat is not None:
            self._heartbeat.join()


__all__ = ["RunObserver", "SacredRun"]
