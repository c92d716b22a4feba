"""From a file's own units to flux around 1, with errors that match its scatter."""

import numpy as np

from exolab import BoolArray, FloatArray, InputError, scatter
from exolab_search import Photometry
from exolab_vet.lightcurve import LONG_GAP, LightCurve
from exolab_vet.stretches import Stretch

FLUX_UNITS = {"fraction": 1.0, "percent": 1e-2, "%": 1e-2, "ppt": 1e-3, "ppm": 1e-6}
FEWEST_FOR_A_LEVEL = 5
FEWEST_FOR_A_SCATTER = 100
OTHER_LEVEL = 0.01
DEEPEST_FRACTION, NOISIEST_FRACTION = 0.1, 0.003
"""Flux around 0 that dips or scatters more may as well be in per cent, ppt or ppm."""
LEAST_ERROR_SCALE = 0.2


def normalised(
    curve: LightCurve, is_outside: BoolArray, flux_unit: str | None, exposure: float
) -> Stretch:
    """`is_outside` marks the samples beside the transits."""
    is_gap = np.diff(curve.time, prepend=curve.time[0]) > max(LONG_GAP, 5 * exposure)
    level, unit = _level_and_unit(curve, is_outside, flux_unit)
    units = np.full(curve.time.size, unit)
    if level == unit:
        units = _own_levels(curve, is_outside, is_gap, level)
    flux = 1 + (curve.flux - (units if level == unit else level)) / units
    noise = float(scatter(flux)) if flux.size > 1 else 0.0
    if curve.error is None and not noise:
        raise InputError(f"{curve.path} has no errors, and no scatter to estimate them from.")
    error = np.full(flux.size, noise) if curve.error is None else curve.error / units
    stretch = Stretch(
        Photometry(time=curve.time, flux=flux, error=error, exposure=exposure),
        np.cumsum(is_gap) + np.searchsorted(curve.jumps, curve.time, side="right"),
        curve.flagged,
    )
    scale = np.full(flux.size, noise / np.median(error))
    for run in stretch.runs():
        if run.stop - run.start >= FEWEST_FOR_A_SCATTER:
            scale[run] = scatter(flux[run]) / np.median(error[run])
    is_other_unit = noise and np.median(error) > np.ptp(flux)
    return stretch.changed(error=error * scale.clip(0 if is_other_unit else LEAST_ERROR_SCALE))


def _own_levels(
    curve: LightCurve, is_outside: BoolArray, is_gap: BoolArray, level: float
) -> FloatArray:
    """A file may join quarters whose apertures gathered different amounts of light."""
    levels, own = np.empty(curve.time.size), level
    for rows in np.split(np.arange(levels.size), np.flatnonzero(is_gap)):
        if (beside := curve.flux[rows][is_outside[rows]]).size >= FEWEST_FOR_A_LEVEL:
            median = float(np.median(beside))
            own = median if abs(median / level - 1) > OTHER_LEVEL else level
        levels[rows] = own
    return levels


def _level_and_unit(
    curve: LightCurve, is_outside: BoolArray, given: str | None
) -> tuple[float, float]:
    """The flux that means "no transit", and the flux that is the whole star."""
    enough = is_outside.sum() >= FEWEST_FOR_A_LEVEL
    level = float(np.median(curve.flux[is_outside]) if enough else np.quantile(curve.flux, 0.95))
    dip = level - float(np.quantile(curve.flux, 0.002, method="higher"))
    if level > 3 * dip:
        return level, level
    if fraction := FLUX_UNITS.get(given or curve.flux_unit.lower()):
        return level, 1 / fraction
    if level > 3 * (level - np.quantile(curve.flux, 0.1)) and level > DEEPEST_FRACTION:
        return level, level
    if dip > DEEPEST_FRACTION or level < -3 * dip or scatter(curve.flux) > NOISIEST_FRACTION:
        raise InputError(
            f"The flux in {curve.path} lies around {level:.3g} and dips by {dip:.3g}, so its unit "
            "is unclear. Give --flux-unit: fraction, percent, ppt or ppm."
        )
    return level, 1.0
