"""Samples that may span several files and breaks in the observation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from exolab import BoolArray, FloatArray, IntArray
from exolab_search import Photometry


@dataclass(frozen=True)
class Stretch:
    samples: Photometry
    segments: IntArray
    """Rises wherever the flux may jump: at a new file, a long gap or a sensitivity dropout."""
    flagged: BoolArray

    @classmethod
    def joined(cls, parts: Sequence[Stretch]) -> Self:
        firsts = np.cumsum([0, *(part.segments[-1] + 1 for part in parts[:-1])])
        return cls(
            Photometry.joined([part.samples for part in parts]),
            np.concatenate([p.segments + first for p, first in zip(parts, firsts, strict=True)]),
            np.concatenate([part.flagged for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, chosen: slice | np.ndarray) -> Stretch:
        return Stretch(self.samples[chosen], self.segments[chosen], self.flagged[chosen])

    def changed(self, **columns: FloatArray) -> Self:
        """With other times, fluxes or errors."""
        return replace(self, samples=replace(self.samples, **columns))  # type: ignore[arg-type]

    def runs(self) -> list[slice]:
        """The samples of each segment."""
        starts = [0, *(np.flatnonzero(np.diff(self.segments)) + 1).tolist()]
        return list(map(slice, starts, [*starts[1:], len(self)], strict=True))

    def binned(self, width: float, cadence: float) -> Stretch:
        starts = self.samples.bins(width, cadence)
        flagged = np.logical_or.reduceat(self.flagged, starts)
        return Stretch(self.samples.binned(width, cadence), self.segments[starts], flagged)
