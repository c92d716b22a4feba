"""A light curve with its catalogue ephemeris, checked and sorted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from exolab import FloatArray, InputError
from exolab.units import in_days, in_unit

FEWEST_FOR_A_CADENCE = 10
OTHER_CADENCE = 2.5
LONGEST_DURATION = 1 / 3
"""As a share of the period. A planet that transits for this long all but touches its star."""
LOWEST_DENSITY = 1e-3
"""Of the Sun's: a red giant of ten solar radii."""
SOLAR_DISTANCE = 4.208
"""In solar radii, of an orbit of one day around the Sun."""


@dataclass(frozen=True, kw_only=True)
class Ephemeris:
    period: float
    epoch: float
    duration: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, in_days(value, f"The {name}"))
        if not (isinstance(self.epoch, Real) and np.isfinite(self.epoch)):
            raise InputError(f"The epoch must be a finite number of days, not {self.epoch}.")
        for name, value in (("period", self.period), ("duration", self.duration)):
            if not (isinstance(value, Real) and 0 < value < np.inf):
                raise InputError(f"The {name} must be a positive number of days, not {value}.")
        share = self.duration / self.period
        density = (1 / (np.pi * share * SOLAR_DISTANCE)) ** 3 / self.period**2
        if share > LONGEST_DURATION or density < LOWEST_DENSITY:
            raise InputError(
                f"A transit of {self.duration:g} days is too long for a period of {self.period:g} "
                f"days. If the duration is in hours, it is {self.duration / 24:.4g} days."
            )

    def locate(self, time: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The number of the transit nearest to each time, and the time since its middle."""
        number = np.round((time - self.epoch) / self.period)
        return number, time - self.epoch - number * self.period

    def windows(self, time: FloatArray, reach: float) -> list[slice]:
        """The runs of sorted times that lie within `reach` of each mid-transit."""
        numbers, offsets = self.locate(time)
        near = np.flatnonzero(np.abs(offsets) <= reach)
        runs = np.split(near, np.flatnonzero(np.diff(numbers[near])) + 1)
        return [slice(run[0], run[-1] + 1) for run in runs if run.size]


@dataclass(frozen=True, kw_only=True)
class Photometry:
    time: FloatArray
    flux: FloatArray
    error: FloatArray
    exposure: float

    @classmethod
    def checked(cls, time: ArrayLike, flux: ArrayLike, error: ArrayLike) -> Self:
        """The finite samples in order of time, as instants. One error may stand for all."""
        times = _numbers("time", in_days(time, "time"))
        # Flux that was divided by its level as a plain number still has the unit of its counts.
        unit = getattr(flux, "unit", None)
        unit = "" if unit is None or unit.is_equivalent("") else unit
        fluxes = _numbers("flux", in_unit(flux, unit, "flux"))
        errors = _numbers("error", in_unit(error, unit, "error"))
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
        return cls(time=times, flux=fluxes, error=errors, exposure=0.0)

    @classmethod
    def joined(cls, parts: Sequence[Photometry]) -> Self:
        """With the first part's exposure."""
        names = ("time", "flux", "error")
        columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return cls(**columns, exposure=parts[0].exposure)

    def __len__(self) -> int:
        return self.time.size

    def __getitem__(self, chosen: slice | np.ndarray) -> Photometry:
        time, flux, error = self.time[chosen], self.flux[chosen], self.error[chosen]
        return Photometry(time=time, flux=flux, error=error, exposure=self.exposure)

    def shifted(self, days: float) -> Self:
        return replace(self, time=self.time + days)

    @property
    def cadence(self) -> float:
        return cadence_of(self.time)

    def bins(self, width: float, cadence: float) -> np.ndarray:
        """The first sample of each bin, which spans as many cadences as fit in `width`."""
        count = int(width / cadence)
        if count < 2:
            return np.arange(len(self))
        bins = np.floor(((self.time - self.time[0]) / cadence + 0.5) / count)
        return np.flatnonzero(np.diff(bins, prepend=-1))

    def binned(self, width: float, cadence: float) -> Photometry:
        """Weighted means over those bins."""
        if (count := int(width / cadence)) < 2:
            return self
        starts, weight = self.bins(width, cadence), self.error**-2
        total = np.add.reduceat(weight, starts)
        return Photometry(
            time=np.add.reduceat(weight * self.time, starts) / total,
            flux=np.add.reduceat(weight * self.flux, starts) / total,
            error=total**-0.5,
            exposure=float(np.sqrt((count**2 - 1) * cadence**2 + self.exposure**2)),
        )


def cadence_of(time: FloatArray) -> float:
    """The usual step between sorted times. Steps that span a lost sample do not count."""
    if not (steps := (steps := np.diff(time))[steps > 0]).size:
        return np.inf
    return float(np.median(steps[steps < 1.5 * np.quantile(steps, 0.25, method="lower")]))


def _numbers(name: str, values: ArrayLike) -> FloatArray:
    try:
        return np.asarray(np.ma.filled(np.ma.asarray(values, dtype=np.float64), np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}") from None
