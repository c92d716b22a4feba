"""Time systems. Each is the barycentric Julian date less some zero."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
import pydantic

from exolab import InputError
from exolab_vet.io.light_curve import LightCurve
from exolab_vet.io.star import number_in

ZEROS = {"bjd": 0.0, "bkjd": 2454833.0, "btjd": 2457000.0, "rjd": 2400000.0, "mjd": 2400000.5}
FULL_DATE = 2_000_000
"""Any later time is a full Julian date."""
LONGEST_CAMPAIGN = 15_000
"""In days. Files that start further apart than this are in different systems."""
CHOICES = f"{', '.join(ZEROS)}, or the BJD at which the time is 0"
_UNITS_PER_DAY = {
    "yrs?|years?": 1 / 365.25, "d|days?": 1, "h|hrs?|hours?": 24, "min(ute)?s?": 1440, "ks": 86.4,
    "s|sec(ond)?s?": 86400, "ms": 8.64e7, "us": 8.64e10, "ns": 8.64e13,
}  # fmt: skip


def units_per_day(unit: str) -> float | None:
    """How many of this unit make a day. None if the text is no unit of time."""
    return next((n for key, n in _UNITS_PER_DAY.items() if re.fullmatch(key, unit.lower())), None)


def zero_of(system: str | float) -> float:
    """The BJD at which the time is 0 in a system, given by its name or as that BJD."""
    name = str(system).strip().lower()
    if name not in ZEROS and not re.fullmatch(r"(0|[23]\d{6})(\.\d*)?", name):
        raise ValueError(f"should be {CHOICES}, not {system!r:.40}")
    return float(ZEROS.get(name, name))


def _checked(system: str | float) -> str | float:
    zero_of(system)
    return system


TimeSystem = Annotated[str | float, pydantic.AfterValidator(_checked)]


def stated_zero(time: float, label: str, header: Mapping[str, Any]) -> float | None:
    """What a typical time, a FITS header, or a column's name and unit leave no doubt about."""
    if time > FULL_DATE:
        return 0.0
    if whole := number_in(header, "BJDREFI"):
        return whole + (number_in(header, "BJDREFF") or 0)
    if offset := re.search(r"24\d{5}(\.\d+)?", re.sub(r"(?<=\d)[,_ ](?=\d{3})", "", label)):
        return float(offset[0])
    return next((ZEROS[name] for name in ("bkjd", "btjd", "mjd") if name in label.lower()), None)


def reconcile(
    curves: Sequence[LightCurve],
    systems: Sequence[TimeSystem | None],
    epoch: float,
    epoch_system: TimeSystem | None,
) -> tuple[list[float], float | None]:
    """What to add to each file's times to put them in the epoch's system, and that one's zero."""
    zeros = [curve.time_zero for curve in curves]
    # One system for all files is meant for those that state none, if there are any.
    all_state = None not in zeros
    for index, (curve, system) in enumerate(zip(curves, systems, strict=True)):
        if system is not None and curve.time_zero is None:
            zeros[index] = zero_of(system)
        elif system is not None and all_state and zero_of(system) != curve.time_zero:
            raise InputError(
                f"{curve.path()} has time 0 at BJD {curve.time_zero}, which is not {system}. "
                "Leave out --time-system."
            )
    own = 0.0 if epoch > FULL_DATE else None if epoch_system is None else zero_of(epoch_system)
    known = [zero for zero in zeros if zero is not None]
    if len(known) < len(zeros):
        if own is None and not known and np.ptp([one.time[0] for one in curves]) < LONGEST_CAMPAIGN:
            return [0.0] * len(curves), None
        silent = curves[zeros.index(None)]
        raise InputError(
            f"{silent.path()} does not say in which system its times ({silent.time[0]:.2f} to "
            f"{silent.time[-1]:.2f}) are, so they cannot be matched with the "
            f"{'other files' if own is None else 'epoch'}. Give --time-system ({CHOICES}), once "
            "for all files or once for each."
        )
    if own is None and len(set(known) - {0}) != 1:
        raise InputError(
            f"The epoch {epoch} is no full BJD, and the files do not show which system it is in. "
            f"Give --epoch-system ({CHOICES})."
        )
    own = max(known) if own is None else own
    return [zero - own for zero in known], own
