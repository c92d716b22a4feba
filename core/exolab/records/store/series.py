"""Metric series, which may span several documents."""

from dataclasses import dataclass, field
from datetime import datetime

from exolab.database.connection import Database, Document


@dataclass
class Series:
    """A metric's points in the order of logging, as three lists of equal length."""

    steps: list[int] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    timestamps: list[datetime] = field(default_factory=list)

    def extend(self, points: Document) -> None:
        """Append the points of a document that has the same three lists."""
        self.steps += points["steps"]
        self.values += points["values"]
        self.timestamps += points["timestamps"]

    def part(self, start: int, stop: int | None) -> Document:
        """The points from `start` to before `stop`, as such a document."""
        return {name: column[start:stop] for name, column in vars(self).items()}


def read_series(database: Database, run_id: int, name: str | None = None) -> dict[str, Series]:
    """All of a run's series, or the one named."""
    which: Document = {"run_id": run_id} if name is None else {"run_id": run_id, "name": name}
    continued = sorted(database.metrics_continued.find(which), key=lambda part: part["part"])
    found: dict[str, Series] = {}
    for document in [*database.metrics.find(which), *continued]:
        found.setdefault(document["name"], Series()).extend(document)
    return found
