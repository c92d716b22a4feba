"""Files, gathered into one light curve for each instrument, in one time system."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path

import numpy as np

from exolab import FloatArray, InputError
from exolab_search import cadence_of
from exolab_transit import MINUTES_PER_DAY
from exolab_vet.clocks import converted, reconcile
from exolab_vet.levels import normalised
from exolab_vet.lightcurve import LightCurve
from exolab_vet.options import Files, KnownPlanet
from exolab_vet.reading import read_light_curve
from exolab_vet.stretches import Stretch

OUTSIDE = 0.6
"""In durations from mid-transit."""
MASKED = 1.0
"""In durations from a sibling's mid-transit, which leaves room for its timing shifts."""
FEWEST_SAMPLES = 5
LONGEST_EXPOSURE = 1.1
"""In steps between samples."""


@dataclass(frozen=True, kw_only=True)
class Instrument:
    name: str
    stretch: Stretch
    dropped: FloatArray
    """The times of flagged samples and outliers that are left out."""
    files: list[tuple[float, Path]]
    """Each with the time at which it starts."""
    sample_count: int
    """Before any binning."""

    @cached_property
    def cadence(self) -> float:
        return self.stretch.samples.cadence

    def file_at(self, time: float) -> Path:
        return max((one for one in self.files if one[0] <= time), default=self.files[0])[1]

    def binned(self, width: float) -> Instrument:
        return replace(self, stretch=self.stretch.binned(width, self.cadence))


@dataclass(frozen=True)
class Observations:
    instruments: list[Instrument]
    time_zero: float | None
    """The BJD at which their time is 0."""
    star_radius: float | None


def observe(options: Files, planet: KnownPlanet | None) -> Observations:
    """Read the files, in the time system of the planet's epoch, without the siblings' transits."""
    curves = [read_light_curve(path) for path in options.files]
    _require_one_star(curves)
    systems = options.for_each_file(options.time_system, "--time-system")
    epoch = next((one.epoch for one in (planet, *options.siblings) if one), curves[0].time[0])
    shifts, zero = reconcile(curves, systems, epoch, options.epoch_system)
    for sibling in options.siblings:
        is_twin = planet and math.isclose(sibling.period, planet.period, rel_tol=1e-4)
        if is_twin and sibling.phase(np.array(epoch), converted(sibling.epoch, zero)) < MASKED:
            raise InputError("A sibling is the planet itself, and would mask its transits.")
    names = options.for_each_file(options.instrument, "--instrument")
    exposures = options.for_each_file(options.exposure_minutes, "--exposure")
    groups = defaultdict(list)
    for whole, shift, name, minutes in zip(curves, shifts, names, exposures, strict=True):
        times = {key: getattr(whole, key) + shift for key in ("time", "dropped", "jumps")}
        for curve in replace(whole, **times).by_cadence():
            step = MINUTES_PER_DAY * _step(curve)
            if minutes and minutes > LONGEST_EXPOSURE * step:
                raise InputError(
                    f"{curve.path} has a sample every {step:.3g} minutes, so its exposure cannot "
                    f"be {minutes:g} minutes."
                )
            time, exposure = curve.time, (minutes or step) / MINUTES_PER_DAY
            outside = planet.phase(time, epoch) > OUTSIDE if planet else np.isfinite(time)
            is_kept = np.ones(time.size, bool)
            for sibling in options.siblings:
                is_kept &= sibling.phase(time, converted(sibling.epoch, zero)) > MASKED
            if is_kept.any():
                stretch = normalised(curve, outside, options.flux_unit, exposure)[is_kept]
                groups[name or curve.mission, f"{step:.2g}"].append((curve, stretch, bool(name)))
    if not groups:
        raise InputError("The siblings' transits cover every sample. Give durations in hours.")
    _require_no_overlap(groups)
    instruments = [_instrument(*key, members) for key, members in groups.items()]
    return Observations(
        instruments, zero, next(filter(None, (c.star.radius for c in curves)), None)
    )


Members = list[tuple[LightCurve, Stretch, bool]]


def _instrument(name: str, minutes: str, members: Members) -> Instrument:
    members = sorted(members, key=lambda member: member[0].time[0])
    stretch = Stretch.joined([stretch for _, stretch, _ in members])
    return Instrument(
        name=f"{name} every {float(minutes):g} minutes".strip(),
        stretch=stretch,
        dropped=np.concatenate([curve.dropped for curve, _, _ in members]),
        files=[(float(curve.time[0]), curve.path) for curve, _, _ in members],
        sample_count=len(stretch),
    )


def _step(curve: LightCurve) -> float:
    steps = np.diff(np.unique(curve.time))
    if steps.size < FEWEST_SAMPLES - 1:
        raise InputError(f"{curve.path} has only {steps.size + 1} distinct times.")
    return cadence_of(curve.time)


def _require_one_star(curves: Sequence[LightCurve]) -> None:
    for first, second in combinations(curves, 2):
        a, b = first.star, second.star
        if a.differs_from(b, is_one_mission=first.mission == second.mission):
            raise InputError(
                f"{first.path} is of {a.name or 'one star'} and {second.path} of "
                f"{b.name or 'another'}. Give the files of one star."
            )


def _require_no_overlap(groups: dict[tuple[str, str], Members]) -> None:
    """The same photons in two files would count twice."""
    files = [(key, curve, named) for key, members in groups.items() for curve, _, named in members]
    for (key, first, named), (other, second, _) in combinations(files, 2):
        is_apart = key[0] != other[0] and (named or bool(key[0] and other[0]))
        could_be_one = not is_apart and (key[1] == other[1] or bool(key[0] and other[0]))
        if could_be_one and first.time[0] <= second.time[-1] and second.time[0] <= first.time[-1]:
            raise InputError(
                f"{first.path} and {second.path} cover the same times. Give one of them or, if "
                "they come from two instruments, name each with --instrument."
            )
