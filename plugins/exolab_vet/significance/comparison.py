"""The target under a lone planet with free times, and under both models with a strict period."""

from functools import cached_property

import numpy as np

from exolab import FloatArray
from exolab_search import DeltaBic, JointSearch
from exolab_vet.fit.target import Target
from exolab_vet.settings import SETTINGS


class Comparison:
    """All that is fitted to the target itself. The costly fits are made when first needed.

    Unless it `is_thorough`, a target without dips gets only a short search for its best moon.
    """

    def __init__(self, target: Target, seed: int, is_thorough: bool = True) -> None:
        self.seed = seed
        self.target = target.with_noise_beside_a_moon()
        self.free_times = free = self.target.free_times
        self.bank = free.search.bank(seed)
        self.statistic = float(self.bank.statistics(free.residuals[None])[0])
        """About ln B for a moon's dips, with every transit's time free."""
        # The best moon decides nothing unless its dips stand out.
        is_thorough = is_thorough or self.statistic > SETTINGS.least_statistic
        self.strict = JointSearch(
            free.visits, free.ephemeris, free.prior, seed, is_thorough=is_thorough
        )

    def statistic_of(self, search: JointSearch) -> float:
        """The same statistic for other aligned visits, with a bank of their own."""
        likelihood = search.likelihood
        residuals = likelihood.samples.flux - likelihood.models(search.alone.points[:1])
        return float(search.bank(self.seed).statistics(residuals)[0])

    @cached_property
    def best(self) -> DeltaBic:
        """The best fits with a strict period, in which a moon's pull counts too."""
        return self.strict.delta_bic(sum(one.sample_count for one in self.target.instruments))

    @cached_property
    def chi2_moon(self) -> FloatArray:
        """Of each window."""
        planet, moon = self.best.planet, self.best.moon
        return np.array([one.chi2(one.model(planet, moon)) for one in self.free_times.visits])

    @cached_property
    def gains(self) -> FloatArray:
        """By how much the moon lowers each window's χ², with a strict period."""
        alone = [one.chi2(one.model(self.best.planet_alone)) for one in self.free_times.visits]
        return alone - self.chi2_moon

    @property
    def delta_chi2(self) -> float:
        """By how much the best moon beats the lone planet with free times."""
        return float(self.free_times.chi2.sum() - self.chi2_moon.sum())
