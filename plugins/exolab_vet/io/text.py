"""Light curves in text tables: CSV, IPAC, or two or three plain columns."""

from pathlib import Path

import numpy as np

from exolab import InputError
from exolab.tables import read_table
from exolab_vet.io.columns import ERROR_NAMES, FLUX_NAMES, TIME_NAMES, find_columns, light_curve_of
from exolab_vet.io.light_curve import LightCurve


def read_text(path: Path) -> LightCurve:
    """A table without a header holds time, flux and, if it has a third column, the error."""
    table = read_table(path, (*TIME_NAMES[:2], *FLUX_NAMES, *TIME_NAMES[2:], *ERROR_NAMES))
    if not table.header and table.width not in (2, 3):
        raise InputError(
            f"{path} has {table.width} columns and no header. Name them on the first line, "
            "calling these three time, flux and flux_err."
        )
    header = table.header or ["time", "flux", "error"][: table.width]
    names, columns = find_columns(header, path), {}
    for role, name in names.items():
        read = table.texts if role == "quality" else table.numbers
        columns[name] = np.asarray(read(table.find(name) or header.index(name)))
    if "error" in names:
        flux, error = columns[names["flux"]], columns[names["error"]]
        if (wrong := np.flatnonzero((error < 0) & np.isfinite(error + flux))).size:
            raise InputError(f"{path}, line {table.lines[wrong[0]]}: the error should be positive.")
        if not table.header and set(error.tolist()) == {0, 1}:
            raise InputError(f"{path}'s third column holds flags, not errors. Name the columns.")
    units = dict(zip(table.header, table.units, strict=True))
    return light_curve_of(path, columns, units, {"MISSION": "Kepler" * ("sap_quality" in header)})
