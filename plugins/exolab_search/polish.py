"""Levenberg–Marquardt descent from many starts at once.

The moon's orbits per planet orbit count as two coordinates here. The fraction, which is its
advance in phase from one transit to the next, varies smoothly. The whole number, its alias, moves
in whole steps that leave the phase at every transit as it is. Every point is an exact model.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from exolab import FloatArray
from exolab_search.problem import Problem, batches
from exolab_search.space import ANGLES, DIMENSIONS, IMPACT, ORBITS, TILT, Space, folded

STEP = 1e-6
FIRST_DAMPING = 30.0
LEAST_DAMPING = 1e-3
DAMPING_LADDER = np.array([0.03, 0.3, 3.0, 100.0])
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

    def __add__(self, other: Fits) -> Fits:
        return Fits.ranked(np.vstack([self.points, other.points]), np.append(self.chi2, other.chi2))

    def distinct(self, count: int, within: float = np.inf) -> FloatArray:
        """The best points, without those that found the same minimum as a better one."""
        is_new = np.diff(self.chi2, prepend=-np.inf) > 0.01
        return np.asarray(self.points[is_new & (self.chi2 <= self.chi2[0] + within)][:count])


def polish(problem: Problem, starts: FloatArray, steps: int, tolerance: float = 0.02) -> Fits:
    """Descend until χ² gains less than `tolerance` a step."""
    points, chi2 = starts.copy(), problem.chi2(starts)
    damping, stalls = np.full(len(points), FIRST_DAMPING), np.zeros(len(points), dtype=int)
    for _ in range(steps):
        active = np.flatnonzero(stalls < STALLED)
        if not active.size:
            break
        ladder = np.maximum(damping[active, None] * DAMPING_LADDER, LEAST_DAMPING)
        trials = _trials(problem, points[active], ladder)
        tried = problem.chi2(trials.reshape(-1, points.shape[1])).reshape(ladder.shape)
        best = (np.arange(active.size), tried.argmin(axis=1))
        gain = chi2[active] - tried[best]
        improved = active[gain > 0]
        points[improved], chi2[improved] = trials[best][gain > 0], tried[best][gain > 0]
        damping[active] = np.where(gain > 0, ladder[best], 10 * ladder[:, -1])
        stalls[active] = np.where(gain > tolerance, 0, stalls[active] + 1)
    return Fits.ranked(points, chi2)


def _slopes(problem: Problem, points: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The (k, n) whitened residuals, and the whitened model's (k, d, n) slopes along `moved`."""
    count, size = points.shape
    sizes = np.where(points < 0.5, STEP, -STEP)
    if size == DIMENSIONS:
        alias = _alias_step(problem.space, points)
        sizes = np.column_stack([sizes, np.where(points[:, ORBITS] < 0.5, alias, -alias)])
    directions = sizes.shape[1]
    steps = sizes[:, None, :] * np.eye(directions + 1, directions, k=-1)
    probes = moved(problem.space, points[:, None, :], steps)
    white = problem.residuals(probes.reshape(-1, size)).reshape(count, directions + 1, -1)
    return white[:, 0], (white[:, :1] - white[:, 1:]) / sizes[:, :, None]


def normal_equations(problem: Problem, points: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Half the (k, d, d) curvature of χ² and half its (k, d) downhill slope."""
    curvatures, gradients = [], []
    for rows in batches(len(points), problem.near.time.size * points.shape[1]):
        residuals, jacobian = _slopes(problem, points[rows])
        curvatures.append(jacobian @ jacobian.mT)
        gradients.append((jacobian @ residuals[:, :, None])[..., 0])
    return np.concatenate(curvatures), np.concatenate(gradients)


def moved(space: Space, points: FloatArray, steps: FloatArray) -> FloatArray:
    """Points after steps. With a moon, step ORBITS is the advance and a 15th is the alias."""
    result = points + steps[..., : points.shape[-1]]
    if points.shape[-1] == DIMENSIONS:
        aliases = np.round(steps[..., DIMENSIONS] / _alias_step(space, points))
        count = space.orbit_count(points[..., ORBITS]) + steps[..., ORBITS] + aliases
        result[..., ORBITS] = space.orbit_coordinate(count)
    return result


def confined(space: Space, points: FloatArray) -> FloatArray:
    """The nearest points inside the prior, at the same advance in phase where there is one."""
    points = folded(points)
    if points.shape[1] == DIMENSIONS:
        (fewest, most), count = space.orbits, space.orbit_count(points[:, ORBITS])
        excess = np.ceil((count - most).clip(0) - 1e-9) - np.ceil((fewest - count).clip(0) - 1e-9)
        points[:, ORBITS] = space.orbit_coordinate(count - excess)
    return points.clip(0, 1)


def next_aliases(space: Space, point: FloatArray) -> FloatArray:
    """The point with one orbit fewer and one more."""
    points = np.array([point, point])
    points[:, ORBITS] = space.orbit_coordinate(
        space.orbit_count(points[:, ORBITS]) + np.array([-1, 1])
    )
    return confined(space, points)


def _alias_step(space: Space, points: FloatArray) -> FloatArray:
    """How far one more orbit moves the ORBITS coordinate."""
    fewest, most = space.orbits
    return np.asarray(1 / (space.orbit_count(points[..., ORBITS]) * np.log(most / fewest)))


def _trials(problem: Problem, points: FloatArray, ladder: FloatArray) -> FloatArray:
    """(k, dampings, d) next points."""
    space, size = problem.space, points.shape[1]
    curvature, gradient = normal_equations(problem, points)
    free = _free(points, gradient)
    curvature, gradient = curvature * free[:, None, :] * free[:, :, None], gradient * free
    damped = curvature[:, None] + ladder[:, :, None, None] * np.eye(free.shape[1])
    steps = np.asarray(np.linalg.solve(damped, gradient[:, None, :, None])[..., 0], dtype=float)
    if size == DIMENSIONS:
        alias = _alias_step(space, points)[:, None]
        steps[..., size] = np.round(steps[..., size] / alias) * alias
        rest = gradient[:, None, :size] - damped[..., :size, size] * steps[..., size:]
        steps[..., :size] = np.linalg.solve(damped[..., :size, :size], rest[..., None])[..., 0]
    trials = moved(space, points[:, None, :], steps)
    return confined(space, trials.reshape(-1, size)).reshape(trials.shape)


def _free(points: FloatArray, gradient: FloatArray) -> FloatArray:
    """0 for the directions in which χ² falls toward a bound that the point is on, else 1."""
    has_moon = points.shape[1] == DIMENSIONS
    at = np.column_stack([points, points[:, ORBITS]]) if has_moon else points
    at_low, at_high = (at <= 0) & (gradient < 0), (at >= 1) & (gradient > 0)
    at_low[:, IMPACT] = False
    if has_moon:
        at_low[:, [TILT, *ANGLES]] = at_high[:, ANGLES] = False
    return np.where(at_low | at_high, 0.0, 1.0)
