"""Real photometry, with what its files say about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from exolab import BoolArray, FloatArray, IntArray
from exolab_search import Photometry
from exolab_vet.io.star import Star

LONG_GAP = 0.4
"""In days. Kepler's flux jumps after its monthly downlinks, and Hubble's gaps are shorter."""


@dataclass(frozen=True, kw_only=True)
class LightCurve(Photometry):
    """The n finite samples of good quality from one file or one instrument, in order of time.

    As `read_light_curve` gives it, the flux and its error are in the file's own unit, the error is
    NaN if the file has none, and the exposure is 0. `read_instruments` normalises all three.
    """

    COLUMNS = (*Photometry.COLUMNS, "segments", "flagged")

    segments: IntArray
    """(n,). Rises wherever the flux may jump: at a new file, a long gap or a pixel's dropout."""
    flagged: BoolArray
    """(n,). Samples with a quality flag that is no reason to drop them."""
    dropped: FloatArray
    """The times of the samples that were left out, for their flags or as outliers."""
    files: list[tuple[float, Path]]
    """Each with the time at which it starts."""
    sample_count: int
    """Before any binning."""
    instrument: str
    """The mission, if a file names it. Once normalised, a name that includes the cadence."""
    star: Star
    time_zero: float | None
    """The BJD at which the time is 0, if that is known."""
    flux_unit: str

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The parts one after another, each starting a new segment."""
        firsts = np.cumsum([0, *(part.segments[-1] + 1 for part in parts[:-1])])
        whole = super().joined(parts)
        return replace(
            whole,
            segments=whole.segments + np.repeat(firsts, [len(part) for part in parts]),
            dropped=np.concatenate([part.dropped for part in parts]),
            files=[file for part in parts for file in part.files],
            sample_count=len(whole),
        )

    def path(self, time: float = -np.inf) -> Path:
        """The file that holds this time, or the first."""
        return max((one for one in self.files if one[0] <= time), default=self.files[0])[1]

    def segment_rows(self) -> list[slice]:
        """The samples of each segment."""
        starts = [0, *(np.flatnonzero(np.diff(self.segments)) + 1).tolist()]
        return list(map(slice, starts, [*starts[1:], len(self)], strict=True))

    def by_cadence(self) -> list[Self]:
        """Its runs of one cadence, for a file may join sectors that differ in it."""
        starts, cadence, gaps = [0], 0.0, np.flatnonzero(np.diff(self.time) > LONG_GAP) + 1
        for run in np.split(np.arange(len(self)), gaps):
            before, cadence = cadence, self[run].cadence_or(cadence)
            if before and cadence != before:
                starts.append(run[0])
        owners = np.searchsorted(self.time[starts[1:]], self.dropped, "right")
        parts = enumerate(map(slice, starts, [*starts[1:], len(self)], strict=True))
        return [replace(self[rows], dropped=self.dropped[owners == index]) for index, rows in parts]
