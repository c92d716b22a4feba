"""ΔBIC: the best fit with a moon against the best fit without (Rodenbeck et al. 2018)."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from exolab import InputError
from exolab_search.modes import find_modes
from exolab_search.noise import Noise
from exolab_search.photometry import Ephemeris, Photometry
from exolab_search.polish import Fits, polish
from exolab_search.preparation import prepared
from exolab_search.prior import Prior
from exolab_search.problem import Problem, generator
from exolab_search.space import PLANET
from exolab_transit import Moon, Planet

MOON_PARAMETERS = 7


@dataclass(frozen=True, kw_only=True)
class DeltaBic:
    delta_bic: float
    """BIC with a moon less BIC without. Negative favours a moon."""
    chi2_planet: float
    chi2_moon: float
    planet: Planet
    """Of the fit with a moon."""
    moon: Moon
    planet_alone: Planet
    sample_count: int
    """The N of the penalty."""
    exposure: float | tuple[float, ...]


def penalty(sample_count: int) -> float:
    return MOON_PARAMETERS * math.log(sample_count)


@dataclass(frozen=True)
class Comparison:
    """The best fits of both models."""

    problem: Problem
    alone: Fits
    with_moon: Fits

    @classmethod
    def of(cls, problem: Problem, alone: Fits, random: np.random.Generator) -> Self:
        modes = find_modes(problem.coarse, alone.points[0], random)
        best = polish(problem, modes.distinct(2, within=10), steps=30, tolerance=0.005)
        alone += polish(problem, best.points[:1, PLANET], steps=20)
        return cls(problem, alone, best if problem.binned else best + modes)

    def delta_bic(self, sample_count: int) -> DeltaBic:
        problem, alone = self.problem, self.alone
        best = self.with_moon if self.with_moon.chi2[0] < alone.chi2[0] else alone
        planet, moon = problem.space.records(best.points[0])
        return DeltaBic(
            delta_bic=float(best.chi2[0] - alone.chi2[0]) + penalty(sample_count),
            chi2_planet=float(alone.chi2[0]) + problem.distant_chi2,
            chi2_moon=float(best.chi2[0]) + problem.distant_chi2,
            planet=planet,
            moon=moon,
            planet_alone=problem.space.records(alone.points[0])[0],
            sample_count=sample_count,
            exposure=problem.exposure,
        )


def delta_bic(
    time: ArrayLike,
    flux: ArrayLike,
    error: ArrayLike,
    *,
    period: float,
    epoch: float,
    duration: float,
    seed: int = 0,
    exposure: float | None = None,
    prior: Prior | None = None,
    noise: Noise | None = None,
    sample_count: int | None = None,
) -> DeltaBic:
    """Fit a light curve with a planet, and with a planet and a moon. Every time is in days.

    `period`, `epoch` and `duration` are the catalogue's. `sample_count` is the length that the
    curve had before any cut to windows.
    """
    photometry = Photometry.checked(time, flux, error)
    count = photometry.time.size if sample_count is None else sample_count
    if count < photometry.time.size:
        raise InputError(f"sample_count is {count}, but there are {photometry.time.size} samples.")
    ephemeris = Ephemeris(period=period, epoch=epoch, duration=duration)
    problem, alone = prepared(photometry, ephemeris, prior, noise, exposure)
    return Comparison.of(problem, alone, generator(seed)).delta_bic(count)
