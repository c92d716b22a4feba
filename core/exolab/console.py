"""Terminal output for commands: results on standard output, everything else on standard error."""

import json
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from datetime import datetime
from itertools import zip_longest
from typing import Annotated, Any

import typer

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Wrapping takes a millisecond a row.
_MOST_WRAPPED_ROWS = 500


def say(message: str) -> None:
    """Tell the user something that is no result."""
    print(printable(message), file=sys.stderr)


@contextmanager
def results_only() -> Iterator[None]:
    """Send to standard error whatever components, native code or child programs print."""
    sys.stdout.flush()
    standard_output = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(standard_output, 1)
        os.close(standard_output)


def printable(text: str) -> str:
    """The text without the control characters that a terminal would obey."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


def to_json(value: Any, indent: int | None = 2) -> str:
    """Strict JSON, in which NaN and infinities are null."""
    return json.dumps(_plain(value), indent=indent, allow_nan=False, default=str)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, datetime):
        return value.isoformat()
    return _plain(value.tolist()) if hasattr(value, "tolist") else value


def print_json(value: Any) -> None:
    print(to_json(value))


def as_text(value: Any) -> str:
    """A value as a table shows it to people."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        # Periods and Julian dates are useless without their decimals.
        return f"{round(value, 5):.15g}" if 100 <= abs(value) < 1e9 else f"{value:.4g}"
    if isinstance(value, datetime):
        return value.astimezone().strftime("%Y-%m-%d %H:%M")
    if isinstance(value, Mapping):
        return ", ".join(f"{key}={as_text(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(as_text(item) for item in value)
    return str(value)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """On a terminal the cells wrap to fit. Elsewhere each row stays whole, for other programs."""
    cells = [[printable(as_text(cell)) for cell in row] for row in rows]
    header = [printable(column) for column in columns] if any(columns) else []
    if sys.stdout.isatty() and len(cells) <= _MOST_WRAPPED_ROWS:
        _print_wrapped(header, cells, printable(title))
        return
    if title:
        print(f"\n{printable(title)}")
    lines = [
        line
        for row in filter(None, [header, *cells])
        for line in zip_longest(*(cell.split("\n") for cell in row), fillvalue="")
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths, strict=True)).rstrip())


def _print_wrapped(header: list[str], cells: list[list[str]], title: str) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, show_header=bool(header), header_style="bold")
    for name in header or [""] * max(map(len, cells), default=0):
        # A long dotted name breaks after its group, so that the values decide the width.
        table.add_column(Text(name.replace(".", ".\n", 1)), overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    console = Console()
    if title:
        console.print(Text(f"\n{title}", style="bold underline"))
    console.print(table)


def flatten(nested: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The leaves of a nested mapping, with their dotted keys."""
    for key, value in nested.items():
        if isinstance(value, Mapping) and value:
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
