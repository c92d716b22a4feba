"""Which columns make a light curve, whatever the format, and what their units and flags mean."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from exolab import InputError, IntArray

TIME_NAMES = (
    "time", "bjd", "bkjd", "btjd", "bjd_tdb", "time_bjd", "time_bkjd", "time_btjd", "jd", "hjd",
    "mjd", "t",
)  # fmt: skip
FLUX_NAMES = (
    "flux", "pdcsap_flux", "sap_flux", "normalized_flux", "normalised_flux", "norm_flux",
    "relative_flux", "rel_flux", "detrended_flux", "f",
)  # fmt: skip
_ERROR_WORDS = ("err", "error", "uncertainty", "unc", "sigma")
ERROR_NAMES = (*(f"flux_{word}" for word in _ERROR_WORDS), "fluxerr", "ferr", *_ERROR_WORDS)
_TIME_LESS_OFFSET = re.compile(r"(time_)?[bh]?jd(_tdb)?_2_?4\d\d_?\d{3}")
_UNITS_PER_DAY = {"d|days?": 1, "h|hrs?|hours?": 24, "min(ute)?s?": 1440, "s|sec(ond)?s?": 86400}
_GOOD_FLAGS, _BAD_FLAGS = ("", "nan", "g", "good", "ok"), ("x", "bad")
_DROPPED, _MARKED = 1, 2**30
"""Quality bits: one that every mission drops, and one that none uses."""


def find_columns(names: Collection[str], source: object) -> dict[str, str]:
    """The names of the `time` and `flux` columns, and of any `error` and `quality` column."""

    def first(*candidates: str) -> str:
        return next((name for name in candidates if name in names), "")

    time, flux = first(*TIME_NAMES, *filter(_TIME_LESS_OFFSET.match, names)), first(*FLUX_NAMES)
    if not (time and flux):
        missing = "flux" if time else "time"
        raise InputError(f"{source} has no column named {missing}. It has: {', '.join(names)}.")
    error = first(*(f"{flux}_{word}" for word in _ERROR_WORDS), *ERROR_NAMES)
    found = {"time": time, "flux": flux, "error": error, "quality": first("quality", "sap_quality")}
    return {role: name for role, name in found.items() if name}


def units_per_day(unit: str) -> int | None:
    """None if the text is no unit of time."""
    return next((n for key, n in _UNITS_PER_DAY.items() if re.fullmatch(key, unit.lower())), None)


def quality_bits(flags: ArrayLike) -> IntArray:
    """From numbers, binary digits or letters. Of unknown letters, the commonest means no flag."""
    if (flags := np.asarray(flags)).dtype.kind in "biuf":
        return np.nan_to_num(flags, posinf=0, neginf=0).astype(np.int64)
    words = np.strings.lower(np.strings.strip(flags.astype(str)))
    words, rows, counts = np.unique(words, return_inverse=True, return_counts=True)
    # lightkurve writes Kepler's flags in binary digits.
    is_binary = all(re.fullmatch("[01]{0,62}", word) for word in words)

    def bits(word: str) -> int:
        if number := re.fullmatch("([01]+)" if is_binary else r"(-?\d{1,18})([.,]0*)?", word):
            return int(number[1], 2 if is_binary else 10)
        if word in _BAD_FLAGS:
            return _DROPPED
        return 0 if word in (*_GOOD_FLAGS, words[counts.argmax()]) else _MARKED

    return np.array([bits(word) for word in words], dtype=np.int64)[rows]
