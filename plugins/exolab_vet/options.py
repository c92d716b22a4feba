"""The options that name light curves and known planets."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import pydantic

import exolab
from exolab import FloatArray, InputError
from exolab.units import days_times
from exolab_vet.clocks import TimeSystem


class KnownPlanet(exolab.Options):
    period: Annotated[pydantic.PositiveFloat, days_times(1)]
    """In days."""
    epoch: Annotated[float, days_times(1)]
    """A mid-transit, as a full BJD or in the files' time system."""
    duration_hours: Annotated[pydantic.PositiveFloat, days_times(24)]
    """From first to last contact."""

    def phase(self, time: FloatArray, epoch: float) -> FloatArray:
        """The durations to the nearest mid-transit."""
        offsets = (time - epoch + self.period / 2) % self.period - self.period / 2
        return np.asarray(np.abs(offsets) * 24 / self.duration_hours)


class Files(exolab.Options):
    """Each list beside `files` has one value for all files, or one for each."""

    files: Annotated[list[exolab.InputFile], pydantic.Field(min_length=1, max_length=1000)]
    time_system: list[TimeSystem] = pydantic.Field(default_factory=list)
    """Of files that do not state theirs: bjd, bkjd, btjd, rjd, mjd, or the BJD of time 0."""
    epoch_system: TimeSystem | None = None
    """Of an epoch that is no full BJD, where the files do not settle it."""
    instrument: list[str] = pydantic.Field(default_factory=list)
    """Files of one name share their limb darkening. Unless given, the mission or the cadence."""
    exposure_minutes: list[Annotated[pydantic.PositiveFloat, days_times(1440)]] = pydantic.Field(
        default_factory=list
    )
    """Unless given, the step between samples."""
    flux_unit: Literal["fraction", "percent", "ppt", "ppm"] | None = None
    """Of flux that lies around 0."""
    siblings: list[KnownPlanet] = pydantic.Field(default_factory=list)
    """Planets whose transits are left out."""

    def for_each_file[T](self, values: Sequence[T], option: str) -> list[T | None]:
        if len(values) not in (0, 1, len(self.files)):
            raise InputError(
                f"{option} is given {len(values)} times for {len(self.files)} files. Give it once "
                "for all or once for each."
            )
        return list(values) if len(values) > 1 else [next(iter(values), None)] * len(self.files)
