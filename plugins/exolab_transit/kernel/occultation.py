"""The share of a limb-darkened star's light that discs hide.

The brightness is I = c0 + c1 μ + c2 r², where μ² = 1 − r². By Green's theorem, the light in a
region is the integral of G (x dy − y dx) around it, with G = c0/2 + c1 (μ + 1/(1 + μ))/3 + c2 r²/4.
Each region here is bounded by arcs of the planet, the moon and the limb.
"""

import math
from typing import NamedTuple

import numpy as np

from exolab_transit.kernel.compiling import inline, inner
from exolab_transit.kernel.lanes import (
    Lanes,
    absolute,
    count_of,
    maximum,
    minimum,
    polynomial,
    spread,
    sqrt,
    where,
)
from exolab_transit.kernel.orbits import Sky
from exolab_transit.kernel.trigonometry import arctan2, cosine


def _arc_rule(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Gauss nodes on (0, 1) for an even function, crowded toward 1 to smooth the limb's root."""
    nodes, weights = (part[count:] for part in np.polynomial.legendre.leggauss(2 * count))
    return np.sin(nodes * np.pi / 2), weights * np.cos(nodes * np.pi / 2) * np.pi / 2


_FEW_NODES, _MANY_NODES = 8, 24
_LARGEST_FOR_FEW_NODES = 0.2
_NODES, _WEIGHTS = np.hstack([_arc_rule(_FEW_NODES), _arc_rule(_MANY_NODES)]).copy()
# Circles with one centre have no direction between them.
_LEAST_DISTANCE = 1e-12


class Star(NamedTuple):
    """The brightness, scaled so that the whole disc gives 1."""

    c0: float
    c1: float
    c2: float
    large_bodies: bool
    """Whether the arcs in front of it are long enough to need many nodes."""


class Disc(NamedTuple):
    """A body, and the series for the light that it hides well inside the limb."""

    radius: float
    inside: float
    """The square of the distance from the star's centre up to which the series holds."""
    touching: float
    """The square of the distance from which on the body hides nothing."""
    constant: float
    quadratic: float
    series: tuple[float, ...]


@inline
def star_of(q1: float, q2: float, largest_radius: float) -> Star:
    """From Kipping's (2013) q1 and q2. The unscaled disc gives π (1 − u1/3 − u2/6)."""
    u1, u2 = 2 * math.sqrt(q1) * q2, math.sqrt(q1) * (1 - 2 * q2)
    scale = 1 / (math.pi * (1 - u1 / 3 - u2 / 6))
    large = largest_radius > _LARGEST_FOR_FEW_NODES
    return Star((1 - u1 - 2 * u2) * scale, (u1 + 2 * u2) * scale, u2 * scale, large)


@inline
def brightness_at(star: Star, mu: float) -> float:
    """At the cosine μ of the angle from the centre of the disc."""
    return star.c0 + star.c1 * mu + star.c2 * (1 - mu * mu)


@inner
def disc_of(star: Star, radius: float) -> Disc:
    """The mean of μ over a disc is the sum of radius^2k ∇^2k μ / (4^k k! (k + 1)!).

    Up to k = 5 that is μ times a polynomial in 1/μ², since ∇² μ^n = n (n − 2) μ^(n−4) − n² μ^(n−2).
    """
    s = radius * radius
    area = math.pi * s
    k0 = area * star.c1
    k1, k2, k3 = k0 * s * (-1 / 8), k0 * s**2 * (-1 / 192), k0 * s**3 * (-1 / 1024)
    k4, k5 = k0 * s**4 * (-1 / 16384), k0 * s**5 * (-7 / 393216)
    series = (
        k0,
        k1,
        k1 - k2,
        -6 * k2 + k3,
        15 * k2 + 15 * k3 - 5 * k4,
        -105 * k3 - 140 * k4 + 7 * k5,
        105 * k3 + 1890 * k4 + 315 * k5,
        -4620 * k4 - 6930 * k5,
        3003 * k4 + 30030 * k5,
        -45045 * k5,
        21879 * k5,
    )
    margin = max(radius / 0.65, radius * math.sqrt(math.sqrt(radius)) / 0.3)
    inside = (1 - margin) ** 2 if margin < 1 else -1.0
    touching = (1 + radius) ** 2 if radius > 0 else -1.0
    return Disc(
        radius, inside, touching, area * (star.c0 + star.c2 * s / 2), area * star.c2, series
    )


@inline
def hidden_inside(disc: Disc, square: Lanes) -> Lanes:
    """The light behind a body whose squared distance from the centre is below `disc.inside`."""
    mu_squared = 1.0 - square
    darkened = sqrt(mu_squared) * polynomial(1.0 / mu_squared, disc.series)
    return disc.constant + disc.quadratic * square + darkened


@inline
def _crossing(radius: Lanes, other: Lanes, distance: Lanes) -> tuple[Lanes, Lanes]:
    """Half the angle of each of two circles that lies within the other."""
    both, excess = radius + other, radius - other
    kite = (both + distance) * (both - distance) * (distance + excess) * (distance - excess)
    height, square = sqrt(maximum(kite, 0.0)), distance * distance
    return arctan2(height, square + both * excess), arctan2(height, square - both * excess)


@inner
def _arc(star: Star, radius: Lanes, distance: Lanes, angle: Lanes) -> Lanes:
    """The integral along a body's edge, from its point nearest the star's centre to `angle`."""
    begin, end = 0, _FEW_NODES
    if star.large_bodies:
        begin, end = _FEW_NODES, _FEW_NODES + _MANY_NODES
    own, mixed = radius * radius, radius * distance
    middle = own + distance * distance
    result = spread(0.0)
    for node in range(begin, end):
        swing = mixed * cosine(angle * _NODES[node])
        square = middle - 2.0 * swing
        mu = sqrt(maximum(1.0 - square, 0.0))
        darkened = (star.c1 / 3) * (mu + 1.0 / (1.0 + mu))
        result += _WEIGHTS[node] * (own - swing) * (star.c0 / 2 + star.c2 / 4 * square + darkened)
    return result * angle


@inline
def hidden_anywhere(star: Star, radius: Lanes, square: Lanes) -> Lanes:
    """The light behind a body at any squared distance from the centre."""
    distance = maximum(sqrt(square), _LEAST_DISTANCE)
    edge, limb = _crossing(radius, spread(1.0), distance)
    return 2.0 * _arc(star, radius, distance, edge) + limb * (1 / math.pi)


@inline
def _shared_arcs(half: Lanes, centre: Lanes, other_half: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Where the angles ±half meet centre ± other_half, for a centre between 0 and π.

    They meet from the first result to the second, and again from −half to the third.
    """
    begin = minimum(maximum(centre - other_half, -half), half)
    end = minimum(centre + other_half, half)
    return begin, end, minimum(maximum(centre + other_half - math.tau, -half), half)


@inner
def _edge_within(
    star: Star, radius: Lanes, distance: Lanes, half: Lanes, centre: Lanes, other_half: Lanes
) -> Lanes:
    """The integral along a body's edge where it lies within both the star and the other body."""
    begin, end, again = _shared_arcs(half, centre, other_half)
    result = _arc(star, radius, distance, end) - _arc(star, radius, distance, begin)
    twice = again > -half
    if count_of(twice):
        rest = _arc(star, radius, distance, again) + _arc(star, radius, distance, half)
        result += where(twice, rest, 0.0)
    return result


@inner
def hidden_by_both(star: Star, planet_radius: float, moon_radius: float, sky: Sky) -> Lanes:
    """The light that lies behind the planet and the moon at once."""
    planet_x, planet_y, moon_x, moon_y, _ = sky
    planet, moon, one = spread(planet_radius), spread(moon_radius), spread(1.0)
    x, y = moon_x - planet_x, moon_y - planet_y
    planet_distance = maximum(sqrt(planet_x * planet_x + planet_y * planet_y), _LEAST_DISTANCE)
    moon_distance = maximum(sqrt(moon_x * moon_x + moon_y * moon_y), _LEAST_DISTANCE)
    in_moon, in_planet = _crossing(planet, moon, sqrt(x * x + y * y))
    planet_edge, planet_limb = _crossing(planet, one, planet_distance)
    moon_edge, moon_limb = _crossing(moon, one, moon_distance)
    # The angles of the triangle between the three centres.
    height = absolute(planet_x * y - planet_y * x)
    at_planet = arctan2(height, -(planet_x * x + planet_y * y))
    at_moon = arctan2(height, moon_x * x + moon_y * y)
    begin, end, again = _shared_arcs(planet_limb, math.pi - at_planet - at_moon, moon_limb)
    return (
        _edge_within(star, planet, planet_distance, planet_edge, at_planet, in_moon)
        + _edge_within(star, moon, moon_distance, moon_edge, at_moon, in_planet)
        + (end - begin + again + planet_limb) * (1 / math.tau)
    )
