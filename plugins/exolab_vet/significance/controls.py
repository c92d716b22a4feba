"""What the statistic is for the planet alone on this star."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from exolab_vet.settings import SETTINGS
from exolab_vet.significance.injection import Injector

PLAINLY_MATCHED = 10
"""Once this many controls match the target, more would change nothing (Besag & Clifford 1991)."""

type Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Controls:
    """The statistics of the planet alone, injected at other times into the same star.

    BIC and the Bayes factor assume Gaussian noise, which no star has. The controls show what this
    one's noise does to the very same search.
    """

    statistics: list[float]

    @classmethod
    def run(cls, injector: Injector, count: int, progress: Progress, stop_at: float) -> Self:
        """`count` controls, or fewer if enough of them reach the statistic `stop_at`."""
        statistics, matching = [], 0
        for statistic in injector.controls(count):
            statistics.append(statistic)
            progress("Controls", len(statistics), count)
            matching += statistic >= stop_at
            if matching == PLAINLY_MATCHED:
                break
        return cls(statistics)

    def matching(self, statistic: float) -> int:
        """How many reach this statistic."""
        return sum(one >= statistic for one in self.statistics)

    def false_alarm_probability(self, statistic: float) -> float:
        """(1 + matching) / (1 + controls): the target is one more (Phipson & Smyth 2010)."""
        return (1 + self.matching(statistic)) / (1 + len(self.statistics))

    def threshold_at(self, probability: float) -> float:
        """The statistic above which false alarms are at most this likely. ∞ if they are too few."""
        allowed = math.floor(probability * (1 + len(self.statistics)) + 1e-9)
        return sorted(self.statistics)[-allowed] if allowed else math.inf

    @property
    def threshold(self) -> float:
        """The statistic that a candidate must exceed."""
        return max(self.threshold_at(SETTINGS.candidate_probability), SETTINGS.least_statistic)
