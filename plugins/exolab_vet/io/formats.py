"""Which reader takes which file."""

import pkgutil
from pathlib import Path

from exolab_vet.io.light_curve import LightCurve

READERS = {".fits": "fits:read_fits", ".fit": "fits:read_fits", ".fts": "fits:read_fits"}
"""By suffix: a function in this folder from a path to `columns.light_curve_of`'s result.

Each is imported when it is needed, since astropy takes longer to load than a text file to read.
"""


def read_light_curve(path: str | Path) -> LightCurve:
    """The samples of one file, as it has them: in days, but neither normalised nor detrended.

    It reads the FITS files of Kepler, K2, TESS and lightkurve, compressed or not, and takes any
    other file for a text table. Rows that are not finite, and those whose quality flags lightkurve
    drops by default, are left out. A file that is no light curve raises `InputError`.
    """
    suffixes = [suffix.lower() for suffix in Path(path).suffixes[-2:]]
    reader = next((READERS[one] for one in suffixes if one in READERS), "text:read_text")
    return pkgutil.resolve_name(f"{__package__}.{reader}")(Path(path))  # type: ignore[no-any-return]
