"""The slow trends around a transit, as design matrices whose coefficients are marginalised."""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import BSpline
from scipy.linalg import block_diag

from exolab import FloatArray
from exolab_search import Noise, Whitening
from exolab_vet.io.light_curve import LightCurve
from exolab_vet.settings import SETTINGS

type Trend = Callable[[FloatArray, float], FloatArray]
"""From one segment's (n,) times and the transit's duration, in days, to an (n, k) design matrix."""


def polynomial(time: FloatArray, duration: float) -> FloatArray:
    """Legendre polynomials, of a degree from 0 to 2 that is too stiff to mimic a transit."""
    degree = int(np.searchsorted(SETTINGS.trend_spans, np.ptp(time) / duration))
    return Noise(trend=degree).shapes(time, np.ones(1))


def spline(time: FloatArray, duration: float) -> FloatArray:
    """B-splines, cubic where the segment is long enough."""
    degree = min(int(np.ptp(time) / duration), 3)
    return spline_basis(time, SETTINGS.knot_spacing * duration, degree)


def spline_basis(time: FloatArray, spacing: float, degree: int) -> FloatArray:
    """(n, k) B-splines on even knots that lie about `spacing` days apart."""
    span = np.ptp(time)
    knots = np.pad(np.linspace(0, span + 1e-9, 1 + max(1, round(span / spacing))), degree, "edge")
    return np.asarray(BSpline.design_matrix(time - time[0], knots, degree).toarray())


def whitening_of(
    samples: LightCurve, correlations: FloatArray, duration: float, trend: Trend = polynomial
) -> Whitening:
    """For white noise, an (n, k) factor of the correlated noise, and a trend in each segment."""
    trends = block_diag(*(trend(samples.time[rows], duration) for rows in samples.segment_rows()))
    return Whitening.of(samples.error, np.hstack([correlations, trends]))
