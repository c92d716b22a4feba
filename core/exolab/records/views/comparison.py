"""Runs side by side: what differs between them."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from exolab.console import flatten
from exolab.records.query.fields import spelled
from exolab.records.store.code import differing_code, module_digests
from exolab.records.store.run import Run

HEADLINE_RESULTS = 3
Differences = dict[str, list[Any]]


def differences(records: Sequence[Mapping[str, Any]], *, keep_equal: bool = False) -> Differences:
    """For each dotted key that differs between the records, its value in each, or None.

    With `keep_equal`, the keys that they agree in come too.
    """
    flat = [dict(flatten(record)) for record in records]
    keys = dict.fromkeys(key for one in flat for key in one)
    columns = {key: [one.get(key) for one in flat] for key in keys}
    return {
        key: values
        for key, values in columns.items()
        if len(set(map(identity, values))) > 1 or (keep_equal and values[0] is not None)
    }


def identity(value: Any) -> str:
    """Equal for equal values, NaN included."""
    return json.dumps(value, sort_keys=True, default=str)


def result_of(run: Run) -> dict[str, Any]:
    """A run's result as a mapping, in which a bare one has the key `value`."""
    if run.result is None or isinstance(run.result, dict):
        return run.result or {}
    return {"value": run.result}


def environment_of(run: Run) -> dict[str, Any]:
    """All that could change a result, besides the config."""
    experiment = run.document["experiment"]
    parts = {
        "versions": run.versions,
        "host": {key: value for key, value in run.host.items() if key != "ENV"},
        "git": next(iter(experiment.get("repositories", [])), {}),
        "code": run.document.get("code", {}),
        "modules": module_digests(run.document),
        "inputs": {
            entry["option"]: entry["sha256"][:12] for entry in run.document.get("inputs", [])
        },
    }
    return {name: part for name, part in parts.items() if part}


def environment_differences(runs: Sequence[Run]) -> Differences:
    """Only the modules that changed count, and not those that some of the runs had no use for."""
    changed = {f"modules.{name}" for name in differing_code(run.document for run in runs)}
    found = differences([environment_of(run) for run in runs])
    return {k: v for k, v in found.items() if k in changed or not k.startswith("modules")}


def compare(runs: Sequence[Run]) -> dict[str, Differences]:
    """What differs in config and environment, and all results and metrics."""

    def across(part: Callable[[Run], Mapping[str, Any]], keep_equal: bool = False) -> Differences:
        return differences([part(run) for run in runs], keep_equal=keep_equal)

    def metrics(run: Run) -> dict[str, Any]:
        return {
            name: {key: one.get(key) for key in ("last", "best")}
            for name, one in run.metrics.items()
        }

    return {
        "config": across(lambda run: run.config),
        "environment": environment_differences(runs),
        "result": across(result_of, keep_equal=True),
        "metrics": across(metrics, keep_equal=True),
    }


def varied_options(runs: Sequence[Run]) -> list[str]:
    """Enough config fields to tell the runs apart: each splits runs that those before it do not."""
    flat = [
        {
            key.removesuffix(".name"): identity(value)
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
