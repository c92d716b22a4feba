from dataclasses import dataclass, replace

import numpy as np
import pytest

from exolab_transit import Moon, Planet, light_curve, to_parameters, transit_duration

PLANET = Planet(radius=0.09, a=120.0, b=0.3, t0=2_455_010.0, period=153.7, q1=0.4, q2=0.3)
MOON = Moon(radius=0.03, a=1.6, phase=0.7, period=7.13, mass_ratio=0.01, inclination=0.2)


@dataclass(frozen=True)
class Observation:
    time: np.ndarray
    flux: np.ndarray
    error: float
    planet: Planet
    moon: Moon | None
    exposure: float

    def run(self, search, **changes):
        arguments = {
            "time": self.time,
            "flux": self.flux,
            "error": self.error,
            "period": self.planet.period,
            "epoch": self.planet.t0,
            "duration": float(transit_duration(to_parameters(replace(self.planet, ecc=0)))),
            "exposure": self.exposure,
        }
        return search(**{**arguments, **changes})

    def chi2(self, planet, moon=None):
        model = light_curve(self.time, planet, moon, self.exposure)
        return np.sum(((self.flux - model) / self.error) ** 2)

    @property
    def true_chi2(self):
        return self.chi2(self.planet, self.moon)


@pytest.fixture(scope="session")
def observe():
    """Makes light curves. `planet` and `moon` are changes to the usual ones; None is no moon."""

    def make(
        *, planet=(), moon=(), transits=range(4), cadence=0.02, reach=1.2, exposure=0.0, error=2e-4
    ):
        body = replace(PLANET, **dict(planet))
        companion = None if moon is None else replace(MOON, **dict(moon))
        middles = body.t0 + np.array(transits) * body.period
        time = np.add.outer(middles, np.arange(-reach, reach, cadence)).ravel()
        noise = error * np.random.default_rng(5).standard_normal(time.size)
        flux = light_curve(time, body, companion, exposure) + noise
        return Observation(time, flux, error, body, companion, exposure)

    return make
