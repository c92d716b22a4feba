"""Real noise for injections: runs of a light curve that lie away from its transits."""

import numpy as np
from scipy import fft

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

    def places(self, time: FloatArray) -> IntArray:
        """Where any (n,) sorted times fall on the grid, counted from the first."""
        steps = np.rint(np.diff(time) / self.cadence).clip(1, LONGEST_GAP)
        return np.cumulative_sum(steps, include_initial=True).astype(np.int64)

    def starts(self, places: IntArray, is_core: BoolArray) -> IntArray:
        """The offsets at which these places find most of their samples, and nearly all the core."""
        if (count := self.rows.size - places[-1]) <= 0:
            return np.empty(0, np.int64)
        size, wanted = fft.next_fast_len(self.rows.size, real=True), np.zeros((2, places[-1] + 1))
        wanted[0, places], wanted[1, places] = 1, is_core
        spectrum = fft.rfft(self.rows >= 0, size) * fft.rfft(wanted, size).conj()
        found, core = np.rint(fft.irfft(spectrum, size)[:, :count])
        is_fit = (found >= COVERED * places.size) & (core >= CORE_COVERED * is_core.sum())
        return np.flatnonzero(is_fit)


def independent_runs(starts: IntArray, length: int) -> int:
    """How many runs of this length can begin at these starts without sharing a sample."""
    count, index = 0, 0
    while index < starts.size:
        count, index = count + 1, int(np.searchsorted(starts, starts[index] + length))
    return count
