"""Batch normalisation's statistics, as a network meets them when it scores."""

from collections.abc import Iterable
from typing import Any

from exolab_cnn.framework import keras


def measure_without_dropout(model: Any, batches: Iterable[Any]) -> None:
    """Replace the running statistics by their mean over these batches of inputs.

    In training, dropout's noise inflates them. Without that noise every signal would then come out
    too small, and faint moons would be missed.
    """
    norms = [one for one in model.layers if isinstance(one, keras.layers.BatchNormalization)]
    rates = {one: one.rate for one in model.layers if isinstance(one, keras.layers.GaussianDropout)}
    if not (norms and rates):
        return
    for dropout in rates:
        dropout.rate = 0
    for earlier, inputs in enumerate(batches):
        for norm in norms:
            norm.momentum = earlier / (earlier + 1)
        model(inputs, training=True)
    for dropout, rate in rates.items():
        dropout.rate = rate
