"""The plots of the tasks and of the ranking, as PNG."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from exolab import FloatArray, plots
from exolab_esi.formula import esi

_NUMBERED = 5
_NEAR_FLUX, _NEAR_RADIUS = (3, 0.25), (0.55, 2.2)


def study(
    name: str,
    series: Mapping[str, Sequence[float]],
    true: FloatArray,
    predicted: FloatArray,
    importance: pd.Series[float],
) -> bytes:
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


def radius_and_flux(ranking: pd.DataFrame) -> bytes:
    """Every planet that has both, and beside that the Earth's neighbourhood with the ranks."""
    flagged = ranking["flags"] != ""
    groups = [
        ("measured", ranking[~flagged & (ranking["basis"] == "measured")], plots.BLUE, "o"),
        ("estimated", ranking[~flagged & (ranking["basis"] == "estimated")], plots.ORANGE, "o"),
        ("flagged", ranking[flagged & ranking["esi"].notna()], plots.RED, "X"),
    ]
    with plots.figure(10, 4.6) as figure:
        whole, near = figure.subplots(1, 2, width_ratios=[3, 2])
        for axes, size in [(whole, 6), (near, 26)]:
            for label, rows, colour, marker in groups:
                style = {"s": size, "color": colour, "marker": marker, "lw": 0, "alpha": 0.7}
                axes.scatter(rows["flux"], rows["radius"], label=label, **style)
            axes.scatter(1, 1, s=110, color=plots.GREEN, marker="*", lw=0, label="Earth")
            axes.set(xscale="log", yscale="log")
            axes.set(xlabel="Flux (Earth = 1)", ylabel="Radius (Earth = 1)")
        _contours(whole, [0.7], (100, 0.01), (0.2, 20))
        whole.use_sticky_edges = False
        whole.autoscale()
        whole.invert_xaxis()
        _contours(near, [0.7, 0.8, 0.9], _NEAR_FLUX, _NEAR_RADIUS)
        near.set(xlim=_NEAR_FLUX, ylim=_NEAR_RADIUS, xticks=[3, 2, 1, 0.5, 0.25])
        near.set_yticks([0.6, 0.8, 1, 1.5, 2])
        for row in ranking.head(_NUMBERED).dropna().itertuples():
            near.annotate(row.rank, (row.flux, row.radius), (3, 3), textcoords="offset points")
        figure.legend(*near.get_legend_handles_labels(), loc="outside upper center", ncols=4)
        return plots.png(figure)


def _contours(
    axes: Any, levels: list[float], fluxes: tuple[float, float], radii: tuple[float, float]
) -> None:
    flux, radius = np.meshgrid(np.geomspace(*fluxes, 120), np.geomspace(*radii, 120))
    axes.contour(flux, radius, esi(radius, flux), levels, colors=plots.GREY, linewidths=0.7)
    for level in levels:
        gap = np.sqrt(2) * (1 - level)
        corner = ((1 - gap) / (1 + gap), 1)
        axes.annotate(level, corner, (2, 0), textcoords="offset points", color=plots.GREY, size=8)
