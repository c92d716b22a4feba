"""The network of Alshehhi et al. 2020."""

from typing import Any

from exolab import InputError
from exolab_cnn.network import Network
from exolab_cnn.options import TrainingOptions

# Channels and pooling of each block.
BLOCKS = ((64, 2), (128, 2), (128, 2), (128, 3), (64, 4))
SHORTEST_CURVE = 96
DENSE_FEATURES = 2048
LEAK = 0.02
# The paper's noise has σ = 0.65, and Keras's has σ² = rate / (1 − rate).
DROPOUT_RATE = 0.3
EPSILON = 0.002
INITIAL = {"kernel_initializer": {"class_name": "RandomNormal", "config": {"stddev": 0.1}}}


class TvCnn(Network):
    """Five blocks of convolution, batch normalisation, pooling and noise, then 2,048 features."""

    class Options(TrainingOptions):
        pass

    def features(self, inputs: Any, layers: Any) -> Any:
        if inputs.shape[1] < SHORTEST_CURVE:
            raise InputError(f"The TV-CNN needs curves of {SHORTEST_CURVE} samples or more.")
        x = inputs
        for channels, pooling in BLOCKS:
            x = layers.Conv1D(channels, 3, padding="same", **INITIAL)(x)
            x = layers.BatchNormalization(epsilon=EPSILON)(x)
            # The paper activates and then pools. This order gives the same for less work.
            x = layers.LeakyReLU(LEAK)(layers.MaxPooling1D(pooling)(x))
            x = layers.GaussianDropout(DROPOUT_RATE)(x)
        x = layers.Dense(DENSE_FEATURES, **INITIAL)(layers.Flatten()(x))
        return layers.LeakyReLU(LEAK)(x)

    def output_layer(self, layers: Any) -> Any:
        # The paper's N(0, 0.1) saturates the sigmoid, and bounded losses then have no gradient.
        return layers.Dense(1, kernel_initializer="zeros")
