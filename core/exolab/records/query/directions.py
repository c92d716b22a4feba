"""Refusing `metrics.NAME.best` where nothing says which end of the metric is best."""

from exolab.database.connection import Database, Document
from exolab.errors import InputError
from exolab.records.store.directions import evident_direction
from exolab.records.store.values import restored


def no_direction(run_id: int, metric: str) -> InputError:
    """The error that asks for `.min` or `.max`."""
    return InputError(
        f"Run {run_id} does not say whether the best '{metric}' is the lowest or the highest. Ask "
        f"for metrics.{metric}.min or metrics.{metric}.max. A component declares it with "
        f'log.metric(..., best="min") or best="max".'
    )


def is_best(path: str) -> bool:
    """Whether a stored path is that of a metric's best value."""
    return path.startswith("metric_summary.") and path.endswith(".best")


def require_direction(database: Database, path: str, among: Document) -> None:
    """Raise if `path` is a metric's best value, and one of the runs `among` has none."""
    if not is_best(path):
        return
    [metric] = restored({path.split(".")[1]: None})
    if evident_direction(metric):
        return
    if run := database.runs.find_one({"$and": [{path: {"$type": "null"}}, among]}, {"_id": 1}):
        raise no_direction(run["_id"], metric)
