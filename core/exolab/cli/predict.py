"""`exolab predict`."""

from pathlib import Path
from typing import Annotated

import typer

import exolab
from exolab.console import JsonFlag, print_json, print_table, results_only
from exolab.spreadsheet import write_csv


def predict(
    run_id: Annotated[int, typer.Argument(metavar="RUN")],
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE.csv")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Apply a stored model to a file.

    A classifier reads an NPZ file with the arrays `time` (n) and `flux` (m, n), and optionally
    `error`. It asks for `period`, `epoch` and `duration` (m) if it needs them. It gives each
    curve's probability of a moon.
    """
    with results_only():
        columns = exolab.load(run_id).predict_file(file)
    names = ["row", *columns]
    rows = [[row, *cells] for row, cells in enumerate(zip(*columns.values(), strict=True))]
    if output:
        write_csv(output, names, rows)
    if as_json:
        print_json(columns)
    elif not output:
        print_table(names, rows)
