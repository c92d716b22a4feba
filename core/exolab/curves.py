"""The records that carry light curves. Times are in days, and flux is 1 out of transit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exolab.arrays import days, fractions, require_same_zero
from exolab.unknown import Unknown

FloatArray = NDArray[np.float64]
BoolArray = NDArray[np.bool_]
IntArray = NDArray[np.int64]

GAUSSIAN_SIGMA_PER_MAD = 1.482602218505602


@dataclass(frozen=True, kw_only=True)
class Window:
    """Where the transits lie in a simulator's full-length curves, counted in samples.

    Cutting curves to it keeps 2 `reach` + 1 samples around each of the `centres`. It is the same
    for every curve of a simulator, so it tells a detector nothing about any one of them.
    """

    cadence: float
    """The days from one sample to the next."""
    sample_count: int
    """The length of a curve before any cut."""
    centres: tuple[int, ...]
    """The index of the sample at each mid-transit."""
    reach: int
    """How many samples on each side of a centre can hold signal."""

    @cached_property
    def indices(self) -> IntArray:
        """(transits × (2 reach + 1),): the samples that a cut keeps, transit after transit."""
        return np.add.outer(self.centres, np.arange(-self.reach, self.reach + 1)).ravel()


@dataclass(frozen=True, kw_only=True)
class Curves:
    """What an observer has of m light curves of n samples. The arrays may be read-only views.

    Times are in days, and the flux is 1 out of transit. The planet's catalogue ephemeris puts its
    transits at `epoch` + k `period`. Labels and true parameters travel apart, in `Truth`.

    Make one with `from_arrays`. `curves[rows]` gives some of the curves, and
    `dataclasses.replace(curves, flux=...)` a changed copy.
    """

    time: FloatArray
    """(m, n)"""
    flux: FloatArray
    """(m, n), finite everywhere: a gap holds 1."""
    error: FloatArray
    """(m, n), the standard deviation of the flux."""
    mask: BoolArray
    """(m, n), true in gaps."""
    exposure: float
    """The days over which each flux is a mean, centred on its time. 0 is an instant."""
    period: FloatArray
    """(m,), from the catalogue, like `epoch` and `duration`."""
    epoch: FloatArray
    """(m,), a time of mid-transit."""
    duration: FloatArray
    """(m,), the days from the planet's first to its last contact."""
    sample_count: int
    """How many samples each curve had before any cut to windows."""

    @classmethod
    def from_arrays(
        cls,
        time: ArrayLike,
        flux: ArrayLike,
        error: ArrayLike | None = None,
        *,
        period: ArrayLike,
        epoch: ArrayLike,
        duration: ArrayLike,
        exposure: float = 0.0,
        sample_count: int | None = None,
    ) -> Self:
        """Broadcast everything against `flux`, and convert any astropy units.

        A sample whose time, flux or error is masked or not finite becomes a gap, and gets finite
        values.

        Args:
            time: (n,) or (m, n), in days.
            flux: (n,) or (m, n), around 1.
            error: The flux's standard deviation, in any shape that broadcasts to it. A curve that
                has none gets its `scatter`.
            period: In days, one number or (m,), like `epoch` and `duration`.
            epoch: A time of mid-transit, with the zero point of `time`.
            duration: From first to last contact.
            exposure: The days over which each flux is a mean. 0 says that it is an instant's.
            sample_count: The full length, if these curves are already cut to windows.
        """
        values, times = np.atleast_2d(fractions(flux, "flux")), days(time, "time")
        mask = ~np.isfinite(values)
        if not np.isfinite(times).all():
            mask |= ~np.isfinite(times)
            times = np.apply_along_axis(_continued, -1, np.atleast_1d(times))
        errors = fractions(np.nan if error is None else error, "error")
        if not np.isfinite(errors).all():
            errors, lacking = _completed(np.atleast_2d(errors), values, mask)
            mask |= lacking

        def per_curve(array: Any, name: str) -> Any:
            is_unknown = isinstance(array, Unknown)
            return array if is_unknown else np.broadcast_to(days(array, name), len(values))

        epochs = per_curve(epoch, "epoch")
        require_same_zero(time, epochs, "epoch")
        return cls(
            time=np.broadcast_to(times, values.shape),
            flux=np.where(mask, 1.0, values) if mask.any() else values,
            error=np.broadcast_to(errors, values.shape),
            mask=mask,
            exposure=float(days(exposure, "exposure")),
            period=per_curve(period, "period"),
            epoch=epochs,
            duration=per_curve(duration, "duration"),
            sample_count=sample_count or values.shape[1],
        )

    def __len__(self) -> int:
        return len(self.flux)

    def __getitem__(self, rows: int | slice | IntArray | BoolArray) -> Self:
        """Some of the curves. One index gives a record of one curve."""
        if isinstance(rows, int | np.integer):
            start = range(len(self))[rows]
            rows = slice(start, start + 1)
        names = ("time", "flux", "error", "mask", "period", "epoch", "duration")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    def cut(self, window: Window) -> Self:
        """The samples of full-length curves that lie in the window: (m, len(window.indices)).

        They keep their errors and their `sample_count`, which a BIC still needs.
        """
        return self.at(window.indices)

    def at(self, samples: IntArray) -> Self:
        """The same (k,) samples of every curve, so that the arrays become (m, k)."""
        names = ("time", "flux", "error", "mask")
        return replace(self, **{name: getattr(self, name)[:, samples] for name in names})

    def observed(self, row: int = 0) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Time (days), flux and error of one curve, without its gaps. Each is (samples,)."""
        seen = ~self.mask[row]
        return self.time[row, seen], self.flux[row, seen], self.error[row, seen]


@dataclass(frozen=True, kw_only=True)
class Truth:
    """What only training and evaluation may know of m curves."""

    has_moon: BoolArray
    """(m,)"""
    parameters: Mapping[str, FloatArray]
    """(m,) each, NaN where a curve has no such parameter.

    Evaluation bins its results by `moon_radius` (stellar radii) and `noise`, where they exist.
    """


def scatter(flux: FloatArray) -> FloatArray:
    """The white noise along the last axis, from the steps between neighbours: (..., n) → (...).

        σ = 1.4826 · median |f[i + 1] − f[i]| / √2

    A step has twice a sample's variance, and the factor turns a Gaussian's median absolute
    deviation into its σ. Transits, trends and outliers barely move that median. NaN is skipped.
    """
    steps = np.abs(np.diff(flux, axis=-1))
    median = np.median if np.isfinite(steps).all() else np.nanmedian
    return np.asarray(median(steps, axis=-1) * GAUSSIAN_SIGMA_PER_MAD / np.sqrt(2))


def _continued(time: FloatArray) -> FloatArray:
    """Each missing time goes on from the nearest known one, by the typical step."""
    places, known = np.arange(len(time)), np.flatnonzero(np.isfinite(time))
    if len(known) < 2:
        return np.full(len(time), time[known].sum())
    step = np.median(np.diff(time[known]) / np.diff(known))
    nearest = known[np.rint(np.interp(places, known, np.arange(len(known)))).astype(np.int64)]
    return np.asarray(time[nearest] + step * (places - nearest))


def _completed(
    error: FloatArray, flux: FloatArray, mask: BoolArray
) -> tuple[FloatArray, BoolArray]:
    """Errors for every sample, and which samples lacked one although others of their curve did not.

    Those get their curve's mean error. A curve with nothing to measure gets 0.
    """
    error = np.broadcast_to(error, (len(flux), error.shape[1]))
    known = np.isfinite(error)
    count = known.sum(axis=1, keepdims=True)
    typical = error.sum(axis=1, keepdims=True, where=known) / np.maximum(count, 1)
    rows = (count[:, 0] == 0) & np.any(~mask[:, 1:] & ~mask[:, :-1], axis=1)
    if rows.any():
        seen = np.where(mask, np.nan, flux) if mask.any() else flux
        typical[rows, 0] = scatter(seen if rows.all() else seen[rows])
    return np.where(known, error, typical), ~known & (count > 0)
