"""A list of targets, vetted as a sweep and ranked."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import exolab
from exolab import InputError
from exolab.console import say
from exolab.redaction import redact
from exolab_vet.api import settings_of
from exolab_vet.target_table import merged, read_targets
from exolab_vet.verdict import VERDICTS

COLUMNS = (
    "name", "verdict", "false_alarm_probability", "statistic", "delta_bic", "ln_bayes_factor",
    "radius_limit", "run", "reason",
)  # fmt: skip


def vet_list(
    path: Path, shared: Mapping[str, Any], *, tags: Sequence[str], jobs: int, scheduler: str | None
) -> list[dict[str, Any]]:
    """A row for each target, the likeliest moon first. One that fails stops no other."""
    accepted: list[Mapping[str, Any]] = []
    rows = []
    for name, own_rows in read_targets(path).items():
        try:
            files, own = merged(path.parent, own_rows)
            settings = settings_of(
                files,
                {
                    **shared,
                    **own,
                    "target": name,
                    "siblings": [*shared["siblings"], *own.get("siblings", [])],
                },
            )
            exolab.build("task", "vet", **{k: v for k, v in settings.items() if k != "seed"})
            accepted.append({key: [value] for key, value in settings.items()})
        except Exception as error:
            say(redact(f"{name}: {error}"))
            verdict = "refused" if isinstance(error, InputError) else "failed"
            rows.append({"name": name, "verdict": verdict, "reason": redact(str(error))})
    runs = (
        exolab.sweep("vet", accepted, tags=tags, jobs=jobs, scheduler=scheduler) if accepted else []
    )
    rows += map(_row, runs)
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
