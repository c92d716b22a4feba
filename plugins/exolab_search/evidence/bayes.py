"""The Bayes factor of a moon, with every parameter of the planet and the moon marginalised."""

import math
from dataclasses import dataclass

import numpy as np

from exolab import FloatArray
from exolab_search.evidence.best_fit import fit_candidates
from exolab_search.evidence.impact_ranges import ImpactRange, ln_ratio
from exolab_search.evidence.planet_sampler import PlanetSampler
from exolab_search.mcmc.walkers import precisions
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.parameters import PLANET, TILT
from exolab_search.optimise.least_squares import Fits
from exolab_search.scan.moons import Scan

FEWEST_SHAPES, MOST_SHAPES, MOST_SHAPE_TRANSITS = 1500, 30_000, 100_000
"""Fewer cannot estimate their own error, and more take minutes."""
PROMISING = 25.0
"""A score of the scan that is worth a fit, to see whether the evidence is decisive."""
DECISIVE, LAPLACE_ERROR = 20.0, 3.0
"""Above this ln B the posterior is too narrow for the scan, and Laplace's method takes over."""
UNSEEN = 0.15
"""The error from rare heavy draws, which a sample without any cannot estimate."""


@dataclass(frozen=True, kw_only=True)
class BayesFactor:
    """How much likelier the data are with a moon than without (Kass & Raftery 1995):

        B = ∫ L(planet, moon) p(planet, moon) / ∫ L(planet) p(planet)

    At even prior odds, B / (1 + B) is the probability of a moon. That holds only as far as the
    noise model does: on real stars, controls must say what a value means.
    """

    ln_bayes_factor: float
    """Positive favours a moon."""
    error: float
    """The standard error of `ln_bayes_factor`."""
    exposure: float | tuple[float, ...]
    """The days that each sample was taken to average: one value, or one for each visit."""


def integrate(
    likelihood: Likelihood, planet: FloatArray, random: np.random.Generator, precision: float
) -> tuple[float, float]:
    """ln B and its error by importance sampling, from the (7,) fit of the planet alone."""
    main, is_checked = ImpactRange(likelihood, planet, random), False
    most = np.clip(MOST_SHAPE_TRANSITS // len(likelihood.visits), 2 * FEWEST_SHAPES, MOST_SHAPES)
    while main.size < FEWEST_SHAPES or (main.scan_error > precision and main.size < most):
        if main.scan.scores.max() > PROMISING and not is_checked:
            is_checked, fits = True, fit_candidates(main.scan, 16)
            fits += fit_candidates(Scan(likelihood, fits.best[PLANET], random), 16)
            if found := laplace(fits, main.planets):
                return found
        main.grow()
    ranges = main.split()
    while True:
        value, variances = ln_ratio(ranges)
        worst = ranges[int(variances.argmax())]
        if variances.sum() < precision**2 or worst.size >= most:
            return value, math.sqrt(variances.sum() + UNSEEN**2)
        worst.grow()


def laplace(fits: Fits, planets: PlanetSampler) -> tuple[float, float] | None:
    """ln B and its error from a Gaussian at the heaviest mode, if that is decisive.

    With the posterior's covariance Σ there, the moon's evidence is L p √det(2π Σ).
    """
    likelihood, modes = planets.likelihood, fits.distinct(8, within=10)
    covariances = np.linalg.inv(precisions(likelihood, modes))
    ln_volumes = np.linalg.slogdet(2 * np.pi * covariances).logabsdet / 2
    # The prior vanishes at no tilt, so it is taken at the tilt of a typical neighbour.
    typical = modes.copy()
    typical[:, TILT] = np.hypot(modes[:, TILT], np.sqrt(covariances[:, TILT, TILT])).clip(max=1)
    ln_moon = np.max(ln_volumes + likelihood.space.ln_prior(typical) - likelihood.chi2(modes) / 2)
    value = float(ln_moon) - planets.ln_evidence
    return (value, LAPLACE_ERROR) if value > DECISIVE else None
