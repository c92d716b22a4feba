"""Stored runs, gathered by method."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from exolab import Run

RATES = ("sensitivity", "specificity", "accuracy")
LIMIT = "ideal"


def method(run: Run) -> str:
    return str((run.config["classifier"] or run.config["baseline"])["name"])


def training(run: Run) -> str:
    """The loss, after any filter."""
    parts = (run.config["preprocessor"], run.config["classifier"]["loss"])
    return " + ".join(part["name"] for part in parts if part)


def grouped[T](items: Iterable[T], key: Callable[[T], Any]) -> dict[Any, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def label(name: str) -> str:
    return "the limit" if name == LIMIT else name


def budgets(runs: Sequence[Run]) -> str:
    """How many curves each method trained on, and was tested on."""

    def sizes(group: Sequence[Run]) -> str:
        trained = sorted({run.config["train_curves"] for run in group if run.config["classifier"]})
        tested = f"{group[0].result['curves']:,} test curves"
        return (
            f"{', '.join(f'{n:,}' for n in trained)} training and {tested}" if trained else tested
        )

    methods = grouped(runs, lambda run: label(method(run)))
    alike = grouped(methods, lambda name: sizes(methods[name]))
    return " ".join(f"For {', '.join(names)}: {size}." for size, names in alike.items())


def percent(runs: Sequence[Run], name: str) -> list[float]:
    return [100 * run.result[name] for run in runs]


def curves_per_second(run: Run) -> float:
    timed = run.metrics.get("seconds_to_score") or run.metrics["seconds_to_judge"]
    return float(run.result["curves"] / timed["last"])


def epochs_to_converge(runs: Sequence[Run]) -> str:
    trained = [run.result["training"] for run in runs if run.config["classifier"]]
    return spread([facts["epochs_to_converge"] for facts in trained])


def spread(values: Sequence[float], digits: int = 1) -> str:
    """The mean, and the standard deviation between seeds."""
    if not len(values) or np.isnan(values).any():
        return ""
    scatter = f" ± {np.std(values, ddof=1):,.{digits}f}" if len(values) > 1 else ""
    return f"{np.mean(values):,.{digits}f}{scatter}"


def above_the_limit(runs: Iterable[Run], limits: Sequence[Run]) -> list[Run]:
    """Runs that beat the optimal detector on their own test curves by more than chance allows."""

    def curves_of(run: Run) -> str:
        return str([run.config["simulator"], run.config["seed"], run.result["curves"]])

    ceiling = {curves_of(run): run.result["accuracy_interval"][1] for run in limits}
    return [
        run for run in runs if run.result["accuracy_interval"][0] > ceiling.get(curves_of(run), 1)
    ]
