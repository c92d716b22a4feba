"""What all networks share: building, scoring, saving and loading.

Keras is imported only once a network is needed, so checking or queueing a config stays quick.
"""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit

import exolab
from exolab import Curves, Dataset, FloatArray, Logger
from exolab_cnn.options import TrainingOptions
from exolab_cnn.scaling import Scaling, TypicalResiduals

_WEIGHTS = "weights.npz"


class Network(ABC):
    """A classifier that is defined by its layers up to the last hidden features."""

    scaling: ClassVar[type[Scaling]] = TypicalResiduals

    def __init__(self, options: TrainingOptions) -> None:
        self.options = options
        self._scaling: Scaling | None = None
        self._model: Any = None

    @staticmethod
    def example_options(folder: Path) -> dict[str, Any]:
        return {"epochs": 1, "epoch_curves": 64}

    def accept(self, context: exolab.Context) -> None:
        """Not a check of the options, which would keep a stored model from loading."""
        usual = type(self.options).model_fields["slow_down_after"].default
        if self.options.anneal and self.options.slow_down_after != usual:
            raise exolab.InputError("slow_down_after has no effect with anneal. Add anneal=false.")

    @abstractmethod
    def features(self, inputs: Any, layers: Any) -> Any:
        """From the scaled curves to (m, k), with `layers` being `keras.layers`."""

    def output_layer(self, layers: Any) -> Any:
        return layers.Dense(1)

    def build(self, shape: tuple[int, ...]) -> Any:
        """A Keras model that gives each curve's logit, followed by its features."""
        from exolab_cnn.framework import keras

        inputs = keras.Input(shape)
        features = self.features(inputs, keras.layers)
        logits = self.output_layer(keras.layers)(features)
        return keras.Model(inputs, keras.layers.Concatenate()([logits, features]))

    def fit(self, training: Dataset, validation: Dataset, *, seed: int, log: Logger) -> Any:
        """Train from new weights or the last checkpoint, and keep the epoch that validated best."""
        from exolab_cnn.framework import keras
        from exolab_cnn.training import Trainer

        keras.utils.set_random_seed(seed)
        scaling = self.scaling.fit(training)
        model = self.build(scaling.shape)
        facts = Trainer(model, scaling, self.options, log).fit(training, validation, seed)
        self._adopt(model, scaling)
        return facts

    def score(self, curves: Curves) -> FloatArray:
        """(m,) probabilities of a moon, for curves that are cut like those of training."""
        if self._scaling is None:
            raise exolab.ExolabError("The network has been neither trained nor loaded.")
        inputs = self._scaling(curves)
        size = self.options.scoring_batch(curves.flux.shape[1])
        batches = (inputs[start : start + size] for start in range(0, len(inputs), size))
        logits = np.concatenate([self._model.predict_on_batch(batch) for batch in batches])
        return np.asarray(expit(logits.astype(np.float64)))

    def save(self, folder: Path) -> None:
        assert self._scaling is not None
        weights = self._model.get_weights()
        np.savez(folder / _WEIGHTS, *weights, **vars(self._scaling))

    def load(self, folder: Path) -> None:
        with np.load(folder / _WEIGHTS, allow_pickle=False) as arrays:
            named = {name: arrays[name] for name in arrays if not name.startswith("arr_")}
            scaling = self.scaling(**named)
            self._adopt(self.build(scaling.shape), scaling)
            self._model.set_weights([arrays[f"arr_{i}"] for i in range(len(arrays) - len(named))])

    def _adopt(self, model: Any, scaling: Scaling) -> None:
        from exolab_cnn.framework import keras

        self._model, self._scaling = keras.Model(model.input, model.output[:, 0]), scaling
