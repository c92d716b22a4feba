"""Finding the header, the units and the rows of data in a file."""

import csv
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from exolab.errors import InputError
from exolab.tables.cells import NUMBER, column_name, is_value
from exolab.tables.ipac import IpacHeader
from exolab.tables.splitting import COMMENT, Row, find_separator, split_line, split_rows, trimmed
from exolab.tables.table import SAMPLED_LINES, Table

MAX_BYTES = 300_000_000
MAX_LINES = 3_000_000

_UNIT = re.compile(r" ?[\[(]([^,;\t|]*?)[\])]")
_UNITS_LABEL = re.compile(r"units?:?|[\[(].*[\])]", re.IGNORECASE)


def read_table(path: Path, known_names: Collection[str]) -> Table:
    """Read a UTF-8 table of delimited text, or in IPAC's format.

    The header is the line with the most `known_names`, which are spelled as `column_name` gives
    them. A table without one must be all numbers.

    Raises:
        InputError: The file is beyond `MAX_BYTES` or `MAX_LINES`, has no rows of data, or has a row
            that does not fit. The message names the line.
    """
    lines = _read_lines(path)
    if ipac := IpacHeader.find(lines):
        return _ipac_table(path, lines, ipac, known_names)
    separator = find_separator(lines)
    try:
        header_line, titles = _find_header(lines, separator, known_names)
        body = split_rows(lines, separator, header_line)
        rows = [(n, cells) for n, cells in body if not COMMENT.match(cells[0])]
    except csv.Error as error:
        raise InputError(f"{path} is not a readable table: {error}.") from None
    header = [column_name(title) for title in titles]
    if not header:
        rows = _from_first_numbers(path, rows, known_names)
    # Tables that were joined end to end repeat their header.
    rows = [row for row in rows if not _repeats(header, row[1])]
    if not rows:
        raise InputError(f"{path} holds no rows of data.")
    width = len(header or trimmed(rows[0][1]))
    cells = [_fitted(path, line, cells, width) for line, cells in rows]
    table = Table(path, header, list(map(_unit_in, titles)), [line for line, _ in rows], cells)
    return _with_units_from_first_row(table) if header and _starts_with_units(cells) else table


def _ipac_table(
    path: Path, lines: list[str], ipac: IpacHeader, known_names: Collection[str]
) -> Table:
    header = [column_name(title) for title in ipac.titles]
    if not any(name in known_names for name in header):
        raise _no_header(path, known_names)
    rows = list(ipac.rows(lines))
    if not rows:
        raise InputError(f"{path} holds no rows of data.")
    cells = [_fitted(path, line, cells, len(header)) for line, cells in rows]
    units = [unit or _unit_in(title) for unit, title in zip(ipac.units, ipac.titles, strict=True)]
    return Table(path, header, units, [line for line, _ in rows], cells)


def _unit_in(title: str) -> str:
    return unit[1].replace(" ", "") if (unit := _UNIT.search(title)) else ""


def _starts_with_units(rows: list[list[str]]) -> bool:
    """Such a row has no number, and words only above columns of numbers."""
    first, *below = rows[:SAMPLED_LINES]
    words = [column for column, cell in enumerate(first) if not is_value(cell)]
    if not below or any(NUMBER.fullmatch(cell.strip()) for cell in first):
        return False
    return all(
        _UNITS_LABEL.fullmatch(first[column].strip()) or all(is_value(row[column]) for row in below)
        for column in words
    )


def _with_units_from_first_row(table: Table) -> Table:
    cells = ("" if is_value(cell) else re.sub(r"[\s\[\]()]", "", cell) for cell in table.rows[0])
    units = [below or beside for below, beside in zip(cells, table.units, strict=True)]
    return replace(table, units=units, lines=table.lines[1:], rows=table.rows[1:])


def _read_lines(path: Path) -> list[str]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = list(islice(file, MAX_LINES + 1))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    if len(lines) > MAX_LINES:
        raise InputError(f"{path} has more lines than the limit of {MAX_LINES:,}.")
    return lines


def _find_header(lines: Sequence[str], separator: str, known_names: Collection[str]) -> Row:
    best, most = (0, list[str]()), 0
    for number, line in enumerate(lines[: 10 * SAMPLED_LINES], 1):
        commented = COMMENT.match(line)
        text = line.lstrip("#% \t") if commented else line
        text = _UNIT.sub(lambda unit: unit[0].replace(" ", ""), text)
        cells = trimmed(split_line(text, separator))
        known = len({name for name in map(column_name, cells) if name in known_names})
        # Prose in a comment or a title is no header, even if it mentions a column.
        if known >= max(most, 2 if commented else 1) and len(cells) > 1:
            best, most = (number, cells), known
        elif not commented and _is_data(cells) and (most or all(map(is_value, cells))):
            break
    return best


def _from_first_numbers(path: Path, rows: list[Row], known_names: Collection[str]) -> list[Row]:
    """The rows of a table without a header, from below any title."""
    for index, (_, cells) in enumerate(rows):
        if _is_data(cells) and all(map(is_value, cells)):
            above = trimmed(rows[index - 1][1]) if index else []
            if len(above) != len(trimmed(cells)) or not all(map(str.strip, above)):
                return rows[index:]
            break
    raise _no_header(path, known_names)


def _no_header(path: Path, known_names: Collection[str]) -> InputError:
    return InputError(
        f"{path} has no header that names any of its columns as expected "
        f"({', '.join(islice(known_names, 12))}), and is no plain table of numbers."
    )


def _is_data(cells: list[str]) -> bool:
    return sum(bool(NUMBER.fullmatch(cell.strip())) for cell in cells) > 1


def _repeats(header: list[str], cells: list[str]) -> bool:
    if not header or NUMBER.fullmatch(cells[0]):
        return False
    return all(column_name(cell) == name for cell, name in zip(cells, header, strict=False))


def _fitted(path: Path, line: int, cells: list[str], width: int) -> list[str]:
    if len(cells) == width:
        return cells
    if len(cells) < width or len(trimmed(cells)) > width:
        count = len(cells) if len(cells) < width else len(trimmed(cells))
        raise InputError(f"{path}, line {line}: {count} cells where the table has {width} columns.")
    return cells[:width]
