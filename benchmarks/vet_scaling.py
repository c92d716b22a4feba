"""How the time of a whole verdict grows with the samples, from two transits to 1,500."""

import json
import os
import subprocess
import sys
import time

import numpy as np
from scratch import scratch_home
from vet_stars import DATA, KEPLER_1513_B, KEPLER_1513_FILES, ephemeris
from vet_targets import flags

from exolab_transit import Planet, light_curve, to_parameters, transit_duration

TINY = {"only": ["giant"], "controls": 2}
NEEDS_DATA = True
GIANT = Planet(radius=0.11, a=230, b=0.2, t0=150, period=400, q1=0.4, q2=0.3)
HOT = Planet(radius=0.1, a=9, b=0.3, t0=1, period=3, q1=0.4, q2=0.3)


def simulated(folder, planet, transits):
    """On a spotted star, at Kepler's long cadence."""
    time = np.arange(0, transits * planet.period, 0.0204)
    flux = light_curve(time, planet, exposure=0.0204) * (1 + 1e-3 * np.sin(time))
    np.savetxt(folder / "curve.txt", np.c_[time, np.random.default_rng(1).normal(flux, 2e-4)])
    hours = 24 * transit_duration(to_parameters(planet))
    return [folder / "curve.txt", *flags(ephemeris(planet.period, planet.t0, hours))]


TARGETS = {
    "giant": lambda folder: simulated(folder, GIANT, 2),
    "kepler-1513": lambda _: [*KEPLER_1513_FILES, *flags(KEPLER_1513_B)],
    "kepler-75": lambda _: [
        *sorted(DATA.glob("stars/kepler75/*")),
        *flags(ephemeris(8.884922995, 169.991686, 2.07)),
    ],
    "150": lambda folder: simulated(folder, HOT, 150),
    "1500": lambda folder: simulated(folder, HOT, 1500),
}


def main(only: list[str] | None = None, controls: int = 1000) -> None:
    print("target      transits  samples   CPU s  wall s    MB  CPU ms a sample  verdict")
    with scratch_home() as folder:
        for name in only or TARGETS:
            arguments = [*TARGETS[name](folder), f"--controls={controls}", "--json"]
            command, start = [sys.executable, "-m", "exolab", "vet", *arguments], time.time()
            with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
                result = json.load(process.stdout)["result"]
                *_, usage = os.wait4(process.pid, 0)
            cpu, samples = usage.ru_utime + usage.ru_stime, result["samples"]
            print(
                f"{name:12}{len(result['transits']):8}{samples:9}{cpu:8.0f}"
                f"{time.time() - start:8.0f}{usage.ru_maxrss / 1024:6.0f}"
                f"{1000 * cpu / samples:17.1f}  {result['verdict']}",
                flush=True,
            )
