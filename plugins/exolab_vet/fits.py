"""Light curves in the FITS layout of Kepler, K2 and TESS, compressed or not."""

import io
import lzma
import warnings
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import fits
from astropy.utils.data import get_readable_fileobj

from exolab import InputError
from exolab.tables import MAX_BYTES
from exolab_vet.columns import find_columns, quality_bits, units_per_day
from exolab_vet.lightcurve import MISSIONS, LightCurve
from exolab_vet.star import Star, number_in

MAX_ROWS = 10_000_000
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, TypeError, KeyError, fits.VerifyError)


def read_fits(path: Path) -> LightCurve:
    try:
        with warnings.catch_warnings(action="ignore"):
            header, table = _first_table(path)
            names = find_columns([name.lower() for name in table.columns.names], path)
            columns = {role: table.data[name] for role, name in names.items()}
    except InputError:
        raise
    except (*_DAMAGE, ValueError) as error:
        raise InputError(f"{path} is damaged or cut off ({error}). Download it again.") from None
    # astropy writes a Time as two numbers, whose sum is the Julian date.
    if columns["time"].shape[1:] == (2,):
        columns["time"] = columns["time"].sum(axis=1)
    quality = columns.pop("quality", None)
    if any(one.ndim != 1 or one.dtype.kind not in "iuf" for one in columns.values()):
        raise InputError(f"{path} is no light curve: its time and flux need one number a row.")
    time, flux, *error = (np.array(column, np.float64) for column in columns.values())
    time_unit, flux_unit = (table.columns[names[role]].unit or "" for role in ("time", "flux"))
    mission = str(header.get("MISSION") or header.get("TELESCOP") or "").strip()
    mission, whole = MISSIONS.get(mission.lower(), mission), number_in(header, "BJDREFI")
    return LightCurve.of(
        time / (units_per_day(time_unit) or 1),
        flux,
        error[0] if error else None,
        None if quality is None else quality_bits(quality),
        f"{names['time']} {time_unit}",
        path=path,
        mission=mission,
        star=Star.of_header(header, mission),
        time_zero=whole + (number_in(header, "BJDREFF") or 0) if whole else None,
        flux_unit=flux_unit,
    )


def _first_table(path: Path) -> tuple[dict[str, Any], Any]:
    """With its header, to which the primary header's keys are added."""
    with get_readable_fileobj(path, encoding="binary") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} expands to more than the limit of {MAX_BYTES // 10**6} MB.")
    if not content.startswith(b"SIMPLE"):
        raise OSError("it does not start as FITS files do")
    units = fits.open(io.BytesIO(content), disable_image_compression=True)
    table = next((unit for unit in units if isinstance(unit, fits.BinTableHDU)), None)
    if table is None or table.size > len(content):
        raise InputError(f"{path} holds no table, or is cut off. Download it again.")
    if table.header["NAXIS2"] > MAX_ROWS:
        raise InputError(f"{path} has more rows than the limit of {MAX_ROWS:,}.")
    return {key: unit.header[key] for unit in (table, units[0]) for key in unit.header}, table
