"""The habitable zone of Kopparapu et al. 2014."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exolab import BoolArray, FloatArray
from exolab_esi.formula.arguments import EARTH_FLUX, numbers

COOLEST, HOTTEST = 2600.0, 7200.0
"""In kelvins: the stars to which the edges were fitted."""

# The flux at each edge, as a polynomial in T - 5780 K. As in PHL's catalogue, the runaway
# greenhouse is that of five Earth masses.
_RECENT_VENUS = (1.776, 2.136e-4, 2.533e-8, -1.332e-11, -3.097e-15)
_RUNAWAY_GREENHOUSE = (1.188, 1.433e-4, 1.707e-8, -8.968e-12, -2.084e-15)
_MAXIMUM_GREENHOUSE = (0.356, 6.171e-5, 1.698e-9, -3.198e-12, -5.575e-16)
_EARLY_MARS = (0.320, 5.547e-5, 1.526e-9, -2.874e-12, -5.011e-16)
_EDGES = (_EARLY_MARS, _MAXIMUM_GREENHOUSE, _RUNAWAY_GREENHOUSE, _RECENT_VENUS)
_ZONES = np.array(["too cold", "optimistic", "conservative", "optimistic", "too hot"])
_ANOMALIES = (np.arange(24) + 0.5) * np.pi / 24


def habitable_zone(
    flux: ArrayLike, star_temperature: ArrayLike, eccentricity: ArrayLike = 0.0
) -> NDArray[np.str_]:
    """Where each planet lies against its star's habitable zone, after Kopparapu et al. 2014.

    Each edge is a flux, S = S☉ + a T + b T² + c T³ + d T⁴ with T = T★ − 5780 K. The conservative
    zone runs from the runaway to the maximum greenhouse, and the optimistic one from recent Venus
    to early Mars. An eccentric orbit counts as the circular one of the same mean equilibrium
    temperature.

    Args:
        flux: Averaged over the orbit, in units of the Earth's 1361 W/m², or an astropy irradiance.
        star_temperature: The effective temperature in kelvins, or an astropy one. Where it is NaN,
            the zone is known only if it is the same for every star that the formula covers.
        eccentricity: Of the orbit.

    Returns:
        "conservative", "optimistic", "too hot", "too cold" or "unknown", in the shape to which the
        arguments broadcast. It is "unknown" wherever the formula does not hold: for a star outside
        2600 to 7200 K, a flux that is missing or negative, and an eccentricity outside 0 ≤ e < 1.
    """
    fluxes = np.asarray(numbers(flux, EARTH_FLUX, "flux"))
    temperature = np.asarray(numbers(star_temperature, "K", "star_temperature"))
    ecc = np.asarray(numbers(eccentricity, "", "eccentricity"))
    heating = fluxes * _heating_factor(np.where((ecc >= 0) & (ecc < 1), ecc, np.nan))
    beyond = is_beyond_the_fit(temperature)
    cool, hot = (
        _edges_passed(heating, np.where(np.isnan(temperature) | beyond, end, temperature))
        for end in (COOLEST, HOTTEST)
    )
    is_known = np.isfinite(heating) & (heating >= 0) & ~beyond & (cool == hot)
    return np.where(is_known, _ZONES[cool], "unknown")


def is_beyond_the_fit(star_temperature: FloatArray) -> BoolArray:
    """Where a temperature in kelvins is known, and one for which the zone's edges are not."""
    return (star_temperature < COOLEST) | (star_temperature > HOTTEST)


def _edges_passed(heating: FloatArray, temperature: FloatArray) -> NDArray[np.intp]:
    edges = (np.polyval(edge[::-1], temperature - 5780) for edge in _EDGES)
    passed: NDArray[np.intp] = np.sum([heating > edge for edge in edges], axis=0)
    return passed


def _heating_factor(eccentricity: FloatArray) -> FloatArray:
    """The flux on a circular orbit of the same mean temperature, over the mean flux."""
    temperature = np.sqrt(1 - eccentricity[..., None] * np.cos(_ANOMALIES)).mean(axis=-1)
    factor: FloatArray = np.sqrt(1 - eccentricity**2) * temperature**4
    return factor
