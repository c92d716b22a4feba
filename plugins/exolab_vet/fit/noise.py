"""The star's noise: a fitted white level and Gaussian process."""

from dataclasses import dataclass, replace
from typing import Any

import celerite2
import numpy as np
from celerite2.terms import SHOTerm
from scipy.optimize import minimize

from exolab import FloatArray
from exolab_search import Noise
from exolab_vet.io.light_curve import LightCurve

BLOCK, MOST_BLOCKS = 500, 12
"""The noise is fitted to at most this many evenly spread runs of this many samples."""
FAINT = 0.04
"""Components with less than this share of the white variance cost time and change nothing."""


@dataclass(frozen=True)
class StarNoise:
    """White noise and two damped oscillators: a fast one for granulation, and a slow one for spots.

    Each oscillator has the power spectrum S(ω) ∝ 1 / ((ω² − ω₀²)² + ω₀² ω² / Q²), with
    ω₀ = 2π / period, and Q = 1 / √2 for granulation (Foreman-Mackey et al. 2017). Each sigma is a
    standard deviation of the relative flux, and periods are in days. The default is white.
    """

    error_scale: float = 1.0
    """The white noise over the stated errors."""
    fast_sigma: float = 0.0
    fast_period: float = 1.0
    slow_sigma: float = 0.0
    slow_period: float = 1.0
    slow_quality: float = 1.0

    @classmethod
    def fit(cls, residuals: LightCurve) -> tuple[StarNoise, float]:
        """The likeliest noise for flux that holds no transits, and its log-likelihood."""
        time, flux, error = _blocks(residuals)
        cadence, white = residuals.cadence, float(np.median(error))
        spread = max(float(flux.std()), white)
        ranges = {
            "error_scale": (0.5, 0.95, 5),
            "fast_sigma": (white / 100, white / 3, 10 * spread),
            "fast_period": (3 * cadence, max(0.15, 6 * cadence), max(2, 12 * cadence)),
            "slow_sigma": (white / 100, spread, 10 * spread),
            "slow_period": (0.2, 5, 100),
            "slow_quality": (0.51, 1, 30),
        }
        logs = np.log(list(ranges.values()))

        def cost(point: FloatArray) -> float:
            noise = cls(*np.exp(point))
            process = celerite2.GaussianProcess(noise._kernel())
            process.compute(time, yerr=noise.error_scale * error, check_sorted=False, quiet=True)
            return min(-float(process.log_likelihood(flux)) / time.size, 1e6)

        options: Any = {"ftol": 0.005 / time.size, "eps": 1e-5, "maxiter": 40}
        best = minimize(cost, logs[:, 1], method="L-BFGS-B", bounds=logs[:, ::2], options=options)
        return cls(*np.exp(best.x).tolist()), -float(best.fun) * time.size

    @property
    def variability(self) -> float:
        """The standard deviation of both oscillators together."""
        return float(np.hypot(self.slow_sigma, self.fast_sigma))

    def scaled(self, curve: LightCurve) -> LightCurve:
        """The light curve with its errors at the fitted level."""
        return replace(curve, error=self.error_scale * curve.error)

    def correlations(self, samples: LightCurve) -> FloatArray:
        """The (n, k) X for which X Xᵀ is the covariance of the oscillators at these samples."""
        covariance = self._kernel().get_value if self.variability else None
        shapes = Noise(covariance=covariance).shapes(samples.time, samples.error)
        variances, mixtures = np.linalg.eigh(shapes.T @ shapes)
        return np.asarray(shapes @ mixtures[:, variances > FAINT * np.median(samples.error) ** 2])

    def _kernel(self) -> Any:
        granulation = SHOTerm(sigma=self.fast_sigma, rho=self.fast_period, Q=2**-0.5)
        return granulation + SHOTerm(
            sigma=self.slow_sigma, rho=self.slow_period, Q=self.slow_quality
        )


def _blocks(curve: LightCurve) -> FloatArray:
    """Time, flux and error of runs that each have their own level and lie too far apart to mix."""
    runs = [
        slice(start, min(start + BLOCK, segment.stop))
        for segment in curve.segment_rows()
        for start in range(segment.start, segment.stop, BLOCK)
    ]
    columns, start = [], 0.0
    for index in np.arange(0, len(runs), max(1, len(curve) / (BLOCK * MOST_BLOCKS))).astype(int):
        part = curve[runs[index]]
        time = part.time - part.time[0] + start
        columns.append([time, part.flux - np.median(part.flux), part.error])
        start = time[-1] + 1e4
    return np.hstack(columns)
