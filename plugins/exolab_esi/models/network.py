"""What the regressors share: their inputs, their training loop, and their files."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pydantic
import torch
from torch import Tensor, nn

import exolab
from exolab import FloatArray
from exolab_esi.models.inputs import Imputation, Inputs, Scaling

Rows = tuple[pd.DataFrame, FloatArray]
Tensors = tuple[Tensor, Tensor]
Layers = Annotated[
    tuple[Annotated[int, pydantic.Field(ge=1, le=4096)], ...],
    pydantic.Field(min_length=1, max_length=20),
]
Epochs = Annotated[int, pydantic.Field(ge=1, le=100_000)]


class Network(ABC):
    """A regressor made of `Inputs` and a torch module.

    A subclass says in `build` what the module is, and in `learn` how it trains.
    """

    class Options(exolab.Options):
        scaling: Scaling = "log"
        imputation: Imputation = "regression"
        batch_size: pydantic.PositiveInt = 256

    marks_unknowns = True
    """Whether the module also learns which values were imputed."""

    inputs: Inputs
    module: nn.Module

    def __init__(self, options: Options) -> None:
        self.options = options

    @abstractmethod
    def build(self, width: int) -> nn.Module:
        """An untrained module for this many inputs."""

    @abstractmethod
    def learn(self, training: Tensors, validation: Tensors, log: exolab.Logger) -> dict[str, Any]:
        """Train `self.module`."""

    def fit(
        self, training: Rows, validation: Rows, *, seed: int, log: exolab.Logger
    ) -> dict[str, Any]:
        """Learn the scaling and the weights, and return facts about the training.

        Each set is a table (rows, features), with NaN for what is unknown, and its targets (rows,).
        """
        self.inputs = Inputs.learn(training[0], self.options.scaling, self.options.imputation)
        with _reproducibly(seed):
            self.module = self._untrained()
            facts = self.learn(self._tensors(training), self._tensors(validation), log)
        if not all(weights.isfinite().all() for weights in self.module.parameters()):
            raise exolab.InputError("The training diverged. Lower the learning rate.")
        return {"parameters": sum(map(torch.numel, self.module.parameters())), **facts}

    def predict(self, features: pd.DataFrame) -> FloatArray:
        """(rows,): the target for each row of a table with the training columns."""
        return self.outputs(features)[:, 0]

    def beyond_training(self, features: pd.DataFrame) -> pd.DataFrame:
        """True for each value outside the training range, which counts as that range's edge."""
        return self.inputs.beyond_range(features)

    def outputs(self, features: pd.DataFrame) -> FloatArray:
        """(rows, …): all that the module gives."""
        with torch.no_grad():
            return np.asarray(self.module(self._encoded(features)).numpy(), np.float64)

    def save(self, folder: Path) -> None:
        """Write the scaling and the weights as NPZ files of plain arrays."""
        self.inputs.save(folder / "inputs.npz")
        weights: dict[str, Any] = {k: v.numpy() for k, v in self.module.state_dict().items()}
        np.savez(folder / "weights.npz", **weights)

    def load(self, folder: Path) -> None:
        """Read what `save` wrote, into a network with the same options."""
        self.inputs = Inputs.load(folder / "inputs.npz")
        self.module = self._untrained()
        with np.load(folder / "weights.npz") as weights:
            self.module.load_state_dict({k: torch.tensor(v) for k, v in weights.items()})

    def epoch(
        self, rows: Tensors, loss: Callable[[Tensor, Tensor], Tensor], adam: torch.optim.Adam
    ) -> None:
        """One pass through the rows in a random order, with a step for each batch."""
        features, targets = rows
        for batch in torch.split(torch.randperm(len(targets)), self.options.batch_size):
            adam.zero_grad()
            torch.autograd.backward(loss(self.module(features[batch]), targets[batch]))
            adam.step()

    def anneal(
        self, rows: Tensors, loss: Callable[[Tensor, Tensor], Tensor], rate: float, epochs: int
    ) -> Iterator[int]:
        """Train with a learning rate that rises briefly and falls to zero, yielding each epoch."""
        adam = torch.optim.Adam(self.module.parameters(), rate, betas=(0.9, 0.99), fused=True)
        for epoch in range(epochs):
            share = min(1, 10 * (epoch + 1) / epochs) * np.cos(np.pi / 2 * epoch / epochs) ** 2
            adam.param_groups[0]["lr"] = rate * float(share)
            self.epoch(rows, loss, adam)
            yield epoch + 1

    def squared_error(self, rows: Tensors) -> float:
        """The module's mean squared error on these rows."""
        with torch.no_grad():
            return float(mean_square(self.module(rows[0]), rows[1]))

    def _untrained(self) -> nn.Module:
        return self.build(len(self.inputs.columns) * (1 + self.marks_unknowns))

    def _encoded(self, features: pd.DataFrame) -> Tensor:
        values, unknown = self.inputs.apply(features)
        encoded = np.hstack([values, 2 * unknown]) if self.marks_unknowns else values
        return torch.tensor(encoded, dtype=torch.float32)

    def _tensors(self, rows: Rows) -> Tensors:
        return self._encoded(rows[0]), torch.tensor(rows[1], dtype=torch.float32)


def mean_square(outputs: Tensor, targets: Tensor) -> Tensor:
    """The mean squared error of the first of the outputs (rows, …) against targets (rows,)."""
    return nn.functional.mse_loss(outputs[:, 0], targets)


def perceptron(sizes: Sequence[int], activation: type[nn.Module]) -> nn.Sequential:
    """Dense layers of these widths, from input to output. The last has no activation."""
    layers = [part for pair in pairwise(sizes) for part in (nn.Linear(*pair), activation())]
    return nn.Sequential(*layers[:-1])


@contextmanager
def _reproducibly(seed: int) -> Iterator[None]:
    """The default of one thread is also the fastest for networks this small."""
    threads = torch.get_num_threads()
    torch.set_num_threads(int(os.environ.get("EXOLAB_NETWORK_THREADS") or 1))
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
