"""The mass–radius relation of Chen & Kipping 2017, with which catalogues fill in radii."""

import numpy as np

from exolab import FloatArray
from exolab_esi.catalogue.uncertain import Uncertain

# In Earth masses: the ends of the relation, and where it breaks between them.
_LIGHTEST, _NEPTUNIAN, _JOVIAN, _STELLAR, _HEAVIEST = 3e-4, 2.04, 132, 26_600, 3e5


def radius_from_mass(mass: FloatArray) -> FloatArray:
    """The typical radius of a body of this mass, both in Earth units.

    R = C M^S, with S = 0.279 for rocky worlds, 0.589 from 2.04 Earth masses, −0.044 from 132, and
    0.881 for stars, from 26,600. It is NaN outside the fitted masses, 3e-4 to 3e5.
    """
    mass = np.where((mass >= _LIGHTEST) & (mass <= _HEAVIEST), mass, np.nan)
    return np.select(
        [mass < _NEPTUNIAN, mass < _JOVIAN, mass < _STELLAR],
        [1.008 * mass**0.279, 0.808 * mass**0.589, 17.74 * mass**-0.044],
        0.00143 * mass**0.881,
    )


def error_of_estimate(mass: Uncertain) -> FloatArray:
    """The standard deviation of ln R for a radius that was estimated from this mass.

    It joins the scatter of measured radii about the relation with half the change in ln R across
    the mass's error bar, as far as the relation reaches.
    """
    scatter = np.select([mass.value < _NEPTUNIAN, mass.value >= _JOVIAN], [0.2, 0.19], 0.45)
    ends = np.clip(mass.value * np.exp([-mass.down, mass.up]), _LIGHTEST, _HEAVIEST)
    low, high = radius_from_mass(ends)
    error: FloatArray = np.hypot(scatter, np.nan_to_num(np.log(high / low) / 2))
    return error
