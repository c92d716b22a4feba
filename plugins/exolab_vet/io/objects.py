"""Light curves that are held in memory, saved as files that a run can name and store."""

import hashlib
import io
from pathlib import Path
from typing import Any

import pandas as pd
from astropy.io import fits
from astropy.table import Table

import exolab
from exolab import InputError, arrays
from exolab.tables import column_name
from exolab.units import in_days, in_unit
from exolab_vet.io.columns import find_columns, quality_bits
from exolab_vet.io.star import HEADER_KEYS
from exolab_vet.io.time_systems import ZEROS, units_per_day


def saved(curve: Any) -> Path:
    """A FITS file in exolab's home, named by its content, that holds this light curve.

    `curve` is a data frame, an astropy table, or anything with a lightkurve object's attributes.
    """
    given = _columns(curve)
    by_name = {column_name(title): title for title in given}
    names = find_columns(by_name, f"The {type(curve).__name__}")
    titles = {role: by_name[name] for role, name in names.items()}
    columns = {role: given[title] for role, title in titles.items()}
    time, flux = columns["time"], columns["flux"]
    days = arrays.days(time, "time")
    if in_days(time, "time") is time:
        days = days / (units_per_day(_unit_in(titles["time"])) or 1)
    label, flux_unit = f"{titles['time']} {getattr(time, 'unit', '')}", getattr(flux, "unit", None)
    # The dates of an astropy Time are Julian whatever its format, and lightkurve's are barycentric.
    if (system := getattr(time, "format", None)) in ("bkjd", "btjd"):
        days, label = days - ZEROS[system], system
    table = Table({"TIME": days, "FLUX": arrays.fractions(getattr(flux, "value", flux), "flux")})
    if (error := columns.get("error")) is not None:
        error = error if flux_unit is None else in_unit(error, flux_unit, "error")
        table["FLUX_ERR"] = arrays.fractions(getattr(error, "value", error), "error")
    if "quality" in columns:
        table["QUALITY"] = quality_bits(columns["quality"])
    unit, meta = fits.BinTableHDU(table.as_array()), getattr(curve, "meta", {})
    unit.columns["TIME"].unit = ascii(label.lower())
    unit.columns["FLUX"].unit = str(flux_unit or "") or _unit_in(titles["flux"])
    keys = ("MISSION", "TELESCOP", *HEADER_KEYS)
    unit.header.update({k: meta[k] for k in keys if isinstance(meta.get(k), str | float | int)})
    content = io.BytesIO()
    unit.writeto(content)
    digest = hashlib.sha256(content.getvalue()).hexdigest()[:16]
    path = exolab.home_folder("light-curves") / f"{digest}.fits"
    with exolab.replacing(path) as draft:
        draft.write_bytes(content.getvalue())
    return path


def _columns(curve: Any) -> dict[Any, Any]:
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
