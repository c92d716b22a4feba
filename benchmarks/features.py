"""Time and peak memory of each feature, by the command line and by Python, at two sizes.

The command's time is that of its whole process. Python's is that of the call alone, after one at
the small size.
"""

import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from typing import Annotated

import typer
from feature_cases import FEATURES
from processes import measure
from scratch import scratch_home

TINY = {"features": ["runs list"], "size": 1}
HERE = Path(__file__).resolve().parent
CALL = """
import time, exolab, numpy as np
{imports}
{small}
start = time.perf_counter()
{call}
print(time.perf_counter() - start)
"""


def row(name, small_size):
    feature = FEATURES[name]
    cells, small = [], feature.call.format(n=small_size, seed=1)
    for seed, size in ((2, small_size), (4, 10 * small_size)):
        command = measure("-m", "exolab", *feature.command.format(n=size, seed=seed).split())
        call = feature.call.format(n=size, seed=seed + 1)
        python = measure("-c", CALL.format(imports=feature.imports, small=small, call=call))
        cells += [
            f"{command.seconds:.2g} s, {command.megabytes:.0f} MB",
            f"{float(python.last_line):.2g} s, {python.megabytes:.0f} MB",
        ]
    return f"| {name} | {small_size:,} {feature.unit} | {' | '.join(cells)} |"


def main(
    features: Annotated[list[str] | None, typer.Argument(help=", ".join(FEATURES))] = None,
    size: Annotated[int | None, typer.Option(help="In place of each small size.")] = None,
    peers: Annotated[bool, typer.Option(help="Also run beside Pandora and MLflow.")] = False,
    mlflow: Annotated[str, typer.Option(help="A Python that has MLflow.")] = sys.executable,
) -> None:
    if unknown := set(features or ()) - set(FEATURES):
        raise typer.BadParameter(f"{', '.join(unknown)} is none of {', '.join(FEATURES)}.")
    sizes = {name: size or FEATURES[name].size for name in features or FEATURES}
    with scratch_home() as folder, chdir(folder):
        measure(HERE / "feature_cases.py", json.dumps(sizes))
        print("| Feature | Small | Command | Python | Command, × 10 | Python, × 10 |")
        for name, small_size in sizes.items():
            print(row(name, small_size), flush=True)
    print(f"Load average: {os.getloadavg()[0]:.1f}", flush=True)
    if peers:
        for peer in (["transit_speed"], ["registry", "--mlflow", mlflow, "--runs", "1000"]):
            subprocess.run([sys.executable, HERE / "run.py", *peer], check=True)
