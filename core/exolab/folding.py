"""Times as an ephemeris counts them: by the nearest transit, and from its middle."""

import numpy as np
from numpy.typing import ArrayLike

from exolab.curves import FloatArray


def transit_number(time: ArrayLike, period: ArrayLike, epoch: ArrayLike) -> FloatArray:
    """The number of the transit nearest to each time, where the one at `epoch` is 0.

    The arguments are in days and broadcast against each other. The numbers are whole floats.
    """
    return np.asarray(np.rint(np.subtract(time, epoch) / period))


def fold(time: ArrayLike, period: ArrayLike, epoch: ArrayLike) -> FloatArray:
    """The days since the nearest mid-transit, from −period / 2 to period / 2.

    The arguments are in days and broadcast against each other.
    """
    nearest = np.multiply(transit_number(time, period, epoch), period)
    return np.asarray(np.subtract(time, epoch) - nearest)
