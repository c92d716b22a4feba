"""ΔBIC: the best fit with a moon against the best fit without."""

import math
from dataclasses import dataclass
from typing import Self

from exolab_search.model.likelihood import Likelihood
from exolab_search.optimise.least_squares import Fits
from exolab_transit import Moon, Planet

MOON_PARAMETERS = 7


def bic_penalty(sample_count: int) -> float:
    """What BIC charges for the moon's parameters: 7 ln N."""
    return MOON_PARAMETERS * math.log(sample_count)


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
    def of(cls, likelihood: Likelihood, alone: Fits, with_moon: Fits, sample_count: int) -> Self:
        best = with_moon if with_moon.chi2[0] < alone.chi2[0] else alone
        planet, moon = likelihood.space.records(best.best)
        return cls(
            delta_bic=float(best.chi2[0] - alone.chi2[0]) + bic_penalty(sample_count),
            chi2_planet=float(alone.chi2[0]),
            chi2_moon=float(best.chi2[0]),
            planet=planet,
            moon=moon,
            planet_alone=likelihood.space.records(alone.best)[0],
            sample_count=sample_count,
            exposure=likelihood.exposure,
        )
