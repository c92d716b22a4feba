"""Real noise for injections: runs of a light curve that lie away from its transits."""

import numpy as np

from exolab import BoolArray, FloatArray, IntArray
from exolab_vet.io.light_curve import LightCurve

LONGEST_GAP = 20_000
"""In cadences. Longer gaps are shortened to this, which bounds the memory."""
COVERED, CORE_COVERED = 0.85, 0.95
"""The shares of a window's samples, and of those in transit, that a run must have to stand in."""


class Baseline:
    """Out-of-transit samples on a grid of equal steps, so that any run can stand in for another."""

    def __init__(self, samples: LightCurve, cadence: float) -> None:
        self.samples, self.cadence = samples, cadence
        places = self.places(samples.time)
        self.rows = np.full(places[-1] + 1, -1)
        """The sample at each place on the grid, or −1 in a gap."""
        self.rows[places] = np.arange(len(samples))
        self._before = np.cumulative_sum(self.rows >= 0, include_initial=True)
        self._known: dict[bytes, tuple[IntArray, int]] = {}

    def places(self, time: FloatArray) -> IntArray:
        """Where any (n,) sorted times fall on the grid, counted from the first."""
        steps = np.rint(np.diff(time) / self.cadence).clip(1, LONGEST_GAP)
        return np.cumulative_sum(steps, include_initial=True).astype(np.int64)

    def starts(self, places: IntArray, is_core: BoolArray) -> tuple[IntArray, int]:
        """The offsets at which these places find most of their samples, and nearly all the core.

        Also gives how many such runs fit in without sharing a sample.
        """
        key = places.tobytes() + is_core.tobytes()
        if key not in self._known:
            starts, count, index = self._covering(places, is_core), 0, 0
            while index < starts.size:
                count, index = count + 1, int(starts.searchsorted(starts[index] + places[-1] + 1))
            self._known[key] = starts, count
        return self._known[key]

    def _covering(self, places: IntArray, is_core: BoolArray) -> IntArray:
        if (count := self.rows.size - places[-1]) <= 0:
            return np.empty(0, np.int64)
        is_fit = np.ones(count, bool)
        for wanted, share in ((places, COVERED), (places[is_core], CORE_COVERED)):
            # The samples under each unbroken run of places are a difference of running counts.
            firsts = wanted[np.diff(wanted, prepend=-2) > 1]
            ends = wanted[np.diff(wanted, append=places[-1] + 2) > 1] + 1
            found = np.zeros(count, np.int64)
            for first, end in zip(firsts, ends, strict=True):
                found += self._before[end : end + count] - self._before[first : first + count]
            is_fit &= found >= share * wanted.size
        return np.flatnonzero(is_fit)
