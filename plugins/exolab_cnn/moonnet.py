"""A small network that looks at what is left of each transit once the planet is removed."""

from typing import Annotated, Any

import pydantic

import exolab
from exolab import Choice, Loss
from exolab_cnn.folding import PlanetRemoval
from exolab_cnn.network import Network
from exolab_cnn.options import TrainingOptions

# Channels, kernel and stride of the convolutions that all transits share.
ENCODER = ((16, 8, 4), (16, 5, 2), (16, 5, 2))
FEATURES = 64
_SMALL = {"class_name": "RandomNormal", "config": {"stddev": 0.02}}


class MoonNet(Network):
    """Matched filters where all curves share a planet, or else convolutions on each transit."""

    class Options(TrainingOptions):
        loss: Choice[Loss] = exolab.choose("binary-cross-entropy")
        epochs: pydantic.PositiveInt | None = 30
        """The most epochs to train for. null gives one pass through the set."""
        epoch_curves: pydantic.PositiveInt = 32_000
        """The training curves between two validations, or the whole set if that is smaller."""
        batch_size: Annotated[int, pydantic.Field(ge=2)] = 256
        learning_rate: pydantic.PositiveFloat = 0.005
        """Of Adamax."""
        anneal: bool = True
        """Lower the rate along a cosine from the first epoch to the last, not on plateaus."""

    scaling = PlanetRemoval

    def features(self, inputs: Any, layers: Any) -> Any:
        planet_is_shared = inputs.shape[-1] == 2
        found = _templates(inputs, layers) if planet_is_shared else _dips(inputs, layers)
        x = layers.Concatenate()([*found, inputs[:, 0, 0, 1:2]])
        return layers.Dense(FEATURES, "silu")(layers.Dense(FEATURES, "silu")(x))


def _templates(inputs: Any, layers: Any) -> list[Any]:
    """With one planet the best detector is a bank of matched filters, which is a dense layer."""
    residuals = layers.Flatten()(inputs[..., 0])
    return [layers.Dense(FEATURES, "silu", kernel_initializer=_SMALL)(residuals)]


def _dips(inputs: Any, layers: Any) -> list[Any]:
    x = inputs
    for channels, kernel, stride in ENCODER:
        x = layers.Conv2D(channels, (1, kernel), (1, stride), "same", activation="relu")(x)
    # Pooling finds a dip wherever it lies; the dense layer, how it moves between transits.
    anywhere = [layers.GlobalAveragePooling2D()(x), layers.GlobalMaxPooling2D()(x)]
    return [*anywhere, layers.Dense(FEATURES, "relu")(layers.Flatten()(x))]
