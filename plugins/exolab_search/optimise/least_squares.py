"""Levenberg–Marquardt descent from many starts at once.

The moon's orbits per planet orbit count as two coordinates here. The fraction, which is its
advance in phase from one transit to the next, varies smoothly. The whole number, its alias, moves
in whole steps that leave the phase at every transit as it is. Every point is an exact model.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from exolab import FloatArray
from exolab_search.model import parameters as axis
from exolab_search.model.likelihood import Likelihood, batches
from exolab_search.model.parameters import ORBITS, ParameterSpace

STEP = 1e-6
"""Of finite differences, in the unit cube."""
FIRST_DAMPING, LEAST_DAMPING = 30.0, 1e-3
"""The first is above the prior's own curvature of 12, so that no first step leaves the cube far."""
DAMPING_LADDER = np.array([0.03, 0.3, 3.0, 100.0])
"""Each step tries these multiples of the last damping at once, as a batch costs little more."""
STALLED = 2
"""How many steps in a row without a gain end a descent."""


@dataclass(frozen=True)
class Fits:
    """Points in order of their χ², the best first."""

    points: FloatArray
    chi2: FloatArray

    @classmethod
    def ranked(cls, points: FloatArray, chi2: FloatArray) -> Self:
        order = np.argsort(chi2, kind="stable")
        return cls(points[order], chi2[order])

    @property
    def best(self) -> FloatArray:
        return np.asarray(self.points[0])

    def __add__(self, other: Fits) -> Fits:
        return Fits.ranked(np.vstack([self.points, other.points]), np.append(self.chi2, other.chi2))

    def distinct(self, count: int, within: float = np.inf) -> FloatArray:
        """The best points, without those that found the same minimum as a better one."""
        is_new = np.diff(self.chi2, prepend=-np.inf) > 0.01
        return np.asarray(self.points[is_new & (self.chi2 <= self.chi2[0] + within)][:count])


def least_squares(
    likelihood: Likelihood, starts: FloatArray, steps: int, tolerance: float = 0.02
) -> Fits:
    """Minimise χ² from k points, until it gains less than `tolerance` a step.

    With the whitened residuals r and the model's Jacobian J, a step δ solves (J Jᵀ + λ) δ = J r
    (Levenberg 1944, Marquardt 1963). The points stay inside the prior.
    """
    points, chi2 = starts.copy(), likelihood.chi2(starts)
    damping, stalls = np.full(len(points), FIRST_DAMPING), np.zeros(len(points), dtype=int)
    for _ in range(steps):
        active = np.flatnonzero(stalls < STALLED)
        if not active.size:
            break
        ladder = np.maximum(damping[active, None] * DAMPING_LADDER, LEAST_DAMPING)
        trials = _trials(likelihood, points[active], ladder)
        tried = likelihood.chi2(trials.reshape(-1, points.shape[1])).reshape(ladder.shape)
        best = (np.arange(active.size), tried.argmin(axis=1))
        gain = chi2[active] - tried[best]
        improved = active[gain > 0]
        points[improved], chi2[improved] = trials[best][gain > 0], tried[best][gain > 0]
        damping[active] = np.where(gain > 0, ladder[best], 10 * ladder[:, -1])
        stalls[active] = np.where(gain > tolerance, 0, stalls[active] + 1)
    return Fits.ranked(points, chi2)


def normal_equations(
    likelihood: Likelihood, probes: FloatArray, sizes: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """J Jᵀ (k, d, d) and J r (k, d), by forward differences.

    `probes` holds k points, each followed by its d neighbours, which lie (k, d) `sizes` away.
    """
    products = []
    for rows in batches(len(probes), len(likelihood.samples) * probes.shape[1], fewest=1):
        white = likelihood.residuals(probes[rows].reshape(-1, probes.shape[2]))
        white = white.reshape(-1, probes.shape[1], white.shape[1])
        white[:, 1:] -= white[:, :1]
        products.append(white[:, 1:] @ white.mT)
    both = np.concatenate(products) / sizes[:, :, None]
    return both[..., 1:] / sizes[:, None, :], -both[..., 0]


def confined(space: ParameterSpace, points: FloatArray) -> FloatArray:
    """The nearest points inside the prior, at the same advance in phase where there is one."""
    points = points.copy()
    if points.shape[1] == space.size:
        # A mirror image across the transit chord has the same light curve.
        points[:, axis.NODE] += 0.5 * ((points[:, axis.IMPACT] < 0) ^ (points[:, axis.TILT] < 0))
        points[:, axis.TILT] = np.abs(points[:, axis.TILT])
        points[:, space.angles] %= 1
        (fewest, most), count = space.orbits, space.orbit_count(points[:, ORBITS])
        excess = np.ceil((count - most).clip(0) - 1e-9) - np.ceil((fewest - count).clip(0) - 1e-9)
        points[:, ORBITS] = space.orbit_coordinate(count - excess)
    points[:, axis.IMPACT] = np.abs(points[:, axis.IMPACT])
    return points.clip(0, 1)


def neighbouring_aliases(space: ParameterSpace, point: FloatArray) -> FloatArray:
    """The point with one orbit fewer and one more."""
    points = np.array([point, point])
    points[:, ORBITS] = space.orbit_coordinate(space.orbit_count(point[ORBITS]) + np.array([-1, 1]))
    return confined(space, points)


def _moved(space: ParameterSpace, points: FloatArray, steps: FloatArray) -> FloatArray:
    """Points after steps. With a moon, step ORBITS is the advance, and a last one the alias."""
    own = steps[..., : points.shape[-1]]
    result = points + own
    if points.shape[-1] == space.size:
        aliases = np.round(steps[..., -1] / space.alias_step(points[..., ORBITS]))
        count = space.orbit_count(points[..., ORBITS]) + own[..., ORBITS] + aliases
        result[..., ORBITS] = space.orbit_coordinate(count)
    return result


def _trials(likelihood: Likelihood, points: FloatArray, ladder: FloatArray) -> FloatArray:
    """(k, dampings, d) next points."""
    space, size = likelihood.space, points.shape[1]
    sizes = np.where(points < 0.5, STEP, -STEP)
    if size == space.size:
        alias = space.alias_step(points[:, [ORBITS]])
        sizes = np.hstack([sizes, np.copysign(alias, sizes[:, [ORBITS]])])
    nudges = sizes[:, None, :] * np.eye(sizes.shape[1] + 1, sizes.shape[1], k=-1)
    curvature, gradient = normal_equations(
        likelihood, _moved(space, points[:, None], nudges), sizes
    )
    free = _free(space, points, gradient)
    curvature, gradient = curvature * free[:, None, :] * free[:, :, None], gradient * free
    damped = curvature[:, None] + ladder[:, :, None, None] * np.eye(free.shape[1])
    steps = np.asarray(np.linalg.solve(damped, gradient[:, None, :, None])[..., 0], dtype=float)
    if size == space.size:
        steps[..., size] = np.round(steps[..., size] / alias) * alias
        rest = gradient[:, None, :size] - damped[..., :size, size] * steps[..., size:]
        steps[..., :size] = np.linalg.solve(damped[..., :size, :size], rest[..., None])[..., 0]
    trials = _moved(space, points[:, None, :], steps)
    return confined(space, trials.reshape(-1, size)).reshape(trials.shape)


def _free(space: ParameterSpace, points: FloatArray, gradient: FloatArray) -> FloatArray:
    """0 for the directions in which χ² falls toward a bound that the point is on, else 1."""
    unbounded = points.copy()
    unbounded[:, axis.IMPACT] = points[:, axis.IMPACT].clip(STEP)
    if points.shape[1] == space.size:
        unbounded[:, axis.TILT] = points[:, axis.TILT].clip(STEP)
        unbounded[:, space.angles] = 0.5
        unbounded = np.hstack([unbounded, points[:, [ORBITS]]])
    is_held = ((unbounded <= 0) & (gradient < 0)) | ((unbounded >= 1) & (gradient > 0))
    return np.where(is_held, 0.0, 1.0)
