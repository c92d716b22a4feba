"""What follows from a catalogue's columns: the flux, the errors, and what each value rests on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from exolab import BoolArray, FloatArray
from exolab_esi.catalogue.columns import COMPUTED_FLUX
from exolab_esi.catalogue.reading import Catalogue
from exolab_esi.catalogue.uncertain import Uncertain
from exolab_esi.formula.mass_radius import error_of_estimate, radius_from_mass

SOLAR_TEMPERATURE = 5772.0
DAYS_PER_YEAR = 365.25

# For values without an error bar, since an interval of no width would claim too much.
ASSUMED_ERRORS = {
    "radius": 0.1,
    "flux": 0.15,
    "mass": 0.2,
    "period": 0.0,
    "semi_major_axis": 0.03,
    "star_luminosity": 0.1,
    "star_temperature": 0.02,
    "star_radius": 0.05,
    "star_mass": 0.05,
}
_CONTRADICTING_FACTOR = 3.0
_CONTRADICTING_SIGMAS = 3.0
_LIMIT_ERROR = 0.5
_ROUNDING = 0.006
_MOST_ECCENTRIC = 0.99


@dataclass(frozen=True)
class Planets:
    """Every quantity that is stated or follows exactly from others, each with an error.

    The units are the catalogue's. Indexing with a mask or with row numbers gives those planets.
    """

    labels: pd.DataFrame
    """The catalogue's, and `radius_is_estimate`, `mass_has_error` and `errors_assumed`."""
    quantities: dict[str, Uncertain]
    eccentricity: FloatArray
    contradictions: pd.DataFrame
    """A boolean column for each way in which a row can contradict itself, named in words."""

    @classmethod
    def of(cls, catalogue: Catalogue) -> Self:
        """Fill in what the catalogue lacks, and find the rows that contradict themselves.

        In solar units, au and years:

            a³ = M★ P²        L = R★² (T★ / 5772 K)⁴        S = L / (a² √(1 − e²))

        S is the flux averaged over the orbit, in the Earth's. A stated value always goes before a
        derived one. A missing e counts as 0, and a missing error is taken from `ASSUMED_ERRORS`.
        """
        stated, labels = catalogue.quantities, catalogue.labels
        known = {
            name: stated[name].assuming(np.where(labels[f"{name}_is_limit"], _LIMIT_ERROR, error))
            for name, error in ASSUMED_ERRORS.items()
        }
        eccentricity = np.nan_to_num(catalogue.eccentricity)
        years = known["period"] * (1 / DAYS_PER_YEAR)
        kepler_axis = (known["star_mass"] * years**2) ** (1 / 3)
        glow = (
            known["star_radius"] ** 2 * (known["star_temperature"] * (1 / SOLAR_TEMPERATURE)) ** 4
        )
        axis = known["semi_major_axis"].otherwise(kepler_axis)
        luminosity = known["star_luminosity"].otherwise(glow)
        received = luminosity * axis**-2 * _orbit_average(catalogue)
        # No error of a measurement excuses a flux that the catalogue computed from these values.
        sigmas = _CONTRADICTING_SIGMAS if catalogue.table.find(COMPUTED_FLUX) is None else 0
        contradictions = {
            "flux contradicts star and orbit": _disagree(known["flux"], received, sigmas),
            "luminosity contradicts the star's radius and temperature": _disagree(luminosity, glow),
            "orbit contradicts Kepler's law": _disagree(axis**2, kepler_axis**2),
            **{f"impossible {name}": rows for name, rows in catalogue.impossible.items()},
        }
        inherited = (received.up + received.down) / 2
        flux = stated["flux"].assuming(np.where(labels["flux_is_limit"], _LIMIT_ERROR, inherited))
        flux = flux.assuming(ASSUMED_ERRORS["flux"]).otherwise(received)
        is_estimate = _radius_is_estimate(catalogue)
        radius = stated["radius"].assuming(
            np.select(
                [labels["radius_is_limit"], is_estimate],
                [_LIMIT_ERROR, error_of_estimate(known["mass"])],
                ASSUMED_ERRORS["radius"],
            )
        )
        star_has_error = stated["star_luminosity"].has_error | stated["star_radius"].has_error
        return cls(
            labels=labels.assign(
                radius_is_estimate=is_estimate,
                flux_is_limit=flux.known & _flux_is_limit(catalogue),
                mass_has_error=stated["mass"].has_error,
                errors_assumed=(radius.known & ~stated["radius"].has_error & ~is_estimate)
                | (flux.known & ~stated["flux"].has_error & ~star_has_error),
            ),
            quantities={
                **known,
                "radius": radius,
                "flux": flux,
                "semi_major_axis": axis,
                "star_luminosity": luminosity,
            },
            eccentricity=eccentricity,
            contradictions=pd.DataFrame(contradictions),
        )

    def __getitem__(self, rows: BoolArray | NDArray[np.intp]) -> Planets:
        return Planets(
            self.labels.iloc[rows],
            {name: quantity[rows] for name, quantity in self.quantities.items()},
            self.eccentricity[rows],
            self.contradictions.iloc[rows],
        )

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def radius(self) -> Uncertain:
        """In Earth radii."""
        return self.quantities["radius"]

    @property
    def flux(self) -> Uncertain:
        """Averaged over the orbit, in the Earth's."""
        return self.quantities["flux"]

    @property
    def complete(self) -> BoolArray:
        """(planets,): where radius and flux are both known, so that the formula applies."""
        return self.radius.known & self.flux.known

    @property
    def flagged(self) -> BoolArray:
        """(planets,): where a value is impossible, or contradicts others."""
        return self.contradictions.any(axis="columns").to_numpy()


def _orbit_average(catalogue: Catalogue) -> Uncertain:
    """The mean flux over that on a circular orbit."""
    eccentricity = np.nan_to_num(catalogue.eccentricity)
    error = np.where(np.isnan(catalogue.eccentricity), 0, catalogue.eccentricity_error)
    steps = np.outer([-1, 0, 1], np.nan_to_num(error))
    ends = np.clip(eccentricity + steps, 0, np.maximum(eccentricity, _MOST_ECCENTRIC))
    low, value, high = (1 - ends**2) ** -0.5
    return Uncertain(value, np.log(high / value), np.log(value / low))


def _flux_is_limit(catalogue: Catalogue) -> BoolArray:
    """Also where it is derived from a limit."""

    def rests_on_limit(name: str, *sources: str) -> BoolArray:
        marks = catalogue.labels[[f"{source}_is_limit" for source in sources]].any(axis="columns")
        own = catalogue.labels[f"{name}_is_limit"]
        return np.where(catalogue.quantities[name].known, own, marks)

    orbit = rests_on_limit("semi_major_axis", "period", "star_mass")
    star = rests_on_limit("star_luminosity", "star_radius", "star_temperature")
    is_computed = catalogue.table.find(COMPUTED_FLUX) is not None
    is_derived = ~catalogue.quantities["flux"].known | is_computed
    return np.where(is_derived, orbit | star, catalogue.labels["flux_is_limit"])


def _disagree(
    first: Uncertain, second: Uncertain, sigmas: float = _CONTRADICTING_SIGMAS
) -> BoolArray:
    """Catalogues mix values from several papers, so only gross differences count."""
    ratio = first * second**-1
    distance = np.abs(np.log(ratio.value))
    error = np.where(ratio.value > 1, ratio.down, ratio.up)
    return distance > np.maximum(np.log(_CONTRADICTING_FACTOR), sigmas * error)


def _radius_is_estimate(catalogue: Catalogue) -> BoolArray:
    """Catalogues do not mark the radii that they fill in. Those have no error bar.

    They also lack a transit, or else are exactly what a measured mass gives.
    """
    labels, radius = catalogue.labels, catalogue.quantities["radius"]
    mass = catalogue.quantities["mass"]
    on_relation = np.abs(np.log(radius_from_mass(mass.value) / radius.value)) < _ROUNDING
    from_mass = on_relation & mass.has_error & labels["mass_is_measured"].to_numpy()
    unseen = (~labels["method"].isin(["", "transit"]).to_numpy() | from_mass) & ~radius.has_error
    marked = (~labels["radius_given"] | labels["radius_is_limit"]).to_numpy()
    is_estimate: BoolArray = radius.known & (unseen | marked)
    return is_estimate
