"""Losses, written in `keras.ops` so that they run on every back end."""

from abc import ABC, abstractmethod
from typing import Annotated, Any

import numpy as np
import pydantic

import exolab


def _ops() -> Any:
    from exolab_cnn.framework import keras

    return keras.ops


class _MeanOverCurves(ABC):
    class Options(exolab.Options):
        pass

    def __init__(self, options: Any) -> None:
        self.options = options

    def __call__(self, targets: Any, logits: Any, features: Any) -> Any:
        ops = _ops()
        return ops.mean(
            self.each(ops.convert_to_tensor(targets), ops.convert_to_tensor(logits), ops)
        )

    @abstractmethod
    def each(self, targets: Any, logits: Any, ops: Any) -> Any: ...


class BinaryCrossEntropy(_MeanOverCurves):
    """−y ln p − (1 − y) ln(1 − p), for the label y and the sigmoid p of the logit."""

    def each(self, targets: Any, logits: Any, ops: Any) -> Any:
        return ops.softplus(logits) - targets * logits


class MeanSquaredError(_MeanOverCurves):
    """(p − y)², for the label y and the sigmoid p of the logit."""

    def each(self, targets: Any, logits: Any, ops: Any) -> Any:
        return ops.square(ops.sigmoid(logits) - targets)


class Error(_MeanOverCurves):
    """L_err. The paper's equation 1 takes the class, which has no gradient; this, the sigmoid."""

    def each(self, targets: Any, logits: Any, ops: Any) -> Any:
        return ops.abs(ops.sigmoid(logits) - targets)


class Wasserstein(Error):
    """Moving probability between two classes a unit apart costs exactly L_err."""


class Hinge(_MeanOverCurves):
    """max(0, 1 − s z), for the logit z and the label s = ±1."""

    def each(self, targets: Any, logits: Any, ops: Any) -> Any:
        return ops.relu(1 - (2 * targets - 1) * logits)


class KullbackLeibler(BinaryCrossEntropy):
    """q ln(q / p) + (1 − q) ln((1 − q) / (1 − p)), for the smoothed label q and the sigmoid p."""

    class Options(_MeanOverCurves.Options):
        smoothing: Annotated[float, pydantic.Field(gt=0, lt=0.5)] = 0.01
        """What each label grants the other class. Towards 0 this loss is the cross-entropy."""

    def each(self, targets: Any, logits: Any, ops: Any) -> Any:
        doubt = self.options.smoothing
        entropy = -float(doubt * np.log(doubt) + (1 - doubt) * np.log1p(-doubt))
        return super().each(doubt + (1 - 2 * doubt) * targets, logits, ops) - entropy


# Applied to a sigmoid with 0/1 labels, these three ignore moonless curves. Nothing then opposes
# one constant answer, which is the 50% of the paper's Table 4.


class OneSidedHinge(_MeanOverCurves):
    def each(self, targets: Any, logits: Any, ops: Any) -> Any:
        return 1 - targets * ops.sigmoid(logits)


class OneSidedKullbackLeibler(_MeanOverCurves):
    def each(self, targets: Any, logits: Any, ops: Any) -> Any:
        return targets * ops.softplus(-logits)


class OneSidedWasserstein(_MeanOverCurves):
    def each(self, targets: Any, logits: Any, ops: Any) -> Any:
        return targets * ops.sigmoid(logits)


class ErrorAndTotalVariation(Error):
    """L_err + γ L_tv: equations 1 to 4 of Alshehhi et al. 2020."""

    class Options(_MeanOverCurves.Options):
        gamma: Annotated[float, pydantic.Field(ge=0)] = 1.0
        """The weight of the total variation."""
        sigma: pydantic.PositiveFloat = 3.0
        """Of the Gaussian that smooths the features."""
        width: Annotated[int, pydantic.Field(ge=1, le=31)] = 9
        """How many features that Gaussian spans."""

    def __call__(self, targets: Any, logits: Any, features: Any) -> Any:
        ops, options = _ops(), self.options
        squares = (np.arange(options.width) - (options.width - 1) / 2) ** 2
        gaussian = np.exp(-0.5 * (squares - squares.min()) / options.sigma**2)
        # Smoothing, then taking steps between neighbours, is one convolution.
        kernel = np.convolve(gaussian / gaussian.sum(), [-1, 1])
        count = features.shape[1] - options.width
        if count < 1:
            raise exolab.InputError(f"The loss needs more than {options.width} hidden features.")
        steps = sum(float(w) * features[:, i : i + count] for i, w in enumerate(kernel))
        return super().__call__(targets, logits, features) + options.gamma * ops.mean(
            ops.abs(steps)
        )
