"""Draws of the planet that follow its posterior, for integrating over it."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_t

from exolab import FloatArray
from exolab_search.model.likelihood import batches
from exolab_search.model.parameters import DURATION, IMPACT, MIDTIME, PERIOD, RADIUS
from exolab_search.optimise.linearised import WEAKLY_CONSTRAINED as WEAK
from exolab_search.optimise.linearised import LinearPlanet
from exolab_transit import light_curves

STRONG = [RADIUS, DURATION, MIDTIME, PERIOD]
"""Given the weakly constrained coordinates, these are nearly Gaussian."""
FREEDOM = 4
"""Of Student's t, whose tails are heavier than the posterior's, which bounds the weights."""
FIRST_DRAWS, CLIPPED = 1500, 12
"""The round that adapts the proposal, and how many of its heaviest draws count alike."""


class PlanetSampler:
    """An importance sampler of the planet, alone or beside given moons.

    It draws the impact parameter and the limb darkening, takes a Gauss–Newton step in the other
    coordinates to follow the curve of the posterior, and draws around the end of that step.
    `ln_evidence` is ln ∫ L p dθ of the planet alone.
    """

    def __init__(self, planet: LinearPlanet, random: np.random.Generator) -> None:
        self.planet, self.random, self.likelihood = planet, random, planet.likelihood
        covariance = np.linalg.inv(planet.precision[np.ix_(STRONG, STRONG)])
        self._strong_root = np.linalg.cholesky(covariance)
        self._regression = -covariance @ planet.precision[np.ix_(STRONG, WEAK)]
        solver = covariance @ planet.jacobian[STRONG]
        gain = self.likelihood.transposed(solver)
        sizes = np.abs(gain / self._strong_root.diagonal()[:, None]).max(axis=0)
        used = sizes >= 1e-3 * sizes.max()
        self._time, self._gain = self.likelihood.samples.time[used], gain[:, used].T
        self._offset = solver @ planet.residuals + self._projections(planet.point[None])[0]
        self._mean, marginal = np.zeros(len(WEAK)), planet.root.T @ planet.root
        self._weak_root = 1.5 * np.linalg.cholesky(marginal[np.ix_(WEAK, WEAK)])
        self._knee = float(np.sqrt(self._weak_root[0, 0] / 3))
        self._adapt()

    def draw(self, count: int) -> tuple[FloatArray, FloatArray]:
        """(k, 7) draws of Student's t, and the log of their density in the planet's steps."""
        draws = self.random.standard_normal((count, 7))
        draws *= np.sqrt(FREEDOM / self.random.chisquare(FREEDOM, (count, 1)))
        scale = self._strong_root.diagonal().prod() * self._weak_root.diagonal().prod()
        ln_density = multivariate_t.logpdf(draws, np.zeros(7), df=FREEDOM)
        return draws, np.asarray(ln_density - np.log(scale))

    def ln_posterior(
        self,
        draws: FloatArray,
        moons: FloatArray | None = None,
        shifts: FloatArray | float = 0.0,
        lowest_impact: float = 0.0,
    ) -> FloatArray:
        """(k,) log-densities in the planet's steps, at the points that the draws stand for."""
        points = self.planet.stepped(self._steps(draws) + shifts, self._knee)
        points = points if moons is None else np.hstack([points, moons])
        inside = ((points[:, WEAK] > 0) & (points[:, WEAK] < 1)).all(axis=1)
        inside &= points[:, IMPACT] >= lowest_impact
        points = points[inside].clip(0, 1)
        stepped = points[:, STRONG] + self._offset - self._projections(points)
        points[:, STRONG] = stepped.clip(0, 1) + draws[inside][:, STRONG] @ self._strong_root.T
        ln_density = np.full(len(draws), -np.inf)
        ln_jacobian = -np.log(points[:, IMPACT].clip(self._knee))
        ln_density[inside] = self.likelihood.ln_posterior(points) + ln_jacobian
        return ln_density

    def _steps(self, draws: FloatArray) -> FloatArray:
        steps = np.empty_like(draws)
        steps[:, WEAK] = self._mean + draws[:, WEAK] @ self._weak_root.T
        steps[:, STRONG] = steps[:, WEAK] @ self._regression.T
        return steps

    def _projections(self, points: FloatArray) -> FloatArray:
        """How far each model pulls the strongly constrained coordinates."""
        parameters, pulls = self.likelihood.space.parameters(points), np.empty((len(points), 4))
        for rows in batches(len(points), self._time.size):
            pulls[rows] = (light_curves(self._time, parameters[rows]) - 1) @ self._gain
        return pulls

    def _adapt(self) -> None:
        """Take the mean and the covariance of the weak coordinates from a first round."""
        draws, ln_density = self.draw(FIRST_DRAWS)
        ln_weights = self.ln_posterior(draws) - ln_density
        self.ln_evidence = float(logsumexp(ln_weights) - np.log(FIRST_DRAWS))
        ceiling = np.sort(ln_weights[np.isfinite(ln_weights)])[-CLIPPED:][0]
        weights, steps = np.exp(np.minimum(ln_weights - ceiling, 0)), self._steps(draws)[:, WEAK]
        self._mean = np.average(steps, axis=0, weights=weights)
        first = self._weak_root @ self._weak_root.T
        self._weak_root = np.linalg.cholesky(np.cov(steps.T, aweights=weights) + 0.03 * first)
