"""Pandora's side of `transit_speed.py`: its model, from a row of exolab's parameters."""

import numba
import numpy as np
from pandoramoon.pandora import pandora

SUN_RADIUS, GRAVITY, DAY = 6.957e8, 6.67408e-11, 86400


@numba.njit
def pandora_flux(time, row, ecc, sub_exposures):
    radius, a, b, t0, period, q1, q2, moon_radius, moon_a, phase, moon_period, ratio = row[:12]
    mass = (moon_a * SUN_RADIUS) ** 3 * (2 * np.pi / (moon_period * DAY)) ** 2 / GRAVITY
    mass /= 1 + ratio
    tau = (t0 / moon_period - phase / (2 * np.pi) - 0.25) % 1
    u1, u2 = 2 * np.sqrt(q1) * q2, np.sqrt(q1) * (1 - 2 * q2)
    return pandora(
        u1, u2, SUN_RADIUS, period, a, radius, b, 0.0, ecc, t0, 0.0, mass,
        moon_radius, moon_period, tau, 0.0, 90.0, ecc, 0.0, mass * ratio,
        period, sub_exposures, 0.01, 1e9, 25, time,
    )[2]  # fmt: skip


@numba.njit
def pandora_chi_squared(time, flux, error, rows, sub_exposures):
    result = np.zeros(len(rows))
    for index, row in enumerate(rows):
        model = pandora_flux(time, row, 0.0, sub_exposures)
        for sample in range(len(model)):
            result[index] += ((flux[sample] - model[sample]) / error[sample]) ** 2
    return result
