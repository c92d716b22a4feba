"""The Bayes factor of a moon, with every parameter of the planet and the moon marginalised."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from exolab import FloatArray
from exolab_search.evidence import decisive
from exolab_search.evidence.best_fit import fit_candidates
from exolab_search.evidence.planet_sampler import PlanetSampler
from exolab_search.evidence.scan_integral import ScanIntegral, ln_ratio
from exolab_search.mcmc.walkers import WalkerSpace
from exolab_search.model.likelihood import Likelihood
from exolab_search.optimise.least_squares import Fits
from exolab_search.optimise.linearised import LinearPlanet
from exolab_search.scan.moons import Scan

MOST_SHAPES, MOST_SHAPE_TRANSITS = 15_000, 100_000
"""More would take minutes."""
WORTH_A_FIT = 15.0
"""A score of the scan from which on the moon is fitted, since its peak may be too narrow to hit."""
PEAK, PEAKS_SHARE = 3.0, 0.4
"""Where scores above the first hold this share of the evidence, a finer scan must resolve them."""
DECISIVE = 100.0
"""Above this ln B the posterior is too narrow for any scan."""
TAIL_ERROR, TAIL_SHARE = 0.15, 0.007
"""From rare heavy draws, which a sample without any cannot estimate. They grow with ln B."""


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
    outliers: tuple[float, ...] = ()
    """The times of the samples that were left out."""


def ln_evidence_alone(
    likelihood: Likelihood, planet: FloatArray, random: np.random.Generator
) -> float:
    """ln ∫ L p of the planet alone, from its best fit."""
    sampler = PlanetSampler.of_planet_alone(LinearPlanet(likelihood, planet), random)
    return float(logsumexp(sampler.alone(500)[1]))


def integrate(
    likelihood: Likelihood,
    planet: FloatArray,
    fits: Fits | None,
    precision: tuple[float, float],
    random: np.random.Generator,
) -> tuple[float, float]:
    """ln B and its error, from the fit of the planet alone and any `fits` with a moon.

    `precision` is the error to aim for, and the share of ln B that will do if that is larger.
    """
    _, relative = precision
    main = None
    if fits is None:
        main = ScanIntegral.around(likelihood, planet, random)
        if main.scan.scores.max() < WORTH_A_FIT:
            return _scanned(main, precision)
        fits = fit_candidates(main.scan, 16)
        fits += fit_candidates(Scan(likelihood, fits.best[: len(planet)], random), 16)
    space, modes = WalkerSpace(likelihood, planet), fits.distinct(8, within=10)
    ln_alone = ln_evidence_alone(likelihood, planet, random)
    peak = decisive.laplace_evidence(space, modes) - ln_alone
    if relative * peak > decisive.LAPLACE_ERROR:
        return peak, decisive.LAPLACE_ERROR
    value, error = -math.inf, math.inf
    if peak < DECISIVE:
        value, error = _scanned(main or ScanIntegral.around(likelihood, planet, random), precision)
    # The scan has missed some of the best fit's peak if that alone comes near its whole integral.
    if peak > max(value - 2, 0) and error > 2 * TAIL_ERROR + TAIL_SHARE * value:
        sampled = decisive.sampled_evidence(space, modes, random) - ln_alone
        return max((value, error), (sampled, decisive.SAMPLED_ERROR))
    return value, error


def _scanned(main: ScanIntegral, precision: tuple[float, float]) -> tuple[float, float]:
    absolute, relative = precision
    integrals = main.split()
    ln_alone = main.ln_alone()
    if main.scan.share_above(PEAK) > PEAKS_SHARE or ln_ratio(integrals, ln_alone)[0] > 0:
        integrals = [one.refined() for one in integrals]
        _, ln_alone = main.planets.alone(4000)
    most = np.clip(MOST_SHAPE_TRANSITS // len(main.scan.likelihood.visits), 2000, MOST_SHAPES)
    while True:
        value, variances = ln_ratio(integrals, ln_alone)
        worst = integrals[int(variances.argmax())]
        if variances.sum() < max(absolute, relative * value / 2) ** 2 or worst.size >= most:
            return value, math.sqrt(variances.sum() + TAIL_ERROR**2 + (TAIL_SHARE * value) ** 2)
        worst.grow()
        ln_alone = main.ln_alone() if worst is main else ln_alone
