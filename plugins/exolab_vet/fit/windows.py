"""One instrument's samples around one transit, and that transit's own mid-time and depth."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from exolab import FloatArray
from exolab_search import Visit
from exolab_transit import Moon, Planet, light_curve
from exolab_vet.io.light_curve import LightCurve
from exolab_vet.settings import SETTINGS

NUDGE, LONGEST_STEP = 1e-3, 0.05
"""In durations: the step of a finite difference, and the longest that stays nearly linear."""


class Timing(NamedTuple):
    """One transit as one instrument saw it. Times are in days, and depths shares of the flux."""

    delay: float
    """After the time that the planet's strict period gives."""
    time_error: float
    depth: float
    depth_error: float


@dataclass(frozen=True, kw_only=True)
class TransitWindow(Visit):
    """A visit of n real samples, whose whitening holds the star's noise and the trends."""

    samples: LightCurve
    instrument: int
    number: int
    """Of the transit, counted from the epoch."""
    correlations: FloatArray
    """The (n, k) X for which X Xᵀ is the covariance of the correlated noise."""
    depth_scatter: float
    """The share by which spots and stray light may change this transit's depth."""
    has_own_darkening: bool
    delay: float = 0.0
    """The days by which this transit comes after the strict period's."""

    def delayed(self, planet: Planet, more: float = 0.0, moon: Moon | None = None) -> FloatArray:
        """(n,), the flux with the transit at this window's own time, or `more` days after it."""
        return self.model(replace(planet, t0=planet.t0 + self.delay + more), moon)

    def aligned(self) -> Self:
        """With its samples moved so that the transit comes at the strict period's time."""
        return replace(self, samples=self.samples.shifted(-self.delay), delay=0.0)

    def darkening_changes(self, planet: Planet) -> FloatArray:
        """(n, 2) likely changes of the flux in another waveband, or (n, 0) in the main one."""
        if not self.has_own_darkening:
            return np.empty((len(self.samples), 0))
        laws = (replace(planet, q1=q1, q2=q2) for q1, q2 in ((0, 0), (1, 0.5), (1, 0)))
        uniform, *others = map(self.delayed, laws)
        return SETTINGS.darkening_scatter * (np.array(others) - uniform).T

    def time_transit(
        self, planet: Planet, moon: Moon | None, duration: float, steps: int = 3
    ) -> Timing:
        """The mid-time and depth that fit best, by Gauss–Newton steps from the window's delay.

        With J the whitened slopes of the flux by time and depth, and r the whitened residuals, a
        step is (J Jᵀ + 1)⁻¹ J r, and that inverse is their covariance.
        """
        late = 0.0
        for _ in range(steps):
            model = self.delayed(planet, duration * late, moon)
            nudged = self.delayed(planet, duration * (late + NUDGE), moon)
            slopes = self.whitening(np.array([(nudged - model) / NUDGE, model - 1]))
            covariance = np.linalg.inv(slopes @ slopes.T + np.eye(2))
            later, deeper = (covariance @ slopes @ self.residuals(model)).tolist()
            late += min(max(later, -LONGEST_STEP), LONGEST_STEP)
        late_error, deeper_error = np.sqrt(covariance.diagonal()).tolist()
        depth = 1 - float(light_curve(planet.t0, planet))
        delay = self.delay + duration * late
        return Timing(delay, duration * late_error, depth * (1 + deeper), depth * deeper_error)
