"""Light curves from text tables, and from any file by its suffix."""

from pathlib import Path

import numpy as np

from exolab import InputError
from exolab.tables import read_table
from exolab_vet.columns import (
    ERROR_NAMES,
    FLUX_NAMES,
    TIME_NAMES,
    find_columns,
    quality_bits,
    units_per_day,
)
from exolab_vet.lightcurve import LightCurve

_FITS_SUFFIXES = {".fits", ".fit", ".fts"}


def read_light_curve(path: str | Path) -> LightCurve:
    path = Path(path)
    if _FITS_SUFFIXES & {suffix.lower() for suffix in path.suffixes[-2:]}:
        from exolab_vet.fits import read_fits

        return read_fits(path)
    table = read_table(path, (*TIME_NAMES[:2], *FLUX_NAMES, *TIME_NAMES[2:], *ERROR_NAMES))
    if not table.header and table.width not in (2, 3):
        raise InputError(
            f"{path} has {table.width} columns and no header. Name them on the first line, "
            "calling these three time, flux and flux_err."
        )
    header = table.header or ["time", "flux", "error"][: table.width]
    names = find_columns(header, path)
    at = {role: table.find(name) or header.index(name) for role, name in names.items()}
    time, flux = table.numbers(at["time"]), table.numbers(at["flux"])
    error = table.numbers(at["error"]) if "error" in at else None
    if error is not None:
        if (wrong := np.flatnonzero((error < 0) & np.isfinite(error + flux))).size:
            raise InputError(f"{path}, line {table.lines[wrong[0]]}: the error should be positive.")
        if not table.header and set(error.tolist()) == {0, 1}:
            raise InputError(f"{path}'s third column holds flags, not errors. Name the columns.")
    units = dict(zip(table.header, table.units, strict=True))
    time_unit = units.get(names["time"], "")
    return LightCurve.of(
        time / (units_per_day(time_unit) or 1),
        flux,
        error,
        quality_bits(table.texts(at["quality"])) if "quality" in at else None,
        f"{names['time']} {time_unit}",
        path=path,
        mission="Kepler" if "sap_quality" in header else "",
        flux_unit=units.get(names["flux"], ""),
    )
