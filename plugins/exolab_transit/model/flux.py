"""Light curves of a planet and its moon, and their χ². astropy units are converted."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from exolab import FloatArray, InputError
from exolab.arrays import days, fractions, require_same_zero
from exolab.units import in_days, in_unit
from exolab_transit.kernel import batches
from exolab_transit.kernel.threads import share_rows
from exolab_transit.model.bodies import (
    ECCENTRIC_NAMES,
    NO_MOON,
    PARAMETER_NAMES,
    Moon,
    Planet,
    circular_part,
)

_T0 = PARAMETER_NAMES.index("planet_t0")
# A call takes a few microseconds, so arrays of this very type skip the search for units.
_FLOATS = np.dtype(np.float64)
_TOLERANCE = 3e-7


def light_curve(
    time: ArrayLike, planet: Planet, moon: Moon | None = None, exposure: float = 0.0
) -> FloatArray:
    """The star's flux while a planet and its moon pass, in the model of Rodenbeck et al. 2018.

    The flux is 1 − ∫ I dA / ∫ I dA, the first integral of the brightness I being over what either
    body hides and the second over the whole star, so an overlap of the two counts once.

    `time` is in days, with the zero point of `planet.t0` and in any order and shape. The result has
    that shape, and is exactly 1 out of transit. With an `exposure` in days, each value is the mean
    over that span around its time. It is good to about 1 ppm, and to 0.01 ppm without an exposure.
    """
    row = _describe(planet, moon)
    times = _times(time, row)
    flux = np.empty((1, times.size))
    _fill_flux(times.ravel()[None], row[None], _checked(exposure), _TOLERANCE, flux)
    return flux.reshape(times.shape)


def light_curves(
    time: ArrayLike, parameters: ArrayLike, exposure: float = 0.0, *, tolerance: float = _TOLERANCE
) -> FloatArray:
    """(k, n) fluxes for (k, 14) `parameters`, at (n,) times for all or (k, n) times for each.

    This is `light_curve` for many systems, on every core if that pays. The columns are
    `PARAMETER_NAMES`, or the 18 `ECCENTRIC_NAMES`. `time` and `exposure` are in days. `tolerance`
    is the error in the flux that an exposure's mean may have: a larger one is faster.

    A moon with a radius and a mass ratio of 0 leaves the planet alone. An impossible row gives NaN,
    and `from_parameters` says what is wrong with it.
    """
    rows, exposure = _rows(parameters), _checked(exposure)
    times = np.ascontiguousarray(_times(time, rows))
    if times.shape[:-1] not in ((), (len(rows),)):
        raise InputError(f"time must have the shape (n,) or ({len(rows)}, n), not {times.shape}.")
    flux = np.empty((len(rows), times.shape[-1]))
    if times.ndim == 1 and len(rows) > 1 and not np.all(times[1:] >= times[:-1]):
        order = _order(times)
        flux[:, order] = light_curves(times[order], rows, exposure, tolerance=tolerance)
        return flux

    def work(part: slice) -> None:
        own = times[None] if times.ndim == 1 else times[part]
        _fill_flux(own, rows[part], exposure, tolerance, flux[part])

    share_rows(work, len(rows))
    return flux


def chi_squared(
    time: ArrayLike,
    flux: ArrayLike,
    error: ArrayLike,
    parameters: ArrayLike,
    exposure: float = 0.0,
    *,
    tolerance: float = _TOLERANCE,
) -> FloatArray:
    """(k,) sums of ((flux − model) / error)², for (k, 14) `parameters` and one light curve.

    For independent Gaussian errors, the log likelihood is −χ² / 2 and a constant. The model is that
    of `light_curves`, but is worked out only near transits and never stored.

    `time` (days), `flux` (1 out of transit) and `error` (the flux's standard deviation) are (n,),
    though `error` may be one number. `exposure` is in days. Samples that are masked or not finite,
    and errors of 0 or less, raise `InputError`. An impossible row gives infinity, as a sampler
    needs.
    """
    rows, exposure = _rows(parameters), _checked(exposure)
    data = _observations(_times(time, rows, masked=True), flux, error)
    result = np.empty(len(rows))

    def work(part: slice) -> None:
        nonlocal data
        if not batches.fill_chi_squared(*data, rows[part], exposure, tolerance, result[part]):
            data = _sorted(*data)
            if not batches.fill_chi_squared(*data, rows[part], exposure, tolerance, result[part]):
                raise InputError("χ² overflows: the errors are far too small for this flux.")

    share_rows(work, len(rows))
    return result


def sky_positions(time: ArrayLike, planet: Planet, moon: Moon | None = None) -> FloatArray:
    """(4, n): the planet's x and y, then the moon's, with the star at the origin.

    `time` is n times in days, and the positions are in stellar radii, so a body hides light while
    it is in front and x² + y² < (1 + radius)². The bodies transit toward positive x, and pass
    behind the star half an orbit later. Without a moon, its position is the planet's.
    """
    row = _describe(planet, moon)
    times = _times(time, row).flatten()
    _require_finite("time", times)
    positions = np.empty((4, len(times)))
    batches.fill_positions(times, row, positions)
    return positions


def _describe(planet: Planet, moon: Moon | None) -> FloatArray:
    if not (isinstance(planet, Planet) and (moon is None or isinstance(moon, Moon))):
        given = " and ".join(type(body).__name__ for body in (planet, moon))
        raise InputError(f"The times come before a Planet and a Moon or None, not {given}.")
    moon = moon or NO_MOON
    shapes = (planet.ecc, planet.omega, moon.ecc, moon.omega)
    return np.array(circular_part(planet, moon) + shapes, dtype=np.float64)


def _fill_flux(
    times: FloatArray, rows: FloatArray, exposure: float, tolerance: float, flux: FloatArray
) -> None:
    if not batches.fill_flux(times, rows, exposure, tolerance, flux):
        order = _order(times)
        batches.fill_flux(np.take_along_axis(times, order, -1), rows, exposure, tolerance, flux)
        np.put_along_axis(flux, order, flux.copy(), -1)


def _times(time: Any, rows: FloatArray, masked: bool = False) -> FloatArray:
    """In days. With `masked`, times that are masked become NaN."""
    if type(time) is np.ndarray and time.dtype is _FLOATS:
        return time
    require_same_zero(time, rows[..., _T0], "t0")
    return days(time, "time") if masked else np.asarray(in_days(time, "time"), dtype=np.float64)


def _checked(exposure: float) -> float:
    if type(exposure) is not float:
        exposure = float(in_days(exposure, "The exposure"))
    if not 0 <= exposure < math.inf:
        raise InputError(f"The exposure must be 0 or a positive number of days, not {exposure}.")
    return exposure


def _rows(parameters: ArrayLike) -> FloatArray:
    if type(parameters) is not np.ndarray:
        parameters = in_unit(parameters, "", "parameters")
    try:
        rows = np.ascontiguousarray(parameters, dtype=np.float64)
    except TypeError:
        raise InputError("parameters are rows of numbers, as to_parameters gives them.") from None
    if rows.ndim > 2 or rows.shape[-1] not in (len(PARAMETER_NAMES), len(ECCENTRIC_NAMES)):
        raise InputError(f"parameters must have the shape (k, 14) or (k, 18), not {rows.shape}.")
    return rows if rows.ndim == 2 else rows[None]


def _observations(
    time: ArrayLike, flux: ArrayLike, error: ArrayLike
) -> tuple[FloatArray, FloatArray, FloatArray]:
    if type(flux) is not np.ndarray:
        flux = fractions(flux, "flux")
    if type(error) not in (np.ndarray, float):
        error = fractions(error, "error")
    times = np.ascontiguousarray(time, dtype=np.float64)
    fluxes = np.ascontiguousarray(flux, dtype=np.float64)
    errors = np.ascontiguousarray(error, dtype=np.float64)
    if errors.shape == (1,):
        errors = np.full(times.shape, errors[0])
    if not (times.ndim == 1 and times.shape == fluxes.shape == errors.shape):
        shapes = f"{times.shape}, {fluxes.shape} and {np.shape(error)}"
        raise InputError(f"time, flux and error must all have one shape (n,), not {shapes}.")
    return times, fluxes, errors


def _sorted(
    time: FloatArray, flux: FloatArray, error: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    _require_finite("flux", flux)
    _require_finite("error", error)
    if np.any(error <= 0):
        raise InputError(f"Every error must be above 0, but one is {error.min()}.")
    order = _order(time)
    return time[order], flux[order], error[order]


def _order(time: FloatArray) -> np.ndarray:
    _require_finite("time", time)
    return np.argsort(time)


def _require_finite(name: str, values: FloatArray) -> None:
    if wrong := np.count_nonzero(~np.isfinite(values)):
        raise InputError(
            f"{name} holds NaN or infinity, or is masked, in {wrong} places. Drop those samples."
        )
