"""moonnet's inputs: each transit's window, less the planet.

A planet alone repeats exactly and is symmetric about mid-transit. Whatever its size, orbit and
limb darkening, folding a curve on itself therefore removes it and leaves most of a moon.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.linalg import solveh_banded

from exolab import Curves, Dataset, FloatArray, fold
from exolab_cnn.scaling import SMALLEST_ERROR, Inputs, moonless_sample, residuals, typical_flux

KNOTS_PER_SAMPLE = 2
# For catalogue durations that are a little short.
DURATION_MARGIN = 1.02
RIDGE = 1e-9
DEPTH_UNIT = 0.01
NOISE_UNIT = 2e-4
# Compressing residuals of the noise's own size would cost the faintest moons.
KNEE = 4
# Pure noise gives 0.57. A planet that varies gives several times more.
MOST_SQUARED_RESIDUAL_OF_ONE_PLANET = 0.75


@dataclass(frozen=True)
class PlanetRemoval:
    """Turns m curves into (m, transits, width, channels) inputs without the planet's shadow.

    If one planet explains all moonless training curves, their median is taken off. Otherwise each
    curve loses its own `folded_dimming`, for which it needs its period, epoch and duration.
    """

    samples: Any
    """(transits, width): which samples of a curve lie in each window."""
    cadence: Any
    shared_planet: FloatArray
    """The flux of the planet that all training curves share. Empty if it varies."""

    @classmethod
    def fit(cls, training: Dataset) -> Self:
        window = training.window
        samples = np.arange(training.length) if training.windowed else window.indices
        removal = cls(samples.reshape(len(window.centres), -1), window.cadence, np.empty(0))
        moonless = removal._windows(moonless_sample(training))
        typical = typical_flux(moonless)
        misfit = np.mean(residuals(moonless, typical) ** 2, axis=0)
        chance = 2 / np.sqrt(len(moonless))
        shared = np.quantile(misfit, 0.95) < MOST_SQUARED_RESIDUAL_OF_ONE_PLANET + chance
        return replace(removal, shared_planet=typical) if shared else removal

    @property
    def shape(self) -> tuple[int, ...]:
        return *self.samples.shape, 2 if self.shared_planet.size else 3

    def __call__(self, curves: Curves) -> Inputs:
        """The channels are the residual, the noise level and, if it varies, the planet's dip."""
        curves = self._windows(curves)
        inputs = np.empty((*curves.flux.shape, self.shape[-1]), np.float32)
        if self.shared_planet.size:
            inputs[..., 0] = residuals(curves, self.shared_planet, KNEE)
        else:
            dimming = folded_dimming(curves, float(self.cadence))
            inputs[..., 0] = residuals(curves, 1 - dimming, KNEE)
            inputs[..., 2] = dimming / DEPTH_UNIT
        counted = ~curves.mask | curves.mask.all(axis=1, keepdims=True)
        noise = np.mean(curves.error, axis=1, keepdims=True, where=counted)
        inputs[..., 1] = np.log(np.maximum(noise, SMALLEST_ERROR) / NOISE_UNIT)
        return inputs.reshape(-1, *self.shape)

    def _windows(self, curves: Curves) -> Curves:
        return (
            curves if curves.flux.shape[1] == self.samples.size else curves.at(self.samples.ravel())
        )


def folded_dimming(curves: Curves, cadence: float) -> FloatArray:
    """For each curve, the best broken line in the time from mid-transit, and 0 out of transit."""
    # A curve without a period has one transit.
    period = np.nan_to_num(curves.period, nan=1e30)[:, None]
    distance = np.abs(fold(curves.time, period, curves.epoch[:, None]))
    reach = (DURATION_MARGIN * curves.duration + curves.exposure)[:, None] / 2
    inside = (distance <= reach) & ~curves.mask
    place = distance[inside] * (KNOTS_PER_SAMPLE / cadence)
    knots = int(place.max(initial=0)) + 2
    left = place.astype(np.int64)
    right_share = place - left
    left_share, left = 1 - right_share, left + np.nonzero(inside)[0] * knots
    lost, size = 1 - curves.flux[inside], len(curves) * knots

    def at_knots(on_left: Any, on_right: Any) -> FloatArray:
        return np.asarray(
            np.bincount(left, on_left, size) + np.bincount(left + 1, on_right, size),
            dtype=np.float64,
        )

    # The normal equations of all curves together form one tridiagonal system.
    diagonal = at_knots(left_share**2, right_share**2) + RIDGE
    below = np.bincount(left, left_share * right_share, size)
    heights = solveh_banded(
        np.array([diagonal, below]), at_knots(left_share * lost, right_share * lost), lower=True
    )
    dimming = np.zeros(inside.shape)
    dimming[inside] = left_share * heights[left] + right_share * heights[left + 1]
    return dimming
