"""The samples of one file, and what the file says about them."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from exolab import BoolArray, FloatArray, InputError, IntArray
from exolab_vet.clocks import FULL_DATE, stated_zero
from exolab_vet.star import Star

_KEPLER_BAD, _TESS_BAD = 1130799, 17087
"""The quality bits that lightkurve drops by default."""
_BAD_QUALITY = {"Kepler": _KEPLER_BAD, "K2": _KEPLER_BAD, "TESS": _TESS_BAD}
_SENSITIVITY_DROPOUT = {"Kepler": 1024, "K2": 1024}
MISSIONS = {name.lower(): name for name in _BAD_QUALITY}
LONG_GAP = 0.4
"""In days. Kepler's flux jumps after its monthly downlinks, and Hubble's gaps are shorter."""
FEWEST_FOR_A_CADENCE = 10
OTHER_CADENCE = 2.5


@dataclass(frozen=True, kw_only=True)
class LightCurve:
    """Finite samples of good quality, in order of time."""

    path: Path
    time: FloatArray
    flux: FloatArray
    error: FloatArray | None
    flagged: BoolArray
    """Samples with a quality flag that is no reason to drop them."""
    dropped: FloatArray
    """The times of the samples that were dropped for their flags."""
    jumps: FloatArray
    """The times at which the detector's sensitivity dropped."""
    mission: str = ""
    star: Star = field(default_factory=Star)
    time_zero: float | None = None
    """The BJD at which the time is 0, if the file tells."""
    flux_unit: str = ""

    @classmethod
    def of(
        cls,
        time: FloatArray,
        flux: FloatArray,
        error: FloatArray | None,
        quality: IntArray | None,
        time_label: str,
        **facts: Any,
    ) -> Self:
        mission, zero = facts.get("mission", ""), facts.pop("time_zero", None)
        quality = np.zeros(time.size, np.int64) if quality is None else quality
        is_bad = quality & _BAD_QUALITY.get(mission, _KEPLER_BAD & _TESS_BAD) != 0
        is_jump = quality & _SENSITIVITY_DROPOUT.get(mission, 0) != 0
        usable = np.isfinite(time) & np.isfinite(flux) & ~is_bad
        # Some programs fill lost cadences with zeros.
        if not (flux[np.isfinite(flux)] < 0).any():
            usable &= flux != 0
        if error is not None and not (error > 0).any():
            error = None
        if error is not None:
            usable &= np.isfinite(error) & (error > 0)
        if not usable.any():
            raise InputError(
                f"{facts['path']} has no unflagged row in which every number is given."
            )
        rows = np.flatnonzero(usable)
        # A row that is there twice is one measurement, and would otherwise count as two.
        rows = rows[np.unique(time[rows] + 1j * flux[rows], return_index=True)[1]]
        return cls(
            time=time[rows],
            flux=flux[rows],
            error=None if error is None else error[rows],
            flagged=quality[rows] != 0,
            dropped=time[is_bad & np.isfinite(time)],
            jumps=np.sort(time[is_jump & np.isfinite(time)]),
            time_zero=stated_zero(time[rows], time_label)
            if zero is None or np.median(time[rows]) > FULL_DATE
            else zero,
            **facts,
        )

    def by_cadence(self) -> list[Self]:
        """Its runs of one cadence, for a file may join sectors that differ in it."""
        gaps = np.flatnonzero(np.diff(self.time) > LONG_GAP) + 1
        cuts, cadence = [-np.inf], 0.0
        for time in np.split(self.time, gaps):
            if (steps := np.diff(np.unique(time))).size >= FEWEST_FOR_A_CADENCE:
                own = float(np.quantile(steps, 0.25))
                if cadence and not 1 / OTHER_CADENCE < own / cadence < OTHER_CADENCE:
                    cuts.append(time[0])
                cadence = own
        return [self._between(*ends) for ends in pairwise([*cuts, np.inf])]

    def _between(self, start: float, stop: float) -> Self:
        rows = slice(*np.searchsorted(self.time, [start, stop]))
        return replace(
            self,
            time=self.time[rows],
            flux=self.flux[rows],
            error=None if self.error is None else self.error[rows],
            flagged=self.flagged[rows],
            dropped=self.dropped[(start <= self.dropped) & (self.dropped < stop)],
        )
