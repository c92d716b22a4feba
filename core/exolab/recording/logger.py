"""The logger that components get."""

import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from exolab.console import say, to_json
from exolab.errors import NO_ROOM
from exolab.interfaces import Direction, Model
from exolab.progress import ProgressBars
from exolab.recording.checkpoints import CheckpointWatch
from exolab.recording.interruption import Interruption
from exolab.recording.observer import DurableObserver
from exolab.recording.points import checked_direction, checked_step, checked_value
from exolab.recording.sacred_api import SacredRun
from exolab.records.store.editing import checkpoint_folder
from exolab.records.store.models import pack_model
from exolab.records.store.schema import MODEL_ARTIFACT
from exolab.records.store.values import restored

MAX_NAMES = 5_000
MAX_NAME_CHARACTERS = 200


class RunLogger:
    """The `Logger` of a stored run. That protocol describes its methods."""

    def __init__(
        self,
        sacred_run: SacredRun,
        observer: DurableObserver,
        bars: ProgressBars,
        interruption: Interruption,
    ) -> None:
        self._sacred, self._observer, self._run = sacred_run, observer, observer.run
        self._bars, self._interruption = bars, interruption
        self._artifacts: set[str] = set()
        self._unstored: dict[str, tuple[OSError, str]] = {}
        """The artifacts that found no room, each with the state of the checkpoints then."""
        self._journal, self._earlier = observer.journal, observer.earlier_series
        self._ends: dict[str, tuple[int, int]] = {}
        """The number of points in each series, and its last step."""

    @property
    def checkpoints(self) -> Path:
        folder = checkpoint_folder(self._run)
        folder.mkdir(exist_ok=True)
        if not self._journal.has_begun:
            with self._interruption.deferred():
                self._begin_journal()
        return folder

    def _begin_journal(self) -> None:
        """The points so far are delivered now, since a checkpoint may come to cover them."""
        self._journal.begin()
        for name, best in list(self._observer.directions.items()):
            self._journal.direction(name, best)
        if self._ends:
            self._sacred.pass_on_metrics()
            self._observer.flush()

    def metric(
        self, name: str, value: float, step: int | None = None, *, best: Direction | None = None
    ) -> None:
        if name not in self._ends:
            _check_name("metric", name, len(self._ends))
        value = checked_value(name, value)
        step = None if step is None else checked_step(name, step)
        if best is not None and best != (declared := self._observer.directions.get(name)):
            self._observer.directions[name] = checked_direction(name, best, declared)
            self._journal.direction(name, best)
        if name in self._earlier and not self._take_up(name, value, step):
            return
        count, last = self._ends.get(name, (0, -1))
        step = checked_step(name, last + 1) if step is None else step
        self._journal.point(name, count, step, value)
        self._sacred.log_scalar(name, value, step)
        self._ends[name] = count + 1, step

    def _take_up(self, name: str, value: float, step: int | None) -> bool:
        """Cut a series of earlier attempts back to this point. False if it holds it already."""
        earlier = self._earlier[name]
        kept = length = len(earlier.points.steps)
        if step is not None:
            kept = earlier.count_before_step(step)
        elif self._journal.has_begun:
            kept = earlier.count_before_value(value)
        # Until it looks at its checkpoints, a run can only repeat its beginning.
        elif (repeated := self._ends.get(name, (0, -1))[0]) < length:
            self._ends[name] = repeated + 1, earlier.points.steps[repeated]
            return False
        with self._interruption.deferred():
            del self._earlier[name]
            earlier.cut(kept)
            self._journal.cut(name, kept)
            self._observer.restart_series(name, earlier.points, length)
            self._ends[name] = kept, earlier.points.steps[-1] if kept else -1
        return True

    def artifact(self, name: str, content: bytes | Path) -> None:
        if isinstance(content, bytes):
            self._add(name, lambda staged: staged.write_bytes(content))
        else:
            self._add(name, lambda staged: shutil.copyfile(content, staged))

    def model(self, model: Model) -> None:
        self._add(MODEL_ARTIFACT, lambda staged: pack_model(model, self._run["command"], staged))

    def progress(self, label: str, done: int, total: int) -> None:
        self._bars.update(label, done, total)

    def require_artifacts(self, result: Any) -> None:
        """Fail a run that had no room for an artifact, so that it can resume. Its result stays."""
        for name, (error, _) in self._unstored.items():
            self._observer.update({"result": result})
            shown = to_json(restored(result), indent=None)
            raise OSError(error.errno, f"{error.strerror}: '{name}'. The result is:\n{shown}")

    @property
    def is_resumable(self) -> bool:
        """False if a run that went on from its checkpoint would skip an unstored artifact."""
        return all(state == self._checkpoint_state() for _, state in self._unstored.values())

    def _checkpoint_state(self) -> str:
        return CheckpointWatch(checkpoint_folder(self._run)).state

    def _add(self, name: str, write: Callable[[Path], object]) -> None:
        if name not in self._artifacts:
            _check_name("artifact", name, len(self._artifacts))
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise ValueError(f"an artifact's name is a relative path, not '{name}'")
        if name.startswith("exolab/"):
            raise ValueError(f"artifacts under exolab/ are exolab's own, so rename '{name}'")
        try:
            staged = self._observer.stage(write)
        except OSError as error:
            if error.errno not in NO_ROOM:
                raise
            say(f"There is no room for '{name}'. The run goes on to its result.")
            self._unstored[name] = error, self._checkpoint_state()
            return
        with self._interruption.deferred():
            self._unstored.pop(name, None)
            self._artifacts.add(name)
            self._sacred.add_artifact(staged, name)
            if not self._observer.problem:
                self._observer.flush()


def _check_name(kind: str, name: object, count: int) -> None:
    if not (isinstance(name, str) and name.isprintable() and 0 < len(name) <= MAX_NAME_CHARACTERS):
        raise ValueError(f"{kind} names are 1 to {MAX_NAME_CHARACTERS} characters: {name!r:.80}")
    if count >= MAX_NAMES:
        raise ValueError(f"a run can have {MAX_NAMES:,} {kind}s, and '{name}' is one more")
