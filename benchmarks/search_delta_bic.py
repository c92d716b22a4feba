"""How often ΔBIC's search fits a simulated moon at least as well as its true parameters do."""

from pathlib import Path

import numpy as np
from search_cases import collect, simulated, spread

from exolab_search import delta_bic

TINY = {"count": 1}


def main(
    simulator: str = "physical", count: int = 200, seed: int = 2027, log: Path | None = None
) -> None:
    def measure(index):
        case = simulated(simulator, seed, index, moon=True)
        fit, seconds = case.run(delta_bic)
        return {"excess": fit.chi2_moon - case.true_chi2, "bic": fit.delta_bic, "seconds": seconds}

    simulated(simulator, 0, 0, moon=True).run(delta_bic)
    rows = collect(measure, range(count), log)
    reached, found = rows["excess"] <= 0, rows["bic"] < 0
    print(f"χ² at or below the truth's: {reached.sum()} of {count}")
    print(f"  of the {found.sum()} with ΔBIC < 0: {reached[found].sum()}")
    print(f"  the misses lie above it by {np.sort(rows['excess'][~reached]).round(1)}")
    print(f"CPU seconds: {spread(rows['seconds'])}")
