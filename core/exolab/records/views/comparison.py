"""Runs side by side: what differs, and what repeats over seeds add up to."""

import json
import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from exolab.console import flatten
from exolab.records.query.fields import spelled, value_of
from exolab.records.store.run import Run
from exolab.records.store.schema import Status

HEADLINE_RESULTS = 3
Differences = dict[str, list[Any]]


def differences(records: Sequence[Mapping[str, Any]], *, keep_equal: bool = False) -> Differences:
    """For each dotted key that differs between the records, its value in each."""
    flat = [dict(flatten(record)) for record in records]
    keys = dict.fromkeys(key for one in flat for key in one)
    columns = {key: [one.get(key) for one in flat] for key in keys}
    return {
        key: values
        for key, values in columns.items()
        if len(set(map(_identity, values))) > 1 or (keep_equal and values[0] is not None)
    }


def _identity(value: Any) -> str:
    """Equal for equal values, NaN included."""
    return json.dumps(value, sort_keys=True, default=str)


def result_of(run: Run) -> dict[str, Any]:
    if run.result is None or isinstance(run.result, dict):
        return run.result or {}
    return {"value": run.result}


def environment_of(run: Run) -> dict[str, Any]:
    """All that could change a result, besides the config."""
    experiment = run.document["experiment"]
    return {
        "versions": run.versions,
        "host": {key: value for key, value in run.host.items() if key != "ENV"},
        "git": next(iter(experiment.get("repositories", [])), {}),
        "code": run.document.get("code", {}),
        "inputs": {
            entry["option"]: entry["sha256"][:12] for entry in run.document.get("inputs", [])
        },
    }


def compare(runs: Sequence[Run]) -> dict[str, Differences]:
    """What differs in config and environment, and all results and metrics."""

    def across(part: Callable[[Run], Mapping[str, Any]], keep_equal: bool = False) -> Differences:
        return differences([part(run) for run in runs], keep_equal=keep_equal)

    def metrics(run: Run) -> dict[str, Any]:
        return {
            name: {key: one[key] for key in ("last", "best")} for name, one in run.metrics.items()
        }

    return {
        "config": across(lambda run: run.config),
        "environment": across(environment_of),
        "result": across(result_of, keep_equal=True),
        "metrics": across(metrics, keep_equal=True),
    }


def varied_options(runs: Sequence[Run]) -> list[str]:
    """Enough config fields to tell the runs apart: each splits runs that those before it do not."""
    flat = [
        {
            key.removesuffix(".name"): _identity(value)
            for key, value in flatten(run.config, "config.")
        }
        for run in runs
    ]
    keys = dict.fromkeys(key for config in flat for key in config)
    chosen: list[str] = []
    groups = [0] * len(runs)
    for key in sorted(keys, key=lambda key: (key == "config.seed", key.count("."))):
        numbers: dict[tuple[int, str], int] = {}
        split = [
            numbers.setdefault((group, config.get(key, "null")), len(numbers))
            for group, config in zip(groups, flat, strict=True)
        ]
        if split != groups:
            chosen.append(key)
            groups = split
    # A choice of component that varies is always worth naming.
    components = {f"config.{k}" for r in runs for k, v in r.config.items() if isinstance(v, dict)}
    named = [k for k in keys if k in components and len({c.get(k) for c in flat}) > 1]
    return list(dict.fromkeys([*named, *chosen]))


def headline_results(runs: Sequence[Run]) -> list[str]:
    """The first few single values of each task's result."""
    fields: dict[Any, list[str]] = {}
    for run in runs:
        if isinstance(run.result, dict):
            names = [k for k, v in run.result.items() if isinstance(v, int | float | str)]
            fields.setdefault(run.config.get("task"), names[:HEADLINE_RESULTS])
    return list(
        dict.fromkeys(spelled("result", name) for names in fields.values() for name in names)
    )


def group_runs(
    runs: Sequence[Run], by: Sequence[str], fields: Sequence[str]
) -> list[dict[str, Any]]:
    """Mean and sample deviation of `fields` over the completed runs that agree in `by`.

    Without `by`, a group is the runs of one experiment whose configs differ only in the seed.
    """
    finished = sorted((run for run in runs if run.status == Status.COMPLETED), key=lambda r: r.id)
    # A config that ran twice is one sample, not two.
    completed = list({run.document.get("fingerprint", run.id): run for run in finished}.values())
    labels = by or [key for key in varied_options(completed) if key != "config.seed"]
    if not by and (not labels or len({run.experiment for run in completed}) > 1):
        labels = ["experiment", *labels]
    groups: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for run in sorted(completed, key=lambda run: run.id):
        summary = run.summary()
        same = [value_of(summary, key) for key in by] or [run.experiment, run.config | {"seed": 0}]
        groups[_identity(same)].append(summary)
    return [
        {
            "group": {key: value_of(members[0], key) for key in labels},
            "runs": [member["id"] for member in members],
            "values": {name: _spread([value_of(one, name) for one in members]) for name in fields},
        }
        for members in groups.values()
    ]


def _spread(values: list[Any]) -> dict[str, Any]:
    """A diverged run makes its group's mean NaN: leaving it out would flatter the group."""
    numbers = [float(value) for value in values if isinstance(value, int | float)]
    if not all(map(math.isfinite, numbers)):
        return {"mean": math.nan, "deviation": math.nan, "count": len(numbers)}
    return {
        "mean": statistics.fmean(numbers) if numbers else None,
        "deviation": statistics.stdev(numbers) if len(numbers) > 1 else None,
        "count": len(numbers),
    }
