"""From a caller's arrays to a problem and its planet, once both make sense."""

import numpy as np

from exolab import FloatArray, InputError, scatter
from exolab_search.noise import Noise
from exolab_search.photometry import Ephemeris, Photometry
from exolab_search.planet import fit_planet
from exolab_search.polish import Fits
from exolab_search.prior import Prior
from exolab_search.problem import Problem
from exolab_search.space import DURATION, MIDTIME, PERIOD, RADIUS

WIDE = Prior(timing=5, duration_factor=10, planet_radius=(0.001, 1))
BETTER = 25.0
"""The gain in χ² for which the planet gets the wide prior."""
FEWEST_BESIDE, PARTS = 24, 4
OUTLYING = 6.0
WAY_OUT = (
    "A moon would be fitted to that. Mend it, give `noise=` (Noise() takes the data as they are), "
    "or use `exolab vet`, which is made for real data."
)


def prepared(
    photometry: Photometry,
    ephemeris: Ephemeris,
    prior: Prior | None,
    noise: Noise | None,
    exposure: float | None,
) -> tuple[Problem, Fits]:
    problem = Problem.around_transits(photometry, ephemeris, prior, noise, exposure)
    alone = fit_planet(problem)
    if _is_constrained(problem, alone):
        problem = Problem.around_transits(photometry, ephemeris, _wide(problem), noise, exposure)
        alone = fit_planet(problem)
    if noise is None:
        _require_white_noise(problem, problem.models(alone.points[:1])[0])
    return problem, alone


def _wide(problem: Problem) -> Prior:
    """What the caller has changed stays. Values tell, since a stored config spells out all."""
    prior, ephemeris = problem.space.prior, problem.space.ephemeris
    room = max(prior.timing, 0.4 * ephemeris.period / ephemeris.duration)
    wide = WIDE.model_dump(exclude_unset=True) | {"timing": min(WIDE.timing, room)}
    usual = Prior()
    kept = {key for key in wide if getattr(prior, key) != getattr(usual, key)}
    return prior.model_copy(update={key: wide[key] for key in wide.keys() - kept})


def _is_constrained(problem: Problem, alone: Fits) -> bool:
    """Where a wrong catalogue keeps the planet from its transits, a moon would make up for it."""
    count, point = len(problem.near), alone.points[0, [RADIUS, DURATION, MIDTIME, PERIOD]]
    if alone.chi2[0] < count + 4 * np.sqrt(2 * count) and np.abs(point - 0.5).max() < 0.499:
        return False
    freed = fit_planet(problem.with_prior(_wide(problem)))
    return bool(freed.chi2[0] < alone.chi2[0] - BETTER)


def _require_white_noise(problem: Problem, model: FloatArray) -> None:
    near = problem.near
    sigmas = np.where(model == 1, (near.flux - 1) / near.error, np.nan)
    windows = [own[np.isfinite(own)] for own in (sigmas[one.samples] for one in problem.transits)]
    if not (windows := [own for own in windows if own.size >= FEWEST_BESIDE]):
        return
    beside = np.concatenate(windows)
    if (ratio := float(scatter(beside))) > 1.15 + 5 / np.sqrt(beside.size):
        raise InputError(f"The flux scatters by {ratio:.2g} times its errors. {WAY_OUT}")
    # A moon never brightens a window, and does not darken all of one evenly.
    parts = np.array([[p.sum() / p.size**0.5 for p in np.array_split(w, PARTS)] for w in windows])
    is_even = np.ptp(parts, axis=1).max() < OUTLYING
    is_low = parts.max(axis=1).sum() < -2.5 * len(windows) ** 0.5
    if (is_even and is_low) or parts.max() > OUTLYING:
        raise InputError(f"The flux beside the transits is not 1. {WAY_OUT}")
    is_alone = np.maximum(np.abs(sigmas[:-2]), np.abs(sigmas[2:])) < OUTLYING / 2
    spikes = np.flatnonzero(is_alone & (sigmas[1:-1] < -OUTLYING)) + 1
    # A moon that grazes the star also darkens a single sample, but shows elsewhere too.
    excess = np.sum(((near.flux - model) / near.error) ** 2) - len(near)
    if spikes.size and np.sum(sigmas[spikes] ** 2) > excess / 2:
        time = near.time[spikes[0]] + problem.space.origin
        raise InputError(f"The sample at {time:.4f} is an outlier. {WAY_OUT}")
