"""Light curves that are held in memory, saved as files that a run can name and store."""

import hashlib
import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from astropy.io import fits
from astropy.table import Table

import exolab
from exolab import FloatArray, InputError
from exolab.tables import column_name
from exolab.units import in_days, in_unit
from exolab_vet.clocks import ZEROS
from exolab_vet.columns import find_columns, quality_bits, units_per_day
from exolab_vet.star import HEADER_KEYS


def saved(curve: Any) -> Path:
    """A data frame, an astropy table, or anything with a lightkurve object's attributes."""
    titles = {column_name(title): (title, column) for title, column in _columns(curve).items()}
    names = find_columns(titles, f"The {type(curve).__name__}")
    columns = {role: titles[name][1] for role, name in names.items()}
    time, flux_unit = columns["time"], getattr(columns["flux"], "unit", None)
    time_unit = f"{titles[names['time']][0]} {getattr(time, 'unit', '')}".lower()
    days = _plain(in_days(time, "time"))
    # The dates of an astropy Time are Julian whatever its format, and lightkurve's are barycentric.
    if getattr(time, "format", None) in ("bkjd", "btjd"):
        days, time_unit = days - ZEROS[time.format], time.format
    days /= units_per_day(_unit_in(titles[names["time"]][0])) or 1
    table = Table({"TIME": days, "FLUX": _plain(columns["flux"])})
    if (error := columns.get("error")) is not None:
        table["FLUX_ERR"] = _plain(
            error if flux_unit is None else in_unit(error, flux_unit, "error")
        )
    if "quality" in columns:
        table["QUALITY"] = quality_bits(columns["quality"])
    unit, meta = fits.BinTableHDU(table.as_array()), getattr(curve, "meta", {})
    unit.columns["TIME"].unit = ascii(time_unit)
    unit.columns["FLUX"].unit = str(flux_unit or "") or _unit_in(titles[names["flux"]][0])
    keys = ("MISSION", "TELESCOP", *HEADER_KEYS)
    unit.header.update({k: meta[k] for k in keys if isinstance(meta.get(k), str | float | int)})
    content = io.BytesIO()
    unit.writeto(content)
    digest = hashlib.sha256(content.getvalue()).hexdigest()[:16]
    path = exolab.home_folder("light-curves") / f"{digest}.fits"
    with exolab.replacing(path) as draft:
        draft.write_bytes(content.getvalue())
    return path


def _columns(curve: Any) -> dict[str, Any]:
    if isinstance(curve, pd.Series):
        curve = curve.to_frame("flux")
    if isinstance(curve, pd.DataFrame):
        is_time = curve.index.name or curve.index.dtype.kind in "fMm"
        index = {str(curve.index.name or "t"): curve.index} if is_time else {}
        return index | {str(title): column for title, column in curve.items()}
    if isinstance(curve, Table):
        return dict(curve.columns)
    if not (hasattr(curve, "time") and hasattr(curve, "flux")):
        raise InputError(f"{curve!r:.80} is neither a file nor a light curve with time and flux.")
    names = ("time", "flux", "flux_err", "quality")
    return {name: column for name in names if (column := getattr(curve, name, None)) is not None}


def _unit_in(title: str) -> str:
    return title.replace("[", "(").partition("(")[2].strip(" )]")


def _plain(column: Any) -> FloatArray:
    values = np.array(getattr(column, "unmasked", column), dtype=np.float64)
    mask = getattr(column, "mask", None)
    return np.where(mask, np.nan, values) if isinstance(mask, np.ndarray) else values
