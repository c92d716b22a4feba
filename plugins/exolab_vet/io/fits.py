"""Light curves in the FITS layout of Kepler, K2 and TESS, compressed or not."""

import io
import lzma
import warnings
import zlib
from pathlib import Path
from typing import Any

from astropy.io import fits
from astropy.utils.data import get_readable_fileobj

from exolab import InputError
from exolab.tables import MAX_BYTES
from exolab_vet.io.columns import light_curve_of
from exolab_vet.io.light_curve import LightCurve

MAX_ROWS = 10_000_000
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, TypeError, KeyError, fits.VerifyError)


def read_fits(path: Path) -> LightCurve:
    """From the first binary table, with its own header and the primary one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            primary, table = _first_table(path)
            header = {key: unit.header[key] for unit in (table, primary) for key in unit.header}
            columns = {name.lower(): table.data[name] for name in table.columns.names}
    except InputError:
        raise
    except (*_DAMAGE, ValueError) as error:
        raise InputError(f"{path} is damaged or cut off ({error}). Download it again.") from None
    units = {column.name.lower(): column.unit or "" for column in table.columns}
    return light_curve_of(path, columns, units, header)


def _first_table(path: Path) -> tuple[Any, Any]:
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
    return units[0], table
