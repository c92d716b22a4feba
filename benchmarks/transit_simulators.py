"""Wall time and peak memory of simulating all of the paper's set 1, and each simulator's rate."""

import os
import resource
import sys
from time import perf_counter, process_time
from typing import Annotated

import typer

import exolab

TINY = {"share": 0.001}
FLAWS = {"red_noise": 100, "gaps": 0.1}
CASES = (
    ("paper-1", {}, 1_052_400, True),
    ("paper-1", {}, 10_000, False),
    ("paper-general", {}, 100_000, True),
    ("physical", {}, 50_000, True),
    ("physical", FLAWS, 10_000, True),
)


def peak_megabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main(share: Annotated[float, typer.Option(help="Of each set's curves.")] = 1.0) -> None:
    print(f"{'curves':>44}{'samples':>9}{'wall s':>8}{'CPU s':>8}{'curves/s':>10}{'peak MB':>9}")
    for name, options, count, windowed in CASES:
        dataset = exolab.Dataset(
            exolab.build("simulator", name, **options), 7, "test", round(share * count), windowed
        )
        wall, cpu = perf_counter(), process_time()
        made = sum(len(curves) for curves, _ in dataset.batches())
        wall, cpu = perf_counter() - wall, process_time() - cpu
        print(
            f"{' '.join([name, *options]):34}{made:10,}{dataset.length:9,}{wall:8.1f}{cpu:8.1f}"
            f"{made / wall:10,.0f}{peak_megabytes():9.0f}"
        )
    print(f"load average {os.getloadavg()[0]:.1f}")
