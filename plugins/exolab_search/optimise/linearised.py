"""The planet to first order around one fit."""

from functools import cached_property

import numpy as np

from exolab import FloatArray
from exolab_search.model import parameters as axis
from exolab_search.model.likelihood import Likelihood, batches
from exolab_search.model.parameters import CIRCULAR, IMPACT, Q1, Q2, UNIFORM_VARIANCE
from exolab_search.optimise.least_squares import STEP
from exolab_transit import light_curves

WEAK = [axis.IMPACT, axis.Q1, axis.Q2]
STRONG = [axis.RADIUS, axis.DURATION, axis.MIDTIME, axis.PERIOD]
"""The weakly constrained coordinates, and those that are nearly Gaussian once these are given."""
MARGIN = 0.005
"""How far the weak coordinates are kept from their bounds, where their slopes are singular."""


class LinearPlanet:
    """The whitened model as m(θ₀ + δ) ≈ m(θ₀) + Jᵀ δ, around the planet's `point` θ₀.

    The seven steps δ are in b², √q1 and √q1 q2, in which the flux is nearly linear. Their posterior
    is then a Gaussian of precision J Jᵀ, to which the prior adds 12 on the diagonal. At a given
    duration an eccentricity barely shows, so it has no step.
    """

    def __init__(self, likelihood: Likelihood, point: FloatArray) -> None:
        self.likelihood, self.point = likelihood, point.copy()
        self.point[WEAK] = point[WEAK].clip(MARGIN, 1 - MARGIN)
        white = likelihood.residuals(self.stepped(STEP * np.eye(CIRCULAR + 1, CIRCULAR, k=-1)))
        self.residuals, self.jacobian = white[0], (white[0] - white[1:]) / STEP
        self.precision = self.jacobian @ self.jacobian.T + np.eye(CIRCULAR) / UNIFORM_VARIANCE
        self.root = np.linalg.inv(np.linalg.cholesky(self.precision))
        """R, such that RᵀR is the covariance."""
        self.directions = self.root @ self.jacobian
        """(7, n), the D for which marginalising the planet turns |r|² into |r|² − |D r|²."""

    @cached_property
    def signal_to_noise(self) -> float:
        """Of the planet's transits together."""
        dips = self.likelihood.whiten(self.likelihood.models(self.point[None]) - 1)
        return float(np.linalg.norm(dips))

    @property
    def timing_error(self) -> float:
        """In days, of a delay that all transits share."""
        precision = self.precision[axis.MIDTIME, axis.MIDTIME]
        return float(2 * self.likelihood.space.midtime_range / np.sqrt(precision))

    def filters(self, white: FloatArray) -> FloatArray:
        """For (..., n) whitened residuals r, the f for which f · s = s · r − D s · D r.

        s is any signal in units of the errors, not yet whitened.
        """
        remaining = white - white @ self.directions.T @ self.directions
        return self.likelihood.whiten(remaining * self.likelihood.samples.error)

    def observed_transits(self) -> list[int]:
        """The numbers of the transits in which the planet is seen."""
        likelihood = self.likelihood
        lowest = np.minimum.reduceat(likelihood.models(self.point[None])[0], likelihood.edges[:-1])
        return sorted(set(likelihood.numbers[lowest < 1].tolist()))

    def stepped(self, steps: FloatArray, knee: float = 1e-6) -> FloatArray:
        """The planets after these (k, 7) steps. They may lie outside the prior.

        Below the `knee`, the impact coordinate follows the tangent of the square root.
        """
        impact, q1, q2 = self.point[WEAK]
        points = np.tile(self.point, (len(steps), 1))
        points[:, :CIRCULAR] += steps
        square, root = impact**2 + steps[:, IMPACT], np.sqrt(q1) + steps[:, Q1]
        below_knee = (square - knee**2).clip(max=0)
        points[:, IMPACT] = np.sqrt(square.clip(knee**2)) + below_knee / (2 * knee)
        points[:, Q1] = np.sign(root) * root**2
        points[:, Q2] = (np.sqrt(q1) * q2 + steps[:, Q2]) / root
        return points


class ConditionalFit:
    """The `STRONG` coordinates that fit best, given all the others, by one Gauss–Newton step.

    The step uses the slopes of `planet`, so it costs one model, and that without an exposure.
    """

    def __init__(self, planet: LinearPlanet) -> None:
        self.space, likelihood = planet.likelihood.space, planet.likelihood
        self.covariance = np.linalg.inv(planet.precision[np.ix_(STRONG, STRONG)])
        solver = self.covariance @ planet.jacobian[STRONG]
        gain = likelihood.transposed(solver)
        sizes = np.abs(gain / np.sqrt(self.covariance.diagonal()[:, None])).max(axis=0)
        used = sizes >= 1e-3 * sizes.max()
        self._time, self._gain = likelihood.samples.time[used], gain[:, used].T
        self._offset = solver @ planet.residuals + self._projections(planet.point[None])[0]

    def fitted(self, points: FloatArray) -> FloatArray:
        """k points inside the prior, with or without moons, after the step."""
        fitted = points.copy()
        fitted[:, STRONG] += self._offset - self._projections(points)
        return fitted.clip(0, 1)

    def _projections(self, points: FloatArray) -> FloatArray:
        parameters, projections = (
            self.space.parameters(points),
            np.empty((len(points), len(STRONG))),
        )
        for rows in batches(len(points), self._time.size):
            projections[rows] = (light_curves(self._time, parameters[rows]) - 1) @ self._gain
        return projections
