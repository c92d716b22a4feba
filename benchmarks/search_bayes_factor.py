"""The Bayes factor's speed, and its scatter between seeds, on `physical` curves.

Every other curve has a moon. `--marginal` takes the hardest: moons whose ln B is from 0 to 10.
"""

import itertools
from pathlib import Path

import numpy as np
from search_cases import collect, simulated, spread

from exolab_search import bayes_factor

TINY = {"count": 1, "repeats": 2}

BANDS = [(-10, 10), (-10, 0), (0, 10), (10, 20), (20, np.inf)]


def main(
    count: int = 100,
    repeats: int = 3,
    marginal: bool = False,
    seed: int = 2027,
    log: Path | None = None,
) -> None:
    if marginal:
        moons = (simulated("physical", seed, index, moon=True) for index in itertools.count())
        faint = (case for case in moons if 15 < case.true_gain < 200)
        chosen = (c for c in faint if 0 < c.run(bayes_factor, seed=repeats)[0].ln_bayes_factor < 10)
    else:
        chosen = (simulated("physical", seed, i, moon=i % 2 == 0) for i in itertools.count())
    cases = list(itertools.islice(chosen, count))

    def measure(index):
        runs = [cases[index].run(bayes_factor, seed=seed) for seed in range(repeats)]
        return {
            "values": [result.ln_bayes_factor for result, _ in runs],
            "errors": [result.error for result, _ in runs],
            "seconds": [seconds for _, seconds in runs],
        }

    simulated("physical", 0, 0, moon=True).run(bayes_factor)
    rows = collect(measure, range(len(cases)), log)
    print(f"CPU seconds: {spread(rows['seconds'])}")
    means, scatters = rows["values"].mean(axis=1), rows["values"].std(axis=1, ddof=1)
    print("ln B          curves  scatter: rms  median   most   stated error: rms")
    for low, high in BANDS:
        if (band := (low < means) & (means <= high)).any():
            print(
                f"{low:3} to {high:<5}{band.sum():8}{np.sqrt(np.mean(scatters[band] ** 2)):14.2f}"
                f"{np.median(scatters[band]):8.2f}{scatters[band].max():7.2f}"
                f"{np.sqrt(np.mean(rows['errors'][band] ** 2)):20.2f}"
            )
