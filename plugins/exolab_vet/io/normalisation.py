"""From a file's own units to flux around 1, with errors that match its scatter."""

from dataclasses import replace

import numpy as np

from exolab import BoolArray, InputError, scatter
from exolab_vet.io.light_curve import LONG_GAP, LightCurve

FLUX_UNITS = {"fraction": 1.0, "percent": 1e-2, "%": 1e-2, "ppt": 1e-3, "ppm": 1e-6}
FEWEST_FOR_A_LEVEL, FEWEST_FOR_A_SCATTER = 5, 100
OTHER_LEVEL = 0.01
"""A level that differs by this share after a gap is that of another aperture."""
DEEPEST_FRACTION, NOISIEST_FRACTION = 0.1, 0.003
"""Flux around 0 that dips or scatters more may as well be in per cent, ppt or ppm."""
LEAST_ERROR_SCALE = 0.2
"""Errors are cut no further, since smoothed or rounded flux scatters less than it is wrong."""


def normalised(curve: LightCurve, is_outside: BoolArray, flux_unit: str | None) -> LightCurve:
    """With a flux of 1 at the (n,) samples that are outside the transits, and no trend removed.

    The errors keep their relative sizes, and are scaled to each segment's point-to-point scatter.
    """
    is_gap = np.diff(curve.time, prepend=curve.time[0]) > max(LONG_GAP, 5 * curve.exposure)
    level, unit = _level_and_unit(curve, is_outside, flux_unit)
    units, own = np.full(len(curve), unit), unit
    # A file of counts may join quarters whose apertures gathered different amounts of light.
    for rows in np.split(np.arange(len(curve)), np.flatnonzero(is_gap)) if level == unit else ():
        if (beside := curve.flux[rows][is_outside[rows]]).size >= FEWEST_FOR_A_LEVEL:
            median = float(np.median(beside))
            own = median if abs(median / level - 1) > OTHER_LEVEL else level
        units[rows] = own
    flux = 1 + (curve.flux - (units if level == unit else level)) / units
    noise, has_errors = float(scatter(flux)), np.isfinite(curve.error[0])
    if not (has_errors or noise):
        raise InputError(f"{curve.path()} has no errors, and no scatter to estimate them from.")
    error = curve.error / units if has_errors else np.full(flux.size, noise)
    curve = replace(curve, flux=flux, segments=curve.segments + np.cumsum(is_gap))
    scale = np.full(flux.size, noise / np.median(error))
    for segment in curve.segment_rows():
        if segment.stop - segment.start >= FEWEST_FOR_A_SCATTER:
            scale[segment] = scatter(flux[segment]) / np.median(error[segment])
    is_other_unit = noise and np.median(error) > np.ptp(flux)
    return replace(curve, error=error * scale.clip(0 if is_other_unit else LEAST_ERROR_SCALE))


def _level_and_unit(
    curve: LightCurve, outside: BoolArray, given: str | None
) -> tuple[float, float]:
    """The flux that means "no transit", and the flux that is the whole star."""
    enough = outside.sum() >= FEWEST_FOR_A_LEVEL
    level = float(np.median(curve.flux[outside]) if enough else np.quantile(curve.flux, 0.95))
    dip = level - float(np.quantile(curve.flux, 0.002, method="higher"))
    if level > 3 * dip:
        return level, level
    if fraction := FLUX_UNITS.get(given or curve.flux_unit.lower()):
        return level, 1 / fraction
    if level > 3 * (level - np.quantile(curve.flux, 0.1)) and level > DEEPEST_FRACTION:
        return level, level
    if dip > DEEPEST_FRACTION or level < -3 * dip or scatter(curve.flux) > NOISIEST_FRACTION:
        raise InputError(
            f"The flux in {curve.path()} lies around {level:.3g} and dips by {dip:.3g}, so its "
            "unit is unclear. Give --flux-unit: fraction, percent, ppt or ppm."
        )
    return level, 1.0
