"""Plain arrays from what users hold: lists, quantities, astropy times and masked columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exolab.errors import InputError
from exolab.units import in_days, in_unit

_EARLIEST_JULIAN_DATE = 2e6


def days(values: Any, name: str) -> NDArray[np.float64]:
    """Times or spans in days, with NaN where they are masked. Dates become Julian dates."""
    return _plain(in_days(values, name), name)


def fractions(values: Any, name: str) -> NDArray[np.float64]:
    """Fluxes or errors, with ppm and per cent converted, and NaN where they are masked."""
    return _plain(in_unit(values, "", name), name)


def _plain(values: Any, name: str) -> NDArray[np.float64]:
    try:
        if hasattr(values, "filled"):
            values = values.astype(np.float64).filled(np.nan)
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} should be an array of numbers: {error}") from None


def require_same_zero(time: Any, epoch: Any, name: str) -> None:
    """Dates become Julian dates, so an epoch in BKJD or the like would miss every transit."""
    kind = getattr(getattr(time, "dtype", None), "kind", None)
    if (kind == "M" or hasattr(type(time), "sidereal_time")) and np.any(
        epoch < _EARLIEST_JULIAN_DATE
    ):
        raise InputError(
            f"time holds dates, so {name} must be a date too, or a full Julian date, "
            f"not {np.nanmin(epoch):g}."
        )
