"""Where a catalogue comes from: a file, or a download."""

import os
from pathlib import Path
from typing import Annotated

import pydantic

import exolab
from exolab import InputError, nasa
from exolab.downloads import download
from exolab_esi.catalogue import columns
from exolab_esi.catalogue.reading import Catalogue, parse_catalogue

PHL_ADDRESS = "https://www.hpcf.upr.edu/~abel/phl/hwc/data/hwc.csv"

_MEASURED = (
    "pl_rade", "pl_insol", "pl_bmasse", "pl_orbper", "pl_orbsmax", "pl_orbeccen",
    "st_lum", "st_teff", "st_rad", "st_mass",
)  # fmt: skip
_NASA_COLUMNS = (
    "pl_name", "hostname", "discoverymethod", "pl_bmassprov", "pl_controv_flag",
    *(name + suffix for name in _MEASURED for suffix in ("", "err1", "err2", "lim")),
)  # fmt: skip


def read_catalogue(source: str | Path, *, refresh: bool = False) -> Catalogue:
    """Read a file of planets, or download the current catalogue.

    Args:
        source: A PHL edition, a NASA export or a table with a `name` column. Or "nasa" for the
            Exoplanet Archive's PSCompPars, or "phl" for the Habitable Worlds Catalog.
        refresh: Download even if the cached copy is less than a day old.

    Raises:
        InputError: The file is missing, or cannot be read in just one way.
        DownloadError: The server did not give a catalogue that can be ranked.
    """
    return parse_catalogue(locate(source, refresh=refresh))


def locate(source: str | Path, *, refresh: bool = False) -> Path:
    """The file of the current catalogue for "nasa" or "phl". Anything else is a path."""
    if source == "nasa":
        return nasa.query(_NASA_COLUMNS, refresh=refresh, check=_check)
    if source == "phl":
        address = os.environ.get("EXOLAB_PHL_URL") or PHL_ADDRESS
        return download(address, _check, refresh=refresh)
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {path}. Give a catalogue's file, 'nasa' or 'phl'.")
    return path


def _check(path: Path) -> None:
    columns.require_for_formula(parse_catalogue(path).table)


def _located(source: object) -> object:
    return locate(source) if isinstance(source, str | Path) else source


CatalogueFile = Annotated[exolab.InputFile, pydantic.BeforeValidator(_located)]
"""A download is stored as the file that it gave, so its hash is recorded like any input's."""
