"""Time systems. Each is the barycentric Julian date less some zero."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import numpy as np
import pydantic

from exolab import FloatArray, InputError

if TYPE_CHECKING:
    from exolab_vet.lightcurve import LightCurve

ZEROS = {"bjd": 0.0, "bkjd": 2454833.0, "btjd": 2457000.0, "rjd": 2400000.0, "mjd": 2400000.5}
FULL_DATE = 2_000_000
"""Any later time is a full Julian date."""
LONGEST_CAMPAIGN = 15_000
_CHOICES = f"{', '.join(ZEROS)}, or the BJD at which the time is 0"


def zero_of(system: str | float) -> float:
    try:
        zero = ZEROS[name] if (name := str(system).lower()) in ZEROS else float(system)
    except ValueError:
        zero = np.nan
    if not (zero == 0 or FULL_DATE < zero < 2 * FULL_DATE):
        raise ValueError(f"should be {_CHOICES}, not {system!r:.40}")
    return zero


def _checked(system: str | float) -> str | float:
    zero_of(system)
    return system


TimeSystem = Annotated[str | float, pydantic.AfterValidator(_checked)]


def stated_zero(time: FloatArray, label: str) -> float | None:
    """What the size of finite times, or their column's name and unit, leave no doubt about."""
    if np.median(time) > FULL_DATE:
        return 0.0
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
    zeros = [
        zero_of(system) if curve.time_zero is None and system is not None else curve.time_zero
        for curve, system in zip(curves, systems, strict=True)
    ]
    # One system for all files is meant for those that state none, if there are any.
    if all(curve.time_zero is not None for curve in curves):
        for curve, system in zip(curves, systems, strict=True):
            if system is not None and zero_of(system) != curve.time_zero:
                raise InputError(
                    f"{curve.path} has time 0 at BJD {curve.time_zero}, which is not {system}. "
                    "Leave out --time-system."
                )
    own = 0.0 if epoch > FULL_DATE else None if epoch_system is None else zero_of(epoch_system)
    known = [zero for zero in zeros if zero is not None]
    if len(known) < len(zeros):
        span = np.ptp([curve.time[0] for curve in curves])
        if own is None and not known and span < LONGEST_CAMPAIGN:
            return [0.0] * len(curves), None
        silent = curves[zeros.index(None)]
        raise InputError(
            f"{silent.path} does not say in which system its times ({silent.time[0]:.2f} to "
            f"{silent.time[-1]:.2f}) are, so they cannot be matched with the "
            f"{'other files' if own is None else 'epoch'}. Give --time-system ({_CHOICES}), once "
            "for all files or once for each."
        )
    if own is None:
        if len(offsets := set(known) - {0}) != 1:
            raise InputError(
                f"The epoch {epoch} is no full BJD, and the files do not show which system it is "
                f"in. Give --epoch-system ({_CHOICES})."
            )
        own = offsets.pop()
    return [zero - own for zero in known], own


def converted(epoch: float, zero: float | None) -> float:
    """A further epoch, which is in the target's system unless it is a full BJD."""
    if epoch < FULL_DATE:
        return epoch
    if zero is None:
        raise InputError(
            f"A sibling's epoch, {epoch}, is a full BJD, but the files do not say in which system "
            f"their times are. Give --time-system ({_CHOICES})."
        )
    return epoch - zero
