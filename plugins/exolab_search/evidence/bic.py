"""ΔBIC: the best fit with a moon against the best fit without."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from exolab_search.model.likelihood import Likelihood
from exolab_search.model.noise import Visit
from exolab_search.optimise.least_squares import Fits, least_squares
from exolab_transit import Moon, Planet

MOON_PARAMETERS = 7


def bic_penalty(sample_count: int) -> float:
    """What BIC charges for the moon's parameters: 7 ln N."""
    return MOON_PARAMETERS * math.log(sample_count)


@dataclass(frozen=True)
class BestFit:
    """The best of some fits, with the likelihood in whose coordinates they are."""

    likelihood: Likelihood
    fits: Fits

    @property
    def chi2(self) -> float:
        return float(self.fits.chi2[0])

    def records(self) -> tuple[Planet, Moon]:
        return self.likelihood.space.records(self.fits.best)

    def refitted(self, visits: Sequence[Visit]) -> BestFit:
        """Adjusted to the same samples under another noise model."""
        other = Likelihood(visits, self.likelihood.space.ephemeris, self.likelihood.space.prior)
        return BestFit(other, least_squares(other, self.fits.points[:1], steps=20))


@dataclass(frozen=True, kw_only=True)
class DeltaBic:
    """The best fits with and without a moon, compared as in Rodenbeck et al. 2018.

    With the Bayesian information criterion (Schwarz 1978) of N samples,

        ΔBIC = χ²(moon) − χ²(planet) + 7 ln N

    Lengths are in stellar radii, and times in days in the epoch's time system.
    """

    delta_bic: float
    """Negative favours a moon."""
    chi2_planet: float
    chi2_moon: float
    planet: Planet
    """Of the fit with a moon."""
    moon: Moon
    """Without radius and mass, if no moon improves the fit."""
    planet_alone: Planet
    sample_count: int
    """The N of the penalty."""
    exposure: float | tuple[float, ...]
    """The days that each sample was taken to average: one value, or one for each visit."""
    outliers: tuple[float, ...] = ()
    """The times of the samples that were left out, of the fits and of both χ²."""

    @classmethod
    def of(cls, alone: BestFit, with_moon: BestFit, sample_count: int) -> Self:
        """From the fits of both models."""
        best = with_moon if with_moon.chi2 < alone.chi2 else alone
        planet, moon = best.records()
        return cls(
            delta_bic=best.chi2 - alone.chi2 + bic_penalty(sample_count),
            chi2_planet=alone.chi2,
            chi2_moon=best.chi2,
            planet=planet,
            moon=moon,
            planet_alone=alone.records()[0],
            sample_count=sample_count,
            exposure=alone.likelihood.exposure,
        )
