"""A planet's ephemeris and its siblings', from the NASA Exoplanet Archive or a saved export."""

import difflib
import re
from pathlib import Path
from typing import Any

import numpy as np

from exolab import InputError, nasa
from exolab.console import say
from exolab.tables import Table, read_table

_EPHEMERIS = {"period": "pl_orbper", "epoch": "pl_tranmid", "duration_hours": "pl_trandur"}
_NUMBERS = _EPHEMERIS | {"star_radius": "st_rad"}
_COLUMNS = ("pl_name", "hostname", "tran_flag", *_NUMBERS.values())


def look_up(name: str, catalogue: Path | None) -> dict[str, Any]:
    """Options of the `vet` task for a planet: its ephemeris, its star's radius and its siblings.

    Letter case and spaces in the name do not matter. What the source lacks is left out.
    """
    spaced = re.sub(r"(?<=\d)([b-z])$", r" \1", " ".join(name.split()), flags=re.IGNORECASE)
    table = _read(catalogue or nasa.query(_COLUMNS, {"pl_name": spaced}))
    own = _rows(table, "pl_name", name)
    [proper, *_], [host, *_] = (_texts(own, column) for column in _COLUMNS[:2])
    system = table if catalogue else _read(nasa.query(_COLUMNS, {"hostname": host}))
    system, siblings = _rows(system, "hostname", host), []
    for other in sorted(set(_texts(system, "pl_name")) - {proper}):
        rows = _rows(system, "pl_name", other)
        if _EPHEMERIS.keys() <= (values := _values(rows)).keys():
            siblings.append({key: values[key] for key in _EPHEMERIS})
        elif rows.find("tran_flag") is None or "1" in _texts(rows, "tran_flag"):
            say(f"{other} has no ephemeris there. If it transits, mask it with --sibling.")
    return {"target": proper, **_values(own), "siblings": siblings}


def _read(path: Path) -> Table:
    table = read_table(path, _COLUMNS)
    if missing := [column for column in _COLUMNS[:2] if table.find(column) is None]:
        raise InputError(f"{path} is no export of the NASA archive: it lacks {', '.join(missing)}.")
    return table


def _texts(table: Table, column: str) -> list[str]:
    return table.texts(table.header.index(column))


def _rows(table: Table, column: str, name: str) -> Table:
    def plain(text: str) -> str:
        return "".join(text.lower().split())

    texts = _texts(table, column)
    if rows := [row for row, text in enumerate(texts) if plain(text) == plain(name)]:
        return table.take(rows)
    close = difflib.get_close_matches(name, texts, 1)
    if close:
        # The planets of one star can go by different names of it.
        hosts = dict(zip(texts, _texts(table, "hostname"), strict=True))
        alias = f"{hosts[close[0]]} {name.strip()[-1:].lower()}"
        close = [alias] if alias in hosts else close
    hint = f" Did you mean '{close[0]}'?" if close else ""
    raise InputError(f"{table.path} has no planet named '{name}'.{hint}")


def _values(rows: Table) -> dict[str, float]:
    """Of one planet. A period and an epoch belong together, so a row with both comes first."""
    columns = {key: rows.find(name) for key, name in _NUMBERS.items()}
    numbers = {key: rows.numbers(at) for key, at in columns.items() if at is not None}
    count, default = len(rows.rows), rows.find("default_flag")
    rank = np.zeros(count) if default is None else np.nan_to_num(rows.numbers(default))
    for key in numbers.keys() & {"period", "epoch"}:
        rank += 2 * np.isfinite(numbers[key])
    ordered = {key: values[np.argsort(-rank, kind="stable")] for key, values in numbers.items()}
    return {key: float(known[0]) for key, v in ordered.items() if (known := v[v > 0]).size}
