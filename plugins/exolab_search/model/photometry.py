"""The samples of a light curve: checked, sorted, joined and binned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from exolab import FloatArray, InputError, arrays
from exolab.units import in_days, in_unit

BINS_PER_DURATION = 48
"""Bins this fine still resolve the ingress of a moon."""
LONG_EXPOSURE = 0.03
"""In days. An exposure up to this is believed whatever the sampling, for Kepler's is 0.02."""
FEWEST_FOR_A_CADENCE = 10
OTHER_CADENCE = 2.5
"""Steps that differ by this factor come from another observing mode, not from lost samples."""


@dataclass(frozen=True, kw_only=True)
class Photometry:
    """n samples of a star's flux, in order of time.

    The constructor takes its arrays on trust, and `checked` takes anything that a user may have.
    Indexing with a slice, a mask or row numbers gives those samples. A subclass lists its further
    (n,) arrays in `COLUMNS`, and they are then cut, joined, and binned by their maximum.
    """

    COLUMNS: ClassVar[tuple[str, ...]] = ("time", "flux", "error")

    time: FloatArray
    """(n,) days, at the middle of each exposure."""
    flux: FloatArray
    """(n,), 1 out of transit."""
    error: FloatArray
    """(n,), the standard deviation of the white noise, in the flux's unit."""
    exposure: float = 0.0
    """The days over which each sample averages the flux."""

    @classmethod
    def checked(
        cls, time: ArrayLike, flux: ArrayLike, error: ArrayLike, exposure: float | None = None
    ) -> Self:
        """The finite samples, sorted, with astropy's units converted. One error may stand for all.

        Unless given in days, the exposure is the step between samples.
        Raises `InputError` for arrays of unlike shapes, an error of 0 or less, and flux that does
        not lie around 1.
        """
        times = arrays.days(time, "time")
        # Flux that was divided by its level as a plain number still has the unit of its counts.
        unit = getattr(flux, "unit", None)
        unit = "" if unit is None or unit.is_equivalent("") else unit
        fluxes = arrays.fractions(in_unit(flux, unit, "flux"), "flux")
        errors = arrays.fractions(in_unit(error, unit, "error"), "error")
        if times.ndim != 1 or fluxes.shape != times.shape or errors.shape not in (times.shape, ()):
            raise InputError(
                "time, flux and error must be one-dimensional and of one length, but their shapes "
                f"are {times.shape}, {fluxes.shape} and {errors.shape}."
            )
        rows = np.array(np.broadcast_arrays(times, fluxes, errors))
        rows = rows[:, np.isfinite(rows).all(axis=0)]
        times, fluxes, errors = rows.take(np.argsort(rows[0], kind="stable"), axis=1)
        if not times.size:
            raise InputError("The light curve has no samples with a finite time, flux and error.")
        if (errors <= 0).any():
            raise InputError(f"Every error must be positive, but the least is {errors.min():g}.")
        if (typical := np.median(errors)) > 1:
            raise InputError(f"The errors must be in the flux's unit, but are about {typical:g}.")
        if not 0.5 < (level := np.median(fluxes)) < 1.5:
            raise InputError(f"The flux must be 1 out of transit, but its median is {level:g}.")
        samples = cls(time=times, flux=fluxes, error=errors)
        return samples.exposed(exposure, samples.cadence)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The samples of all parts, one after another, with the first part's other fields."""
        columns = {name: np.hstack([getattr(one, name) for one in parts]) for name in cls.COLUMNS}
        return replace(parts[0], **columns)  # type: ignore[arg-type]

    def __len__(self) -> int:
        return self.time.size

    def __getitem__(self, chosen: slice | np.ndarray) -> Self:
        return replace(self, **{name: getattr(self, name)[chosen] for name in self.COLUMNS})

    def exposed(self, exposure: float | None, cadence: float) -> Self:
        """With an exposure as a user gives it, for samples `cadence` days apart."""
        days = in_days(exposure, "The exposure")
        days = np.nan_to_num(cadence, posinf=0) if days is None else days
        if not (isinstance(days, int | float | np.number) and days >= 0):
            raise InputError(f"The exposure must be zero or more days, not {days}.")
        if days > max(2 * cadence, LONG_EXPOSURE):
            raise InputError(f"An exposure of {days:g} days outlasts the step between samples.")
        return replace(self, exposure=float(days))

    def shifted(self, days: float) -> Self:
        """With every time this much later."""
        return replace(self, time=self.time + days)

    @cached_property
    def cadence(self) -> float:
        """The usual days between samples. Steps that span a lost sample do not count."""
        if not (steps := (steps := np.diff(self.time))[steps > 0]).size:
            return np.inf
        return float(np.median(steps[steps < 1.5 * np.quantile(steps, 0.25, method="lower")]))

    def cadence_or(self, usual: float) -> float:
        """`usual`, unless there are enough samples to tell that theirs is plainly another."""
        is_alike = usual / OTHER_CADENCE < self.cadence < usual * OTHER_CADENCE
        return usual if is_alike or len(self) <= FEWEST_FOR_A_CADENCE else self.cadence

    def split_where_cadence_changes(self) -> list[Self]:
        """Its runs between the places where some steps all differ plainly from the next ones."""
        count = FEWEST_FOR_A_CADENCE
        if len(self) <= 2 * count:
            return [self]
        steps = sliding_window_view(np.diff(self.time), count)
        least, most = steps.min(axis=1), OTHER_CADENCE * steps.max(axis=1)
        changes = np.flatnonzero((least[:-count] > most[count:]) | (least[count:] > most[:-count]))
        cuts = changes[np.diff(changes, prepend=-count - 1) > count] + count + 1
        return [self[rows] for rows in np.split(np.arange(len(self)), cuts)]

    def binned(self, duration: float, usual: float = 0.0) -> tuple[Self, Any]:
        """Inverse-variance means in bins of whole cadences, for a transit of this many days.

        Also gives the first row of each bin, or None if a bin would hold under two cadences and
        the samples stay as they are. The new exposure has the variance in time of a bin's samples.
        """
        cadence = self.cadence_or(usual) if usual else self.cadence
        if (count := int(duration / BINS_PER_DURATION / cadence)) < 2:
            return self, None
        bins = np.floor(((self.time - self.time[0]) / cadence + 0.5) / count)
        starts, weight = np.flatnonzero(np.diff(bins, prepend=-1)), self.error**-2
        total, time, flux = (np.add.reduceat(weight * x, starts) for x in (1, self.time, self.flux))
        exposure = float(np.sqrt((count**2 - 1) * cadence**2 + self.exposure**2))
        means = {"time": time / total, "flux": flux / total, "error": total**-0.5}
        flags = {key: np.maximum.reduceat(getattr(self, key), starts) for key in self.COLUMNS[3:]}
        return replace(self, **means, **flags, exposure=exposure), starts
