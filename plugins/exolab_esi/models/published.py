"""The two models of "Habitable Exoplanets: A Machine Learning Project", trained as it describes."""

from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pydantic
import torch
from torch import Tensor, nn

import exolab
from exolab_esi.models.inputs import Imputation, Scaling
from exolab_esi.models.network import Epochs, Layers, Network, Tensors, mean_square, perceptron

_SOME = pydantic.Field(min_length=1, max_length=20)


@dataclass(frozen=True)
class _Outcome:
    settings: dict[str, float]
    curves: list[tuple[float, float]]
    """The training and the validation error after each epoch."""
    module: nn.Module


class _Searched(Network):
    """Adam on the squared error, with the settings that do best on the validation rows."""

    class Options(Network.Options):
        scaling: Scaling = "min-max"
        imputation: Imputation = "mean"
        batch_size: pydantic.PositiveInt = 64
        learning_rates: Annotated[tuple[pydantic.PositiveFloat, ...], _SOME] = (1e-4, 1e-3)
        max_epochs: Annotated[tuple[Epochs, ...], _SOME] = (50, 100, 200)
        thresholds: Annotated[tuple[pydantic.NonNegativeFloat, ...], _SOME] = (1e-4, 1e-5, 1e-6)
        """Training stops once an epoch changes the validation error by less."""

    options: Options
    marks_unknowns = False

    @staticmethod
    def example_options(folder: Path) -> dict[str, Any]:
        return {"max_epochs": [3]}

    def learn(self, training: Tensors, validation: Tensors, log: exolab.Logger) -> dict[str, Any]:
        start, rates = self.module, self.options.learning_rates
        outcomes = []
        for done, rate in enumerate(rates, 1):
            self.module = deepcopy(start)
            outcomes += self._outcomes(rate, training, validation)
            log.progress("Learning rates", done, len(rates))
        best = min(outcomes, key=lambda one: np.nan_to_num(one.curves[-1][1], nan=np.inf))
        self.module = best.module
        for epoch, (training_error, validation_error) in enumerate(best.curves, 1):
            log.metric("training_mse", training_error, epoch, best="min")
            log.metric("validation_mse", validation_error, epoch, best="min")
        return {**best.settings, "epochs": len(best.curves), "settings_tried": len(outcomes)}

    def _outcomes(self, rate: float, training: Tensors, validation: Tensors) -> list[_Outcome]:
        """One training serves every limit and threshold, since they only say where to stop."""
        adam = torch.optim.Adam(self.module.parameters(), rate, fused=True)
        running = list(product(self.options.max_epochs, self.options.thresholds))
        curves: list[tuple[float, float]] = []
        outcomes = []
        while running:
            self.epoch(training, mean_square, adam)
            curves.append((self.squared_error(training), self.squared_error(validation)))
            change = abs(curves[-1][1] - curves[-2][1]) if len(curves) > 1 else np.inf
            for limit, threshold in list(running):
                if len(curves) >= limit or change < threshold:
                    running.remove((limit, threshold))
                    settings = {"learning_rate": rate, "max_epochs": limit, "threshold": threshold}
                    outcomes.append(_Outcome(settings, list(curves), deepcopy(self.module)))
        return outcomes


class _Powers(nn.Module):
    def __init__(self, width: int, degree: int) -> None:
        super().__init__()
        self.degree, self.linear = degree, nn.Linear(width * degree, 1)

    def forward(self, features: Tensor) -> Any:
        return self.linear(torch.cat([features**n for n in range(1, self.degree + 1)], dim=1))


class Polynomial(_Searched):
    """The study's polynomial: y = b + Σ_j Σ_n w_jn x_jⁿ, for n from 1 to `degree`.

    The x_j are the scaled inputs. There are no products of two of them.
    """

    class Options(_Searched.Options):
        degree: Annotated[int, pydantic.Field(ge=1, le=50)] = 2

    options: Options

    def build(self, width: int) -> nn.Module:
        return _Powers(width, self.options.degree)

    def weights(self) -> pd.DataFrame:
        """The weight of each power of each scaled feature, largest first."""
        terms = product(range(1, self.options.degree + 1), self.inputs.columns.tolist())
        table = pd.DataFrame(terms, columns=["power", "feature"])[["feature", "power"]]
        table["weight"] = self.module.state_dict()["linear.weight"][0].tolist()
        return table.sort_values("weight", key=abs, ascending=False)


class TanhNetwork(_Searched):
    """The study's network: dense `layers` with tanh, and one linear output."""

    class Options(_Searched.Options):
        layers: Layers = (32, 16)

    options: Options

    def build(self, width: int) -> nn.Module:
        return perceptron([width, *self.options.layers, 1], nn.Tanh)
