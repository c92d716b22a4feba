"""Which moons the search would have found: injection and recovery."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import isotonic_regression

from exolab import FloatArray
from exolab_vet.settings import SETTINGS
from exolab_vet.significance.controls import Progress
from exolab_vet.significance.injection import Injector

RADIUS_RATIO, MOST_RADII = 1.25, 12
"""Of one injected radius to the next, which changes the signal by about half; and how many."""
FIRST_SIGNAL_TO_NOISE = 9.0
"""Of the first moons, which is about where half are found."""


@dataclass(frozen=True)
class Recovery:
    """The share of injected moons of each radius whose statistic exceeded the threshold."""

    radii: FloatArray
    """(k,) stellar radii, rising."""
    recovered: FloatArray
    """(k,)"""

    @classmethod
    def run(cls, injector: Injector, count: int, progress: Progress, threshold: float) -> Self:
        """`count` moons of each radius, from where half are found until two are complete."""
        fit, shares, step = injector.target.free_times, dict[int, float](), 0
        signal = math.sqrt(max(fit.transit_delta_chi2, 1))
        first = fit.planet.radius * min(1.0, math.sqrt(FIRST_SIGNAL_TO_NOISE / signal))
        highest = math.floor(math.log(fit.planet.radius / first, RADIUS_RATIO))
        while len(shares) < MOST_RADII:
            found, radius, stream = 0, first * RADIUS_RATIO**step, [2, MOST_RADII + step]
            for done, value in enumerate(injector.statistics(count, stream, radius), 1):
                found += value > threshold
                progress(f"Moons of size {len(shares) + 1}", done, count)
            shares[step] = found / count
            low, high = min(shares), max(shares)
            is_complete = min(shares[high], shares.get(high - 1, 0)) >= SETTINGS.completeness
            step = low - 1 if is_complete or high >= highest else high + 1
            if step < low and shares[low] <= 0.5:
                break
        steps, recovered = np.transpose(sorted(shares.items()))
        return cls(first * RADIUS_RATIO**steps, recovered)

    @property
    def smoothed(self) -> FloatArray:
        """The closest shares that never fall as the radius grows."""
        return np.asarray(isotonic_regression(self.recovered).x)

    @property
    def limit(self) -> float | None:
        """The radius that is recovered nine times in ten, if one is."""
        shares, wanted = self.smoothed, SETTINGS.completeness
        above = int(np.argmax(shares >= wanted))
        pair = slice(max(above - 1, 0), above + 1)
        ln_radius = np.interp(wanted, shares[pair], np.log(self.radii[pair]))
        return math.exp(ln_radius) if shares[-1] >= wanted else None
