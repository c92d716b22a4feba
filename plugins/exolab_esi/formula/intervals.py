"""The index's interval, from the distributions of radius and flux."""

import numpy as np

from exolab import FloatArray
from exolab_esi.catalogue.uncertain import DRAWS
from exolab_esi.formula.index import unchecked_esi

CONFIDENCE = 0.9

# The stride and the number of draws are neighbouring Fibonacci numbers. They make a lattice that
# covers the unit square evenly, so intervals need few draws and no seed.
_PAIRING = np.arange(DRAWS) * 377 % DRAWS


def esi_quantiles(radius: FloatArray, flux: FloatArray) -> FloatArray:
    """(3, planets): the 5%, 50% and 95% quantiles of the index.

    `radius` and `flux` are (planets, DRAWS), in Earth units: each one's quantiles at
    `uncertain.LEVELS`. The two count as independent.
    """
    ordered = np.sort(unchecked_esi(radius, flux[:, _PAIRING]), axis=1)
    tail = int(DRAWS * (1 - CONFIDENCE) / 2)
    return ordered[:, [tail, DRAWS // 2, -1 - tail]].T
