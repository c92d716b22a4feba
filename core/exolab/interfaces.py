"""What each kind of component must do.

A component is a class with a nested `Options` class, and is built as `TheClass(options)`.
Building is cheap and raises `InputError` for bad input: it happens before a run is stored.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

from exolab.curves import Curves, FloatArray, IntArray, Truth, Window
from exolab.dataset import Dataset

if TYPE_CHECKING:
    import pandas as pd

type Direction = Literal["min", "max"]
"""Which end of a metric is the good one."""


@runtime_checkable
class Model(Protocol):
    """What a run leaves behind for `exolab.load` and `exolab predict`."""

    def save(self, folder: Path) -> None:
        """Write files that the task's `load_model(folder)` reads without executing anything."""

    def predict_file(self, path: Path) -> Mapping[str, Any]:
        """Columns of equal length, with a row for each item in the file."""


class Logger(Protocol):
    """A component's only link to the run that it is part of."""

    @property
    def checkpoints(self) -> Path:
        """A folder that a resumed run finds as the interrupted run left it."""

    def metric(
        self, name: str, value: float, step: int | None = None, *, best: Direction | None = None
    ) -> None:
        """Add a point to a series. Without `step`, it follows the last one.

        `value` is a number, or an array or tensor that holds one. `best` says whether the lowest
        or the highest value is the series' best; declaring it with any one point is enough.
        """

    def artifact(self, name: str, content: bytes | Path) -> None:
        """Store a file with the run, replacing any of that name."""

    def model(self, model: Model) -> None:
        """Store the run's model."""

    def progress(self, label: str, done: int, total: int) -> None:
        """Move the progress bar that a terminal shows."""


@runtime_checkable
class Simulator(Protocol):
    """Labelled light curves with their true parameters."""

    @property
    def window(self) -> Window: ...

    @property
    def prior(self) -> object | None:
        """What the curves are drawn from, for the baselines that understand it."""

    def simulate(self, seed: int, indices: IntArray, *, windowed: bool) -> tuple[Curves, Truth]:
        """One curve for each index, which depends on nothing but the seed and that index.

        Windowed curves equal the full-length ones cut to `window`.
        """


@runtime_checkable
class Classifier(Protocol):
    """Learns to tell curves with a moon from curves without."""

    def fit(
        self, training: Dataset, validation: Dataset, *, seed: int, log: Logger
    ) -> Mapping[str, Any] | None:
        """Learn, and return any facts about the training that belong in the result."""

    def score(self, curves: Curves) -> FloatArray:
        """(m,) probabilities of a moon. Each depends on its own curve alone."""

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None:
        """Take on what `save` wrote, without unpickling or executing anything."""


@runtime_checkable
class Loss(Protocol):
    """What a network minimises. Its arguments are the tensors of the network's framework."""

    def __call__(self, targets: Any, logits: Any, features: Any) -> Any:
        """A scalar, from 0/1 targets (m,), outputs before the sigmoid (m,) and features (m, k)."""


@dataclass(frozen=True, kw_only=True)
class Context:
    """What a baseline may know besides the curve: nothing here depends on its label."""

    seed: int
    window: Window
    prior: object | None


@dataclass(frozen=True, kw_only=True)
class Judgement:
    has_moon: bool
    statistic: float
    """The larger, the more the curve favours a moon."""
    details: Mapping[str, float] = field(default_factory=dict)


@runtime_checkable
class Baseline(Protocol):
    """Judges one curve without training.

    A slow one sets the class attribute `default_curves` to the number that it can judge in a few
    minutes. One that suits only some simulators has a method `accept(context)`, which raises
    `InputError` for the others.
    """

    def judge(self, curve: Curves, context: Context) -> Judgement: ...


@runtime_checkable
class Preprocessor(Protocol):
    """Turns curves into curves of the same shape before a classifier sees them."""

    def transform(self, curves: Curves) -> Curves: ...


@runtime_checkable
class Regressor(Protocol):
    """Learns a number from a table of numbers, in which NaN is an unknown value."""

    def fit(
        self,
        training: tuple[pd.DataFrame, FloatArray],
        validation: tuple[pd.DataFrame, FloatArray],
        *,
        seed: int,
        log: Logger,
    ) -> Mapping[str, Any] | None:
        """Learn from (features, targets), and return any facts that belong in the result."""

    def predict(self, features: pd.DataFrame) -> FloatArray: ...

    def save(self, folder: Path) -> None: ...

    def load(self, folder: Path) -> None:
        """Take on what `save` wrote, without unpickling or executing anything."""


@runtime_checkable
class Task(Protocol):
    """What an experiment does. Its options are the top level of the experiment's config.

    A task that stores a model also has a static method `load_model(folder) -> Model`.
    """

    def run(self, *, seed: int, log: Logger) -> Mapping[str, Any]:
        """Do the work and return the result, which must follow from the options and the seed."""


INTERFACES: dict[str, type] = {
    interface.__name__.lower(): interface
    for interface in (Simulator, Classifier, Loss, Baseline, Preprocessor, Regressor, Task)
}
