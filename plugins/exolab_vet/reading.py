"""Light curves from text tables, and from any file by its suffix."""

import re
from pathlib import Path

import numpy as np

from exolab import InputError, IntArray
from exolab.tables import Table, read_table
from exolab_vet.clocks import stated_zero
from exolab_vet.lightcurve import LightCurve

TIME_NAMES = (
    "time", "bjd", "bkjd", "btjd", "bjd_tdb", "time_bjd", "time_bkjd", "time_btjd", "jd", "hjd",
    "mjd", "t",
)  # fmt: skip
FLUX_NAMES = (
    "flux", "pdcsap_flux", "sap_flux", "normalized_flux", "normalised_flux", "norm_flux",
    "relative_flux", "rel_flux", "detrended_flux", "f",
)  # fmt: skip
QUALITY_NAMES = ("quality", "sap_quality")
_ERROR_WORDS = ("err", "error", "uncertainty", "unc", "sigma")
_ERROR_NAMES = (*(f"flux_{word}" for word in _ERROR_WORDS), "fluxerr", "ferr", *_ERROR_WORDS)
_TIME_LESS_OFFSET = re.compile(r"(time_)?[bh]?jd(_tdb)?_2_?4\d\d_?\d{3}")
_FITS_SUFFIXES = {".fits", ".fit", ".fts"}


def read_light_curve(path: str | Path) -> LightCurve:
    path = Path(path)
    if _FITS_SUFFIXES & {suffix.lower() for suffix in path.suffixes[-2:]}:
        from exolab_vet.fits import read_fits

        return read_fits(path)
    table = read_table(path, (*TIME_NAMES[:2], *FLUX_NAMES, *TIME_NAMES[2:], *_ERROR_NAMES))
    columns = _columns(table)
    time, flux, *errors = (table.numbers(column) for column in columns)
    if errors and (wrong := np.flatnonzero((errors[0] < 0) & np.isfinite(flux))).size:
        raise InputError(f"{path}, line {table.lines[wrong[0]]}: the error should be positive.")
    if errors and not table.header and set(errors[0].tolist()) == {0, 1}:
        raise InputError(f"{path}'s third column holds flags, not errors. Name the columns.")
    label = f"{table.header[columns[0]]} {table.units[columns[0]]}" if table.header else ""
    return LightCurve.of(
        time,
        flux,
        errors[0] if errors else None,
        _quality(table),
        path=path,
        mission="Kepler" if "sap_quality" in table.header else "",
        time_zero=stated_zero(time, label),
        flux_unit=table.units[columns[1]] if table.header else "",
    )


def _columns(table: Table) -> list[int]:
    """Where time, flux and, if there is one, the error are."""
    if not table.header:
        if table.width not in (2, 3):
            raise InputError(
                f"{table.path} has {table.width} columns and no header. Name them on the first "
                "line, calling these three time, flux and flux_err."
            )
        return list(range(table.width))
    time = table.find(*TIME_NAMES, *filter(_TIME_LESS_OFFSET.match, table.header))
    flux = table.find(*FLUX_NAMES)
    if time is None or flux is None:
        raise InputError(
            f"{table.path} has no column named {'time' if time is None else 'flux'}. "
            f"It has: {', '.join(table.header)}."
        )
    error = table.find(*(f"{table.header[flux]}_{word}" for word in _ERROR_WORDS), *_ERROR_NAMES)
    return [time, flux] if error is None else [time, flux, error]


def _quality(table: Table) -> IntArray | None:
    if (column := table.find(*QUALITY_NAMES)) is None:
        return None
    texts, rows = np.unique(table.texts(column), return_inverse=True)
    # lightkurve writes Kepler's flags in binary digits.
    if all(re.fullmatch("[01]{0,62}", text) for text in texts):
        return np.array([int(text or "0", 2) for text in texts], dtype=np.int64)[rows]
    return np.nan_to_num(table.numbers(column)).astype(np.int64)
