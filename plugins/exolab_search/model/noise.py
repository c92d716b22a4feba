"""The noise model: white noise, trends and correlated noise, marginalised under every model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg.lapack import dpstrf

from exolab import FloatArray, InputError
from exolab_search.model.photometry import Photometry
from exolab_transit import Moon, Planet, light_curve

MOST_NODES = 600
"""A covariance is factored at no more times than this, since the cost grows as their cube."""
NEGLIGIBLE_VARIANCE = 1e-3
"""Of a basis vector, in units of the white noise's."""
NEGLIGIBLE_REMAINDER = 0.003
"""Of the correlated variance at any sample, in units of the white noise's."""


@dataclass(frozen=True)
class Whitening:
    """The covariance C of n samples, as the linear map W for which χ² = rᵀ C⁻¹ r = |W r|².

    The flux holds white noise of standard deviation σ, and the k columns of a design matrix X,
    each times an unknown coefficient with a unit Gaussian prior. Marginalising the coefficients
    gives C = diag(σ²) + X Xᵀ (Luger, Foreman-Mackey & Hogg 2017). With the singular value
    decomposition X / σ = U S Vᵀ,

        W = (1 − U (1 − (1 + S²)^−½) Uᵀ) diag(1 / σ)

    which costs n k to apply. Make one with `Whitening.of` or `Noise.whitening`.
    """

    weight: FloatArray
    """(n,), 1 / σ."""
    basis: FloatArray
    """(n, rank), U."""
    variances: FloatArray
    """(rank,), S²."""

    @classmethod
    def of(cls, error: FloatArray, shapes: FloatArray) -> Self:
        """For the (n,) errors σ and the (n, k) design matrix X, both in the flux's unit."""
        basis, sizes, _ = np.linalg.svd(shapes / error[:, None], full_matrices=False)
        kept = sizes**2 > NEGLIGIBLE_VARIANCE
        return cls(1 / error, basis[:, kept], sizes[kept] ** 2)

    @property
    def design(self) -> FloatArray:
        """(n, rank), an X with orthogonal columns that gives this covariance."""
        return self.basis * np.sqrt(self.variances) / self.weight[:, None]

    @cached_property
    def removed(self) -> FloatArray:
        """(n, rank), the V for which W = (1 − V Vᵀ) diag(1 / σ)."""
        return np.asarray(self.basis * np.sqrt(1 - 1 / np.sqrt(1 + self.variances)))

    def __call__(self, residuals: FloatArray) -> FloatArray:
        """W r: (..., n) residuals with this covariance become independent, of variance 1."""
        scaled = residuals * self.weight
        if self.variances.size:
            scaled -= scaled @ self.removed @ self.removed.T
        return scaled

    @cached_property
    def absorbed(self) -> FloatArray:
        """(n, rank), the A for which C⁻¹ = diag(1 / σ) (1 − A Aᵀ) diag(1 / σ)."""
        return np.asarray(self.basis * np.sqrt(self.variances / (1 + self.variances)))

    def explained(self, residuals: FloatArray) -> FloatArray:
        """X Xᵀ C⁻¹ r, the likeliest trend and correlated noise in (..., n) residuals."""
        return np.asarray(residuals * self.weight @ self.absorbed @ self.absorbed.T / self.weight)


@dataclass(frozen=True)
class Visit:
    """One instrument's samples around one transit, with their noise.

    Visits are independent of each other, so each has its own exposure, trend and correlated noise:

        samples = Photometry.checked(time, flux, error, exposure)
        Visit(samples, Noise(trend=1).whitening(samples.time, samples.error))
    """

    samples: Photometry
    whitening: Whitening

    def model(self, planet: Planet, moon: Moon | None = None) -> FloatArray:
        """(n,), the flux of this system at the samples, averaged over their exposure."""
        return light_curve(self.samples.time, planet, moon, self.samples.exposure)

    def residuals(self, model: FloatArray | float) -> FloatArray:
        """(n,), the whitened difference of the flux from a model."""
        return self.whitening(self.samples.flux - model)

    def chi2(self, model: FloatArray | float) -> float:
        """−2 ln L of a model, but for a constant that no model changes."""
        return float(np.sum(self.residuals(model) ** 2))

    def with_flux(self, flux: FloatArray) -> Self:
        """With another (n,) flux at the same times."""
        return replace(self, samples=replace(self.samples, flux=flux))

    def marginalising(self, shapes: FloatArray) -> Self:
        """With (n, k) further columns in the design matrix of its noise."""
        design = np.hstack([self.whitening.design, shapes])
        return replace(self, whitening=Whitening.of(self.samples.error, design))

    def binned(self, duration: float, usual: float) -> Visit:
        """As `Photometry.binned`, with the noise averaged over the same bins."""
        samples, starts = self.samples.binned(duration, usual)
        if starts is None:
            return self
        sums = np.add.reduceat(self.whitening.design / self.samples.error[:, None] ** 2, starts)
        return Visit(samples, Whitening.of(samples.error, sums * samples.error[:, None] ** 2))


@dataclass(frozen=True, kw_only=True)
class Noise:
    """What the flux holds besides transits and white noise. Each transit has its own copy.

    Both parts are marginalised under both models, so nothing needs detrending beforehand.
    `Noise()` is white noise, and tells the searches to take the data as they are.
    """

    trend: int | None = None
    """The degree of a polynomial. Its coefficients' prior is as wide as the whole flux."""
    covariance: Callable[[FloatArray], FloatArray] | None = None
    """The covariance of the flux at each lag in days, such as a celerite2 term's `get_value`."""

    def __post_init__(self) -> None:
        if self.covariance is not None and not callable(self.covariance):
            raise InputError("The covariance must be a function of the lag in days.")
        if self.trend is not None and (self.trend < 0 or self.trend % 1):
            raise InputError(f"The degree of a trend cannot be {self.trend}. Give None for none.")

    def whitening(self, time: FloatArray, error: FloatArray) -> Whitening:
        """For the (n,) sorted times, in days, and errors of the samples around one transit."""
        return Whitening.of(error, self.shapes(time, error))

    def shapes(self, time: FloatArray, error: FloatArray) -> FloatArray:
        """The (n, k) design matrix X, for which X Xᵀ is the covariance of all but white noise."""
        columns: list[np.ndarray] = [np.empty((time.size, 0))]
        if self.trend is not None:
            scaled = np.interp(time, time[[0, -1]], [-1, 1])
            columns.append(np.polynomial.legendre.legvander(scaled, self.trend))
        if self.covariance is not None:
            columns.append(_factor(self.covariance, time, float(np.median(error))))
        return np.hstack(columns)


def _factor(
    covariance: Callable[[FloatArray], FloatArray], time: FloatArray, error: float
) -> FloatArray:
    """A pivoted Cholesky factor, which stops at the rank that the white noise can resolve."""
    nodes = np.unique(time)
    nodes = nodes[np.unique(np.linspace(0, nodes.size - 1, MOST_NODES).round().astype(int))]
    matrix = covariance(np.abs(nodes[:, None] - nodes))
    if np.ndim(matrix) != 2 or not np.isfinite(matrix).all() or matrix[0, 0] < 0:
        raise InputError("The covariance is not finite at every lag, or negative at lag 0.")
    remainder = NEGLIGIBLE_REMAINDER * error**2 * nodes.size / time.size
    factor, pivots, rank, _ = dpstrf(matrix, tol=remainder, lower=1)
    shapes = np.tril(factor[:, :rank])[np.argsort(pivots)]
    return np.array([np.interp(time, nodes, shape) for shape in shapes.T]).reshape(-1, time.size).T
