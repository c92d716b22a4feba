"""One-dimensional versions of four well-known image networks, layer for layer."""

import math
from pathlib import Path
from typing import Annotated, Any

import pydantic

from exolab_cnn.network import Network
from exolab_cnn.options import TrainingOptions

_HE = {"kernel_initializer": "he_normal"}


class RivalOptions(TrainingOptions):
    width: Annotated[float, pydantic.Field(gt=0, le=4)] = 1.0
    """A factor on every layer's number of channels. 1 is the published network."""


class UnnormalisedOptions(RivalOptions):
    learning_rate: pydantic.PositiveFloat = 0.0002
    """Of Adamax. Without batch normalisation, the TV-CNN's rate saturates the output."""


class Rival(Network):
    options: RivalOptions

    @staticmethod
    def example_options(folder: Path) -> dict[str, Any]:
        return {**Network.example_options(folder), "width": 1 / 16}

    def channels(self, published: int) -> int:
        return max(1, round(published * self.options.width))

    def convolution(self, layers: Any, channels: int, size: int, **more: Any) -> Any:
        return layers.Conv1D(self.channels(channels), size, padding="same", **_HE, **more)

    def dense_head(self, x: Any, layers: Any, positions: int) -> Any:
        """Two dense layers of 4,096, on no more positions than the image network has a side."""
        x = layers.AveragePooling1D(math.ceil(x.shape[1] / positions), padding="same")(x)
        x = layers.Flatten()(x)
        for _ in range(2):
            x = layers.Dropout(0.5)(layers.Dense(self.channels(4096), "relu", **_HE)(x))
        return x

    def stem(self, x: Any, layers: Any) -> Any:
        x = self.convolution(layers, 64, 7, strides=2, use_bias=False)(x)
        return layers.MaxPooling1D(3, 2, padding="same")(layers.ReLU()(_normalised(x, layers)))


def _normalised(x: Any, layers: Any) -> Any:
    return layers.BatchNormalization(momentum=0.9)(x)


class Vgg16(Rival):
    """Simonyan & Zisserman 2015, configuration D."""

    Options = UnnormalisedOptions

    def features(self, inputs: Any, layers: Any) -> Any:
        x = inputs
        for channels, repeats in ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3)):
            for _ in range(repeats):
                x = self.convolution(layers, channels, 3, activation="relu")(x)
            x = layers.MaxPooling1D(2, padding="same")(x)
        return self.dense_head(x, layers, positions=7)


class AlexNet(Rival):
    """Krizhevsky, Sutskever & Hinton 2012, in one column and without response normalisation."""

    Options = UnnormalisedOptions

    def features(self, inputs: Any, layers: Any) -> Any:
        x = self.convolution(layers, 96, 11, strides=4, activation="relu")(inputs)
        for stage in ([(256, 5)], [(384, 3), (384, 3), (256, 3)]):
            x = layers.MaxPooling1D(3, 2, padding="same")(x)
            for channels, size in stage:
                x = self.convolution(layers, channels, size, activation="relu")(x)
        return self.dense_head(layers.MaxPooling1D(3, 2, padding="same")(x), layers, positions=6)


class ResNet(Rival):
    """He et al. 2016, with 18 layers."""

    Options = RivalOptions

    def features(self, inputs: Any, layers: Any) -> Any:
        x = self.stem(inputs, layers)
        for channels, stride in ((64, 1), (128, 2), (256, 2), (512, 2)):
            x = self._block(self._block(x, layers, channels, stride), layers, channels, 1)
        return layers.GlobalAveragePooling1D()(x)

    def _block(self, x: Any, layers: Any, channels: int, stride: int) -> Any:
        def step(inputs: Any, size: int, strides: int) -> Any:
            convolution = self.convolution(layers, channels, size, strides=strides, use_bias=False)
            return _normalised(convolution(inputs), layers)

        change = step(layers.ReLU()(step(x, 3, stride)), 3, 1)
        return layers.ReLU()(layers.Add()([x if stride == 1 else step(x, 1, stride), change]))


class DenseNet(Rival):
    """Huang et al. 2017, with 121 layers."""

    GROWTH = 32

    class Options(RivalOptions):
        blocks: tuple[pydantic.PositiveInt, ...] = pydantic.Field((6, 12, 24, 16), min_length=1)
        """The layers in each dense block."""

    options: Options

    @staticmethod
    def example_options(folder: Path) -> dict[str, Any]:
        return {**Rival.example_options(folder), "blocks": [1, 1], "width": 0.25}

    def features(self, inputs: Any, layers: Any) -> Any:
        def activated(x: Any) -> Any:
            return layers.ReLU()(_normalised(x, layers))

        def step(x: Any, channels: int, size: int) -> Any:
            return self.convolution(layers, channels, size, use_bias=False)(activated(x))

        x, channels = self.stem(inputs, layers), 64
        for number, depth in enumerate(self.options.blocks):
            if number:
                channels //= 2
                x = layers.AveragePooling1D(2, padding="same")(step(x, channels, 1))
            for _ in range(depth):
                x = layers.Concatenate()([x, step(step(x, 4 * self.GROWTH, 1), self.GROWTH, 3)])
            channels += depth * self.GROWTH
        return layers.GlobalAveragePooling1D()(activated(x))
