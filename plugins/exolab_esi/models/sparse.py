"""The improved network."""

from pathlib import Path
from typing import Any, cast

import pydantic
import torch
from torch import Tensor, nn

import exolab
from exolab_esi.models.network import Epochs, Layers, Network, Tensors, mean_square, perceptron

_SQUARE_WEIGHT = 20.0
_ROUNDING = 0.003
_UNKNOWNS_PENALTY = 0.1


class SparseNetwork(Network):
    """Few of a catalogue's columns matter, so a group lasso switches the others off.

        loss = mean |y − ŷ| + 20 mean (y − ŷ)² + sparsity Σ_j ‖W_j‖₂

    W_j are the first layer's weights on input j; the marks for unknown values count a tenth. The
    absolute error makes typical planets exact, and the squared error attends to rare ones.
    """

    class Options(Network.Options):
        layers: Layers = (64, 32, 32)
        epochs: Epochs = 200
        learning_rate: pydantic.PositiveFloat = 0.01
        sparsity: pydantic.NonNegativeFloat = 2e-4
        """The weight of the group lasso on each input."""

    options: Options

    @staticmethod
    def example_options(folder: Path) -> dict[str, Any]:
        return {"epochs": 3}

    def build(self, width: int) -> nn.Module:
        return _Rescaled(perceptron([width, *self.options.layers, 1], nn.SiLU))

    def learn(self, training: Tensors, validation: Tensors, log: exolab.Logger) -> dict[str, Any]:
        options = self.options
        cast(_Rescaled, self.module).match(training[1])
        first_layer = next(self.module.parameters())
        penalty = torch.tensor([1, _UNKNOWNS_PENALTY]).repeat_interleave(len(self.inputs.columns))
        penalty *= options.sparsity

        def loss(outputs: Tensor, targets: Tensor) -> Tensor:
            absolute = nn.functional.smooth_l1_loss(outputs[:, 0], targets, beta=_ROUNDING)
            lasso: Tensor = penalty @ torch.linalg.vector_norm(first_layer, dim=0)
            return absolute + _SQUARE_WEIGHT * mean_square(outputs, targets) + lasso

        for epoch in self.anneal(training, loss, options.learning_rate, options.epochs):
            log.metric("training_mse", self.squared_error(training), epoch, best="min")
            log.metric("validation_mse", self.squared_error(validation), epoch, best="min")
            log.progress("Training", epoch, options.epochs)
        return {"epochs": options.epochs}


class _Rescaled(nn.Module):
    """Lets a network work with numbers of order one, whatever the targets' scale."""

    scale: Tensor

    def __init__(self, inner: nn.Module) -> None:
        super().__init__()
        self.inner = inner
        self.register_buffer("scale", torch.tensor([0.0, 1.0]))

    def match(self, targets: Tensor) -> None:
        self.scale = torch.stack([targets.mean(), targets.std()])

    def forward(self, features: Tensor) -> Any:
        return self.scale[0] + self.scale[1] * self.inner(features)
