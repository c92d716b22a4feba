"""The paper's Tables 3 to 6, beside exolab's results and the limit."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from exolab import Run, plots
from exolab.pages import Page

from . import published
from .paper_results import (
    LIMIT,
    RATES,
    curves_per_second,
    epochs_to_converge,
    grouped,
    method,
    percent,
    spread,
    training,
)


def table_3(page: Page, runs: Sequence[Run], limit: Sequence[Run]) -> None:
    rows = []
    for name, group in grouped(runs, training).items():
        epochs, seconds = published.TABLE_3.get(name, (None, None))
        rows.append(
            [
                name,
                epochs,
                epochs_to_converge(group),
                spread([run.metrics["seconds_to_train"]["last"] for run in group], 0),
                seconds and f"{published.TEST_CURVES / seconds:,.0f}",
                spread([curves_per_second(run) for run in group], 0),
            ]
        )
    columns = ["loss", "paper: epochs", "epochs to converge", "seconds to train"]
    page.table([*columns, "paper: curves/s", "curves/s"], rows)
    page.paragraph(
        "A network has converged once its validation accuracy is within a point of its best "
        "epoch's. Epochs differ in size between the paper and exolab, so compare within a column."
    )


def table_4(page: Page, runs: Sequence[Run], limit: Sequence[Run]) -> None:
    _comparison(page, grouped(runs, training), published.TABLE_4, limit)
    by_seed = {
        name: {run.config["seed"]: run for run in group}
        for name, group in grouped(runs, training).items()
    }
    with_tv, without = by_seed.get("error-tv", {}), by_seed.get("error", {})
    gains = [
        100 * (with_tv[seed].result["accuracy"] - without[seed].result["accuracy"])
        for seed in with_tv.keys() & without.keys()
    ]
    if len(gains) > 1:
        page.paragraph(
            f"On the same curves, total variation changes the accuracy by {spread(gains, 2)} "
            f"points over {len(gains)} seeds. The paper reports 3."
        )


def table_5(page: Page, runs: Sequence[Run], limit: Sequence[Run]) -> None:
    _comparison(page, grouped(runs, training), published.TABLE_5, limit)


def table_6(page: Page, runs: Sequence[Run], limit: Sequence[Run]) -> None:
    groups = grouped((run for run in runs if method(run) != LIMIT), method)
    _comparison(page, groups, published.TABLE_6, limit)
    rows = [
        [
            name,
            epochs_to_converge(group),
            spread(
                [r.metrics["seconds_to_train"]["last"] for r in group if r.config["classifier"]], 0
            ),
            spread([curves_per_second(run) for run in group], 0),
        ]
        for name, group in groups.items()
    ]
    page.table(["method", "epochs to converge", "seconds to train", "curves/s"], rows)


def _comparison(
    page: Page,
    groups: Mapping[str, Sequence[Run]],
    paper: Mapping[str, tuple[int, int, int]],
    limit: Sequence[Run],
) -> None:
    rows = [
        [
            name,
            " / ".join(map(str, paper.get(name, ()))),
            *(spread(percent(group, rate)) for rate in (*RATES, "sensitivity_at_1_percent")),
            len(group),
        ]
        for name, group in {**groups, **({"the limit": limit} if limit else {})}.items()
    ]
    page.table(["", "paper: sen / spe / acc", *RATES, "sen at 1% false alarms", "runs"], rows)
    with plots.figure(7.5, 1.1 + 0.27 * len(groups)) as figure:
        axes = figure.subplots()
        for row, (name, group) in enumerate(groups.items()):
            ours = percent(group, "accuracy")
            axes.plot(
                ours, [row] * len(ours), "o", c=plots.BLUE, alpha=0.6, label="exolab, each seed"
            )
            if name in paper:
                axes.plot(paper[name][2], row, "x", c=plots.RED, label="the paper")
        if limit:
            best = float(np.mean(percent(limit, "accuracy")))
            axes.axvline(best, c=plots.BLACK, ls="--", lw=1, label="the limit")
        axes.set_yticks(range(len(groups)), list(groups))
        axes.set(xlabel="accuracy (%)", ylim=(len(groups) - 0.5, -0.5))
        handles, labels = axes.get_legend_handles_labels()
        unique = dict(zip(labels, handles, strict=True))
        figure.legend(unique.values(), unique, loc="outside upper center", ncols=3)
        page.image(plots.png(figure), "Accuracy on set 1.")


Section = Callable[[Page, Sequence[Run], Sequence[Run]], None]
TABLES: dict[str, tuple[str, Section]] = {
    "table-3": ("Table 3: epochs and time by loss", table_3),
    "table-4": ("Table 4: losses", table_4),
    "table-5": ("Table 5: smoothing", table_5),
    "table-6": ("Table 6: architectures and ΔBIC", table_6),
}
