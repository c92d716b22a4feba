"""The ranking's plot, as PNG."""

from typing import Any

import numpy as np
import pandas as pd

from exolab import plots
from exolab_esi.formula.index import esi

_NUMBERED = 5
_NEAR_FLUX, _NEAR_RADIUS = (3, 0.25), (0.55, 2.2)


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
