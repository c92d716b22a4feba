"""The global search for the best fits with a moon."""

import numpy as np

from exolab import FloatArray
from exolab_search.mcmc.moves import Moves
from exolab_search.mcmc.walkers import SYMMETRIES, WalkerSpace
from exolab_search.model.likelihood import Likelihood
from exolab_search.optimise.least_squares import Fits, least_squares, neighbouring_aliases
from exolab_search.scan.moons import Scan

SIGNIFICANT = 50.0
"""A gain in χ² that noise does not give, so that its planet is the better one to scan around."""
MOST_SCANS, FRUITLESS_SCANS = 6, 2
"""The search ends after this many scans, or after this many in a row that gain under 2 in χ²."""


def fit_candidates(scan: Scan, count: int = 32) -> Fits:
    """Fit a scan's best moons a little, then the best of those and their images to the end.

    The images are the orbits that symmetry or aliasing makes nearly alike, and that no local fit
    would cross over to.
    """
    likelihood, space = scan.likelihood, WalkerSpace(scan.likelihood, scan.planet.point)
    rough = least_squares(likelihood, scan.candidates(count), steps=4, tolerance=0.5)
    fits = least_squares(likelihood, rough.distinct(count // 4), steps=12, tolerance=0.2)
    which = np.arange(1, SYMMETRIES)
    images = space.points(space.symmetric(space.walkers(fits.points[[0] * len(which)]), which))
    fits += least_squares(likelihood, images.clip(0, 1), steps=8, tolerance=0.2)
    fits += least_squares(likelihood, fits.distinct(2), steps=30)
    return fits + least_squares(likelihood, neighbouring_aliases(space.space, fits.best), steps=6)


def find_modes(
    likelihood: Likelihood,
    planet: FloatArray,
    random: np.random.Generator,
    is_thorough: bool = True,
) -> Fits:
    """The local minima of χ² with a moon, from the fit of the planet alone.

    It scans and fits, again around each better planet, and lets a short emcee run look around the
    best. If it need not be thorough, one scan and its fits are all.
    """
    if not is_thorough:
        return fit_candidates(Scan(likelihood, planet, random), 16)
    alone, fruitless = likelihood.chi2(planet[None])[0], 0
    fits = fit_candidates(Scan(likelihood, planet, random))
    for _ in range(MOST_SCANS - 1):
        before = fits.chi2[0]
        base = fits.best[: len(planet)] if alone - before > SIGNIFICANT else planet
        fits += fit_candidates(Scan(likelihood, base, random))
        fruitless = 0 if fits.chi2[0] < before - 2 else fruitless + 1
        if fruitless == FRUITLESS_SCANS:
            break
    space = WalkerSpace(likelihood, planet)
    walkers = space.around(fits.distinct(4, within=10), 32, random)
    chain, ln_posterior = Moves(space, walkers, random).run_emcee(walkers, 1, thinning=40)
    best = space.points(chain[-1, np.argsort(-ln_posterior[-1])[:4]])
    return fits + least_squares(likelihood, best.clip(0, 1), steps=20)
