"""The global search for the best fits with a moon."""

import numpy as np

from exolab import FloatArray
from exolab_search.mcmc.ensemble import burn_in, initial_walkers
from exolab_search.mcmc.walkers import SYMMETRIES, symmetric_orbits, to_points, to_walkers
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.parameters import PLANET
from exolab_search.optimise.least_squares import Fits, least_squares, neighbouring_aliases
from exolab_search.scan.moons import Scan

SIGNIFICANT = 50.0
"""A gain in χ² that noise does not give, so that its planet is the better one to scan around."""
MOST_SCANS, FRUITLESS_SCANS = 6, 2
"""The search ends after this many scans, or after this many in a row that gain under 2 in χ²."""


def fit_candidates(scan: Scan, count: int = 32) -> Fits:
    """Fit a scan's best moons a little, then the best of those and their twins to the end.

    The twins are the orbits that symmetry or aliasing makes nearly alike, and that no local fit
    would cross over to.
    """
    likelihood, space = scan.likelihood, scan.likelihood.space
    rough = least_squares(likelihood, scan.candidates(count), steps=4, tolerance=0.5)
    fits = least_squares(likelihood, rough.distinct(count // 4), steps=12, tolerance=0.2)
    which = np.arange(1, SYMMETRIES)
    twins = symmetric_orbits(to_walkers(space, fits.points[[0] * len(which)]), which)
    fits += least_squares(likelihood, to_points(space, twins).clip(0, 1), steps=8, tolerance=0.2)
    fits += least_squares(likelihood, fits.distinct(2), steps=30)
    return fits + least_squares(likelihood, neighbouring_aliases(space, fits.best), steps=6)


def find_modes(likelihood: Likelihood, planet: FloatArray, random: np.random.Generator) -> Fits:
    """The local minima of χ² with a moon, from the (7,) fit of the planet alone.

    It scans and fits, again around each better planet, and lets a short emcee run look around the
    best.
    """
    alone, fruitless = likelihood.chi2(planet[None])[0], 0
    fits = fit_candidates(Scan(likelihood, planet, random))
    for _ in range(MOST_SCANS - 1):
        before = fits.chi2[0]
        base = fits.best[PLANET] if alone - before > SIGNIFICANT else planet
        fits += fit_candidates(Scan(likelihood, base, random))
        fruitless = 0 if fits.chi2[0] < before - 2 else fruitless + 1
        if fruitless == FRUITLESS_SCANS:
            break
    walkers = initial_walkers(likelihood, fits.distinct(4, within=10), 32, random)
    walkers, ln_posterior = burn_in(likelihood, walkers, 40, random)
    best = to_points(likelihood.space, walkers[np.argsort(-ln_posterior)[:4]])
    return fits + least_squares(likelihood, best.clip(0, 1), steps=20)
