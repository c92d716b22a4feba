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
        fit, shares = injector.fits.free_times, dict[int, float]()
        signal = math.sqrt(max(fit.transit_delta_chi2, 1))
        first = fit.planet.radius * min(1.0, math.sqrt(FIRST_SIGNAL_TO_NOISE / signal))
        highest = math.floor(math.log(fit.planet.radius / first, RADIUS_RATIO))
        step = 0
        while len(shares) < MOST_RADII:
            statistics = injector.moons(count, first * RADIUS_RATIO**step, MOST_RADII + step)
            shares[step] = float(np.mean(statistics > threshold))
            progress("Sizes of moon", len(shares), MOST_RADII)
            low, high = min(shares), max(shares)
            if (
                high < highest
                and min(shares[high], shares.get(high - 1, 0)) < SETTINGS.completeness
            ):
                step = high + 1
            elif shares[low] > 0.5:
                step = low - 1
            else:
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
