"""Reading PHL's editions, NASA's exports and users' own files into one form."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from exolab import BoolArray, FloatArray, InputError
from exolab.console import say
from exolab.tables import Table, read_table
from exolab_esi.catalogue import columns
from exolab_esi.catalogue.uncertain import Uncertain

_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|sum|average|mean|median|min(imum)?|max(imum)?|count) ?(:|\(.*\))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Catalogue:
    """What a file states, with one row for each planet. Nothing is derived here.

    `read_catalogue` makes one, and `rank` takes it. Every array and frame has a row for each
    planet, in the file's order, and NaN stands for what the file does not give.

    Attributes:
        path: The file, which for a download lies in the cache.
        sha256: Of the file's bytes.
        table: All of the file's columns, as text.
        labels: `name`, `star`, `method`, and booleans that say how the values came about.
        quantities: With their errors: `radius`, `flux` and `mass` in Earth units, `period` in
            days, `semi_major_axis` in au, `star_temperature` in kelvins, and `star_luminosity`,
            `star_radius` and `star_mass` in solar units. Impossible values are unknown here.
        eccentricity: Of each orbit.
        eccentricity_error: The longer of its two bars.
        impossible: For each quantity, whether the file gives a value that cannot be.
    """

    path: Path
    sha256: str
    table: Table
    labels: pd.DataFrame
    quantities: dict[str, Uncertain]
    eccentricity: FloatArray
    eccentricity_error: FloatArray
    impossible: pd.DataFrame


def parse_catalogue(path: Path) -> Catalogue:
    """Read a text table, whose columns `columns.py` names.

    Summary rows are left out, and of a planet's rows in NASA's PS table one is kept. A column in
    another unit, or a cell that is no number, is an InputError.
    """
    table = read_table(path, columns.KNOWN)
    if table.find(*columns.NAME) is None:
        columns.require_for_formula(table)
    table = _one_row_per_planet(_without_summaries(table))
    quantities, impossible = {}, {}
    for name in columns.QUANTITIES:
        quantities[name], impossible[name] = _quantity(table, name)
    luminosity = _luminosity_from_logarithm(table)
    quantities["star_luminosity"] = luminosity.otherwise(quantities["star_luminosity"])
    eccentricity = _eccentricity(table)
    impossible["eccentricity"] = (eccentricity < 0) | (eccentricity >= 1)
    labels = _labels(table, quantities["radius"])
    quantities["radius"] = quantities["radius"].otherwise(
        _possible(table, columns.ESTIMATED_RADIUS)
    )
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Catalogue(
        path=path,
        sha256=digest,
        table=table,
        labels=labels,
        quantities=quantities,
        eccentricity=np.where(impossible["eccentricity"], np.nan, eccentricity),
        eccentricity_error=np.fmax(*np.abs(_bars(table, *columns.ECCENTRICITY))),
        impossible=pd.DataFrame(impossible),
    )


def _without_summaries(table: Table) -> Table:
    """Spreadsheets often end in a row such as "Total", whose label may stand before the names."""
    planets = []
    for row, name in enumerate(_texts(table, *columns.NAME)):
        label = name or table.rows[row][0].strip()
        if _SUMMARY.fullmatch(label):
            say(f"Line {table.lines[row]} ('{label}') is taken for a summary, not a planet.")
        else:
            planets.append(row)
    if not planets:
        raise InputError(f"{table.path} holds no planets.")
    return table.take(planets)


def _one_row_per_planet(table: Table) -> Table:
    """NASA's PS table has a row for each paper. Its default row counts, or else the fullest."""
    if table.find("pl_name") is None:
        return table
    is_default = _numbers(table, columns.DEFAULT_ROW) == 1
    papers: dict[str, list[int]] = {}
    for row, name in enumerate(_names(table)):
        papers.setdefault(name, []).append(row)
    return table.take(
        [
            max(rows, key=lambda row: (is_default[row], -table.rows[row].count("")))
            for rows in papers.values()
        ]
    )


def _quantity(table: Table, name: str) -> tuple[Uncertain, BoolArray]:
    """The values from the first column that has them, and where any column's are impossible."""
    quantity = columns.QUANTITIES[name]
    found = Uncertain(*np.full((3, len(table.rows)), np.nan))
    impossible = np.zeros(len(table.rows), bool)
    for column in quantity.columns:
        if (position := table.find(column)) is None:
            continue
        if column not in columns.FACTORS:
            _check_units(table, column, quantity)
        given = _possible(table, column) * columns.FACTORS.get(column, 1.0)
        given = given.within(quantity.lowest, quantity.highest)
        impossible |= ~given.known & (np.nan_to_num(table.numbers(position)) != 0)
        found = found.otherwise(given)
    return found, impossible


def _eccentricity(table: Table) -> FloatArray:
    """An upper limit is no measurement, but a flux that was computed from one must fit it."""
    values = _numbers(table, *columns.ECCENTRICITY)
    if table.find(columns.COMPUTED_FLUX) is None:
        values[_beside(table, columns.ECCENTRICITY, columns.LIMIT) == 1] = np.nan
    return values


def _check_units(table: Table, column: str, quantity: columns.Quantity) -> None:
    names = {column + suffix for suffix in ("", *columns.ABOVE, *columns.BELOW)}
    for name, unit in zip(table.header, table.units, strict=True):
        spelled = re.sub(r"[_.-]", "", unit.lower())
        if name in names and spelled and not re.fullmatch(quantity.unit_spellings, spelled):
            raise InputError(
                f"{table.path}: the column {name} is in '{unit}'. Give it in {quantity.unit}."
            )


def _possible(table: Table, column: str) -> Uncertain:
    """Catalogues write 0 for some values that they lack, so that too is unknown."""
    values = _numbers(table, column)
    values[(values < columns.SMALLEST) | (values > columns.LARGEST)] = np.nan
    return Uncertain.from_bars(values, *_bars(table, column))


def _bars(table: Table, *names: str) -> tuple[FloatArray, FloatArray]:
    return _beside(table, names, columns.ABOVE), _beside(table, names, columns.BELOW)


def _luminosity_from_logarithm(table: Table) -> Uncertain:
    """NASA gives only the logarithm, and PHL gives error bars only for the logarithm."""
    logarithm = _numbers(table, *columns.LOG_LUMINOSITY)
    value = 10 ** np.where(np.abs(logarithm) < np.log10(columns.LARGEST), logarithm, np.nan)
    above, below = (np.minimum(np.abs(bar), 2) for bar in _bars(table, *columns.LOG_LUMINOSITY))
    return Uncertain.from_bars(value, value * (10**above - 1), value * (1 - 10**-below))


def _labels(table: Table, radius: Uncertain) -> pd.DataFrame:
    names, origin = _names(table), _texts(table, *columns.MASS_ORIGIN).str.lower()
    stars = _texts(table, *columns.STAR)

    methods = _texts(table, *columns.METHOD).str.lower()
    return pd.DataFrame(
        {
            "name": names,
            "star": stars.where(stars != "", names.str.replace(r"( [b-z]|\.0\d)$", "", regex=True)),
            "method": methods.mask(
                methods.str.contains(r"\btransit(?:s|ing)?\b(?!.timing)"), "transit"
            ),
            "radius_given": radius.known,
            **{f"{name}_is_limit": _is_limit(table, name) for name in columns.QUANTITIES},
            "mass_is_measured": ~origin.str.startswith("m-r") & ~_is_limit(table, "mass"),
            "controversial": _numbers(table, columns.CONTROVERSIAL) == 1,
        }
    )


def _is_limit(table: Table, quantity: str) -> BoolArray:
    """By the mark beside the first column that has a value."""
    marked = np.zeros(len(table.rows), bool)
    for column in reversed(columns.QUANTITIES[quantity].columns):
        if table.find(*(column + suffix for suffix in columns.LIMIT)) is not None:
            marks = np.isin(_beside(table, (column,), columns.LIMIT), (-1, 1))
            marked = np.where(np.isnan(_numbers(table, column)), marked, marks)
    return marked


def _names(table: Table) -> pd.Series[str]:
    names = zip(_texts(table, *columns.NAME), table.lines, strict=True)
    return pd.Series([name or f"(no name, line {line})" for name, line in names])


def _beside(table: Table, names: tuple[str, ...], suffixes: tuple[str, ...]) -> FloatArray:
    return _numbers(table, *(name + suffix for name in names for suffix in suffixes))


def _numbers(table: Table, *names: str) -> FloatArray:
    position = table.find(*names)
    return np.full(len(table.rows), np.nan) if position is None else table.numbers(position)


def _texts(table: Table, *names: str) -> pd.Series[str]:
    position = table.find(*names)
    return pd.Series([""] * len(table.rows) if position is None else table.texts(position))
