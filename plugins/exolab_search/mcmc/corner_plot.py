"""The corner plot."""

import corner
import numpy as np
from matplotlib.figure import Figure

from exolab import FloatArray, plots
from exolab_search.mcmc.aliases import Alias

LABELS = {
    "planet_radius": "Planet radius (R★)",
    "planet_b": "Impact parameter",
    "moon_radius": "Moon radius (R★)",
    "moon_a": "Moon distance (R★)",
    "moon_period": "log₁₀ period (d)",
    "moon_mass_ratio": "log₁₀ mass ratio",
    "moon_inclination": "Inclination (rad)",
}
SHOWN = (0.002, 0.998)
"""The quantiles between which each axis runs."""


def corner_plot(columns: dict[str, FloatArray], aliases: list[Alias], converged: bool) -> Figure:
    """The 50% and 90% contours of the parameters that are not fixed, from their samples by name."""
    columns |= {name: np.log10(columns[name]) for name in ("moon_period", "moon_mass_ratio")}
    free = [name for name in LABELS if np.ptp(columns[name]) > 0]
    with plots.figure(10, 10) as drawn:
        drawn.set_layout_engine(None)
        corner.corner(
            np.column_stack([columns[name] for name in free]),
            fig=drawn,
            labels=[LABELS[name] for name in free],
            range=[np.quantile(columns[name], SHOWN) for name in free],
            bins=30,
            smooth=0.8,
            color=plots.BLUE,
            quantiles=[0.05, 0.5, 0.95],
            levels=[0.5, 0.9],
            plot_datapoints=False,
            max_n_ticks=4,
            labelpad=0.16,
            quiet=True,
        )
        drawn.subplots_adjust(left=0.105, bottom=0.105, right=0.98, top=0.98)
        if not converged:
            drawn.text(0.55, 0.96, "Not converged", color=plots.RED, size=16, weight="bold")
        heaviest = (f"{each.period:.5g} d: {each.weight:.1%}" for each in aliases[:6])
        heading = f"Heaviest of {len(aliases)} period aliases"
        drawn.text(0.55, 0.94, "\n".join([heading, *heaviest]), size=11, va="top", linespacing=1.5)
    return drawn
