"""The Earth Similarity Index."""

import numpy as np
from numpy.typing import ArrayLike

from exolab import FloatArray
from exolab_esi.formula.arguments import EARTH_FLUX, EARTH_RADIUS, numbers


def esi(radius: ArrayLike, flux: ArrayLike) -> FloatArray:
    """How like the Earth a planet is in size and in the light that it gets, from 0 to 1.

        ESI = 1 − √(½ [((S − 1)/(S + 1))² + ((R − 1)/(R + 1))²])

    This is the two-parameter index of PHL's Habitable Worlds Catalog, not the four-parameter one
    of Schulze-Makuch et al. 2011. It is 1 for the Earth, and the same for twice and for half its
    value. It does not measure habitability.

    Args:
        radius: R, in Earth radii, or an astropy length.
        flux: S, the star's flux averaged over the orbit, in units of the Earth's 1361 W/m², or an
            astropy irradiance.

    Returns:
        The index, in the shape to which the two broadcast. It is NaN where a value is missing or
        infinite, the radius is not positive, or the flux is negative.
    """
    radii, fluxes = numbers(radius, EARTH_RADIUS, "radius"), numbers(flux, EARTH_FLUX, "flux")
    # Multiplying keeps the row labels of a pandas Series, which `np.where` would drop.
    return unchecked_esi(
        radii * np.where(np.isfinite(radii) & (radii > 0), 1, np.nan),
        fluxes * np.where(np.isfinite(fluxes) & (fluxes >= 0), 1, np.nan),
    )


def unchecked_esi(radius: FloatArray, flux: FloatArray) -> FloatArray:
    """`esi` for arrays in Earth units that are known to be positive, such as random draws."""
    index: FloatArray = 1 - np.sqrt((_unlikeness(radius) + _unlikeness(flux)) / 2)
    return index


def _unlikeness(value: FloatArray) -> FloatArray:
    return np.square(1 - 2 / (value + 1))
