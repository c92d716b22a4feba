"""A list of targets, vetted as a sweep and ranked."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import exolab
from exolab import InputError
from exolab.console import say
from exolab.redaction import redact
from exolab_vet.api import config_of
from exolab_vet.significance.verdict import VERDICTS
from exolab_vet.survey.targets import merged, read_targets

COLUMNS = (
    "name", "verdict", "false_alarm_probability", "statistic", "delta_bic", "ln_bayes_factor",
    "radius_limit", "run", "reason",
)  # fmt: skip


def vet_list(path: Path, shared: Mapping[str, Any], **sweep: Any) -> list[dict[str, Any]]:
    """A row of `COLUMNS` for each target, the likeliest moon first. One that fails stops no other.

    `shared` holds the options for all targets, and `sweep` the keywords of `exolab.sweep`.
    """
    grids: list[Mapping[str, Any]] = []
    rows = []
    for name, own_rows in read_targets(path).items():
        try:
            files, own = merged(path.parent, own_rows)
            siblings = [*shared["siblings"], *own.get("siblings", [])]
            config = config_of(files, {**shared, **own, "target": name, "siblings": siblings})
            exolab.build("task", "vet", **{key: config[key] for key in config.keys() - {"seed"}})
            grids.append({key: [value] for key, value in config.items()})
        except Exception as error:
            say(redact(f"{name}: {error}"))
            verdict = "refused" if isinstance(error, InputError) else "failed"
            rows.append({"name": name, "verdict": verdict, "reason": redact(str(error))})
    rows += map(_row, exolab.sweep("vet", grids, **sweep) if grids else [])
    return sorted(({key: row.get(key) for key in COLUMNS} for row in rows), key=_rank)


def _row(run: exolab.Run) -> dict[str, Any]:
    own = {"name": run.config["target"], "run": run.id}
    if run.status != "COMPLETED":
        return own | {"verdict": run.status.lower(), "reason": f"See `exolab runs show {run.id}`."}
    failed = [test["reason"] for test in run.result["tests"] if not test["passed"]]
    return run.result | own | {"reason": " ".join(failed)}  # type: ignore[no-any-return]


def _rank(row: Mapping[str, Any]) -> tuple[int, float, float]:
    place = VERDICTS.index(row["verdict"]) if row["verdict"] in VERDICTS else len(VERDICTS)
    return place, row["false_alarm_probability"] or 1.0, -(row["statistic"] or 0.0)
