"""Draws of the planet that follow its posterior, for integrating over it."""

import numpy as np
from scipy.special import gammaln

from exolab import FloatArray
from exolab_search.model.parameters import CIRCULAR, IMPACT
from exolab_search.optimise.linearised import STRONG, WEAK, ConditionalFit, LinearPlanet

FREEDOM = 4
"""Of Student's t, whose tails are heavier than the posterior's, which bounds the weights."""
CLIPPED = 20
"""How many of the heaviest draws count alike."""


def clipped_weights(ln_weights: FloatArray) -> FloatArray:
    """Importance weights of which no few can rule a mean (Koblents & Míguez 2015)."""
    ceiling = np.sort(ln_weights[np.isfinite(ln_weights)])[-CLIPPED:][0]
    return np.asarray(np.exp(np.minimum(ln_weights - ceiling, 0)))


class PlanetSampler:
    """An importance sampler of the planet, alone or beside given moons.

    It draws the impact parameter and the limb darkening, fits the other coordinates to follow the
    curve of the posterior, and draws around that fit.
    """

    def __init__(self, planet: LinearPlanet, random: np.random.Generator) -> None:
        self.planet, self.random, self.conditional = planet, random, ConditionalFit(planet)
        self._strong_root = np.linalg.cholesky(self.conditional.covariance)
        self._regression = -self.conditional.covariance @ planet.precision[np.ix_(STRONG, WEAK)]
        marginal = planet.root.T @ planet.root
        self._mean = np.zeros(len(WEAK))
        self._weak_root = 1.5 * np.linalg.cholesky(marginal[np.ix_(WEAK, WEAK)])
        self._knee = float(np.sqrt(self._weak_root[0, 0] / 3))

    @classmethod
    def of_planet_alone(cls, planet: LinearPlanet, random: np.random.Generator) -> PlanetSampler:
        """One that has adapted to a first round of draws without a moon."""
        sampler = cls(planet, random)
        sampler.adapt(*sampler.alone(400))
        return sampler

    def draw(self, count: int) -> tuple[FloatArray, FloatArray]:
        """(k, 7) draws of Student's t, and the log of their density in the planet's steps."""
        draws = self.random.standard_normal((count, CIRCULAR))
        draws *= np.sqrt(FREEDOM / self.random.chisquare(FREEDOM, (count, 1)))
        scale = self._strong_root.diagonal().prod() * self._weak_root.diagonal().prod()
        power = (FREEDOM + CIRCULAR) / 2
        ln_peak = gammaln(power) - gammaln(FREEDOM / 2) - CIRCULAR / 2 * np.log(np.pi * FREEDOM)
        return draws, ln_peak - np.log(scale) - power * np.log1p(np.vecdot(draws, draws) / FREEDOM)

    def place(
        self, draws: FloatArray, moons: FloatArray | None = None, shifts: FloatArray | float = 0.0
    ) -> tuple[FloatArray, FloatArray]:
        """The points that the draws stand for, and their log-posterior in the planet's steps."""
        points = self.planet.stepped(self._steps(draws) + shifts, self._knee)
        # An eccentricity, which barely shows, is drawn from its prior.
        points[:, CIRCULAR:] = self.random.random(points[:, CIRCULAR:].shape)
        inside = ((points[:, WEAK] > 0) & (points[:, WEAK] < 1)).all(axis=1)
        points = (points if moons is None else np.hstack([points, moons])).clip(0, 1)
        own = self.conditional.fitted(points[inside])
        own[:, STRONG] += draws[inside][:, STRONG] @ self._strong_root.T
        points[inside], ln_density = own, np.full(len(draws), -np.inf)
        ln_jacobian = -np.log(own[:, IMPACT].clip(self._knee))
        ln_density[inside] = self.planet.likelihood.ln_posterior(own) + ln_jacobian
        return points, ln_density

    def adapt(self, draws: FloatArray, ln_weights: FloatArray) -> None:
        """Take the mean and the covariance of the weak coordinates from weighted draws."""
        if np.isfinite(ln_weights).sum() > 1:
            weights, steps = clipped_weights(ln_weights), self._steps(draws)[:, WEAK]
            self._mean = np.average(steps, axis=0, weights=weights)
            earlier = self._weak_root @ self._weak_root.T
            self._weak_root = np.linalg.cholesky(np.cov(steps.T, aweights=weights) + 0.03 * earlier)

    def alone(self, count: int) -> tuple[FloatArray, FloatArray]:
        """Draws without a moon, and the logs of weights that sum to that model's evidence."""
        draws, ln_density = self.draw(count)
        return draws, self.place(draws)[1] - ln_density - np.log(count)

    def _steps(self, draws: FloatArray) -> FloatArray:
        steps = np.empty_like(draws)
        steps[:, WEAK] = self._mean + draws[:, WEAK] @ self._weak_root.T
        steps[:, STRONG] = steps[:, WEAK] @ self._regression.T
        return steps
