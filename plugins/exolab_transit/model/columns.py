"""The columns of `parameters`, reached by name."""

import numpy as np

from exolab import FloatArray
from exolab_transit.model.bodies import ECCENTRIC_NAMES, PARAMETER_NAMES

_FIELDS = {
    len(names): np.dtype([(name, np.float64) for name in names])
    for names in (PARAMETER_NAMES, ECCENTRIC_NAMES)
}


def by_name(parameters: FloatArray) -> np.ndarray:
    """A (...) structured view of (..., 14) `parameters`, whose fields are `PARAMETER_NAMES`.

    With 18 columns they are `ECCENTRIC_NAMES`.
    Nothing is copied, so writing to a field changes the array. Each row must be contiguous.

        by_name(parameters)["moon_radius"] *= 2
    """
    return parameters.view(_FIELDS[parameters.shape[-1]])[..., 0]
