"""A table as it was read, whose columns come as text or as numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from exolab.curves import FloatArray
from exolab.errors import InputError
from exolab.tables.cells import NUMBER, as_number, own_mark

SAMPLED_LINES = 300


@dataclass(frozen=True)
class Table:
    """What `read_table` gives: equally long rows of text.

    Columns are reached by their position:

        table = read_table(path, ["time", "flux"])
        if (column := table.find("flux", "sap_flux")) is not None:
            flux = table.numbers(column)
    """

    path: Path
    header: list[str]
    """The column names as `column_name` spells them. Empty if the file has none."""
    units: list[str]
    """What stands in brackets after each name, or in a row below the names, without spaces."""
    lines: list[int]
    """The line of the file on which each row ends."""
    rows: list[list[str]]

    @property
    def width(self) -> int:
        """How many columns there are."""
        return len(self.header or self.rows[0])

    def find(self, *names: str) -> int | None:
        """The position of the first of these columns that the table has."""
        for name in names:
            if self.header.count(name) > 1:
                raise InputError(f"{self.path} has two columns named '{name}'.")
            if name in self.header:
                return self.header.index(name)
        return None

    def take(self, rows: Sequence[int]) -> Table:
        """These rows, which keep their line numbers for messages."""
        lines = [self.lines[row] for row in rows]
        return replace(self, lines=lines, rows=[self.rows[row] for row in rows])

    def texts(self, column: int) -> list[str]:
        """A column's cells, with single spaces inside and none around them."""
        return [" ".join(row[column].split()) for row in self.rows]

    def numbers(self, column: int) -> FloatArray:
        """(rows,), with NaN for an empty cell. Text is an InputError that names its line."""
        cells = [row[column] or "nan" for row in self.rows]
        if self._decimal_mark != ",":
            try:
                return np.array(cells, dtype=np.float64)
            except ValueError:
                pass
        numbers = (self._number(*entry, column) for entry in zip(cells, self.lines, strict=True))
        return np.fromiter(numbers, np.float64, len(cells))

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The mark that most numbers use, counting only those that can be read in one way."""
        sample = self.rows[:: max(1, len(self.rows) // SAMPLED_LINES)]
        cells = (cell.strip() for row in sample for cell in row)
        marks = Counter(filter(None, (own_mark(c) for c in cells if NUMBER.fullmatch(c))))
        return marks.most_common(1)[0][0] if marks else None

    def _number(self, cell: str, line: int, column: int) -> float:
        try:
            return as_number(cell, self._decimal_mark)
        except ValueError as error:
            name = f"'{self.header[column]}'" if self.header else column + 1
            raise InputError(f"{self.path}, line {line}, column {name}: {error}") from None
