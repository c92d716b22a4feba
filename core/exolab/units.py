"""Plain numbers from values that carry a unit. Those that carry none pass unchanged."""

from datetime import timedelta
from typing import Any

import pydantic

from exolab.errors import InputError


def in_unit(value: Any, unit: Any, name: str) -> Any:
    """The number or array that an astropy quantity or column comes to in `unit`.

    `unit` is anything that astropy reads as one, and "" is a plain fraction, so that ppm and
    per cent convert. Masks are kept. A unit of another kind raises an InputError that names `name`.
    """
    # The `unit` of a pandas date is text, such as "ns".
    if not hasattr(getattr(value, "unit", None), "is_equivalent"):
        return value
    if not value.unit.is_equivalent(unit):
        wanted = f"a unit like {unit}" if str(unit) else "a plain fraction"
        raise InputError(f"{name} is in {value.unit or 'no unit'}, but should be {wanted}.")
    return value.unit.to(unit, 1.0) * value.value


def in_days(value: Any, name: str) -> Any:
    """Days from a quantity or a time span, and the full Julian date from an astropy Time."""
    if hasattr(value, "jd"):
        return value.jd
    if isinstance(value, timedelta):
        return value / timedelta(days=1)
    if getattr(getattr(value, "dtype", None), "kind", None) == "m":
        import numpy as np

        return np.asarray(value) / np.timedelta64(1, "D")
    return in_unit(value, "d", name)


def days_times(factor: float) -> pydantic.BeforeValidator:
    """For an option that is a time: `Annotated[float, days_times(24)]` holds hours."""

    def converted(value: Any) -> Any:
        days = in_days(value, "it")
        return value if days is value else factor * days

    return pydantic.BeforeValidator(converted)
