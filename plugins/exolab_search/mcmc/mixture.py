"""A mixture of Student's t distributions that follows the curved ridges of a posterior."""

import math

import numpy as np

from exolab import BoolArray, FloatArray
from exolab_search.mcmc.walkers import WalkerSpace
from exolab_transit import jit

POWER = 10
"""Half the dimensions and the degrees of freedom together. A whole number needs no logarithms."""
REFITS = 5
FLATTENING = 0.8
"""A component's weight is its share of the samples to this power, so that rare places get tried."""


class Mixture:
    """A density q fitted to (k, d) walkers, for proposals and for integrals.

    Clusters around a few of them are refitted, each walker going to its likeliest component.
    """

    def __init__(
        self, space: WalkerSpace, walkers: FloatArray, components: int, random: np.random.Generator
    ):
        self.space, self.freedom = space, 2 * POWER - space.size
        places = space.unwrapped(walkers)
        places /= places.std(axis=0) + 1e-12
        seeds = random.choice(places, components)
        self._fit(walkers, np.argmin((seeds**2).sum(axis=1) - 2 * places @ seeds.T, axis=1))
        for _ in range(REFITS):
            self._fit(walkers, self._terms(walkers)[0].argmax(axis=0))

    def ln_density(self, walkers: FloatArray) -> FloatArray:
        """(k,), counting only the nearest way around a periodic axis."""
        return np.asarray(np.log(self._terms(walkers)[0].sum(axis=0) + 1e-300))

    def draw(self, count: int, random: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        """Independent walkers, and their log-density, which is ∞ for those that must not count."""
        which = np.searchsorted(np.cumsum(self._weights[:-1]), random.random(count))
        scales = np.sqrt(self.freedom / random.chisquare(self.freedom, count))
        return self._placed(which, self._steps(which, scales, random))

    def nudge(
        self, walkers: FloatArray, sizes: FloatArray, random: np.random.Generator
    ) -> tuple[FloatArray, FloatArray]:
        """Steps that leave q as it is, and ln q where they end.

        In a component of centre μ, x′ = μ + √(1 − β²) (x − μ) + β ξ, with the (k,) `sizes` β and ξ
        from that component: the t-preconditioned Crank–Nicolson step (Grumitt et al. 2024).
        """
        terms, squares = self._terms(walkers)
        cumulative = np.cumsum(terms, axis=0)
        which = (cumulative < random.random(len(walkers)) * cumulative[-1]).sum(axis=0)
        own = squares[which, np.arange(len(walkers))]
        scales = sizes * np.sqrt((self.freedom + own) / random.chisquare(2 * POWER, len(walkers)))
        kept = np.sqrt(1 - sizes[:, None] ** 2) * self.space.difference(
            walkers, self._centres[which]
        )
        return self._placed(which, kept + self._steps(which, scales, random))

    def _steps(
        self, which: np.ndarray, scales: FloatArray, random: np.random.Generator
    ) -> FloatArray:
        normals = scales[:, None] * random.standard_normal((len(which), self.space.size))
        return np.asarray(np.matvec(self._roots[which], normals))

    def _placed(self, which: np.ndarray, steps: FloatArray) -> tuple[FloatArray, FloatArray]:
        walkers = self.space.wrapped(self._centres[which] + steps)
        is_nearest = (np.abs(steps[:, self.space.is_periodic]) < 0.5).all(axis=1)
        return walkers, np.where(is_nearest, self.ln_density(walkers), np.inf)

    def _fit(self, walkers: FloatArray, labels: np.ndarray) -> None:
        counts, periodic, size = np.bincount(labels), self.space.is_periodic, self.space.size
        kept = np.flatnonzero(counts >= min(4 * size, int(counts.max())))
        centres, covariances = np.empty((kept.size, size)), np.empty((kept.size, size, size))
        for index, label in enumerate(kept):
            members = walkers[labels == label]
            angles = 2 * np.pi * members[:, periodic]
            centres[index] = members.mean(axis=0)
            centres[index, periodic] = (
                np.arctan2(np.sin(angles).sum(0), np.cos(angles).sum(0)) / math.tau
            )
            steps = self.space.difference(members, centres[index])
            covariances[index] = steps.T @ steps / len(steps)
        covariances += (1e-4 * covariances + 1e-16) * np.eye(size)
        self._centres, self._roots = centres, np.linalg.cholesky(covariances)
        self._inverse_roots = np.linalg.inv(self._roots)
        self._weights = counts[kept] ** FLATTENING / np.sum(counts[kept] ** FLATTENING)
        ln_norm = math.lgamma(POWER) - math.lgamma(self.freedom / 2)
        norm = math.exp(ln_norm) / (self.freedom * math.pi) ** (size / 2)
        self._peaks = norm * self._weights / self._roots.diagonal(0, 1, 2).prod(axis=1)

    def _terms(self, walkers: FloatArray) -> tuple[FloatArray, FloatArray]:
        columns, periodic = np.ascontiguousarray(walkers.T), self.space.is_periodic
        return _terms(columns, self._centres, self._inverse_roots, self._peaks, periodic)


@jit(fastmath=True)
def _terms(
    columns: FloatArray,
    centres: FloatArray,
    inverse_roots: FloatArray,
    peaks: FloatArray,
    is_periodic: BoolArray,
) -> tuple[FloatArray, FloatArray]:
    """(components, k) weighted densities and squared Mahalanobis distances of (d, k) walkers."""
    size, count = columns.shape
    terms, squares = np.empty((len(centres), count)), np.zeros((len(centres), count))
    steps = np.empty_like(columns)
    for component in range(len(centres)):
        for axis in range(size):
            centre, turns = centres[component, axis], 1.0 * is_periodic[axis]
            for walker in range(count):
                step = columns[axis, walker] - centre
                steps[axis, walker] = step - turns * np.floor(step + 0.5)
        square, term = squares[component], terms[component]
        for white in np.dot(inverse_roots[component], steps):
            for walker in range(count):
                square[walker] += white[walker] * white[walker]
        for walker in range(count):
            base = 1 / (1 + square[walker] / (2 * POWER - size))
            term[walker] = peaks[component] * base**POWER
    return terms, squares
