"""Adaptive importance sampling in the unit cube."""

import numpy as np
from scipy.special import ndtr, ndtri

from exolab import FloatArray

CENTRES, NEIGHBOURS, BANDWIDTH = 96, 12, 0.95
"""The proposal's kernels, and each one's width as a share of its spread to so many neighbours."""
DEFENSIVE = 0.2
"""The share of each round that is drawn from the whole cube, which bounds the weights."""
CLIPPED = 20
"""How many of the heaviest points count alike in a proposal, so that none rules it."""
LATER_ROUNDS = 1.5
"""A round counts as its size to this power: the later and larger ones have better proposals."""


class ImportanceSampler:
    """Rounds of draws, each from a kernel estimate of the target made from the rounds before.

    This is population Monte Carlo (Cappé et al. 2004) with a defensive mixture (Hesterberg 1995).
    A point x from the proposal q has the weight f(x) / q(x), whose mean is the integral of the
    target f. Each round is weighted by its own proposal alone, which keeps that unbiased.
    """

    def __init__(self, size: int, random: np.random.Generator) -> None:
        self.random = random
        self.points = np.empty((0, size))
        self._ln_ratios = np.empty(0)
        self._ln_proposal = np.empty(0)
        self._round_sizes = np.empty(0)

    def propose(self, count: int) -> FloatArray:
        """New points, whose target densities the caller must `record` next."""
        defensive = round(DEFENSIVE * count) if len(self.points) else count
        new = latin_hypercube(defensive, self.points.shape[1], self.random)
        density = np.full(count, defensive / count)
        if defensive < count:
            kernels = self._adapted()
            new = np.vstack([new, kernels.draw(count - defensive, self.random)])
            density += (1 - defensive / count) * kernels.density(new)
        self.points = np.vstack([self.points, new])
        self._round_sizes = np.append(self._round_sizes, np.full(count, count))
        self._ln_proposal = np.log(density)
        return new

    def record(self, ln_target: FloatArray) -> None:
        self._ln_ratios = np.append(self._ln_ratios, ln_target - self._ln_proposal)

    @property
    def ln_weights(self) -> FloatArray:
        """The weights sum to the target's integral."""
        shares = self._round_sizes ** (LATER_ROUNDS - 1)
        return np.asarray(self._ln_ratios + np.log(shares / shares.sum()))

    def _adapted(self) -> _Kernels:
        ln_weights = self.ln_weights
        weights = np.exp(np.minimum(ln_weights - np.sort(ln_weights)[-CLIPPED:][0], 0))
        chosen = resample(weights, CENTRES, self.random)
        centres, distinct = self.points[chosen], self.points[np.unique(chosen)]
        squares = (centres[:, None] - distinct) ** 2
        nearest = np.argsort((squares / distinct.var(axis=0)).sum(axis=2))[:, 1 : NEIGHBOURS + 1]
        spread = np.take_along_axis(squares, nearest[..., None], axis=1).mean(axis=1)
        return _Kernels(centres, BANDWIDTH * np.sqrt(spread))


class _Kernels:
    """An even mixture of Gaussians with a width for each axis, cut to the cube."""

    def __init__(self, centres: FloatArray, widths: FloatArray) -> None:
        self.centres, self.widths = centres, widths
        self.below = ndtr(-centres / widths)
        self.inside = ndtr((1 - centres) / widths) - self.below

    def draw(self, count: int, random: np.random.Generator) -> FloatArray:
        which = (np.arange(count) + random.integers(len(self.centres))) % len(self.centres)
        unit = latin_hypercube(count, self.centres.shape[1], random)
        steps = ndtri(self.below[which] + self.inside[which] * unit)
        return np.asarray(self.centres[which] + self.widths[which] * steps).clip(1e-12, 1 - 1e-12)

    def density(self, points: FloatArray) -> FloatArray:
        inverse = self.widths**-2
        ln_peaks = -np.log(np.sqrt(2 * np.pi) * self.widths * self.inside).sum(axis=1)
        exponents = points @ (self.centres * inverse).T - points**2 @ inverse.T / 2
        exponents += ln_peaks - (self.centres**2 * inverse).sum(axis=1) / 2
        return np.asarray(np.exp(exponents.clip(-50)).mean(axis=1))


def resample(weights: FloatArray, count: int, random: np.random.Generator) -> np.ndarray:
    """Indices in proportion to the weights, by systematic resampling."""
    cumulative = np.cumsum(weights)
    levels = (np.arange(count) + random.random()) / count * cumulative[-1]
    return np.asarray(np.searchsorted(cumulative, levels))


def latin_hypercube(count: int, size: int, random: np.random.Generator) -> FloatArray:
    """(count, size) points in the unit cube, one in each of `count` slices of every axis."""
    cells = random.permuted(np.tile(np.arange(count), (size, 1)), axis=1).T
    return np.asarray((cells + random.random(cells.shape)) / count)
