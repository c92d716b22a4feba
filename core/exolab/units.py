"""Plain numbers from values that carry a unit. Those that carry none pass unchanged."""

from datetime import timedelta
from typing import Any

import pydantic

from exolab.errors import InputError

UNIX_EPOCH = 2440587.5
"""As a Julian date."""


def in_unit(value: Any, unit: Any, name: str) -> Any:
    """What an astropy quantity, a column or a list of quantities comes to in `unit`.

    `unit` is anything that astropy reads as one, and "" is a plain fraction, so that ppm and
    per cent convert. Masks are kept. A unit of another kind raises an InputError that names `name`.
    """
    if _lists_units(value):
        return [in_unit(one, unit, name) for one in value]
    if (own := getattr(value, "unit", None)) is None:
        return value
    # The `unit` of a pandas date is text, and astropy keeps a label such as "BJD - 2454833" as one.
    if type(own).__name__ in ("str", "UnrecognizedUnit"):
        return value
    if not value.unit.is_equivalent(unit):
        wanted = f"a unit like {unit}" if str(unit) else "a plain fraction"
        raise InputError(f"{name} is in {value.unit or 'no unit'}, but should be {wanted}.")
    return value.unit.to(unit, 1.0) * value.value


def in_days(value: Any, name: str) -> Any:
    """Days from a quantity or a time span, and the full Julian date from a date or a Time.

    A Time stays in its own scale, such as UTC or TDB.
    """
    if _lists_units(value):
        return [in_days(one, name) for one in value]
    if hasattr(value, "jd"):
        return value.jd
    if isinstance(value, timedelta):
        return value / timedelta(days=1)
    if (kind := getattr(getattr(value, "dtype", None), "kind", None)) in ("m", "M"):
        import numpy as np

        since = np.asarray(value) if kind == "m" else np.asarray(value, "M8[us]").view("m8[us]")
        return since / np.timedelta64(1, "D") + (UNIX_EPOCH if kind == "M" else 0)
    return in_unit(value, "d", name)


def _lists_units(value: Any) -> bool:
    """NumPy would stack a list of quantities without their units."""
    return isinstance(value, list | tuple) and any(
        hasattr(one, "unit") or hasattr(one, "jd") for one in value
    )


def days_times(factor: float) -> pydantic.BeforeValidator:
    """For an option that is a time: `Annotated[float, days_times(24)]` holds hours."""

    def converted(value: Any) -> Any:
        days = in_days(value, "it")
        return value if days is value else factor * days

    return pydantic.BeforeValidator(converted)


def held_in(unit: str) -> pydantic.BeforeValidator:
    """For any other option with a unit: `Annotated[float, held_in("deg")]`."""
    return pydantic.BeforeValidator(lambda value: in_unit(value, unit, "it"))
