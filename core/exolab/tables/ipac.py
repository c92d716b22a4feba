"""IPAC tables, in which the bars of the header mark the columns of the rows below.

The header has up to four lines: names, types, units, and what stands for a missing value.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Self

from exolab.tables.splitting import COMMENT, Row, split_line
from exolab.tables.table import SAMPLED_LINES


@dataclass(frozen=True)
class IpacHeader:
    """The lines between bars above an IPAC table: names, then any types, units and nulls."""

    titles: list[str]
    units: list[str]
    nulls: list[str]
    bars: list[int]
    """Their positions in the line of names."""
    last_line: int

    @classmethod
    def find(cls, lines: Sequence[str]) -> Self | None:
        """None for any other table, such as one with bars between its cells."""
        barred = [n for n, line in enumerate(lines[: 10 * SAMPLED_LINES]) if line.startswith("|")]
        if not barred or len(barred) > 4 or barred[-1] - barred[0] >= len(barred):
            return None
        first_row = next(filter(str.strip, islice(lines, barred[-1] + 1, None)), "")
        bars = [place for place, character in enumerate(lines[barred[0]]) if character == "|"]
        if len(bars) < 2 or not first_row or first_row.count("|") >= max(1, len(bars) - 2):
            return None

        def cells(index: int, default: str) -> list[str]:
            given = lines[barred[index]].split("|")[1:-1] if index < len(barred) else []
            return [cell.strip() for cell in [*given, *[default] * len(bars)][: len(bars) - 1]]

        # Older tables pad their headers with dashes.
        units = [unit.strip("-").replace(" ", "") for unit in cells(2, "")]
        return cls(cells(0, ""), units, cells(3, "null"), bars, barred[-1] + 1)

    def rows(self, lines: Sequence[str]) -> Iterator[Row]:
        """A row that does not keep between the bars is split at its spaces instead."""
        spans = [slice(left + 1, right) for left, right in pairwise(self.bars)]
        nulls = [(column, null, _as_float(null)) for column, null in enumerate(self.nulls)]
        for number, line in enumerate(islice(lines, self.last_line, None), self.last_line + 1):
            text = line.rstrip()
            if not text or COMMENT.match(text):
                continue
            if self._keeps_between_bars(text):
                cells = [text[span].strip() for span in spans]
            else:
                cells = split_line(text, " ") if '"' in text else text.split()
            for column, null, value in nulls[: len(cells)]:
                if cells[column] == null or (
                    value is not None and _as_float(cells[column]) == value
                ):
                    cells[column] = ""
            yield number, cells

    def _keeps_between_bars(self, text: str) -> bool:
        if len(text) > self.bars[-1] or "\t" in text:
            return False
        padded = text.ljust(self.bars[-1] + 1)
        return all(padded[bar] == " " for bar in self.bars)


def _as_float(cell: str) -> float | None:
    try:
        return float(cell)
    except ValueError:
        return None
