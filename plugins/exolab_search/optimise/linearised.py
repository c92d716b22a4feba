"""The planet to first order around one fit."""

import numpy as np

from exolab import FloatArray
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.parameters import IMPACT, Q1, Q2, UNIFORM_VARIANCE
from exolab_search.optimise.least_squares import STEP

WEAKLY_CONSTRAINED = [IMPACT, Q1, Q2]
MARGIN = 0.005
"""How far those coordinates are kept from their bounds, where their slopes are singular."""


class LinearPlanet:
    """The whitened model as m(θ₀ + δ) ≈ m(θ₀) + Jᵀ δ, around the (7,) `point` θ₀.

    The steps δ are in b², √q1 and √q1 q2, in which the flux is nearly linear. The posterior of δ
    is then a Gaussian of precision J Jᵀ, to which the prior adds 12 on the diagonal.
    """

    def __init__(self, likelihood: Likelihood, point: FloatArray) -> None:
        self.likelihood, self.point = likelihood, point.copy()
        self.point[WEAKLY_CONSTRAINED] = point[WEAKLY_CONSTRAINED].clip(MARGIN, 1 - MARGIN)
        white = likelihood.residuals(self.stepped(STEP * np.eye(len(point) + 1, len(point), k=-1)))
        self.residuals, self.jacobian = white[0], (white[0] - white[1:]) / STEP
        self.precision = self.jacobian @ self.jacobian.T + np.eye(len(point)) / UNIFORM_VARIANCE
        self.root = np.linalg.inv(np.linalg.cholesky(self.precision))
        """R, such that RᵀR is the covariance."""

    def observed_transits(self) -> list[int]:
        """The numbers of the transits in which the planet is seen."""
        likelihood = self.likelihood
        lowest = np.minimum.reduceat(likelihood.models(self.point[None])[0], likelihood.edges[:-1])
        return sorted(set(likelihood.numbers[lowest < 1].tolist()))

    def stepped(self, steps: FloatArray, knee: float = 1e-6) -> FloatArray:
        """The (k, 7) points after these steps. They may lie outside the prior.

        Below the `knee`, the impact coordinate follows the tangent of the square root.
        """
        (impact, q1, q2), points = self.point[WEAKLY_CONSTRAINED], self.point + steps
        square, root = impact**2 + steps[:, IMPACT], np.sqrt(q1) + steps[:, Q1]
        below_knee = (square - knee**2).clip(max=0)
        points[:, IMPACT] = np.sqrt(square.clip(knee**2)) + below_knee / (2 * knee)
        points[:, Q1] = np.sign(root) * root**2
        points[:, Q2] = (np.sqrt(q1) * q2 + steps[:, Q2]) / root
        return np.asarray(points)
