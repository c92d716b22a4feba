"""The plots of the tasks, as PNG."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from exolab import FloatArray, plots


def study(
    name: str,
    series: Mapping[str, Sequence[float]],
    true: FloatArray,
    predicted: FloatArray,
    importance: pd.Series[float],
) -> bytes:
    """A regressor's learning curves, its predictions against the truth, and its top features."""
    with plots.figure(11, 3.6) as figure:
        learning, agreement, bars = figure.subplots(1, 3)
        figure.suptitle(name)
        curves = {label: values for label, values in series.items() if len(values) > 1}
        for label, values in curves.items():
            learning.plot(np.arange(len(values)) + 1, values, label=label.replace("_", " "))
            learning.legend()
        if any(0 < 30 * min(values) < max(values) for values in curves.values()):
            learning.set_yscale("log")
        learning.set(xlabel="Epoch", title="Learning curves")
        _against_truth(agreement, true, predicted)
        agreement.set_title("Test planets")
        top = importance.head(10)[::-1]
        bars.barh(top.index, top)
        bars.set(xlabel="Growth of the MSE when shuffled", title="Permutation importance")
        return plots.png(figure)


def gaps(tested: pd.DataFrame) -> bytes:
    """Predicted against true index, with intervals, for each kind of hidden value."""
    with plots.figure(11, 3.8) as figure:
        groups = tested.groupby("hidden", sort=False)
        for axes, (gap, rows) in zip(figure.subplots(1, len(groups)), groups, strict=True):
            axes.vlines(rows["esi"], rows["low"], rows["high"], color=plots.SKY, lw=0.4, alpha=0.4)
            _against_truth(axes, rows["esi"].to_numpy(), rows["predicted"].to_numpy())
            axes.set_title(f"{gap} hidden, with 90% intervals".capitalize())
        return plots.png(figure)


def _against_truth(axes: Any, true: FloatArray, predicted: FloatArray) -> None:
    axes.plot([0, 1], [0, 1], color=plots.GREY, lw=0.8)
    axes.scatter(true, predicted, s=6, lw=0, zorder=3)
    axes.set(xlabel="True ESI", ylabel="Predicted ESI")
