"""CPU time of both searches on inputs of every shape, each with a clear moon and without one."""

from dataclasses import replace

import numpy as np
from search_cases import CADENCE, Case

from exolab_search import Noise, bayes_factor, delta_bic
from exolab_transit import Moon, Planet, light_curve, to_parameters, transit_duration

TINY = {"only": "one transit"}

MINUTE = 1 / 1440
PLANET = Planet(radius=0.09, a=150.0, b=0.3, t0=2_455_010.0, period=213.7, q1=0.4, q2=0.3)
MOON = Moon(radius=0.02, a=1.8, phase=0.7, period=9.13, mass_ratio=0.008, inclination=0.2)
WARM = replace(PLANET, a=35.0, period=24.3)
HOT = replace(PLANET, a=9.0, period=3.1)
RED = Noise(trend=1, covariance=lambda lag: 1e-4**2 * np.exp(-lag / 0.5))

INPUTS = {
    "four transits": {},
    "exposure averaging": {"exposure": CADENCE},
    "one transit": {"transits": 1},
    "half the samples lost": {"lost": 0.5},
    "close moon, many overlaps": {"moon": replace(MOON, radius=0.04, a=0.2, period=0.34)},
    "eccentric planet": {"planet": replace(PLANET, ecc=0.5, omega=1.0)},
    "trends and red noise": {"noise": RED, "exposure": CADENCE},
    "60 transits": {"planet": WARM, "moon": replace(MOON, a=0.6, period=1.77), "transits": 60},
    "300 transits": {"planet": HOT, "moon": replace(MOON, a=0.25, period=0.47), "transits": 300},
    "one-minute cadence": {"cadence": MINUTE, "exposure": MINUTE, "transits": 3.25},
}


def observe(seed: int, has_moon: bool, **changes) -> tuple[Case, float]:
    """An unbroken light curve with 200 ppm in half an hour, and χ² at the truth."""
    setup = {"planet": PLANET, "moon": MOON, "transits": 4, "cadence": CADENCE, **changes}
    planet, exposure, noise = setup["planet"], setup.get("exposure", 0.0), setup.get("noise")
    random = np.random.default_rng(seed)
    time = (
        planet.t0
        + np.arange(-0.3, setup["transits"] - 0.3, setup["cadence"] / planet.period) * planet.period
    )
    time = time[random.random(time.size) >= setup.get("lost", 0)]
    error = 2e-4 * np.sqrt(CADENCE / setup["cadence"])
    scatter = random.standard_normal(time.size)
    flux = light_curve(time, planet, setup["moon"] if has_moon else None, exposure)
    circular = to_parameters(replace(planet, ecc=0.0))
    options = {"period": planet.period, "epoch": planet.t0, "exposure": exposure, "noise": noise}
    options["duration"] = float(transit_duration(circular))
    return Case((time, flux + error * scatter, error), options, circular), scatter @ scatter


def main(seed: int = 2027, only: str = "") -> None:
    observe(seed, True)[0].run(delta_bic)
    print(
        f"{'':27}{'samples':>9}{'moon':>6}{'ΔBIC':>10}{'s':>6}{'χ² − true':>11}{'ln B':>10}{'s':>6}"
    )
    for name, changes in INPUTS.items():
        for has_moon in (True, False) if only in name else ():
            case, true_chi2 = observe(seed, has_moon, **changes)
            (fit, fit_time), (evidence, evidence_time) = case.run(delta_bic), case.run(bayes_factor)
            excess = "" if "noise" in changes else f"{fit.chi2_moon - true_chi2:.0f}"
            print(
                f"{name:27}{case.data[0].size:9}{'yes' if has_moon else 'no':>6}"
                f"{fit.delta_bic:10.0f}{fit_time:6.2f}{excess:>11}"
                f"{evidence.ln_bayes_factor:10.1f}{evidence_time:6.2f}",
                flush=True,
            )
