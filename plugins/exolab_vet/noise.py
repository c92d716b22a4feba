"""The star's noise: a fitted white level and Gaussian process, and trends around each transit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import celerite2
import numpy as np
from scipy.interpolate import BSpline
from scipy.linalg import block_diag
from scipy.optimize import minimize

from exolab import FloatArray
from exolab_search import Noise
from exolab_vet.stretches import Stretch

BLOCK, MOST_BLOCKS = 500, 12
"""The noise is fitted to at most this many evenly spread runs of this many samples."""
GRANULATION_QUALITY = 2**-0.5
FAINT = 0.04
"""Patterns with less than this share of the white variance cost time and change nothing."""
KNOT_SPACING = 3.0
"""In durations."""
DEGREE_ABOVE = (1.5, 3.0)
"""The durations that a segment must span to get a slope, and a curvature."""

Trend = Callable[[Stretch, float], FloatArray]
"""The (n, k) shapes whose coefficients are free, for a transit of the given duration."""


def polynomials(stretch: Stretch, duration: float) -> FloatArray:
    def shapes(time: FloatArray) -> FloatArray:
        degree = int(np.searchsorted(DEGREE_ABOVE, np.ptp(time) / duration))
        return Noise(trend=degree).shapes(time, np.ones(1))

    return np.asarray(block_diag(*(shapes(stretch.samples.time[run]) for run in stretch.runs())))


def splines(stretch: Stretch, duration: float) -> FloatArray:
    parts = (stretch.samples.time[run] for run in stretch.runs())
    blocks = (
        spline_shapes(time, KNOT_SPACING * duration, min(int(np.ptp(time) / duration), 3))
        for time in parts
    )
    return np.asarray(block_diag(*blocks))


def spline_shapes(time: FloatArray, spacing: float, degree: int) -> FloatArray:
    span = np.ptp(time)
    knots = np.pad(np.linspace(0, span + 1e-9, 1 + max(1, round(span / spacing))), degree, "edge")
    return np.asarray(BSpline.design_matrix(time - time[0], knots, degree).toarray())


@dataclass(frozen=True, kw_only=True)
class StarNoise:
    """Two damped oscillators: a fast one for granulation, and a slow one for spots."""

    error_scale: float
    fast_sigma: float
    fast_period: float
    slow_sigma: float
    slow_period: float
    slow_quality: float

    @classmethod
    def fit(cls, residuals: Stretch) -> tuple[StarNoise, float]:
        """The likeliest noise for this flux, and its log-likelihood."""
        time, flux, error = _blocks(residuals)
        cadence, white = residuals.samples.cadence, float(np.median(error))
        spread = max(float(flux.std()), white)
        ranges = {
            "error_scale": (0.5, 0.95, 5),
            "fast_sigma": (white / 100, white / 3, 10 * spread),
            "fast_period": (3 * cadence, max(0.15, 6 * cadence), max(2, 12 * cadence)),
            "slow_sigma": (white / 100, spread, 10 * spread),
            "slow_period": (0.2, 5, 100),
            "slow_quality": (0.51, 1, 30),
        }
        low, start, high = np.log(list(ranges.values())).T

        def noise_at(logs: FloatArray) -> StarNoise:
            return cls(**dict(zip(ranges, np.exp(logs).tolist(), strict=True)))

        def cost(logs: FloatArray) -> float:
            noise, process = noise_at(logs), celerite2.GaussianProcess(None)
            process.kernel = noise._fast() + noise._slow()
            process.compute(time, yerr=noise.error_scale * error, check_sorted=False, quiet=True)
            return min(-float(process.log_likelihood(flux)) / time.size, 1e6)

        bounds = list(zip(low, high, strict=True))
        options: Any = {"ftol": 0.005 / time.size, "eps": 1e-5, "maxiter": 40}
        best = minimize(cost, start, method="L-BFGS-B", bounds=bounds, options=options)
        return noise_at(best.x), -float(best.fun) * time.size

    def shapes(self, stretch: Stretch, *, slow: bool = True) -> FloatArray:
        """The B for which B Bᵀ is the covariance of the process."""
        kernel = self._fast() + self._slow() if slow else self._fast()
        time, error = stretch.samples.time, stretch.samples.error
        shapes = Noise(covariance=kernel.get_value).shapes(time, error)
        variances, mixtures = np.linalg.eigh(shapes.T @ shapes)
        return np.asarray(shapes @ mixtures[:, variances > FAINT * np.median(error) ** 2])

    def _fast(self) -> Any:
        sigma, period = self.fast_sigma, self.fast_period
        return celerite2.terms.SHOTerm(sigma=sigma, rho=period, Q=GRANULATION_QUALITY)

    def _slow(self) -> Any:
        sigma, period = self.slow_sigma, self.slow_period
        return celerite2.terms.SHOTerm(sigma=sigma, rho=period, Q=self.slow_quality)


def _blocks(stretch: Stretch) -> FloatArray:
    """Time, flux and error of runs that each have their own level and lie too far apart to mix."""
    runs = [
        slice(start, min(start + BLOCK, run.stop))
        for run in stretch.runs()
        for start in range(run.start, run.stop, BLOCK)
    ]
    step = max(1.0, len(stretch) / (BLOCK * MOST_BLOCKS))
    columns, start = [], 0.0
    for index in np.arange(0, len(runs), step).astype(int):
        part = stretch.samples[runs[index]]
        time = part.time - part.time[0] + start
        columns.append([time, part.flux - np.median(part.flux), part.error])
        start = time[-1] + 1e4
    return np.hstack(columns)
