"""When a catalogue says that the transits happen."""

from dataclasses import dataclass

import numpy as np

from exolab import FloatArray, InputError, fold, transit_number
from exolab.units import in_days
from exolab_transit import Planet

LONGEST_DURATION = 1 / 3
"""As a share of the period. A planet that transits for this long all but touches its star."""
LOWEST_DENSITY = 1e-3
"""Of the Sun's: a red giant of ten solar radii."""
SOLAR_DISTANCE = 4.208
"""In solar radii, of an orbit of one day around the Sun."""


class NoTransitError(InputError):
    """The samples show no transit at the ephemeris: it falls in gaps, or the flux does not dip."""


@dataclass(frozen=True, kw_only=True)
class Ephemeris:
    """A linear ephemeris: transit n has its middle at `epoch` + n × `period`.

    Each value is in days, or is an astropy quantity or time, which is converted. A duration that
    no star allows raises `InputError`, since it is most likely in hours: a central transit gives
    a / R★ = period / (π duration), and Kepler's third law then the star's density (Seager &
    Mallén-Ornelas 2003).
    """

    period: float
    epoch: float
    """A time of mid-transit, in the time system of the samples."""
    duration: float
    """From first to last contact."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, in_days(value, f"The {name}"))
        if not (isinstance(self.epoch, int | float | np.number) and np.isfinite(self.epoch)):
            raise InputError(f"The epoch must be a finite number of days, not {self.epoch}.")
        for name, value in (("period", self.period), ("duration", self.duration)):
            if not (isinstance(value, int | float | np.number) and 0 < value < np.inf):
                raise InputError(f"The {name} must be a positive number of days, not {value}.")
        share = self.duration / self.period
        density = (1 / (np.pi * share * SOLAR_DISTANCE)) ** 3 / self.period**2
        if share > LONGEST_DURATION or density < LOWEST_DENSITY:
            raise InputError(
                f"A transit of {self.duration:g} days is too long for a period of {self.period:g} "
                f"days. If the duration is in hours, it is {self.duration / 24:.4g} days."
            )

    def midtime(self, number: int) -> float:
        """The time of one transit's middle."""
        return self.epoch + number * self.period

    def number(self, time: float) -> int:
        """The number of the transit nearest to one time."""
        return int(transit_number(time, self.period, self.epoch))

    def distance(self, time: FloatArray) -> FloatArray:
        """The days from each time to the nearest mid-transit, without sign."""
        return np.abs(fold(time, self.period, self.epoch))

    def in_transit(self, time: FloatArray) -> np.ndarray:
        """Whether each time lies between first and last contact."""
        return self.distance(time) <= self.duration / 2

    def trial_planet(self, depth: float = 1.0, duration: float | None = None) -> Planet:
        """A typical planet with these transits, which are about `depth` per cent deep."""
        radius, b = 0.1 * depth**0.5, 0.4
        share = min((duration or self.duration) / self.period, 0.45)
        chord = np.sqrt((1 + radius) ** 2 - b**2)
        a = float(np.hypot(chord / np.sin(np.pi * share), b))
        return Planet(radius=radius, a=a, b=b, t0=self.epoch, period=self.period, q1=0.4, q2=0.35)

    def windows(self, time: FloatArray, reach: float, fewest: int = 1) -> list[slice]:
        """The runs of `fewest` or more sorted times within `reach` days of each mid-transit."""
        near = np.flatnonzero(self.distance(time) <= reach)
        numbers = transit_number(time[near], self.period, self.epoch)
        runs = np.split(near, np.flatnonzero(np.diff(numbers)) + 1)
        return [slice(run[0], run[-1] + 1) for run in runs if run.size >= fewest]
