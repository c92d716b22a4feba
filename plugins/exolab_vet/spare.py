"""Real noise for injections: runs of a light curve that lie away from its transits."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft

from exolab import BoolArray, IntArray
from exolab_vet.stretches import Stretch

LONGEST_GAP = 20_000
"""In cadences. Longer gaps are shortened to this, which bounds the memory."""
COVERED, CORE_COVERED = 0.85, 0.95


@dataclass(frozen=True)
class SpareSamples:
    """Samples on a grid of equal steps, so that any run of it can stand in for another."""

    stretch: Stretch
    cadence: float
    rows: IntArray
    """The sample at each place on the grid, or −1."""

    @classmethod
    def of(cls, stretch: Stretch, cadence: float) -> Self:
        places = _places(stretch, cadence)
        rows = np.full(places[-1] + 1, -1)
        rows[places] = np.arange(len(stretch))
        return cls(stretch, cadence, rows)

    def pattern(self, like: Stretch) -> IntArray:
        """The places of other samples, from the first one's."""
        return _places(like, self.cadence)

    def starts(self, pattern: IntArray, is_core: BoolArray) -> IntArray:
        """Where the pattern finds most of its samples, and nearly all of its core."""
        count = self.rows.size - pattern[-1]
        if count <= 0:
            return np.empty(0, np.int64)
        size = fft.next_fast_len(self.rows.size, real=True)
        wanted = np.zeros((2, pattern[-1] + 1))
        wanted[0, pattern], wanted[1, pattern] = 1, is_core
        spectrum = fft.rfft(self.rows >= 0, size) * fft.rfft(wanted, size).conj()
        found, core = np.rint(fft.irfft(spectrum, size)[:, :count])
        is_fit = (found >= COVERED * pattern.size) & (core >= CORE_COVERED * is_core.sum())
        return np.flatnonzero(is_fit)

    def borrow(self, starts: IntArray, pattern: IntArray) -> IntArray:
        """The samples under the pattern at each start, with −1 in gaps."""
        return self.rows[np.add.outer(starts, pattern)]


def _places(stretch: Stretch, cadence: float) -> IntArray:
    steps = np.rint(np.diff(stretch.samples.time) / cadence).clip(1, LONGEST_GAP)
    return np.concatenate([[0], np.cumsum(steps)]).astype(np.int64)


def room(starts: IntArray, length: int) -> int:
    """How many runs of this length can begin at these starts without sharing a sample."""
    count, index = 0, 0
    while index < starts.size:
        count, index = count + 1, int(np.searchsorted(starts, starts[index] + length))
    return count
