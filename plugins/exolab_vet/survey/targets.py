"""A table of targets, as the options of one run for each."""

import glob
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from exolab import InputError
from exolab.errors import suggestion
from exolab.tables import Table, read_table
from exolab_vet.api import parse_sibling
from exolab_vet.io.options import FOR_EACH_FILE
from exolab_vet.io.time_systems import ZEROS, stated_zero, units_per_day

MOST_TARGETS = 10_000
_SPELLINGS = {
    "files": "files file path paths filename filenames file_name light_curve light_curves",
    "name": "name target target_name",
    "planet": "planet planet_name",
    "period": "period orbital_period",
    "epoch": "epoch t0 transit_epoch",
    "duration_hours": "duration transit_duration",
    "exposure_minutes": "exposure exposure_time",
    "star_radius": "star_radius stellar_radius r_star rstar",
    "siblings": "siblings sibling",
    **{name: name for name in ("time_system", "epoch_system", "instrument", "flux_unit")},
}
_OPTIONS = {name: option for option, names in _SPELLINGS.items() for name in names.split()}
_UNITS_PER_DAY = {"period": 1, "epoch": 1, "duration_hours": 24, "exposure_minutes": 1440}
_SOLAR_RADII = re.compile(r"(r_?)?(suns?|sol|☉|⊙)|solrad|solar_?(radi(us|i))?", re.IGNORECASE)

type Row = dict[str, Any]


def read_targets(path: Path) -> dict[str, list[Row]]:
    """The rows of each target, by its name. A column that is not understood is refused."""
    table = read_table(path, _OPTIONS)
    if len(table.rows) > MOST_TARGETS:
        raise InputError(f"{path} has more rows than the limit of {MOST_TARGETS:,}.")
    columns: dict[str, list[Any]] = {}
    for index in range(len(table.header)):
        for option, values in _column(table, index).items():
            if columns.setdefault(option, values) is not values:
                raise InputError(f"{path} has two columns for {_SPELLINGS[option].split()[0]}.")
    if "files" not in columns:
        raise InputError(f"{path} has no column named files.")
    targets = defaultdict(list)
    for cells in zip(*columns.values(), strict=True):
        given = zip(columns, cells, strict=True)
        row = {"files": ""} | {key: cell for key, cell in given if cell not in ("", None)}
        targets[row.pop("name", None) or row.get("planet") or row["files"]].append(row)
    return targets


def _column(table: Table, index: int) -> dict[str, list[Any]]:
    """One column's cells in their option's unit, which may follow the name or be in brackets."""
    name, unit, texts = table.header[index], table.units[index], table.texts(index)
    if not name and (not any(texts) or texts == [str(row) for row in range(len(texts))]):
        return {}  # empty, or the row numbers that pandas writes
    stem, _, suffix = name.rpartition("_")
    if name not in _OPTIONS and stem in _OPTIONS and not unit:
        name, unit = stem, suffix
    if (option := _OPTIONS.get(name)) is None:
        hint = suggestion(name, (names.split()[0] for names in _SPELLINGS.values()))
        raise InputError(f"{table.path}: column {index + 1}, '{name}', is unknown. {hint}")
    factor, more = 1.0, {}
    zero = ZEROS.get(unit.lower()) if unit.isalpha() else stated_zero(0, unit, {})
    if option in _UNITS_PER_DAY and (per_day := units_per_day(unit)):
        factor = _UNITS_PER_DAY[option] / per_day
    elif option == "epoch" and zero is not None:
        more = {"epoch_system": [zero or None] * len(texts)}
    elif unit and not (option == "star_radius" and _SOLAR_RADII.fullmatch(unit)):
        raise InputError(f"{table.path}: the column '{name}' cannot be in '{unit}'. Rename it.")
    if option not in (*_UNITS_PER_DAY, "star_radius"):
        return {option: texts}
    numbers = (factor * table.numbers(index)).tolist()
    return {option: [None if np.isnan(number) else number for number in numbers], **more}


def merged(folder: Path, rows: Sequence[Mapping[str, Any]]) -> tuple[list[Path], Row]:
    """One target's files and options. Paths start at `folder`."""
    files = [(file, row) for row in rows for file in _matches(folder, row["files"])]
    options: Row = {}
    for key in {key for row in rows for key in row} - {"files"}:
        first, *others = {row[key] for row in rows if key in row}
        if key in FOR_EACH_FILE and all(key in row for row in rows):
            options[key] = [row[key] for _, row in files]
        elif others or key in FOR_EACH_FILE:
            raise InputError(f"Its rows differ in {key}.")
        else:
            options[key] = list(map(parse_sibling, first.split())) if key == "siblings" else first
    return [file for file, _ in files], options


def _matches(folder: Path, pattern: str) -> list[Path]:
    found = glob.glob(pattern, root_dir=folder)  # noqa: PTH207
    return [folder / name for name in sorted(found) or [pattern]]
