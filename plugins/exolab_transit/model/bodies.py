"""The planet and the moon. Lengths are in stellar radii, times in days, angles in radians."""

import math
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from exolab import FloatArray, InputError
from exolab.arrays import fractions
from exolab.units import in_days, in_unit

_TIMES = ("t0", "period")
_ANGLES = ("omega", "phase", "inclination", "node")


@dataclass(frozen=True, kw_only=True)
class Planet:
    """The planet's radius, the orbit of its barycentre with the moon, and the limb darkening.

    Lengths are in stellar radii, times in days and angles in radians. On a circular orbit, with
    θ = 2π (t − t0) / period, the barycentre is at (a sin θ, b cos θ) on the sky, and in front of
    the star while cos θ > 0. At the cosine μ of the angle from the centre of its disc, the star has
    the brightness 1 − u1 (1 − μ) − u2 (1 − μ)². Any `q1` and `q2` from 0 to 1 keep that positive
    and falling toward the limb (Kipping 2013).

    astropy quantities are converted, and a Time becomes its Julian date. An impossible value raises
    `InputError`. `dataclasses.replace` gives a changed copy.
    """

    radius: float
    a: float
    """The semi-major axis."""
    b: float
    """The distance from the centre of the star's disc at `t0`."""
    t0: float
    """A time of mid-transit."""
    period: float
    q1: float
    """Quadratic limb darkening: u1 = 2 √q1 q2 and u2 = √q1 (1 − 2 q2)."""
    q2: float
    ecc: float = 0.0
    omega: float = 0.0
    """The argument of periastron. At π/2 the transit happens at periastron."""

    def __post_init__(self) -> None:
        _make_plain(self)
        _require(self, "radius", self.radius >= 0, "0 or more")
        _require(self, "period", self.period > 0, "above 0")
        _require(self, "q1", 0 <= self.q1 <= 1, "from 0 to 1")
        _require(self, "q2", 0 <= self.q2 <= 1, "from 0 to 1")
        _require(self, "ecc", 0 <= self.ecc < 1, "at least 0 and below 1")
        outside = self.a * (1 - self.ecc) > 1 + self.radius
        _require(self, "a", outside, "above (1 + radius) / (1 − ecc), to stay outside the star")
        distance = self.a * (1 - self.ecc**2) / (1 + self.ecc * math.sin(self.omega))
        _require(self, "b", abs(self.b) <= distance, "within the planet's distance from the star")

    @property
    def limb_darkening(self) -> tuple[float, float]:
        """u1 and u2."""
        root = math.sqrt(self.q1)
        return 2 * root * self.q2, root * (1 - 2 * self.q2)


@dataclass(frozen=True, kw_only=True)
class Moon:
    """The moon's radius and mass, and its orbit around the planet.

    Lengths are in stellar radii, times in days and angles in radians. On a circular orbit, with
    E = 2π (t − t0) / period + phase, the planet lies from the moon on the sky at

        d = a (sin node · cos inclination · cos E + cos node · sin E,  sin inclination · cos E)

    With f = `mass_ratio`, the planet is d f / (1 + f) from the barycentre, which shifts its
    transits, and the moon −d / (1 + f). On an eccentric orbit, cos E + i sin E gives way to
    (cos E − ecc + i √(1 − ecc²) sin E) exp(i omega), with E from Kepler's equation.

    astropy quantities are converted, and an impossible value raises `InputError`. Kepler's third
    law and the Roche and Hill limits are left to priors.
    """

    radius: float
    a: float
    """The semi-major axis of the planet–moon separation."""
    phase: float
    """The mean anomaly at the planet's `t0`."""
    period: float
    mass_ratio: float
    """The moon's mass over the planet's."""
    inclination: float = 0.0
    """0 is the plane of the planet's orbit."""
    node: float = 0.0
    ecc: float = 0.0
    omega: float = 0.0

    def __post_init__(self) -> None:
        _make_plain(self)
        _require(self, "radius", self.radius >= 0, "0 or more")
        _require(self, "a", self.a >= 0, "0 or more")
        _require(self, "period", self.period > 0, "above 0")
        _require(self, "mass_ratio", self.mass_ratio >= 0, "0 or more")
        _require(self, "ecc", 0 <= self.ecc < 1, "at least 0 and below 1")


def _require(body: Planet | Moon, name: str, holds: bool, rule: str) -> None:
    if not holds:
        owner = type(body).__name__.lower()
        raise InputError(f"The {owner}'s {name} must be {rule}, not {getattr(body, name)}.")


def _make_plain(body: Planet | Moon) -> None:
    """Convert the fields that carry a unit, and refuse those that are not finite."""
    for name, value in vars(body).items():
        if not isinstance(value, (float, int)):
            label = f"The {type(body).__name__.lower()}'s {name}"
            unit = "rad" if name in _ANGLES else ""
            plain = in_days(value, label) if name in _TIMES else in_unit(value, unit, label)
            try:
                value = float(plain)
            except TypeError, ValueError:
                raise InputError(f"{label} must be one number, not {value!r:.80}.") from None
            object.__setattr__(body, name, value)
        if not math.isfinite(value):
            _require(body, name, False, "a finite number")


_PLANET_FIELDS = tuple(field.name for field in fields(Planet)[:7])
_MOON_FIELDS = tuple(field.name for field in fields(Moon)[:7])

PARAMETER_NAMES = (
    *(f"planet_{name}" for name in _PLANET_FIELDS),
    *(f"moon_{name}" for name in _MOON_FIELDS),
)
"""The 14 columns of `parameters`: the first seven fields of `Planet`, then those of `Moon`.

They are `planet_` radius, a, b, t0, period, q1 and q2, and `moon_` radius, a, phase, period,
mass_ratio, inclination and node.
"""

ECCENTRIC_NAMES = (*PARAMETER_NAMES, "planet_ecc", "planet_omega", "moon_ecc", "moon_omega")
"""The 18 columns of `parameters` for orbits that may be eccentric."""

NO_MOON = Moon(radius=0.0, a=0.0, phase=0.0, period=1.0, mass_ratio=0.0)


def circular_part(planet: Planet, moon: Moon) -> tuple[float, ...]:
    """The 14 `PARAMETER_NAMES`, which leave out both eccentricities and periastra."""
    return (
        planet.radius, planet.a, planet.b, planet.t0, planet.period, planet.q1, planet.q2,
        moon.radius, moon.a, moon.phase, moon.period, moon.mass_ratio, moon.inclination, moon.node,
    )  # fmt: skip


def to_parameters(planet: Planet, moon: Moon | None = None) -> FloatArray:
    """(14,), a row of `parameters` for `light_curves` and `chi_squared`: see `PARAMETER_NAMES`.

    A row describes circular orbits only, so an eccentric one raises `InputError`, and the moon's
    `omega` is added to its phase. No moon is one whose radius and mass ratio are 0.
    """
    moon = moon or NO_MOON
    if planet.ecc or moon.ecc:
        raise InputError("The 14 parameters cannot describe an eccentric orbit.")
    row = np.array(circular_part(planet, moon), dtype=np.float64)
    row[PARAMETER_NAMES.index("moon_phase")] += moon.omega
    return row


def from_parameters(row: ArrayLike) -> tuple[Planet, Moon]:
    """The records of one (14,) or (18,) row of `parameters`, which undoes `to_parameters`.

    If the moon's radius and mass ratio are 0, its other columns are not read. An impossible row,
    for which a batch gives NaN or infinity, raises an `InputError` that says why.
    """
    values = fractions(row, "A row of parameters")
    if values.shape not in ((len(PARAMETER_NAMES),), (len(ECCENTRIC_NAMES),)):
        raise InputError(f"A row of parameters has the shape (14,) or (18,), not {values.shape}.")
    named = list(zip(ECCENTRIC_NAMES, values.tolist(), strict=False))
    planet, moon = (
        {name.removeprefix(body): value for name, value in named if name.startswith(body)}
        for body in ("planet_", "moon_")
    )
    absent = moon["radius"] == moon["mass_ratio"] == 0
    return Planet(**planet), NO_MOON if absent else Moon(**moon)


def transit_duration(parameters: ArrayLike) -> FloatArray:
    """The days from first to last contact of the planet alone, on its circular orbit.

    `parameters` is (..., 7) or (..., 14), and the result (...). As in Seager & Mallén-Ornelas 2003,

        T = (period / π) arcsin √(((1 + radius)² − b²) / (a² − b²))

    which is 0 for a planet that misses the star.
    """
    radius, a, b, _, period = np.moveaxis(fractions(parameters, "parameters"), -1, 0)[:5]
    chord = np.sqrt(np.maximum((1 + radius) ** 2 - b**2, 0) / (a**2 - b**2))
    return np.asarray(period / np.pi * np.arcsin(np.minimum(chord, 1)))
