"""What each kind of component must do.

A component is a class with a nested `Options` class, and is built as `TheClass(options)`.
Building is cheap and raises `InputError` for bad input: it happens before a run is stored.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

from exolab.curves import Curves, FloatArray, Window
from exolab.dataset import Dataset
from exolab.sources import Preprocessor, Simulator

if TYPE_CHECKING:
    import pandas as pd

type Direction = Literal["min", "max"]
"""Which end of a metric is the good one."""


@runtime_checkable
class Model(Protocol):
    """What a run leaves behind for `exolab.load` and `exolab predict`.

    A task stores one with `log.model(model)`, and builds it again in its static method
    `load_model(folder)`. `exolab.load` returns that object, so it may have further methods.
    """

    def save(self, folder: Path) -> None:
        """Write plain data into the empty `folder`, whose files become the run's `model.zip`."""

    def predict_file(self, path: Path) -> Mapping[str, Any]:
        """Columns of equal length, with a row for each item in the file.

        `exolab predict` shows them as a table or as JSON. A file that lacks what the model needs
        raises an `InputError` that names it.
        """


class Logger(Protocol):
    """A component's only link to the run that it is part of.

    What is logged reaches the database within seconds, and waits on the local disk during an
    outage. `exolab.testing.MemoryLogger` stands in for it outside a run.
    """

    @property
    def checkpoints(self) -> Path:
        """A folder that a resumed run finds as the interrupted run left it.

        It starts empty, and is removed when the run completes. Write into it with
        `exolab.replacing(path)`, so that a kill leaves the earlier file whole. Files whose names
        begin with a dot are kept too, but do not count as a checkpoint.
        """

    def metric(
        self, name: str, value: float, step: int | None = None, *, best: Direction | None = None
    ) -> None:
        """Add a point to the series `name`.

        `value` is a number, or an array or tensor that holds one. NaN is kept, and left out of
        the series' minimum and maximum. Without `step`, the point follows the last one, from 0.

        `best` says whether the lowest or the highest value is `metrics.NAME.best`. Declaring it
        with any one point is enough. Without it, only well-known names such as `loss` have a best.

        A resumed run replaces the points since its checkpoint, with or without `step`.
        """

    def artifact(self, name: str, content: bytes | Path) -> None:
        """Store bytes, or a copy of a file, with the run.

        `name` is a relative path such as `plots/roc.png`, and replaces any artifact of that name.
        The content is stored as it is: no secret in it is hidden.
        """

    def model(self, model: Model) -> None:
        """Store the run's one model, as the artifact `model.zip`. This is for tasks."""

    def progress(self, label: str, done: int, total: int) -> None:
        """Move the terminal's bar `label` to `done` of `total`. Nothing is stored."""


@runtime_checkable
class Classifier(Protocol):
    """Learns to tell curves with a moon from curves without.

    `classify` calls `fit`, `save`, and then `score` on batches of test curves. A stored model is
    built from the same options, and gets `load` and `score`. Any framework will do.
    """

    def fit(
        self, training: Dataset, validation: Dataset, *, seed: int, log: Logger
    ) -> Mapping[str, Any] | None:
        """Learn, and return any facts that belong in the result, under `training`.

        The sets make `(Curves, Truth)` on demand, through `take(rows)` and `batches()`, and may be
        far larger than memory. Use `validation` to choose when to stop, and `seed` for everything
        random. A long training resumes from what it keeps in `log.checkpoints`.
        """

    def score(self, curves: Curves) -> FloatArray:
        """(m,) probabilities of a moon, from 0 to 1. From 0.5 up, a curve counts as a detection.

        The curves are cut and preprocessed as in training. Each score depends on its own curve
        alone, so take no statistics over the batch.
        """

    def save(self, folder: Path) -> None:
        """Write all that `fit` learned into the empty `folder`. The options are stored for you."""

    def load(self, folder: Path) -> None:
        """Take on what `save` wrote, in place of `fit`.

        It is called on a new object with the same options. It must not unpickle or execute what it
        reads, since models travel in archives. NPZ, JSON and torch's `weights_only` are safe.
        """


@runtime_checkable
class Loss(Protocol):
    """What a network minimises.

    Its arguments are tensors of the network's framework, and its value must be differentiable.
    One that is written in `keras.ops` works with every built-in network.
    """

    def __call__(self, targets: Any, logits: Any, features: Any) -> Any:
        """A scalar for a batch of m curves.

        `targets` is (m,), 1 for a moon and 0 for none. `logits` is (m,), the outputs before the
        sigmoid. `features` is (m, k), the last hidden layer, for terms that act on it.
        """


@dataclass(frozen=True, kw_only=True)
class Context:
    """What a baseline may know besides the curve: nothing here depends on its label."""

    seed: int
    """For anything random in the judging. Each curve gets another."""
    window: Window
    """Where the transits lie in the simulator's full-length curves."""
    prior: object | None
    """The simulator's own, if it has one."""


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """A baseline's answer for one curve."""

    has_moon: bool
    """The verdict at the baseline's own threshold, from which the accuracy follows."""
    statistic: float
    """The larger, the more the curve favours a moon. It ranks the curves, and is never NaN."""
    details: Mapping[str, float] = field(default_factory=dict)
    """Further numbers for whoever calls `judge`, such as each fit's χ². No run stores them."""


@runtime_checkable
class Baseline(Protocol):
    """Judges one curve without training.

    A slow one sets the class attribute `default_curves` to the number that it can judge in a few
    minutes. One that suits only some simulators has a method `accept(context)`, which raises
    `InputError` for the others.
    """

    def judge(self, curve: Curves, context: Context) -> Judgement:
        """The verdict on a `Curves` record of one curve, which no preprocessor has touched.

        `curve.observed()` gives its time, flux and error without the gaps.
        """


@runtime_checkable
class Regressor(Protocol):
    """Learns a number from a table of numbers, as the ESI models do from a catalogue.

    Features are a DataFrame of m rows, in which NaN is an unknown value. Targets are (m,).
    """

    def fit(
        self,
        training: tuple[pd.DataFrame, FloatArray],
        validation: tuple[pd.DataFrame, FloatArray],
        *,
        seed: int,
        log: Logger,
    ) -> Mapping[str, Any] | None:
        """Learn from (features, targets), and return any facts that belong in the result.

        Use `validation` to choose when to stop, and `seed` for everything random.
        """

    def predict(self, features: pd.DataFrame) -> FloatArray:
        """(m,) finite values in the targets' units, also for rows with unknown values.

        The columns are those of training. Each value depends on its own row alone.
        """

    def save(self, folder: Path) -> None:
        """Write all that `fit` learned into the empty `folder`. The options are stored for you."""

    def load(self, folder: Path) -> None:
        """Take on what `save` wrote, in place of `fit`.

        It is called on a new object with the same options. It must not unpickle or execute what it
        reads, since models travel in archives. NPZ, JSON and torch's `weights_only` are safe.
        """


@runtime_checkable
class Task(Protocol):
    """What an experiment does. Its options are the top level of the experiment's config.

    A task that stores a model also has a static method `load_model(folder) -> Model`.
    """

    def run(self, *, seed: int, log: Logger) -> Mapping[str, Any]:
        """Do the work and return the result, whose keys queries reach as `result.KEY`.

        It must follow from the options and the seed, which `exolab runs rerun` checks, so log a
        duration as a metric. NumPy values, tensors and dataclasses are stored as plain data.
        An exception marks the run as failed, and keeps its traceback, metrics and output.
        """


INTERFACES: dict[str, type] = {
    interface.__name__.lower(): interface
    for interface in (Simulator, Classifier, Loss, Baseline, Preprocessor, Regressor, Task)
}
