"""A mixture of Student's t distributions that follows the curved ridges of a posterior."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from exolab import FloatArray
from exolab_search.mcmc.walkers import PERIODIC, WALKER_SIZE, difference, unwrapped

COMPONENTS, FREEDOM, REFITS = 40, 10, 8
FEWEST_MEMBERS = 60
"""Four for each dimension, without which a component's covariance is mostly noise."""
FLATTENING = 0.7
"""A component's weight is its share of the samples to this power, so that rare places get tried."""


@dataclass(frozen=True)
class Mixture:
    """A proposal q for independence jumps, which are accepted with p(x′) q(x) / p(x) q(x′)."""

    centres: FloatArray
    roots: FloatArray
    """The lower Cholesky factors of the scale matrices."""
    inverse_roots: FloatArray
    weights: FloatArray

    @classmethod
    def fitted(cls, walkers: FloatArray, random: np.random.Generator) -> Self:
        """Give each walker to its likeliest component and refit, from clusters around a few."""
        places = unwrapped(walkers)
        places /= places.std(axis=0)
        seeds = random.choice(places, COMPONENTS, replace=False)
        mixture = cls._of_clusters(walkers, np.argmin((seeds**2).sum(1) - 2 * places @ seeds.T, 1))
        for _ in range(REFITS):
            parts = np.array_split(walkers, len(walkers) // 256)
            labels = np.concatenate([mixture._ln_terms(part).argmax(axis=0) for part in parts])
            mixture = cls._of_clusters(walkers, labels)
        return mixture

    @classmethod
    def _of_clusters(cls, walkers: FloatArray, labels: np.ndarray) -> Self:
        centres, covariances, counts = [], [], np.bincount(labels)
        for label in np.flatnonzero(counts >= FEWEST_MEMBERS):
            members = walkers[labels == label]
            centre = members.mean(axis=0)
            turns = np.exp(2j * np.pi * members[:, PERIODIC]).mean(axis=0)
            centre[PERIODIC] = np.angle(turns) / (2 * np.pi)
            covariance = np.cov(difference(members, centre).T)
            centres.append(centre)
            covariances.append(covariance + np.diag(1e-4 * covariance.diagonal() + 1e-16))
        roots = np.linalg.cholesky(covariances).astype(float)
        weights = counts[counts >= FEWEST_MEMBERS] ** FLATTENING
        return cls(np.array(centres), roots, np.linalg.inv(roots), weights / weights.sum())

    def jump(
        self, walkers: FloatArray, _: FloatArray, random: np.random.RandomState
    ) -> tuple[FloatArray, FloatArray]:
        """Independent draws, and the log of the Hastings ratio."""
        count = len(walkers)
        which = random.choice(len(self.weights), count, p=self.weights)
        steps = (self.roots[which] @ random.standard_normal((count, WALKER_SIZE, 1)))[..., 0]
        steps *= np.sqrt(FREEDOM / random.chisquare(FREEDOM, (count, 1)))
        new = self.centres[which] + steps
        ln_old, ln_new = np.split(np.logaddexp.reduce(self._ln_terms(np.vstack([walkers, new]))), 2)
        # The densities count only the nearest way around a periodic axis.
        is_nearest = (np.abs(steps[:, PERIODIC]) < 0.5).all(axis=1)
        return new, np.where(is_nearest, ln_old - ln_new, -np.inf)

    def _ln_terms(self, walkers: FloatArray) -> FloatArray:
        """(components, k) log-densities, but for a constant."""
        white = difference(walkers, self.centres[:, None]) @ self.inverse_roots.mT
        squares = np.vecdot(white, white)
        ln_peaks = np.log(self.weights) - np.log(self.roots.diagonal(0, 1, 2)).sum(axis=1)
        ln_tails = (FREEDOM + WALKER_SIZE) / 2 * np.log1p(squares / FREEDOM)
        return np.asarray(ln_peaks[:, None] - ln_tails)
