"""Flares and glitches, told from the dips of a moon by their shape."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import binary_propagation, median_filter

from exolab import FloatArray
from exolab_vet.io.light_curve import LightCurve
from exolab_vet.settings import SETTINGS

STILL_HIGH = 1.5
"""In errors, of the samples beside a flare's peak that belong to it."""
FEWEST_NEIGHBOURS = 3
ON_SLOPES = 0.05
"""Of the step between samples, added to their error, since a moon reshapes ingress and egress."""


def without_outliers(curve: LightCurve, model: FloatArray | float, days: float) -> LightCurve:
    """Without any rise above the residuals' running median, or any dip of a single sample.

    The median reaches `days` to each side. `model` is the (n,) flux of the planet, or 1. A longer
    dip stays, since it may be a moon's.
    """
    residuals, width = curve.flux - model, 2 * max(int(days / curve.cadence), FEWEST_NEIGHBOURS) + 1
    above, below = np.empty((2, len(curve)))
    for rows in curve.segment_rows():
        above[rows] = residuals[rows] - median_filter(residuals[rows], width, mode="mirror")
        below[rows] = median_filter(residuals[rows], 3, mode="mirror") - residuals[rows]
    # A star that varies fast strays from its running median by more than its errors.
    unit = curve.error * max(1.0, float(np.quantile(above / curve.error, 0.84)))
    if np.size(model) > 1:
        unit = np.hypot(unit, ON_SLOPES * np.gradient(model))
    limit = SETTINGS.outlier_sigma * unit
    is_out = binary_propagation(above > limit, mask=above > STILL_HIGH * unit) | (below > limit)
    return replace(curve[~is_out], dropped=np.append(curve.dropped, curve.time[is_out]))
