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
from exolab_search.model.parameters import DIMENSIONS, ORBITS, ParameterSpace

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
    """Minimise χ² from (k, 7) or (k, 14) starts, until it gains less than `tolerance` a step.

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


def normal_equations(likelihood: Likelihood, points: FloatArray) -> tuple[FloatArray, FloatArray]:
    """J Jᵀ (k, d, d) and J r (k, d) by forward differences. With a moon d is 15, as in `_moved`."""
    size, sizes = points.shape[1], np.where(points < 0.5, STEP, -STEP)
    if size == DIMENSIONS:
        alias = _alias_step(likelihood.space, points)
        sizes = np.column_stack([sizes, np.copysign(alias, sizes[:, ORBITS])])
    steps = sizes[:, None, :] * np.eye(sizes.shape[1] + 1, sizes.shape[1], k=-1)
    probes, products = _moved(likelihood.space, points[:, None, :], steps), []
    for rows in batches(len(points), len(likelihood.samples) * size):
        white = likelihood.residuals(probes[rows].reshape(-1, size))
        white = white.reshape(-1, probes.shape[1], white.shape[1])
        white[:, 1:] = (white[:, :1] - white[:, 1:]) / sizes[rows, :, None]
        products.append(white[:, 1:] @ white.mT)
    both = np.concatenate(products)
    return both[..., 1:], both[..., 0]


def _moved(space: ParameterSpace, points: FloatArray, steps: FloatArray) -> FloatArray:
    """Points after steps. With a moon, step ORBITS is the advance and a 15th is the alias."""
    result = points + steps[..., : points.shape[-1]]
    if points.shape[-1] == DIMENSIONS:
        aliases = np.round(steps[..., DIMENSIONS] / _alias_step(space, points))
        count = space.orbit_count(points[..., ORBITS]) + steps[..., ORBITS] + aliases
        result[..., ORBITS] = space.orbit_coordinate(count)
    return result


def confined(space: ParameterSpace, points: FloatArray) -> FloatArray:
    """The nearest points inside the prior, at the same advance in phase where there is one."""
    points = points.copy()
    if points.shape[1] == DIMENSIONS:
        # A mirror image across the transit chord has the same light curve.
        points[:, axis.NODE] += 0.5 * ((points[:, axis.IMPACT] < 0) ^ (points[:, axis.TILT] < 0))
        points[:, axis.TILT] = np.abs(points[:, axis.TILT])
        points[:, axis.ANGLES] %= 1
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


def _alias_step(space: ParameterSpace, points: FloatArray) -> FloatArray:
    """How far one more orbit moves the ORBITS coordinate."""
    fewest, most = space.orbits
    return np.asarray(1 / (space.orbit_count(points[..., ORBITS]) * np.log(most / fewest)))


def _trials(likelihood: Likelihood, points: FloatArray, ladder: FloatArray) -> FloatArray:
    """(k, dampings, d) next points."""
    space, size = likelihood.space, points.shape[1]
    curvature, gradient = normal_equations(likelihood, points)
    free = _free(points, gradient)
    curvature, gradient = curvature * free[:, None, :] * free[:, :, None], gradient * free
    damped = curvature[:, None] + ladder[:, :, None, None] * np.eye(free.shape[1])
    steps = np.asarray(np.linalg.solve(damped, gradient[:, None, :, None])[..., 0], dtype=float)
    if size == DIMENSIONS:
        alias = _alias_step(space, points)[:, None]
        steps[..., size] = np.round(steps[..., size] / alias) * alias
        rest = gradient[:, None, :size] - damped[..., :size, size] * steps[..., size:]
        steps[..., :size] = np.linalg.solve(damped[..., :size, :size], rest[..., None])[..., 0]
    trials = _moved(space, points[:, None, :], steps)
    return confined(space, trials.reshape(-1, size)).reshape(trials.shape)


def _free(points: FloatArray, gradient: FloatArray) -> FloatArray:
    """0 for the directions in which χ² falls toward a bound that the point is on, else 1."""
    has_moon = points.shape[1] == DIMENSIONS
    at = np.column_stack([points, points[:, ORBITS]]) if has_moon else points
    at_low, at_high = (at <= 0) & (gradient < 0), (at >= 1) & (gradient > 0)
    at_low[:, axis.IMPACT] = False
    if has_moon:
        at_low[:, [axis.TILT, *axis.ANGLES]] = at_high[:, axis.ANGLES] = False
    return np.where(at_low | at_high, 0.0, 1.0)
