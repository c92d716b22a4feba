"""The posterior of clear `physical` moons: its time, its convergence and its 90% intervals."""

import itertools
from pathlib import Path

import numpy as np
from search_cases import collect, simulated, spread

from exolab_search import bayes_factor, posterior
from exolab_transit import PARAMETER_NAMES

TINY = {"count": 1, "max_steps": 500}

CLEAR = 20
"""The least ln B of a clear moon."""


def main(
    count: int = 10, max_steps: int = 100_000, seed: int = 2027, log: Path | None = None
) -> None:
    injected = (simulated("physical", seed, index, moon=True) for index in itertools.count())
    clear = (case for case in injected if case.run(bayes_factor)[0].ln_bayes_factor > CLEAR)
    cases = list(itertools.islice(clear, count))

    def measure(index):
        result, seconds = cases[index].run(posterior, max_steps=max_steps)
        column = PARAMETER_NAMES.index("moon_radius")
        rank = np.mean(result.samples[:, column] < cases[index].truth[column])
        return {"rank": rank, "converged": result.converged, "seconds": seconds}

    rows = collect(measure, range(count), log)
    under, over = rows["rank"] > 0.95, rows["rank"] < 0.05
    print(f"90% intervals that hold the moon's true radius: {np.sum(~under & ~over)} of {count}")
    print(f"  {under.sum()} lie below it and {over.sum()} above it")
    print(f"converged: {rows['converged'].sum()} of {count}")
    print(f"CPU seconds: {spread(rows['seconds'])}")
