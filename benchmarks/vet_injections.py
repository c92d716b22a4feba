"""False candidates and found moons, among systems put into real photometry at random epochs.

Each system goes through all of the vetting, from the outliers and the noise fit on. The orbit is
cut into two halves of phase, and a system in one half is judged by controls from the other, so
that they never share a sample.
"""

import itertools
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from search_cases import collect
from threadpoolctl import threadpool_limits
from vet_stars import KEPLER_90, KEPLER_90_FILES, KEPLER_1513_B, KEPLER_1513_FILES

from exolab import InputError, fold, transit_number
from exolab_search import Ephemeris, JointSearch, Prior
from exolab_transit import Planet, light_curve, to_parameters, transit_duration
from exolab_vet.fit.detection import detect_planet
from exolab_vet.io.instruments import read_instruments
from exolab_vet.io.options import Files, KnownPlanet
from exolab_vet.significance.comparison import Comparison
from exolab_vet.significance.controls import Controls
from exolab_vet.significance.injection import Injector, physical_moon
from exolab_vet.significance.verdict import CANDIDATE, judge

TINY = {"lone": 1, "with_moon": 1, "controls": 1}
NEEDS_DATA = True

STRONG = 15
SEEN = 9
"""The χ² of a moon's own dips, against white noise, that makes it seen in a transit."""


@dataclass(frozen=True, eq=False)
class Star:
    name: str
    files: Files
    radius: float
    planet: Planet

    @property
    def ephemeris(self):
        duration = float(transit_duration(to_parameters(self.planet)))
        return Ephemeris(period=self.planet.period, epoch=0.0, duration=duration)

    @property
    def reach(self):
        return Prior().reach(self.ephemeris)


STARS = [
    Star(
        "Kepler-1513",
        Files(files=KEPLER_1513_FILES, siblings=[KEPLER_1513_B]),
        0.95,
        Planet(radius=0.079, a=119, b=0.2, t0=0, period=160.88, q1=0.43, q2=0.37),
    ),
    # Three quarters hold at most two transits of its own giants, so the orbit is shorter.
    Star(
        "Kepler-90",
        Files(files=KEPLER_90_FILES, siblings=list(KEPLER_90.values())),
        1.2,
        Planet(radius=0.075, a=75, b=0.3, t0=0, period=100, q1=0.35, q2=0.3),
    ),
]


@cache
def photometry(star):
    return read_instruments(star.files, None)[0]


def examined(star, curve, planet, moon=None):
    flux = curve.flux * light_curve(curve.time, planet, moon, curve.exposure)
    hours = 24 * star.ephemeris.duration
    known = KnownPlanet(period=planet.period, epoch=planet.t0, duration_hours=hours)
    return Comparison(detect_planet([replace(curve, flux=flux)], known, Prior()), 0)


@cache
def controls_for(star, half, count):
    """Those for the systems in this half."""
    curve, period = photometry(star), star.planet.period
    other = curve[curve.time // (period / 2) % 2 != half]
    offsets = (1 - half + np.linspace(0.1, 0.9, 17)) * period / 2
    distances = fold(other.time, period, offsets[:, None])
    fullest = offsets[np.argmax(np.sum(np.abs(distances) < star.reach, axis=1))]
    own = examined(star, other, replace(star.planet, t0=float(fullest)))
    injector = Injector(own)
    found = Controls.run(injector, count, lambda *_: None, np.inf)
    print(
        f"{star.name}, half {half}: {count} controls, {injector.noise.independent} independent, "
        f"simulated: {bool(injector.noise.simulated)}, threshold {found.threshold:.1f}",
        flush=True,
    )
    return found


def drawn(seed, index):
    random = np.random.default_rng([seed, index])
    star, half = STARS[index % 2], index // 2 % 2
    start = half * star.planet.period / 2
    t0 = random.uniform(start + star.reach, start + star.planet.period / 2 - star.reach)
    planet = replace(star.planet, t0=t0)
    return star, half, planet, physical_moon(planet, None, star.radius, random)


def judged(fits, star, half, controls):
    verdict, outcomes = judge(fits, controls_for(star, half, controls))
    failed = ", ".join(one.test for one in outcomes if not one.passed)
    return {"star": star.name, "verdict": verdict, "statistic": fits.statistic, "failed": failed}


def signal_to_noise(fits, planet, moon):
    """Of what the best lone planet leaves of the noiseless system, and of the moon's dips alone."""
    free, found = fits.free_times, []
    for one in (moon, replace(moon, mass_ratio=0.0)):
        visits = [window.with_flux(window.model(planet, one)) for window in free.windows]
        alone = JointSearch(visits, free.ephemeris, free.prior).planet
        found.append(float(np.sqrt(sum(visit.chi2(visit.model(alone)) for visit in visits))))
    return found


def could_be_strong(seed, index):
    """White noise and the true planet bound the signal-to-noise from above, and cost nothing."""
    star, _, planet, moon = drawn(seed, index)
    samples = photometry(star)
    alone, both, no_dips = (
        light_curve(samples.time, planet, one, samples.exposure) / samples.error
        for one in (None, moon, replace(moon, radius=0.0))
    )
    numbers = transit_number(samples.time, planet.period, planet.t0).astype(int)
    seen = np.bincount(numbers - numbers.min(), (both - no_dips) ** 2) > SEEN
    return seen.sum() >= 2 and np.sum((both - alone) ** 2) >= STRONG**2


def tally(rows, chosen):
    for star in STARS:
        own = chosen & (rows["star"] == star.name)
        failed = Counter(rows["failed"][own & (rows["verdict"] != CANDIDATE)].tolist())
        print(f"{star.name}: {dict(Counter(rows['verdict'][own].tolist()))}; failed {dict(failed)}")
    print(f"candidates: {np.sum(rows['verdict'][chosen] == CANDIDATE)} of {chosen.sum()}")


def planets(count, controls, seed, log):
    def measure(index):
        star, half, planet, _ = drawn(seed, index)
        try:
            return judged(examined(star, photometry(star), planet), star, half, controls)
        except InputError as error:
            return {"star": star.name, "verdict": "refused", "statistic": 0, "failed": str(error)}

    rows = collect(measure, range(count), log)
    tally(rows, rows["index"] >= 0)
    for star in STARS:
        room = 2 * int(star.planet.period / 2 / (2 * star.reach))
        print(f"{star.name} has room for {room} systems that share no sample")


def moons(count, controls, seed, log):
    """`count` moons that could be strong are examined, and those that are get a verdict."""

    def measure(index):
        star, half, planet, moon = drawn(seed, index)
        fits = examined(star, photometry(star), planet, moon)
        signal, dips = signal_to_noise(fits, planet, moon)
        weak = {"star": star.name, "verdict": "", "statistic": 0, "failed": ""}
        row = judged(fits, star, half, controls) if signal >= STRONG else weak
        return row | {"signal": signal, "dips": dips}

    indices = (index for index in itertools.count() if could_be_strong(seed, index))
    rows = collect(measure, itertools.islice(indices, count), log)
    print(f"Signal-to-noise of {STRONG} or more:")
    tally(rows, rows["signal"] >= STRONG)
    print("Of those, the ones that reach it without their pull on the planet:")
    tally(rows, (rows["signal"] >= STRONG) & (rows["dips"] >= STRONG))


def main(
    lone: int = 500,
    with_moon: int = 200,
    controls: int = 200,
    seed: int = 2027,
    log: Path | None = None,
) -> None:
    with threadpool_limits(1, "blas"):
        planets(lone, controls, seed, log and log.with_suffix(".planets"))
        moons(with_moon, controls, seed + 1, log and log.with_suffix(".moons"))
