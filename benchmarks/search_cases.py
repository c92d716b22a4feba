"""The light curves and the bookkeeping that the searches' benchmarks share."""

import json
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

import exolab
from exolab_search import Ephemeris, Noise, Prior
from exolab_search.model.parameters import TILT, ParameterSpace
from exolab_transit import PARAMETER_NAMES, chi_squared, light_curves

CADENCE = 29.4 / 1440
CATALOGUE = Ephemeris(period=287.0, epoch=0.0, duration=0.55)
SMALL_PLANETS = Prior(planet_radius=(0.02, 0.12))
"""The default prior, with planets from barely seen to plain at a noise of 500 ppm."""


@dataclass(frozen=True)
class Case:
    data: tuple
    """Time, flux and error."""
    options: dict
    truth: np.ndarray

    def run(self, search: Callable, **more):
        """The search's result, and its CPU time in seconds."""
        start = time.process_time()
        result = search(*self.data, **self.options, **more)
        return result, time.process_time() - start

    @property
    def true_chi2(self) -> float:
        return chi_squared(*self.data, self.truth, self.options.get("exposure", 0.0))[0]

    @property
    def true_gain(self) -> float:
        """How much χ² rises when the true moon is taken away."""
        return replace(self, truth=self.truth * (np.arange(14) < 7)).true_chi2 - self.true_chi2


def simulated(name: str, seed: int, index: int, *, moon: bool, **options) -> Case:
    """A simulator's curve at full length. Of every pair of its curves, one has a moon."""
    pair = np.array([2 * index, 2 * index + 1])
    curves, truth = exolab.build("simulator", name, **options).simulate(seed, pair, windowed=False)
    (row,) = np.flatnonzero(truth.has_moon == moon)
    catalogue = {key: getattr(curves, key)[row] for key in ("period", "epoch", "duration")}
    parameters = np.nan_to_num([truth.parameters[key][row] for key in PARAMETER_NAMES])
    return Case(curves.observed(row), {**catalogue, "exposure": curves.exposure}, parameters)


def from_prior(seed: int, index: int, *, moon: bool) -> Case:
    """Four transits of a planet and a moon that are both drawn from `SMALL_PLANETS`."""
    random = np.random.default_rng([seed, index])
    point = random.random(14)
    point[TILT] = np.arccos(point[TILT]) / (np.pi / 2)
    space = ParameterSpace(SMALL_PLANETS, CATALOGUE, middle=1, span=3)
    truth = space.at_epoch(point[None, : 14 if moon else 7])[0]
    time = np.add.outer(np.arange(4) * CATALOGUE.period, np.arange(-150, 151) * CADENCE).ravel()
    flux = light_curves(time, truth)[0] + 500e-6 * random.standard_normal(time.size)
    # The prior's fastest moons darken a single sample, which would be refused as an outlier.
    options = {**asdict(CATALOGUE), "prior": SMALL_PLANETS, "noise": Noise()}
    return Case((time, flux, 500e-6), options, truth)


def collect(measure: Callable[[int], dict], indices: Iterable[int], log: Path | None) -> dict:
    """A column for each key that `measure` returns. A log keeps the rows, and lets a run resume."""
    lines = log.read_text().splitlines() if log and log.exists() else []
    done = {row["index"]: row for row in map(json.loads, lines)}
    rows = []
    for index in indices:
        if index not in done:
            done[index] = {"index": index, **measure(index)}
            if log:
                with log.open("a") as file:
                    print(json.dumps(done[index], default=float), file=file)
        rows.append(done[index])
    print(f"load average {os.getloadavg()[0]:.1f}")
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def spread(seconds: np.ndarray) -> str:
    median, high, most = np.quantile(seconds, [0.5, 0.9, 1])
    return f"median {median:.2f}, 90% under {high:.2f}, most {most:.2f}"
