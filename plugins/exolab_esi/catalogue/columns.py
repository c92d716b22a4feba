"""What catalogues call each quantity. Each list starts with the name for users' own files."""

from dataclasses import dataclass

from exolab import InputError
from exolab.tables import Table

NAME = ("name", "p_name", "pl_name", "planet", "planet_name")
STAR = ("star", "s_name", "hostname")
METHOD = ("method", "p_detection", "discoverymethod", "p_disc_method")
ECCENTRICITY = ("eccentricity", "p_eccentricity", "pl_orbeccen")
MASS_ORIGIN = ("p_detection_mass", "p_mass_origin", "pl_bmassprov")
ESTIMATED_RADIUS = "p_radius_est"
LOG_LUMINOSITY = ("s_log_lum", "st_lum")
DEFAULT_ROW = "default_flag"
CONTROVERSIAL = "pl_controv_flag"
COMPUTED_FLUX = "p_flux"
"""PHL computes it from the star and the orbit in the same row."""

ABOVE = ("_error_max", "err1", "_error", "_err", "_uncertainty", "_unc")
BELOW = ("_error_min", "err2")
LIMIT = ("_limit", "lim")

FACTORS = {"pl_radj": 11.209, "pl_bmassj": 317.83, "pl_massj": 317.83}
"""For the columns in Jupiter's units."""

# Far beyond any planet, and near enough to keep every power of a value finite.
SMALLEST, LARGEST = 1e-20, 1e20


@dataclass(frozen=True)
class Quantity:
    """One physical quantity: its unit in exolab, and the columns that may hold it, best first."""

    unit: str
    unit_spellings: str
    """A pattern for what may stand in brackets after the column's name."""
    columns: tuple[str, ...]
    lowest: float = SMALLEST
    highest: float = LARGEST
    """Values beyond these are impossible, and most likely in another unit."""


_EARTH = r"[rmsf]?(e|eu|⊕|earth.*)"
_SUN = r"[rml]?(s|su|☉|⊙|sun.*|sol.*)"

QUANTITIES = {
    quantity.columns[0]: quantity
    for quantity in (
        Quantity(
            "Earth radii",
            _EARTH,
            ("radius", "p_radius", "pl_rade", "pl_radj", "planet_radius"),
            highest=500,
        ),
        Quantity(
            "Earth fluxes",
            _EARTH,
            ("flux", "p_flux", "pl_insol", "p_sflux_mean", "insolation", "stellar_flux"),
        ),
        Quantity(
            "Earth masses",
            _EARTH,
            ("mass", "p_mass", "pl_bmasse", "pl_masse", "pl_bmassj", "pl_massj"),
        ),
        Quantity("days", "d|days?", ("period", "p_period", "pl_orbper")),
        Quantity(
            "au", "au", ("semi_major_axis", "p_semi_major_axis", "pl_orbsmax", "p_sem_major_axis")
        ),
        Quantity("solar luminosities", _SUN, ("star_luminosity", "s_luminosity", "luminosity")),
        Quantity(
            "kelvins",
            "k|kelvins?",
            ("star_temperature", "s_temperature", "st_teff", "s_teff", "teff"),
            lowest=100,
        ),
        Quantity("solar radii", _SUN, ("star_radius", "s_radius", "st_rad")),
        Quantity("solar masses", _SUN, ("star_mass", "s_mass", "st_mass")),
    )
}

KNOWN = (
    NAME[0],
    *QUANTITIES,
    *NAME[1:],
    *(name for quantity in QUANTITIES.values() for name in quantity.columns[1:]),
    *STAR,
    *METHOD,
)


def require_for_formula(table: Table) -> None:
    """Refuse a table from whose columns no exact score can follow."""

    def has(*names: str) -> bool:
        return table.find(*names) is not None

    given = {name for name, quantity in QUANTITIES.items() if has(*quantity.columns)}
    orbit = "semi_major_axis" in given or {"period", "star_mass"} <= given
    star = "star_luminosity" in given or {"star_radius", "star_temperature"} <= given
    needs = {
        "name (P_NAME, pl_name)": has(*NAME),
        "radius (P_RADIUS, pl_rade)": "radius" in given or has(ESTIMATED_RADIUS),
        "flux (P_FLUX, pl_insol), or else star_luminosity and semi_major_axis": "flux" in given
        or (orbit and (star or has(*LOG_LUMINOSITY))),
    }
    if lacking := [need for need, met in needs.items() if not met]:
        advice = " `--model RUN` predicts scores without them." if has(*NAME) else ""
        raise InputError(f"{table.path} lacks these columns: {'; '.join(lacking)}.{advice}")
