"""Flares and glitches, told from the dips of a moon by their shape."""

import numpy as np
from scipy.ndimage import binary_propagation, median_filter

from exolab import BoolArray, FloatArray
from exolab_vet.stretches import Stretch

OUTLYING = 5.0
STILL_HIGH = 1.5
"""In errors, of the samples beside a flare's peak that belong to it."""
FEWEST_NEIGHBOURS = 3
ON_SLOPES = 0.05
"""Of the step between samples, added to their error, since a moon reshapes ingress and egress."""


def find_outliers(stretch: Stretch, model: FloatArray | float, neighbours: int) -> BoolArray:
    """Any rise above the running median of the residuals, but only dips of a single sample."""
    residuals, error = stretch.samples.flux - model, stretch.samples.error
    width = 2 * max(neighbours, FEWEST_NEIGHBOURS) + 1
    above, below = np.empty((2, len(stretch)))
    for run in stretch.runs():
        above[run] = residuals[run] - median_filter(residuals[run], width, mode="mirror")
        below[run] = median_filter(residuals[run], 3, mode="mirror") - residuals[run]
    # A star that varies fast strays from its running median by more than its errors.
    unit = error * max(1.0, float(np.quantile(above / error, 0.84)))
    if np.size(model) > 1:
        unit = np.hypot(unit, ON_SLOPES * np.gradient(model))
    flares = binary_propagation(above > OUTLYING * unit, mask=above > STILL_HIGH * unit)
    return np.asarray(flares | (below > OUTLYING * unit))
