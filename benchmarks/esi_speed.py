"""Time and memory of the whole `exolab esi` command, on a catalogue and on ten times its rows."""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from processes import measure

TINY = {"repeats": 1, "outputs": ["output"]}
MADE_UP = "name,radius,flux\nTwin,1.1,0.9\nGiant,11,400\n"


def enlarged(catalogue, folder):
    """Each copy's planets get other names, since rows of one name count as one planet."""
    header, *rows = (row for row in catalogue.read_text().splitlines() if not row.startswith("#"))
    copies = (row.replace(",", f" copy {copy},", 1) for copy in range(10) for row in rows)
    (folder / "large.csv").write_text("\n".join([header, *copies]))
    return folder / "large.csv"


def main(
    catalogue: Annotated[Path | None, typer.Argument(help="Else two made-up planets.")] = None,
    repeats: int = 3,
    outputs: list[str] = ("output", "report"),
) -> None:
    print(f"{'':24}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if catalogue is None:
            catalogue = folder / "made-up.csv"
            catalogue.write_text(MADE_UP)
        for size, path in [("as given", catalogue), ("ten times", enlarged(catalogue, folder))]:
            for output in outputs:
                command = ("-m", "exolab", "esi", path, f"--{output}", folder / "written")
                best = min(measure(*command) for _ in range(repeats))
                print(
                    f"{f'{size}, --{output}':24}{best.seconds:8.2f}{best.cpu_seconds:8.2f}"
                    f"{best.megabytes:9.0f}"
                )
    print(f"Load average: {os.getloadavg()[0]:.1f}")
