"""From lines to cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from exolab.tables.cells import NUMBER
from exolab.tables.table import SAMPLED_LINES

_SEPARATORS = ("\t", ";", ",", "|", " ")
COMMENT = re.compile(r'\s*"?(#|\\[\w\s]|%\s)')
Row = tuple[int, list[str]]


def split_rows(lines: Sequence[str], separator: str, start: int = 0) -> Iterator[Row]:
    """The rows after line `start` that hold anything, with their line numbers."""
    rest: Iterable[str] = islice(lines, start, None)
    if separator == " ":
        rest = (line.replace("\t", " ").strip() for line in rest)
    record: list[str] = []

    def recorded() -> Iterator[str]:
        for line in rest:
            # A stray quote in a comment must not swallow the rows below it.
            record.append(line.replace('"', "") if not record and COMMENT.match(line) else line)
            yield record[-1]

    reader = csv.reader(recorded(), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if len(record) > 1:
            _require_closed_quotes(record, separator, start + reader.line_num - len(record) + 1)
        record.clear()
        if "".join(cells).strip():
            yield start + reader.line_num, cells


def _require_closed_quotes(record: list[str], separator: str, line: int) -> None:
    """A cell may span lines, but a quote that was left open would take other rows for its text."""
    try:
        next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise csv.Error(f"a quotation mark on line {line} is not closed") from None


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line, or none if it cannot be read alone."""
    try:
        return next(split_rows([line], separator), (0, []))[1]
    except csv.Error:
        return []


def find_separator(lines: Sequence[str]) -> str:
    """Tab, semicolon, comma, bar or space: whichever best cuts a sample of the lines."""
    content = [line for line in lines if line.strip() and not COMMENT.match(line)]
    sample = content[:: max(1, len(content) // SAMPLED_LINES)]
    return max(_SEPARATORS, key=lambda candidate: _fitness(sample, candidate))


def _fitness(sample: Sequence[str], separator: str) -> float:
    """High if the separator cuts the lines into equally many cells, and those into numbers."""
    rows = [cells for line in sample if (cells := split_line(line, separator))]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return 0.0
    cells = [cell.strip() for row in rows for cell in row[:20] if cell.strip()]
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in cells) / max(1, len(cells))
    return widths.most_common(1)[0][1] / len(rows) * (0.1 + numbers)


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end, with which spreadsheets pad a row."""
    filled = [index for index, cell in enumerate(cells) if cell.strip()]
    return cells[: filled[-1] + 1] if filled else []
