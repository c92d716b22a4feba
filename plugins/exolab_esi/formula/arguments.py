"""Plain numbers in the formulae's units, from arguments that may carry their own."""

from typing import Any

import numpy as np

from exolab import FloatArray, InputError
from exolab.units import in_unit

EARTH_RADIUS = "earthRad"
EARTH_FLUX = "1361 W / m2"
"""The IAU's nominal solar irradiance."""


def numbers(value: Any, unit: str, name: str) -> FloatArray:
    """Floats in `unit`, with NaN for what was masked. A number without a unit is in it already.

    A pandas Series stays one. A unit of another kind is an InputError that names `name`.
    """
    is_ratio = getattr(getattr(value, "unit", None), "physical_type", None) == "dimensionless"
    plain = in_unit(value, "" if is_ratio else unit, name)
    try:
        floats = np.multiply(plain, 1.0).astype(np.float64)
    except TypeError, ValueError:
        raise InputError(f"{name} should be numbers, with NaN for any that is unknown.") from None
    filled: FloatArray = floats.filled(np.nan) if hasattr(floats, "filled") else floats
    return filled
