"""Plots of stored runs."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from exolab import plots
from exolab.console import as_text
from exolab.records.query.fields import value_of
from exolab.records.store.run import Run
from exolab.records.store.series import read_series
from exolab.records.views.comparison import varied_options

MAX_RUNS = 24
MAX_PANELS = 12
MAX_GROUPS = 40
MAX_DRAWN_POINTS = 4000
_LINE_STYLES = ("-", "--", ":")


def learning_curves(runs: Sequence[Run]) -> bytes | None:
    """A PNG with the runs overlaid in a panel for each series. None if they logged no series."""
    runs = runs[:MAX_RUNS]
    series = [n for run in runs for n, summary in run.metrics.items() if summary["count"] > 1]
    names = list(dict.fromkeys(series))[:MAX_PANELS]
    if not names:
        return None
    options = varied_options(runs)[:2]
    columns = 2 if len(names) in (2, 4) else min(3, len(names))
    rows = math.ceil(len(names) / columns)
    with plots.figure(9, 2.6 * rows + 0.3 + 0.1 * len(runs)) as figure:
        panels = {name: figure.add_subplot(rows, columns, i + 1) for i, name in enumerate(names)}
        lines = {}
        for index, run in enumerate(runs):
            cycle, colour = divmod(index, len(plots.COLOURS))
            style: dict[str, Any] = {"color": plots.COLOURS[colour], "ls": _LINE_STYLES[cycle]}
            label = _label({"run": run.id} | {key: value_of(run.summary(), key) for key in options})
            for name in panels.keys() & run.metrics.keys():
                points = read_series(run.database, run.id, name)[name]
                steps, values = _thinned(points.steps, points.values)
                marker = "." if len(steps) < 40 else ""
                [lines[label]] = panels[name].plot(steps, values, marker=marker, **style)
        for name, axes in panels.items():
            axes.set(title=_short(name), xlabel="step")
            axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        if len(runs) > 1:
            figure.legend(lines.values(), lines, loc="outside lower center", ncols=2)
        return plots.png(figure)


def group_means(groups: Sequence[dict[str, Any]]) -> bytes | None:
    """A PNG of the means and deviations from `group_runs`. None if no field holds numbers."""
    groups = groups[:MAX_GROUPS]
    fields = [
        name for name in groups[0]["values"] if any(g["values"][name]["count"] for g in groups)
    ]
    if not fields:
        return None
    labels = [_label(group["group"]) for group in groups]
    with plots.figure(9, 1 + 0.28 * len(groups)) as figure:
        panels = figure.subplots(1, len(fields), sharey=True, squeeze=False)[0]
        for axes, name in zip(panels, fields, strict=True):
            spreads = [group["values"][name] for group in groups]
            means = np.array([spread["mean"] for spread in spreads], dtype=float)
            deviations = np.array([spread["deviation"] for spread in spreads], dtype=float)
            axes.errorbar(means, range(len(groups)), xerr=deviations, fmt="o", capsize=3)
            axes.set_xlabel(_short(name))
            axes.grid(axis="x", color="0.9")
        panels[0].set_yticks(range(len(groups)), labels)
        panels[0].set_ylim(len(groups) - 0.5, -0.5)
        return plots.png(figure)


def _thinned(steps: list[int], values: list[float]) -> tuple[Any, Any]:
    """The extremes of each stretch of a long series, which are all that a line would show."""
    x, y = np.array(steps), np.array(values, dtype=float)
    if len(y) <= MAX_DRAWN_POINTS:
        return x, y
    stretches = np.array_split(np.arange(len(y)), MAX_DRAWN_POINTS // 2)
    kept = np.unique([part[[y[part].argmin(), y[part].argmax()]] for part in stretches])
    return x[kept], y[kept]


def _label(settings: dict[str, Any]) -> str:
    """A name speaks for itself, and a number needs its key."""
    words = [
        value if isinstance(value, str) else f"{key.rpartition('.')[2]} {as_text(value)}"
        for key, value in settings.items()
        if value is not None
    ]
    return _short(", ".join(words))


def _short(label: str) -> str:
    return textwrap.wrap(label, 60, max_lines=1, placeholder="…")[0] if label.strip() else ""
