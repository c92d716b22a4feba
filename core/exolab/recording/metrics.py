"""Metric points on their way into documents."""

import math
from collections.abc import Iterator

from bson import ObjectId

from exolab.database.connection import Document
from exolab.interfaces import Direction
from exolab.records.store.directions import evident_direction
from exolab.records.store.schema import POINTS_PER_DOCUMENT, derived_id
from exolab.records.store.series import Series

Staged = tuple[tuple[str, ObjectId], Document | None]


class MetricWriter:
    """One series of one run. It holds only the points of the document that is still filling."""

    def __init__(self, run: Document, name: str) -> None:
        self._run_id, self._uid, self.name = run["_id"], run["uid"], name
        self._points = Series()
        self._part = 0
        self._last = self._lowest = self._highest = math.nan
        self._count = 0

    @property
    def first_id(self) -> ObjectId:
        """The id of the series' document in `metrics`, the only one that Sacred's viewers read."""
        return self._key(0)[1]

    def summary(self, declared: Direction | None) -> Document:
        """`best` is None if the direction is neither declared nor evident from the name."""
        ends = {"min": self._lowest, "max": self._highest}
        direction = declared or evident_direction(self.name)
        best = ends[direction] if direction else None
        return {"last": self._last, "best": best, **ends, "count": self._count}

    def discard(self, count: int) -> Iterator[Staged]:
        """The deletion of the documents that held `count` earlier points."""
        for part in range(math.ceil(count / POINTS_PER_DOCUMENT)):
            yield self._key(part), None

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
        known = [v for v in (self._lowest, self._highest, *values) if v == v]
        self._lowest, self._highest = min(known, default=math.nan), max(known, default=math.nan)
        self._last = values[-1]
        self._count += len(values)
