"""The logger that components get."""

import operator
import shutil
import uuid
from pathlib import Path, PurePosixPath

from exolab.interfaces import Direction, Model
from exolab.progress import ProgressBars
from exolab.recording.interruption import Interruption
from exolab.recording.observer import DurableObserver
from exolab.recording.sacred_api import SacredRun
from exolab.records.store.editing import checkpoint_folder
from exolab.records.store.models import pack_model
from exolab.records.store.schema import MODEL_ARTIFACT

MAX_NAMES = 5_000
MAX_NAME_CHARACTERS = 200


class RunLogger:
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
        self._last_steps = {name: one.steps[-1] for name, one in observer.earlier_series.items()}

    @property
    def checkpoints(self) -> Path:
        folder = checkpoint_folder(self._run)
        folder.mkdir(exist_ok=True)
        return folder

    def metric(
        self, name: str, value: float, step: int | None = None, *, best: Direction | None = None
    ) -> None:
        if name not in self._last_steps:
            _check_name("metric", name, len(self._last_steps))
        step = self._last_steps.get(name, -1) + 1 if step is None else operator.index(step)
        if abs(step) >= 2**63:
            raise ValueError(f"the step of the metric '{name}' does not fit in 64 bits")
        if best:
            self._observer.directions[name] = best
        self._sacred.log_scalar(name, _number(value), step)
        self._last_steps[name] = step

    def artifact(self, name: str, content: bytes | Path) -> None:
        staged = self._stage(name)
        if isinstance(content, bytes):
            staged.write_bytes(content)
        else:
            shutil.copyfile(content, staged)
        self._add(name, staged)

    def model(self, model: Model) -> None:
        staged = self._stage(MODEL_ARTIFACT)
        pack_model(model, self._run["command"], staged)
        self._add(MODEL_ARTIFACT, staged)

    def progress(self, label: str, done: int, total: int) -> None:
        self._bars.update(label, done, total)

    def _stage(self, name: str) -> Path:
        if name not in self._artifacts:
            _check_name("artifact", name, len(self._artifacts))
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise ValueError(f"an artifact's name is a relative path, not '{name}'")
        if name.startswith("exolab/"):
            raise ValueError(f"artifacts under exolab/ are exolab's own, so rename '{name}'")
        return self._observer.outbox.folder / uuid.uuid4().hex

    def _add(self, name: str, staged: Path) -> None:
        with self._interruption.deferred():
            self._artifacts.add(name)
            self._sacred.add_artifact(staged, name)
            if not self._observer.problem:
                self._observer.flush()


def _check_name(kind: str, name: object, count: int) -> None:
    if not (isinstance(name, str) and name.isprintable() and 0 < len(name) <= MAX_NAME_CHARACTERS):
        raise ValueError(f"{kind} names are 1 to {MAX_NAME_CHARACTERS} characters: {name!r:.80}")
    if count >= MAX_NAMES:
        raise ValueError(f"a run can have {MAX_NAMES:,} {kind}s, and '{name}' is one more")


def _number(value: float) -> float:
    if type(value) is int and abs(value) < 2**63:
        return value
    try:
        return float(value)
    except OverflowError:
        return float("inf") if value > 0 else float("-inf")
