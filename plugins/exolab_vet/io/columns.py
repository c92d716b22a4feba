"""From named columns to a light curve, whatever the format: what names, units and flags mean."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from exolab import InputError, IntArray
from exolab_vet.io.light_curve import LightCurve
from exolab_vet.io.star import Star
from exolab_vet.io.time_systems import stated_zero, units_per_day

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
_TIME_LESS_OFFSET = re.compile(r"(time|(time_)?[bh]?jd(_tdb)?)_2_?4\d\d_?\d{3}")
_MISSIONS = {"kepler": "Kepler", "k2": "K2", "tess": "TESS"}
_BAD_QUALITY = {"Kepler": 1130799, "K2": 1130799, "TESS": 17087}
"""The quality bits that lightkurve drops by default. An unknown mission drops those of all."""
_SENSITIVITY_DROPOUT = {"Kepler": 1024, "K2": 1024}
_LETTER_FLAGS = {"": 0, "nan": 0, "g": 0, "good": 0, "ok": 0, "x": 1, "bad": 1}
_MARKED = 2**30
"""A quality bit that no mission uses."""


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


def light_curve_of(
    path: Path, columns: Mapping[str, Any], units: Mapping[str, str], header: Mapping[str, Any]
) -> LightCurve:
    """The usable rows of a file's columns, which is all that a format's reader must supply.

    `columns` are (n,) arrays by their names in lower case, and `units` holds any of their units.
    `header` may have the FITS keys of Kepler and TESS, which give the star and the time system.
    """
    names = find_columns(columns, path)
    time, flux = (np.asarray(columns[names[role]]) for role in ("time", "flux"))
    # astropy writes a Time as two numbers, whose sum is the Julian date.
    time = time.sum(axis=1) if time.shape[1:] == (2,) else time
    error = columns[names["error"]] if "error" in names else np.full(len(time), np.nan)
    if any(one.ndim != 1 or one.dtype.kind not in "iuf" for one in (time, flux, error)):
        raise InputError(f"{path} is no light curve: its time and flux need one number a row.")
    time, flux, error = np.array([time, flux, error], np.float64)
    time_unit = units.get(names["time"], "")
    time /= units_per_day(time_unit) or 1
    mission = str(header.get("MISSION") or header.get("TELESCOP") or "").strip()
    mission = _MISSIONS.get(mission.lower(), mission)
    quality = quality_bits(columns[names["quality"]] if "quality" in names else np.zeros(len(time)))
    is_bad = quality & _BAD_QUALITY.get(mission, _BAD_QUALITY["K2"] & _BAD_QUALITY["TESS"]) != 0
    jumps = np.sort(time[quality & _SENSITIVITY_DROPOUT.get(mission, 0) != 0])
    # Some programs fill lost cadences with zeros.
    is_lost = (flux == 0) & ~(flux[np.isfinite(flux)] < 0).any()
    has_error = np.isfinite(error) & (error > 0)
    is_usable = np.isfinite(time + flux) & ~is_bad & ~is_lost
    rows = np.flatnonzero(is_usable & has_error if has_error.any() else is_usable)
    if not rows.size:
        raise InputError(f"{path} has no unflagged row in which every number is given.")
    # A row that is there twice is one measurement, and would otherwise count as two.
    rows = rows[np.unique(time[rows] + 1j * flux[rows], return_index=True)[1]]
    return LightCurve(
        time=time[rows],
        flux=flux[rows],
        error=np.where(has_error, error, np.nan)[rows],
        segments=np.searchsorted(jumps, time[rows], side="right"),
        flagged=quality[rows] != 0,
        dropped=time[is_bad & np.isfinite(time)],
        files=[(time[rows[0]], path)],
        sample_count=rows.size,
        instrument=mission,
        star=Star.of_header(header, mission),
        time_zero=stated_zero(np.median(time[rows]), f"{names['time']} {time_unit}", header),
        flux_unit=units.get(names["flux"], ""),
    )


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
        return _LETTER_FLAGS.get(word, 0 if word == words[counts.argmax()] else _MARKED)

    return np.array([bits(word) for word in words], dtype=np.int64)[rows]
