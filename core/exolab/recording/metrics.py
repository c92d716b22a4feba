"""Metric points on their way into documents."""

import math
import re
from collections.abc import Iterator

from bson import ObjectId

from exolab.database.connection import Document
from exolab.records.store.schema import POINTS_PER_DOCUMENT, derived_id
from exolab.records.store.series import Series

_COSTS = "loss|err|error|mse|mae|rms|rmse|chi2|nll|cost|alarm|seconds|time"
_LOWER_IS_BETTER = re.compile(
    rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:(?:{_COSTS})(?:e?s)?)(?![a-z])"
)

Staged = tuple[tuple[str, ObjectId], Document | None]


class MetricWriter:
    """One series of one run. It holds only the points of the document that is still filling."""

    def __init__(self, run: Document, name: str) -> None:
        self._run_id, self._uid, self.name = run["_id"], run["uid"], name
        self._points = Series()
        self._part = 0
        self.summary: Document = {"min": math.nan, "max": math.nan, "count": 0}

    @property
    def first_id(self) -> ObjectId:
        return self._key(0)[1]

    def discard(self, earlier: Series) -> Iterator[Staged]:
        for part in range(math.ceil(len(earlier.steps) / POINTS_PER_DOCUMENT)):
            yield self._key(part), None

    def take_over(self, earlier: Series, first_step: int) -> Iterator[Staged]:
        """Keep what an earlier attempt logged before the step at which this one begins."""
        yield from self.discard(earlier)
        repeated = (index for index, step in enumerate(earlier.steps) if step >= first_step)
        if kept := next(repeated, len(earlier.steps)):
            yield from self.add(earlier.part(0, kept))

    def add(self, points: Document) -> Iterator[Staged]:
        """The documents that these points change."""
        self._summarise(points["values"])
        self._points.extend(points)
        while self._points.steps:
            document = {"run_id": self._run_id, "name": self.name}
            document |= self._points.part(0, POINTS_PER_DOCUMENT)
            yield self._key(self._part), document | ({"part": self._part} if self._part else {})
            if len(self._points.steps) < POINTS_PER_DOCUMENT:
                break
            self._points = Series(**self._points.part(POINTS_PER_DOCUMENT, None))
            self._part += 1

    def _key(self, part: int) -> tuple[str, ObjectId]:
        collection = "metrics_continued" if part else "metrics"
        return collection, derived_id("metric", self._uid, self.name, part)

    def _summarise(self, values: list[float]) -> None:
        known = [v for v in (self.summary["min"], self.summary["max"], *values) if v == v]
        lowest, highest = min(known, default=math.nan), max(known, default=math.nan)
        self.summary = {
            "last": values[-1],
            "best": lowest if _LOWER_IS_BETTER.search(self.name) else highest,
            "min": lowest,
            "max": highest,
            "count": self.summary["count"] + len(values),
        }
