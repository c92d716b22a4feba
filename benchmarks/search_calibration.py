"""Whether Bayes factors are probabilities, on curves drawn from the searches' own prior."""

from pathlib import Path

import numpy as np
from scipy.special import expit
from search_cases import collect, from_prior, spread

from exolab_search import bayes_factor, delta_bic

TINY = {"count": 2, "bic": False}


def main(count: int = 2000, seed: int = 2027, bic: bool = True, log: Path | None = None) -> None:
    def measure(index):
        case = from_prior(seed, index, moon=index % 2 == 0)
        evidence, seconds = case.run(bayes_factor)
        row = {"ln B": evidence.ln_bayes_factor, "seconds": seconds}
        return row | {"−ΔBIC": -case.run(delta_bic)[0].delta_bic} if bic else row

    rows = collect(measure, range(count), log)
    has_moon, chance = rows["index"] % 2 == 0, expit(rows["ln B"])
    bins = np.minimum(chance * 10, 9).astype(int)
    print("probability  curves  predicted  with a moon")
    for number in np.unique(bins):
        inside = bins == number
        print(
            f"{number / 10:.1f} to {(number + 1) / 10:.1f}{inside.sum():9}"
            f"{chance[inside].mean():11.3f}{has_moon[inside].mean():13.3f}"
        )

    def calibration_error(labels):
        return np.abs(np.bincount(bins, labels - chance)).sum() / count

    random = np.random.default_rng(0)
    perfect = [calibration_error(random.random(count) < chance) for _ in range(1000)]
    print(f"calibration error: {calibration_error(has_moon):.3f}")
    print(f"  exact probabilities would give {np.mean(perfect):.3f} ± {np.std(perfect):.3f}")
    for name in ("ln B", "−ΔBIC")[: 1 + bic]:
        threshold = np.quantile(rows[name][~has_moon], 0.99)
        found = np.sum(rows[name][has_moon] > threshold)
        print(f"{name} > {threshold:.1f} (1% false alarms) finds {found} of {has_moon.sum()} moons")
    print(f"CPU seconds of the Bayes factor: {spread(rows['seconds'])}")
