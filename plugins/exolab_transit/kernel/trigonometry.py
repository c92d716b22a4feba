"""Sines and angles of lanes, from polynomials that are good to about 1e-14."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from exolab_transit.kernel.compiling import inline
from exolab_transit.kernel.lanes import Lanes, absolute, maximum, minimum, polynomial, rint, where


def _in_squares(function: Callable[[Any], Any], limit: float, degree: int) -> tuple[float, ...]:
    """The coefficients in x² of an even function, for |x| up to `limit`."""
    fit = Chebyshev.interpolate(lambda square: function(np.sqrt(square)), degree, (0, limit**2))
    return tuple(map(float, fit.convert(kind=Polynomial).coef))


_TAN_EIGHTH_TURN = math.sqrt(2) - 1
_SINE = _in_squares(lambda x: np.sin(x) / x, math.pi, 9)
_COSINE = _in_squares(np.cos, math.pi, 9)
_ARCTANGENT = _in_squares(lambda x: np.arctan(x) / x, _TAN_EIGHTH_TURN, 8)


@inline
def wrapped(angle: Lanes) -> Lanes:
    """The same angle between −π and π."""
    return angle - math.tau * rint(angle * (1 / math.tau))


@inline
def cosine(angle: Lanes) -> Lanes:
    """For angles between −π and π."""
    return polynomial(angle * angle, _COSINE)


@inline
def sine_cosine(angle: Lanes) -> tuple[Lanes, Lanes]:
    """Of any angle in radians."""
    angle = wrapped(angle)
    return angle * polynomial(angle * angle, _SINE), cosine(angle)


@inline
def arctan2(y: Lanes, x: Lanes) -> Lanes:
    """As `numpy.arctan2`: the angle of (x, y), from −π to π."""
    small, large = minimum(absolute(x), absolute(y)), maximum(absolute(x), absolute(y))
    steep = small > _TAN_EIGHTH_TURN * large
    ratio = where(steep, small - large, small) / maximum(where(steep, small + large, large), 1e-300)
    angle = ratio * polynomial(ratio * ratio, _ARCTANGENT) + where(steep, math.pi / 4, 0.0)
    angle = where(absolute(y) > absolute(x), math.pi / 2 - angle, angle)
    angle = where(x < 0.0, math.pi - angle, angle)
    return where(y < 0.0, -angle, angle)
