"""The Bayes factor of a moon, with every parameter of the planet and the moon marginalised."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from exolab import FloatArray, InputError
from exolab_search.linear import PlanetDraws
from exolab_search.modes import descend, survey
from exolab_search.noise import Noise
from exolab_search.photometry import Ephemeris, Photometry
from exolab_search.polish import Fits
from exolab_search.preparation import prepared
from exolab_search.prior import Prior
from exolab_search.problem import Problem, generator
from exolab_search.scan import Scan
from exolab_search.space import PLANET, TILT
from exolab_search.strata import Stratum, ln_ratio
from exolab_search.walkers import precisions

PRECISION = 0.15
FEWEST_SHAPES, MOST_SHAPES = 1500, 30_000
MOST_SHAPE_TRANSITS = 100_000
PROMISING = 25.0
"""A score of the scan that is worth a fit, to see whether the evidence is decisive."""
STARTS = 16
DECISIVE = 20.0
"""Above this ln B the posterior is too narrow for the scan, and Laplace's method takes over."""
LAPLACE_ERROR = 3.0
UNSEEN = 0.15
"""The error from rare heavy draws, which a sample without any cannot estimate."""


@dataclass(frozen=True, kw_only=True)
class BayesFactor:
    ln_bayes_factor: float
    """Positive favours a moon."""
    error: float
    """The standard error of `ln_bayes_factor`."""
    exposure: float | tuple[float, ...]


def bayes_factor(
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
    precision: float = PRECISION,
) -> BayesFactor:
    """The evidence for a planet with a moon over that for a planet alone. Every time is in days.

    It samples until the sampling error is below `precision`, unless the evidence is decisive.
    """
    if not precision > 0:
        raise InputError(f"The precision must be above 0, not {precision}.")
    photometry = Photometry.checked(time, flux, error)
    ephemeris = Ephemeris(period=period, epoch=epoch, duration=duration)
    problem, alone = prepared(photometry, ephemeris, prior, noise, exposure)
    found = integrate(problem.coarse, alone.points[0], generator(seed), precision)
    return replace(found, exposure=problem.exposure)


def integrate(
    problem: Problem, planet: FloatArray, random: np.random.Generator, precision: float
) -> BayesFactor:
    main, is_checked = Stratum(problem, planet, random), False
    most = np.clip(MOST_SHAPE_TRANSITS // len(problem.transits), 2 * FEWEST_SHAPES, MOST_SHAPES)
    while main.size < FEWEST_SHAPES or (main.scan_error > precision and main.size < most):
        if main.scan.scores.max() > PROMISING and not is_checked:
            is_checked = True
            if found := decisive(_modes(main.scan), main.planets):
                return found
        main.grow()
    strata = main.split()
    while True:
        value, variances = ln_ratio(strata)
        worst = strata[int(variances.argmax())]
        if variances.sum() < precision**2 or worst.size >= most:
            return BayesFactor(
                ln_bayes_factor=value,
                error=math.sqrt(variances.sum() + UNSEEN**2),
                exposure=problem.exposure,
            )
        worst.grow()


def _modes(scan: Scan) -> Fits:
    fits = descend(scan.problem, scan.candidates(STARTS))
    again = survey(scan.problem, fits.points[0, PLANET], scan.random)
    return fits + descend(scan.problem, again.candidates(STARTS))


def decisive(fits: Fits, planets: PlanetDraws) -> BayesFactor | None:
    """The Bayes factor from a Gaussian at the moon's heaviest mode, if it is that large."""
    problem, modes = planets.planet.problem, fits.distinct(8, within=10)
    covariances = np.linalg.inv(precisions(problem, modes))
    ln_volumes = np.linalg.slogdet(2 * np.pi * covariances).logabsdet / 2
    # The prior vanishes at no tilt, so it is taken at the tilt of a typical neighbour.
    typical = modes.copy()
    typical[:, TILT] = np.hypot(modes[:, TILT], np.sqrt(covariances[:, TILT, TILT])).clip(max=1)
    ln_moon = np.max(ln_volumes + problem.space.ln_prior(typical) - problem.chi2(modes) / 2)
    value = float(ln_moon) - planets.ln_evidence
    return (
        BayesFactor(ln_bayes_factor=value, error=LAPLACE_ERROR, exposure=problem.exposure)
        if value > DECISIVE
        else None
    )
