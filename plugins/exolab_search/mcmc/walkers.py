"""The coordinates in which samplers move.

A walker is a point with a 15th coordinate, the moon's advance in phase between transits, and its
ORBITS coordinate only picks the alias. That turns the comb of aliases into one smooth hill.
"""

import numpy as np

from exolab import FloatArray
from exolab_search.model import parameters as axis
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.parameters import DIMENSIONS, NODE, ORBITS, PHASE, ParameterSpace
from exolab_search.optimise.least_squares import normal_equations

ADVANCE, WALKER_SIZE = DIMENSIONS, DIMENSIONS + 1
PERIODIC = [PHASE, NODE, ADVANCE]
SYMMETRIES = 8
_AS_WALKER = [*range(ORBITS), DIMENSIONS, *range(ORBITS + 1, DIMENSIONS), ORBITS]
"""Reorders the directions of `normal_equations` to a walker's coordinates."""


def to_walkers(space: ParameterSpace, points: FloatArray) -> FloatArray:
    """(k, 15) walkers at (k, 14) points."""
    return np.column_stack([points, space.orbit_count(points[:, ORBITS]) % 1])


def to_points(space: ParameterSpace, walkers: FloatArray) -> FloatArray:
    """(k, 14) points, each at the alias of its walker's advance that lies nearest to ORBITS."""
    points, advance = wrapped(walkers)[:, :DIMENSIONS], walkers[:, ADVANCE]
    smooth = space.orbit_count(points[:, ORBITS].clip(-10, 10))
    points[:, ORBITS] = space.orbit_coordinate(np.round(smooth - advance) + advance)
    return points


def wrapped(walkers: FloatArray) -> FloatArray:
    """With every angle from 0 to 1 turn."""
    walkers = walkers.copy()
    walkers[:, PERIODIC] %= 1
    return walkers


def difference(first: FloatArray, second: FloatArray) -> FloatArray:
    """The shortest steps from `second` to `first`."""
    steps = first - second
    for angle in PERIODIC:
        steps[..., angle] -= np.round(steps[..., angle])
    return steps


def unwrapped(walkers: FloatArray) -> FloatArray:
    """Coordinates without jumps: each angle becomes its cosine and sine."""
    angles = 2 * np.pi * walkers[..., PERIODIC]
    return np.concatenate([np.delete(walkers, PERIODIC, -1), np.cos(angles), np.sin(angles)], -1)


def symmetric_orbits(walkers: FloatArray, which: np.ndarray) -> FloatArray:
    """One of the eight orbits that put the moon as far along the chord at every mid-transit.

    Each map is its own inverse.
    """
    walkers = walkers.copy()
    mirrored, opposite, backward = (which & bit > 0 for bit in (1, 2, 4))
    walkers[mirrored, NODE] *= -1
    walkers[opposite, NODE] += 0.5
    walkers[backward, PHASE] = 0.5 - walkers[backward, PHASE]
    walkers[backward, ADVANCE] *= -1
    return wrapped(walkers)


def precisions(likelihood: Likelihood, points: FloatArray) -> FloatArray:
    """(k, 15, 15) inverse covariances of walkers near the points, with the prior as a Gaussian."""
    curvature = normal_equations(likelihood, points)[0][:, _AS_WALKER][:, :, _AS_WALKER]
    return np.asarray(curvature + np.eye(WALKER_SIZE) / axis.UNIFORM_VARIANCE)


def ln_posterior(likelihood: Likelihood, walkers: FloatArray) -> FloatArray:
    """(k,) log-densities of walkers, not normalised. Their integral is the evidence."""
    space, points = likelihood.space, to_points(likelihood.space, walkers)
    fewest, most = space.orbits
    ln_jacobian = (walkers[:, ORBITS] - points[:, ORBITS]) * np.log(most / fewest)
    return np.asarray(likelihood.ln_posterior(points) + ln_jacobian)
