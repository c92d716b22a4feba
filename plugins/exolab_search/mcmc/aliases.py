"""The moon periods that give the same phases at every transit, and so fit about equally."""

from dataclasses import dataclass

import numpy as np

from exolab import FloatArray

BINS = 40
VALLEY = 0.2
"""A bin of advance is nearly empty below this share of the mean count."""


@dataclass(frozen=True, kw_only=True)
class Alias:
    """One peak of the moon's period. Its neighbours make one orbit more or fewer between transits.

    With the planet's period P, all periods P / (n + advance) for whole n put the moon at the same
    phase at every mid-transit (Kipping 2009). Only its motion during a transit tells them apart.
    """

    period: float
    """The median, in days."""
    low: float
    """With `high`, the central 90%."""
    high: float
    weight: float
    """Its share of the posterior."""


def find_aliases(planet_periods: FloatArray, moon_periods: FloatArray) -> list[Alias]:
    """The peaks of these samples, heaviest first. If the advance is free there is one, and wide."""
    orbits = planet_periods / moon_periods
    counts, edges = np.histogram(orbits % 1, BINS, (0, 1))
    is_low = counts < VALLEY * counts.mean()
    rises = np.flatnonzero(is_low & ~np.roll(is_low, -1))
    falls = np.flatnonzero(is_low & ~np.roll(is_low, 1))
    lengths = ((rises[:, None] - falls) % BINS).min(axis=1, initial=BINS)
    valleys = np.sort((edges[rises] + (1 - lengths) / (2 * BINS)) % 1)
    labels = np.floor(orbits) * len(valleys) + np.searchsorted(valleys, orbits % 1)
    aliases = []
    for label in np.unique(labels):
        periods = moon_periods[labels == label]
        low, median, high = np.quantile(periods, [0.05, 0.5, 0.95]).tolist()
        aliases.append(Alias(period=median, low=low, high=high, weight=periods.size / labels.size))
    return sorted(aliases, key=lambda alias: -alias.weight)
