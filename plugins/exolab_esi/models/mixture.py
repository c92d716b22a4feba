"""A mixture-density network."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pydantic
import torch
from scipy.special import ndtr, softmax
from torch import Tensor, nn

import exolab
from exolab import FloatArray
from exolab_esi.models.inputs import Imputation
from exolab_esi.models.network import Epochs, Layers, Network, Tensors, perceptron

_NARROWEST = 0.02
_KNOTS = np.linspace(-4.5, 4.5, 61)


class MixtureNetwork(Network):
    """Gives a mixture of normal distributions for each row, and predicts its median.

        p(y | x) = Σ_k π_k(x) N(y; μ_k(x), σ_k(x)²)

    It is trained by maximum likelihood, with σ_k at least 0.02 in the target's unit.
    """

    class Options(Network.Options):
        imputation: Imputation = "mean"
        layers: Layers = (32, 32)
        components: Annotated[int, pydantic.Field(ge=1, le=20)] = 3
        epochs: Epochs = 60
        learning_rate: pydantic.PositiveFloat = 0.02

    options: Options

    @staticmethod
    def example_options(folder: Path) -> dict[str, Any]:
        return {"epochs": 3}

    def build(self, width: int) -> nn.Module:
        return _Mixture(width, self.options.layers, self.options.components)

    def learn(self, training: Tensors, validation: Tensors, log: exolab.Logger) -> dict[str, Any]:
        options = self.options
        for epoch in self.anneal(training, _surprise, options.learning_rate, options.epochs):
            with torch.no_grad():
                surprise = _surprise(self.module(validation[0]), validation[1])
            log.metric("validation_loss", float(surprise), epoch, best="min")
            log.progress("Training", epoch, options.epochs)
        return {"epochs": options.epochs}

    def predict(self, features: pd.DataFrame) -> FloatArray:
        """(rows,): the median of each row's distribution."""
        return self.quantiles(features, np.array([0.5]))[:, 0]

    def quantiles(self, features: pd.DataFrame, levels: FloatArray) -> FloatArray:
        """(rows, levels): the target's quantiles at these probabilities.

        They are NaN for levels beyond 4.5σ, where the distribution is not tabulated.
        """
        quantiles = np.empty((len(features), len(levels)))
        for row, (logits, centres, widths) in enumerate(self.outputs(features)):
            knots = np.sort((centres + np.outer(_KNOTS, widths)).ravel())
            below = ndtr((knots[:, None] - centres) / widths) @ softmax(logits)
            quantiles[row] = np.interp(levels, below, knots, left=np.nan, right=np.nan)
        return quantiles


class _Mixture(nn.Module):
    """The centres have a linear part, which on log inputs is a power law and so extrapolates."""

    def __init__(self, width: int, layers: tuple[int, ...], components: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, 1)
        self.hidden = perceptron([width, *layers, 3 * components], nn.Tanh)

    def forward(self, features: Tensor) -> Tensor:
        """(rows, 3, components): logits, centres and widths."""
        logits, centres, widths = self.hidden(features).chunk(3, dim=1)
        widths = _NARROWEST + nn.functional.softplus(widths)
        return torch.stack([logits, centres + self.linear(features), widths], dim=1)


def _surprise(outputs: Tensor, targets: Tensor) -> Tensor:
    """The negative log likelihood, but for a constant."""
    logits, centres, widths = outputs.unbind(dim=1)
    densities = -0.5 * ((targets[:, None] - centres) / widths) ** 2 - widths.log()
    return -(logits.log_softmax(dim=1) + densities).logsumexp(dim=1).mean()
