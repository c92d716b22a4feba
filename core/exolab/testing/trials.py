"""One small use of each kind of component, which the checks then examine."""

import copy
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from exolab.config.options import build
from exolab.curves import Curves
from exolab.dataset import SPLIT_SPAN, Dataset
from exolab.interfaces import Context
from exolab.testing.toys import MemoryLogger, ToySimulator, toy_table

SEED = 7
CURVE_INDICES = np.array([0, 1, 2, 3, SPLIT_SPAN + 4, 2 * SPLIT_SPAN + 5])


@dataclass(frozen=True)
class Trial:
    """A component after one use, with what went in and what came out."""

    component: Any
    inputs: Any
    """As the component left them."""
    pristine_inputs: Any
    output: Any


def run_trial(kind: str, component: Any) -> Trial:
    """Use a newly built component once, as a task would, on small seeded inputs."""
    make_inputs, use = _TRIALS[kind]
    inputs = make_inputs(component)
    pristine = copy.deepcopy(inputs)
    with tempfile.TemporaryDirectory() as checkpoints:
        output = use(component, inputs, MemoryLogger(Path(checkpoints)))
    return Trial(component, inputs, pristine, output)


def _simulator_for(component: Any) -> Any:
    name = getattr(component, "example_simulator", None)
    return build("simulator", name) if name else ToySimulator()


def _curves(component: Any) -> Curves:
    """Writable copies, so that a component that changes them is caught and not just stopped."""
    return copy.deepcopy(Dataset(_simulator_for(component), SEED, "test", 8).take(range(8))[0])


def _classify(classifier: Any, curves: Curves, log: MemoryLogger) -> Any:
    simulator = _simulator_for(classifier)
    training = Dataset(simulator, SEED, "training", 128)
    classifier.fit(training, Dataset(simulator, SEED, "validation", 32), seed=SEED, log=log)
    return classifier.score(curves)


def _judge(baseline: Any, curves: Curves, log: MemoryLogger) -> Any:
    simulator = _simulator_for(baseline)
    return baseline.judge(
        curves[0], Context(seed=SEED, window=simulator.window, prior=simulator.prior)
    )


def _tensors(loss: Any) -> Any:
    draw = np.random.default_rng(SEED)
    arrays = (np.arange(8) % 2, draw.normal(size=8), draw.normal(size=(8, 64)))
    return [array.astype(np.float32) for array in arrays]


def _regress(regressor: Any, tables: Any, log: MemoryLogger) -> Any:
    training, validation, (features, _) = tables
    regressor.fit(training, validation, seed=SEED, log=log)
    return regressor.predict(features)


_TRIALS: dict[str, tuple[Callable[[Any], Any], Callable[[Any, Any, MemoryLogger], Any]]] = {
    "simulator": (
        lambda _: CURVE_INDICES.copy(),
        lambda simulator, indices, _: simulator.simulate(SEED, indices, windowed=True),
    ),
    "classifier": (_curves, _classify),
    "loss": (_tensors, lambda loss, tensors, _: np.array(_plain(loss(*tensors)))),
    "baseline": (_curves, _judge),
    "preprocessor": (_curves, lambda preprocessor, curves, _: preprocessor.transform(curves)),
    "regressor": (lambda _: [toy_table(n, rows) for n, rows in enumerate((256, 64, 8))], _regress),
    "task": (lambda _: None, lambda task, _, log: task.run(seed=SEED, log=log)),
}


def _plain(tensor: Any) -> Any:
    return tensor.numpy() if hasattr(tensor, "numpy") else tensor
