"""Where the planet and the moon are on the sky, and when either can be in front of the star."""

import math
from typing import NamedTuple

from exolab_transit.kernel.compiling import inline, inner
from exolab_transit.kernel.lanes import (
    Lanes,
    Mask,
    Pointer,
    absolute,
    count_of,
    maximum,
    minimum,
    sqrt,
    where,
)
from exolab_transit.kernel.trigonometry import sine_cosine, wrapped

_KEPLER_STEPS = 40
# Each step cubes the error, so that a last step of this size leaves about 1e-12.
_KEPLER_LAST_STEP = 2e-4
_ROUNDING_MARGIN = 1 + 1e-9


class Orbit(NamedTuple):
    """On the sky, x = x_cos (cos E − ecc) + x_sin sin E for the eccentric anomaly E. So is y."""

    rate: float
    phase: float
    """The mean anomaly at t0."""
    ecc: float
    x_cos: float
    x_sin: float
    y_cos: float
    y_sin: float
    speed: float
    """The highest during a transit."""


class System(NamedTuple):
    """One row of parameters, with all that is the same at every time worked out."""

    planet_radius: float
    moon_radius: float
    q1: float
    q2: float
    t0: float
    period: float
    barycentre: Orbit
    anomaly: float
    """The barycentre's eccentric anomaly at t0."""
    anomaly_rate: float
    toward_cos: float
    """With `toward_sin`, the barycentre's distance toward the observer, as `Orbit` gives x."""
    toward_sin: float
    separation: Orbit
    planet_share: float
    """The part of the separation by which the planet leaves the barycentre."""
    begins: float
    """With `ends`, the times from mid-transit outside which nothing can be in front of the star."""
    ends: float


class Sky(NamedTuple):
    """Where both bodies are at several times, in stellar radii from the star's centre."""

    planet_x: Lanes
    planet_y: Lanes
    moon_x: Lanes
    moon_y: Lanes
    in_front: Mask


Shapes = tuple[float, float, float, float]
"""The planet's `ecc` and `omega`, then the moon's."""


@inline
def shapes_of(row: Pointer, columns: int) -> Shapes:
    """A row of 18 parameters ends in them, and one of 14 has circular orbits."""
    return (row[14], row[15], row[16], row[17]) if columns > 14 else (0.0, 0.0, 0.0, 0.0)


@inline
def _has_moon(row: Pointer) -> bool:
    return bool(row[7] != 0 or row[11] != 0)


@inner
def is_possible(row: Pointer, shapes: Shapes) -> bool:
    """Whether `Planet` and `Moon` would accept these parameters."""
    ecc, omega, moon_ecc, moon_omega = shapes
    if not (0 <= ecc < 1 and 0 <= moon_ecc < 1 and math.isfinite(omega + moon_omega)):
        return False
    distance = row[1] * (1 - ecc * ecc) / (1 + ecc * math.sin(omega)) if ecc else row[1]
    for column in range(14 if _has_moon(row) else 7):
        if not math.isfinite(row[column]):
            return False
    size = (
        (row[0] >= 0) & (row[1] * (1 - ecc) > 1 + row[0]) & (abs(row[2]) <= distance) & (row[4] > 0)
    )
    darkening = (row[5] >= 0) & (row[5] <= 1) & (row[6] >= 0) & (row[6] <= 1)
    moon = (row[7] >= 0) & (row[8] >= 0) & (row[10] > 0) & (row[11] >= 0)
    return bool(size & darkening & (moon | (not _has_moon(row))))


@inner
def _separation(row: Pointer, ecc: float, omega: float) -> Orbit:
    if not _has_moon(row):
        return Orbit(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    a, phase, rate, inclination, node = row[8], row[9], math.tau / row[10], row[12], row[13]
    x_cos, x_sin = a * math.sin(node) * math.cos(inclination), a * math.cos(node)
    y_cos = a * math.sin(inclination)
    if ecc == 0:
        return Orbit(rate, phase + omega, 0.0, x_cos, x_sin, y_cos, 0.0, a * rate)
    cos, sin, minor = math.cos(omega), math.sin(omega), math.sqrt(1 - ecc * ecc)
    x_cos, x_sin = x_cos * cos + x_sin * sin, minor * (x_sin * cos - x_cos * sin)
    speed = a * rate * (1 + ecc) / minor
    return Orbit(rate, phase, ecc, x_cos, x_sin, y_cos * cos, -minor * y_cos * sin, speed)


@inner
def _anomalies(true_anomaly: float, ecc: float) -> tuple[float, float]:
    """The eccentric and the mean anomaly, in the same turn as the true one."""
    ratio = ecc / (1 + math.sqrt(1 - ecc * ecc))
    lag = math.atan2(ratio * math.sin(true_anomaly), 1 + ratio * math.cos(true_anomaly))
    eccentric = true_anomaly - 2 * lag
    return eccentric, eccentric - ecc * math.sin(eccentric)


@inline
def _angle_within(reach: float, distance: float) -> float:
    """A bound on the angle from conjunction at which an orbit is `reach` aside of the star."""
    sine = reach / distance
    return sine * (1 + (math.pi / 2 - 1) * sine * sine) if sine < 1 else math.pi / 2


@inner
def system_of(row: Pointer, shapes: Shapes) -> System:
    """All that follows from possible parameters before any time is known."""
    radius, a, b, t0, period = row[0], row[1], row[2], row[3], row[4]
    ecc, omega, moon_ecc, moon_omega = shapes
    separation, share, rate = _separation(row, moon_ecc, moon_omega), 0.0, math.tau / period
    reach = 1 + radius
    if _has_moon(row):
        share, farthest = row[11] / (1 + row[11]), row[8] * (1 + moon_ecc)
        reach = max(reach + share * farthest, 1 + row[7] + (1 - share) * farthest)
    reach *= _ROUNDING_MARGIN
    if ecc == 0:
        angle = _angle_within(math.sqrt(max(reach * reach - b * b, 0.0)), math.sqrt(a * a - b * b))
        orbit = Orbit(rate, 0.0, 0.0, 0.0, a, b, 0.0, a * rate)
        anomaly, anomaly_rate, toward_cos, toward_sin = 0.0, rate, 1.0, 0.0
        begins, ends = -angle / rate, angle / rate
    else:
        cos, sin, minor = math.cos(omega), math.sin(omega), math.sqrt(1 - ecc * ecc)
        nearness = ecc * min(1.0, sin + _angle_within(reach, a * (1 - ecc)))
        angle = _angle_within(reach, a * minor * minor / (1 + nearness))
        speed = a * rate / minor * math.sqrt(1 + ecc * ecc + 2 * nearness)
        anomaly, phase = _anomalies(math.pi / 2 - omega, ecc)
        anomaly_rate = rate * (1 + ecc * sin) / (minor * minor)
        toward_cos, toward_sin = sin, minor * cos
        tilt = b * anomaly_rate / rate
        orbit = Orbit(
            rate, phase, ecc, -a * cos, a * minor * sin, tilt * toward_cos, tilt * toward_sin, speed
        )
        begins = (_anomalies(math.pi / 2 - omega - angle, ecc)[1] - phase) / rate
        ends = (_anomalies(math.pi / 2 - omega + angle, ecc)[1] - phase) / rate
    return System(
        radius, row[7], row[5], row[6], t0, period, orbit, anomaly, anomaly_rate,
        toward_cos, toward_sin, separation, share, begins, ends,
    )  # fmt: skip


@inner
def _solve_kepler(mean: Lanes, ecc: float, guess: Lanes) -> tuple[Lanes, Lanes]:
    """sin E and cos E by Laguerre's method. E always lies within `ecc` of the mean anomaly."""
    anomaly = minimum(maximum(guess, mean - ecc), mean + ecc)
    for _ in range(_KEPLER_STEPS):
        sin, cos = sine_cosine(anomaly)
        miss, slope = anomaly - ecc * sin - mean, 1.0 - ecc * cos
        step = (
            -5.0 * miss / (slope + sqrt(absolute(16.0 * slope * slope - 20.0 * ecc * sin * miss)))
        )
        moving = absolute(step) > _KEPLER_LAST_STEP * slope
        if count_of(moving) == 0:
            break
        anomaly = where(moving, anomaly + step, anomaly)
    step_sin, step_cos = step - step * step * step * (1 / 6), 1.0 - 0.5 * step * step
    return sin * step_cos + cos * step_sin, cos * step_cos - sin * step_sin


@inline
def sky_at(system: System, elapsed: Lanes) -> Sky:
    """The positions at these times after t0."""
    orbit = system.barycentre
    if orbit.ecc == 0:
        sin, cos = sine_cosine(orbit.rate * elapsed)
    else:
        advance = wrapped(orbit.rate * elapsed)
        guess = system.anomaly + advance * (system.anomaly_rate / orbit.rate)
        sin, cos = _solve_kepler(orbit.phase + advance, orbit.ecc, guess)
        cos -= orbit.ecc
    x, y = orbit.x_cos * cos + orbit.x_sin * sin, orbit.y_cos * cos + orbit.y_sin * sin
    in_front = system.toward_cos * cos + system.toward_sin * sin > 0.0
    orbit = system.separation
    if orbit.speed == 0:
        return Sky(x, y, x, y, in_front)
    mean = orbit.rate * elapsed + orbit.phase
    if orbit.ecc == 0:
        sin, cos = sine_cosine(mean)
    else:
        mean = wrapped(mean)
        sin, cos = _solve_kepler(mean, orbit.ecc, mean)
        cos -= orbit.ecc
    apart_x, apart_y = orbit.x_cos * cos + orbit.x_sin * sin, orbit.y_cos * cos + orbit.y_sin * sin
    x, y = x + system.planet_share * apart_x, y + system.planet_share * apart_y
    return Sky(x, y, x - apart_x, y - apart_y, in_front)
