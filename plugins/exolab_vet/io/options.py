"""The options that name light curves and known planets."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat

import exolab
from exolab import FloatArray, InputError
from exolab.units import days_times
from exolab_vet.io.time_systems import CHOICES, FULL_DATE, TimeSystem

FOR_EACH_FILE = ("time_system", "instrument", "exposure_minutes")


class KnownPlanet(exolab.Options):
    """A transiting planet as a catalogue lists it. Values may carry astropy units."""

    period: Annotated[PositiveFloat, days_times(1)]
    """In days."""
    epoch: Annotated[float, days_times(1)]
    """A mid-transit, as a full BJD or in the files' time system."""
    duration_hours: Annotated[PositiveFloat, days_times(24)]
    """From first to last contact."""

    def durations_from(self, time: FloatArray | float, zero: float | None) -> FloatArray:
        """How far times lie from the nearest mid-transit. `zero` is the BJD of their time 0."""
        if zero is None and self.epoch > FULL_DATE:
            raise InputError(
                f"A sibling's epoch, {self.epoch}, is a full BJD, but the files do not say in "
                f"which system their times are. Give --time-system ({CHOICES})."
            )
        epoch = self.epoch - (zero or 0) * (self.epoch > FULL_DATE)
        return np.abs(exolab.fold(time, self.period, epoch) * 24 / self.duration_hours)


class Files(exolab.Options):
    """Light curves of one star. Each list beside `files` has one value for all, or one for each."""

    files: Annotated[list[exolab.InputFile], Field(min_length=1, max_length=1000)]
    time_system: list[TimeSystem] = Field(default=[])
    """Of files that do not state theirs: bjd, bkjd, btjd, rjd, mjd, or the BJD of time 0."""
    epoch_system: TimeSystem | None = None
    """Of an epoch that is no full BJD, where the files do not settle it."""
    instrument: list[str] = Field(default=[])
    """Files of one name share their limb darkening. Unless given, the mission or the cadence."""
    exposure_minutes: list[Annotated[PositiveFloat, days_times(1440)]] = Field(default=[])
    """Unless given, the step between samples."""
    flux_unit: Literal["fraction", "percent", "ppt", "ppm"] | None = None
    """Of flux that lies around 0."""
    siblings: list[KnownPlanet] = Field(default=[])
    """Planets whose transits are left out."""

    def for_each_file(self, name: str) -> list[Any]:
        """One of the options in `FOR_EACH_FILE`, with None for each file if it is not given."""
        values, count = getattr(self, name) or [None], len(self.files)
        if len(values) not in (1, count):
            raise InputError(
                f"--{name.removesuffix('_minutes').replace('_', '-')} is given {len(values)} times "
                f"for {count} files. Give it once for all or once for each."
            )
        return values * (count // len(values))
