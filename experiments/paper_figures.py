"""The paper's Figures 2 and 4 to 8, drawn from stored runs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from exolab import Run, plots
from exolab.pages import Page

from . import published
from .example_transits import FIGURE
from .paper_results import (
    LIMIT,
    RATES,
    epochs_to_converge,
    grouped,
    label,
    method,
    percent,
    spread,
    training,
)
from .paper_tables import Section

_COLOURS = {"tv-cnn": plots.BLUE, "moonnet": plots.GREEN, "delta-bic": plots.ORANGE}


def _style(name: str) -> dict[str, Any]:
    if name == LIMIT:
        return {"c": plots.BLACK, "ls": "--", "lw": 1, "label": label(name)}
    return {"c": _COLOURS.get(name), "marker": "o", "ms": 3, "label": name}


def figure_2(page: Page, runs: Sequence[Run], limit: Sequence[Run]) -> None:
    page.image(runs[0].artifact(FIGURE), "The first transit of two simulated curves each.")


def _fixed(option: str) -> Callable[[Run], float]:
    return lambda run: float(np.mean(run.config["simulator"][option]))


def figure_4(page: Page, runs: Sequence[Run], limit: Sequence[Run]) -> None:
    _rates_against(
        page, runs, "moon radius (Earth radii)", _fixed("moon_radius"), published.FIGURE_4
    )


def figure_5(page: Page, runs: Sequence[Run], limit: Sequence[Run]) -> None:
    _rates_against(page, runs, "noise (ppm)", _fixed("noise"), published.FIGURE_5)


def figure_6(page: Page, runs: Sequence[Run], limit: Sequence[Run]) -> None:
    _rates_against(
        page, runs, "training curves (thousands)", lambda run: run.config["train_curves"] / 1000, {}
    )


def _rates_against(
    page: Page,
    runs: Sequence[Run],
    axis: str,
    position: Callable[[Run], float],
    paper: Mapping[Any, int],
) -> None:
    lines = {name: grouped(group, position) for name, group in grouped(runs, method).items()}
    with plots.figure(9, 3.2) as figure:
        panels = figure.subplots(1, len(RATES), sharey=True)
        for axes, rate in zip(panels, RATES, strict=True):
            for name, points in lines.items():
                means = [np.mean(percent(points[x], rate)) for x in sorted(points)]
                axes.plot(sorted(points), means, **_style(name))
            axes.set(title=f"{rate} (%)", xlabel=axis)
        if paper:
            panels[-1].plot(
                list(paper), list(paper.values()), "x", c=plots.RED, label="the paper's text"
            )
        figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside upper center", ncols=5)
        page.image(plots.png(figure), f"Performance against {axis}.")
    rows = [
        [
            x,
            paper.get(x),
            *(spread(percent(points.get(x, []), "accuracy")) for points in lines.values()),
        ]
        for x in sorted({position(run) for run in runs})
    ]
    page.table([axis, "the paper", *map(label, lines)], rows, fold="Accuracy (%)")


def figure_7(page: Page, runs: Sequence[Run], limit: Sequence[Run]) -> None:
    sets = grouped(runs, lambda run: run.config["simulator"]["name"])
    with plots.figure(8, 3.2) as figure:
        panels = figure.subplots(1, 2, sharey=True)
        titles = {"paper-1": "3 free parameters", "paper-general": "14 free parameters"}
        for axes, (simulator, title) in zip(panels, titles.items(), strict=True):
            for name, group in grouped(sets.get(simulator, []), method).items():
                rows = [row for run in group for row in run.result["binned"]["noise"]]
                noise = np.array([1e6 * (row["from"] + row["to"]) / 2 for row in rows])
                found = np.array([100 * row["sensitivity"] for row in rows])
                levels = np.unique(noise)
                axes.plot(
                    levels, [found[noise == level].mean() for level in levels], **_style(name)
                )
            axes.set(title=title, xlabel="noise (ppm)")
        marks = panels[1].plot(
            *zip(*published.FIGURE_7.items(), strict=True),
            "x",
            c=plots.RED,
            label="the paper's text",
        )
        panels[0].set_ylabel("sensitivity (%)")
        figure.legend(handles=[*panels[0].lines, *marks], loc="outside upper center", ncols=5)
        page.image(
            plots.png(figure), "Sensitivity to an Earth-sized moon, each at its own threshold."
        )
    table = [
        [simulator, label(name), *(spread(percent(group, rate)) for rate in RATES)]
        for simulator, members in sets.items()
        for name, group in grouped(members, method).items()
    ]
    page.table(["simulator", "method", *RATES], table)


def figure_8(page: Page, runs: Sequence[Run], limit: Sequence[Run]) -> None:
    with plots.figure(8, 3.2) as figure:
        metrics = ("validation_loss", "validation_accuracy")
        for axes, metric in zip(figure.subplots(1, 2), metrics, strict=True):
            for colour, (name, group) in zip(
                plots.COLOURS, grouped(runs, training).items(), strict=False
            ):
                for run in group:
                    once = name if run is group[0] else None
                    axes.plot(run.metric(metric), ".-", c=colour, lw=1, ms=3, label=once)
            axes.set(xlabel="epoch", ylabel=metric.replace("_", " "))
        axes.legend()
        page.image(plots.png(figure), "Each seed. Only the accuracy compares across losses.")
    rows = [
        [name, spread(percent(group, "accuracy")), epochs_to_converge(group)]
        for name, group in grouped(runs, training).items()
    ]
    page.table(["loss", "test accuracy", "epochs to converge"], rows)


FIGURES: dict[str, tuple[str, Section]] = {
    "figure-2": ("Figure 2: example transits", figure_2),
    "figure-4": ("Figure 4: moon radius, at 100 ppm", figure_4),
    "figure-5": ("Figure 5: noise, for an Earth-sized moon", figure_5),
    "figure-6": ("Figure 6: training size", figure_6),
    "figure-7": ("Figure 7: a planet that varies", figure_7),
    "figure-8": ("Figure 8: learning curves", figure_8),
}
