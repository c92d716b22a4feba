"""Where a resumed run takes up a series, so that it ends as an unbroken run's would."""

from collections import Counter
from datetime import datetime

from exolab.records.store.series import Series

_BEFORE_THE_JOURNAL = -1


class EarlierSeries:
    """The points of earlier attempts, each with the number of checkpoints saved before it."""

    def __init__(self, points: Series) -> None:
        self.points = points
        self._saves_before = [_BEFORE_THE_JOURNAL] * len(points.steps)
        self.saves = 0
        """How many checkpoints those attempts saved in all."""

    def put(self, index: int, step: int, value: float, moment: datetime, saves: int) -> None:
        """Set or append the `index`th point, which came after `saves` checkpoints."""
        place = slice(index, index + 1)
        self.points.steps[place], self.points.values[place] = [step], [value]
        self.points.timestamps[place], self._saves_before[place] = [moment], [saves]

    def cut(self, length: int) -> None:
        self.points = Series(**self.points.part(0, length))
        del self._saves_before[length:]

    def count_before_step(self, step: int) -> int:
        """How many points stay if the resumed run begins at `step`."""
        steps = self.points.steps
        return next((index for index, one in enumerate(steps) if one >= step), len(steps))

    def count_before_value(self, value: float) -> int:
        """How many points stay if the resumed run begins with `value`, and names no step.

        The work since the last checkpoint is done again, and so the points since then go.
        """
        values = self.points.values
        counts = Counter(self._saves_before)
        # Work that ended before the first checkpoint, and is repeated by every attempt.
        finished_early = self.saves > 1 or len(set(values)) > 1
        if finished_early and max(counts, default=0) <= 0 and values[:1] == [value]:
            return 0
        covered = len(values) - counts[self.saves]
        return covered + self._trails_its_checkpoint(covered, value, counts)

    def _trails_its_checkpoint(self, covered: int, value: float, counts: Counter[int]) -> bool:
        """Whether the loop saves and then logs, so that one more point will not come again."""
        values = self.points.values
        since = values[covered : covered + 2]
        if not since:
            return False
        # A run that follows its seed repeats its values, which tells unless they are constant.
        nearby = values[max(0, covered - 1) : covered + 2]
        if value in since and nearby.count(value) == 1:
            return value != since[0]
        # Otherwise the rhythm tells: such a loop is one point short at its first checkpoint.
        rounds = {counts[saves] for saves in range(1, self.saves)} or {counts[self.saves]}
        return rounds == {counts[0] + 1}
