"""The model's CPU time on one core, beside Pandora 1.3 on the same systems.

Batches call Pandora from a compiled loop, which spares it Python's overhead. The last column is the
largest difference between the two models, and shows that they are given the same system.
Pandora is the package pandoramoon.
"""

import os

os.environ["NUMBA_NUM_THREADS"] = "1"

from dataclasses import dataclass, replace
from importlib.util import find_spec
from time import process_time
from typing import Annotated

import numpy as np
import typer

import exolab_transit as transit

HAS_PANDORA = find_spec("pandoramoon") is not None
if HAS_PANDORA:
    from transit_pandora import pandora_chi_squared, pandora_flux

TINY = {"rows": 1}
T0, PERIOD, CADENCE = 100.0, 287.0, 29.4 / 1440
SUB_EXPOSURES = 7


@dataclass(frozen=True)
class Case:
    name: str
    time: np.ndarray
    rows: int = 2000
    moon_a: tuple[float, float] = (0.5, 3.0)
    exposure: float = 0.0
    ecc: float = 0.0
    one_by_one: bool = False


def around_transits(count, samples, cadence):
    offsets = (np.arange(samples) - (samples - 1) / 2) * cadence
    return (T0 + PERIOD * np.arange(count)[:, None] + offsets).ravel()


SHORT, PAPER = around_transits(3, 96, 1 / 48), around_transits(4, 2449, CADENCE)
CASES = (
    Case("288 samples, 3 transits", SHORT),
    Case("9,796 samples, 4 transits", PAPER, rows=500),
    Case("288, close moon, many overlaps", SHORT, rows=500, moon_a=(0.18, 0.3)),
    Case("288, 30-minute exposures", SHORT, rows=500, exposure=1 / 48),
    Case("1,000,000 at one minute", T0 - 50 + np.arange(1_000_000) / 1440, rows=20),
    Case("288, single calls", SHORT, rows=500, one_by_one=True),
    Case("9,796, single calls", PAPER, rows=200, one_by_one=True),
    Case("288, eccentric, single calls", SHORT, rows=500, ecc=0.4, one_by_one=True),
)


def draw_rows(rng, case):
    """Giants on the paper's orbit, with coplanar moons of 0.5 to 4 Earth radii."""
    low = [0.08, 170, 0.0, T0, PERIOD, 0.3, 0.3, 0.005, case.moon_a[0], 0, 1, 0.001, 0, 0]
    high = [0.13, 200, 0.7, T0, PERIOD, 0.6, 0.5, 0.037, case.moon_a[1], 2 * np.pi, 15, 0.05, 0, 0]
    return rng.uniform(low, high, (case.rows, 14))


def contenders(case, rows, flux, error):
    time, sub_exposures = case.time, SUB_EXPOSURES if case.exposure else 1
    offsets = ((np.arange(sub_exposures) + 0.5) / sub_exposures - 0.5) * case.exposure
    fine = (time[:, None] + offsets).ravel()
    if case.ecc:
        records = [transit.from_parameters(row) for row in rows]
        records = [[replace(body, ecc=case.ecc) for body in pair] for pair in records]
        return (
            lambda: [transit.light_curve(time, *pair) for pair in records],
            lambda: [pandora_flux(time, row, case.ecc, 1) for row in rows],
        )
    batches = rows[:, None] if case.one_by_one else [rows]
    return (
        lambda: [transit.chi_squared(time, flux, error, each, case.exposure) for each in batches],
        lambda: [pandora_chi_squared(fine, flux, error, each, sub_exposures) for each in batches],
    )


def best_times(functions):
    """The two take turns, so that a busy machine slows both."""
    best = [np.inf] * len(functions)
    for _ in range(9):
        for place, function in enumerate(functions):
            began = process_time()
            function()
            best[place] = min(best[place], process_time() - began)
    return np.array(best)


def main(
    seed: int = 31415,
    rows: Annotated[int | None, typer.Option(help="Systems for each case.")] = None,
) -> None:
    rng = np.random.default_rng(seed)
    if not HAS_PANDORA:
        print("Pandora is left out: pandoramoon is not installed.")
    print(f"{'per likelihood':34}{'exolab µs':>11}{'Pandora µs':>12}{'ratio':>8}{'apart, ppm':>12}")
    for case in CASES:
        systems = draw_rows(rng, case)[:rows]
        exact = transit.light_curves(case.time, systems[0])[0]
        error = np.full(len(exact), 1e-4)
        both = contenders(case, systems, rng.normal(exact, error), error)
        times = best_times(both if HAS_PANDORA else both[:1]) / len(systems) * 1e6
        line = f"{case.name:34}{times[0]:11.2f}"
        if HAS_PANDORA:
            apart = np.abs(exact - pandora_flux(case.time, systems[0], 0.0, 1)).max() * 1e6
            line += f"{times[1]:12.1f}{times[1] / times[0]:8.1f}"
            line += "" if case.ecc or case.exposure else f"{apart:12.1f}"
        print(line)
    print(f"load average {os.getloadavg()[0]:.1f}")
