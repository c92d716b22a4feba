"""What repeats over seeds add up to."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from exolab.records.query.fields import value_of
from exolab.records.store.code import code_stages, code_versions, differing_code, named
from exolab.records.store.run import Run
from exolab.records.store.schema import Status
from exolab.records.views.comparison import differences, identity, varied_options

Group = dict[str, Any]


def group_runs(runs: Sequence[Run], by: Sequence[str], fields: Sequence[str]) -> list[Group]:
    """Mean and sample deviation of `fields` over the completed runs that agree in the fields `by`.

    Without `by`, a group is the runs of one experiment that differ only in the seed: their config,
    input files and code are the same. Each group is a mapping of `group` (what sets it apart),
    `runs` (their ids), `values` (the `mean`, `deviation` and `count` of each field) and `mixed`
    (the inputs and code in which its runs differ).
    """
    finished = sorted((run for run in runs if run.status == Status.COMPLETED), key=lambda r: r.id)
    # A config that ran twice is one sample, not two.
    newest = {
        (run.document.get("fingerprint", run.id), None if by else _code(run)): run
        for run in finished
    }
    completed = sorted(newest.values(), key=lambda run: run.id)
    labels = by or [key for key in varied_options(completed) if key != "config.seed"]
    if not by and (not labels or len({run.experiment for run in completed}) > 1):
        labels = ["experiment", *labels]
    members: dict[str, list[Run]] = defaultdict(list)
    for run in completed:
        same = [value_of(run.summary(), key) for key in by]
        members[identity(same or [_settings(run), _inputs(run), _code(run)])].append(run)
    groups = list(members.values())
    unlike = [{} for _ in groups] if by else _unlike([group[0] for group in groups])
    return [
        _described(group, labels, fields, columns)
        for group, columns in zip(groups, unlike, strict=True)
    ]


def _described(
    runs: Sequence[Run], labels: Sequence[str], fields: Sequence[str], unlike: dict[str, Any]
) -> Group:
    summaries = [run.summary() for run in runs]
    return {
        "group": {key: value_of(summaries[0], key) for key in labels} | unlike,
        "runs": [run.id for run in runs],
        "values": {name: _spread([value_of(one, name) for one in summaries]) for name in fields},
        "mixed": _differing_inputs(runs) + differing_code(run.document for run in runs),
    }


def _settings(run: Run) -> list[Any]:
    return [run.experiment, run.config | {"seed": 0}]


def _inputs(run: Run) -> dict[str, str]:
    return {f"inputs.{one['option']}": one["sha256"] for one in run.document.get("inputs", [])}


def _code(run: Run) -> str:
    stages = code_stages(run.document)
    return identity(sorted({identity(one.get("modules", one.get("code"))) for one in stages}))


def _differing_inputs(runs: Sequence[Run]) -> list[str]:
    """The options whose file is not the same in all runs, or that some had no file for."""
    return list(differences([_inputs(run) for run in runs]))


def _unlike(firsts: Sequence[Run]) -> list[dict[str, Any]]:
    """Columns for the groups that these runs stand for, where their inputs or code differ."""
    alike = defaultdict(list)
    for run in firsts:
        alike[identity(_settings(run))].append(run)
    # Where the paths differ too, the config shows it.
    options = dict.fromkeys(name for runs in alike.values() for name in _differing_inputs(runs))
    columns: list[dict[str, Any]] = [
        {name: _inputs(run).get(name, "")[:8] for name in options} for run in firsts
    ]
    documents = [run.document for run in firsts]
    if differing := differing_code(documents):
        numbers: dict[str, int] = {}
        for own, version in zip(columns, code_versions(documents), strict=True):
            used = {name: sorted(version[name]) for name in differing if name in version}
            number = numbers.setdefault(identity(used), len(numbers) + 1) if used else None
            own["code"] = number and f"version {number} of {named(used)}"
    return columns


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
