"""The report's figures."""

import math
from typing import Any

import numpy as np

from exolab import plots
from exolab_transit import EARTH_RADIUS
from exolab_vet.settings import SETTINGS
from exolab_vet.significance.comparison import Comparison
from exolab_vet.significance.controls import Controls
from exolab_vet.significance.radius_limit import Recovery

MOST_PANELS, PANELS_IN_A_ROW = 12, 3
LEAST_DURATIONS = 1.5
"""How far each panel reaches from mid-transit, unless the moon shows further out."""


def transits_figure(fits: Comparison) -> bytes:
    """A PNG of both models on every transit or, of many, on those that tell them apart best."""
    shown = sorted(np.argsort(-np.abs(fits.gains), kind="stable")[:MOST_PANELS].tolist())
    columns, rows = min(len(shown), PANELS_IN_A_ROW), math.ceil(len(shown) / PANELS_IN_A_ROW)
    width, height = 0.2 + 3.4 * max(columns, 2), 0.4 + 2.8 * rows
    with plots.figure(width, height) as figure:
        # Margins in inches are several times faster than a layout engine.
        figure.set_layout_engine("none")
        margins = {"left": 0.8 / width, "bottom": 0.55 / height, "top": 1 - 0.45 / height}
        grid = figure.add_gridspec(rows, columns, right=0.99, wspace=0.26, hspace=0.25, **margins)
        for place, index in enumerate(shown):
            panel = grid[place].subgridspec(2, 1, height_ratios=[7, 4], hspace=0.05)
            upper, lower = (figure.add_subplot(panel[row]) for row in range(2))
            handles = _draw_transit(upper, lower, fits, index)
            if place % columns == 0:
                upper.set_ylabel("flux − 1 (ppm)")
                lower.set_ylabel("less planet")
        labels = ["data", "flagged", "left out", "planet alone", "planet and moon"]
        figure.legend(handles, labels, loc="upper center", ncols=len(labels))
        return plots.png(figure, dpi=110)


def _draw_transit(upper: Any, lower: Any, fits: Comparison, index: int) -> list[Any]:
    best, visit, ephemeris = fits.best, fits.free_times.visits[index], fits.target.ephemeris
    samples, duration = visit.samples, 24 * ephemeris.duration
    middle = ephemeris.midtime(visit.number)
    hours, dropped = 24 * (samples.time - middle), 24 * (samples.dropped - middle)
    models = visit.model(best.planet_alone), visit.model(best.planet, best.moon)
    alone, both = (model + visit.whitening.explained(samples.flux - model) for model in models)
    last_dip = np.abs(hours[models[1] < 1]).max(initial=0)
    reach = max(last_dip + duration / 2, LEAST_DURATIONS * duration, np.abs(hours).min() + duration)
    near = np.abs(hours) <= reach
    flagged = near & samples.flagged
    dropped = dropped[(dropped > hours[near][0]) & (dropped < hours[near][-1])]
    gaps = np.flatnonzero(np.diff(hours[near]) > max(duration / 8, 36 * samples.cadence)) + 1
    for axes, base in ((lower, alone), (upper, 1.0)):
        data, edge = 1e6 * (samples.flux - base), axes.get_xaxis_transform()
        handles = axes.plot(hours[near], data[near], ".", ms=3, c=plots.GREY)
        handles += axes.plot(hours[flagged], data[flagged], "o", ms=4, mfc="none", c=plots.ORANGE)
        handles += axes.plot(dropped, 0 * dropped + 0.04, "|", c=plots.BLACK, transform=edge)
        for model, colour, width in ((alone, plots.BLUE, 1.8), (both, plots.RED, 1.0)):
            line = np.insert(np.array([hours, 1e6 * (model - base)])[:, near], gaps, np.nan, 1)
            handles += axes.plot(*line, c=colour, lw=width)
        axes.locator_params(nbins=4)
    upper.set(xticks=[], xlim=lower.get_xlim())
    lower.set_xlabel(f"hours from {middle:.3f}")
    return list(handles)


def controls_figure(controls: Controls, statistic: float) -> bytes:
    """A PNG of the controls' statistics, with the target's and a candidate's threshold."""
    with plots.figure(7, 2.6) as figure:
        axes = figure.subplots()
        axes.set_xscale("asinh", linear_width=2)
        squeezed = np.arcsinh(np.append(controls.statistics, statistic) / 2)
        bins = 2 * np.sinh(np.histogram_bin_edges(squeezed, 40))
        axes.hist(controls.statistics, bins.tolist(), color=plots.GREY, label="the planet alone")
        axes.axvline(statistic, c=plots.RED, label="the target")
        if np.isfinite(controls.threshold):
            axes.axvline(
                controls.threshold, c=plots.BLACK, ls="--", label="a candidate's threshold"
            )
        low, high = axes.get_xlim()
        ticks = [sign * 10**power * n for sign in (-1, 1) for power in range(6) for n in (1, 3)]
        ticks = [tick for tick in (0, *ticks) if low <= tick <= high]
        axes.set_xticks(ticks, [f"{tick:,}".replace("-", "−") for tick in ticks])
        axes.set_xticks([], minor=True)
        axes.set(xlabel="evidence for a moon's dips", ylabel="controls")
        figure.legend(loc="outside upper center", ncols=3)
        return plots.png(figure)


def recovery_figure(recovery: Recovery, star_radius: float | None) -> bytes:
    """A PNG of the share recovered by radius, in Earth radii if the star's is known."""
    unit, name = (EARTH_RADIUS / star_radius, "Earth") if star_radius else (1.0, "stellar")
    with plots.figure(7, 2.6) as figure:
        axes, radii = figure.subplots(), recovery.radii / unit
        axes.plot(radii, 100 * recovery.smoothed, c=plots.BLUE)
        axes.plot(radii, 100 * recovery.recovered, "o", c=plots.BLUE)
        axes.axhline(100 * SETTINGS.completeness, c=plots.GREY, lw=1)
        if recovery.limit:
            axes.axvline(recovery.limit / unit, c=plots.BLACK, ls="--")
        axes.set(xlabel=f"moon radius ({name} radii)", ylabel="recovered (%)", ylim=(-4, 104))
        return plots.png(figure)
