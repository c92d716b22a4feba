"""Files, gathered into one light curve for each instrument, in one time system."""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np

from exolab import InputError
from exolab_transit import MINUTES_PER_DAY
from exolab_vet.io.formats import read_light_curve
from exolab_vet.io.light_curve import LightCurve
from exolab_vet.io.normalisation import normalised
from exolab_vet.io.options import FOR_EACH_FILE, Files, KnownPlanet
from exolab_vet.io.time_systems import reconcile
from exolab_vet.settings import SETTINGS

OUT_OF_TRANSIT = 0.6
"""In durations from mid-transit: the contacts, with a little room for a wrong catalogue."""
FEWEST_SAMPLES = 5
LONGEST_EXPOSURE = 1.1
"""In steps between samples, since a stated exposure is often rounded up."""


def read_instruments(options: Files, planet: KnownPlanet | None) -> list[LightCurve]:
    """One normalised light curve for each mission or name, and each cadence.

    Their times are in the system of the planet's epoch, and the siblings' transits are left out.
    Files that cannot be of one star, or that hold the same photons twice, raise `InputError`.
    """
    curves = [read_light_curve(path) for path in options.files]
    _require_one_star(curves)
    star = next((curve.star for curve in curves if curve.star.radius), curves[0].star)
    systems, names, exposures = map(options.for_each_file, FOR_EACH_FILE)
    epoch = next((one.epoch for one in (planet, *options.siblings) if one), curves[0].time[0])
    shifts, zero = reconcile(curves, systems, epoch, options.epoch_system)
    for sibling in options.siblings:
        is_twin = planet and math.isclose(sibling.period, planet.period, rel_tol=1e-4)
        if is_twin and sibling.durations_from(epoch, zero) < SETTINGS.sibling_mask:
            raise InputError("A sibling is the planet itself, and would mask its transits.")
    parts = []
    for file, shift, name, minutes in zip(curves, shifts, names, exposures, strict=True):
        moved = replace(file.shifted(shift), dropped=file.dropped + shift, time_zero=zero)
        for curve in replace(moved, instrument=name or file.instrument, star=star).by_cadence():
            step = f"{MINUTES_PER_DAY * curve.cadence:.2g}"
            if len(part := _masked(curve, minutes, options, planet)):
                parts.append((step, replace(part, files=[(curve.time[0], curve.path())])))
    if not parts:
        raise InputError("The siblings' transits cover every sample. Give durations in hours.")
    _require_no_overlap(parts)
    groups = defaultdict(list)
    for step, part in parts:
        groups[f"{part.instrument} every {float(step):g} minutes".strip()].append(part)
    return [
        replace(LightCurve.joined(sorted(group, key=lambda part: part.time[0])), instrument=name)
        for name, group in groups.items()
    ]


def _masked(
    curve: LightCurve, minutes: float | None, options: Files, planet: KnownPlanet | None
) -> LightCurve:
    """Normalised, with its exposure, and without the siblings' transits."""
    time, zero, step = curve.time, curve.time_zero, MINUTES_PER_DAY * curve.cadence
    if (count := np.unique(time).size) < FEWEST_SAMPLES:
        raise InputError(f"{curve.path()} has only {count} distinct times.")
    if minutes and minutes > LONGEST_EXPOSURE * step:
        raise InputError(
            f"{curve.path()} has a sample every {step:.3g} minutes, so its exposure cannot be "
            f"{minutes:g} minutes."
        )
    is_kept = np.ones(time.size, bool)
    is_outside = planet.durations_from(time, zero) > OUT_OF_TRANSIT if planet else is_kept.copy()
    for sibling in options.siblings:
        is_kept &= sibling.durations_from(time, zero) > SETTINGS.sibling_mask
    curve = replace(curve, exposure=(minutes or step) / MINUTES_PER_DAY)
    return normalised(curve, is_outside, options.flux_unit)[is_kept]


def _require_one_star(curves: list[LightCurve]) -> None:
    for first, second in combinations(curves, 2):
        if first.star.differs_from(second.star, first.instrument == second.instrument):
            raise InputError(
                f"{first.path()} is of {first.star.name or 'one star'} and {second.path()} of "
                f"{second.star.name or 'another'}. Give the files of one star."
            )


def _require_no_overlap(parts: list[tuple[str, LightCurve]]) -> None:
    """Two files may be of one instrument if their names agree or, lacking one, their cadences."""
    for (step, first), (other_step, second) in combinations(parts, 2):
        are_named = first.instrument and second.instrument
        could_be_one = first.instrument == second.instrument if are_named else step == other_step
        if could_be_one and first.time[0] <= second.time[-1] and second.time[0] <= first.time[-1]:
            raise InputError(
                f"{first.path()} and {second.path()} cover the same times. Give one of them or, if "
                "they come from two instruments, name each with --instrument."
            )
