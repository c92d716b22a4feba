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
import typer
from search_cases import collect
from threadpoolctl import threadpool_limits
from vet_stars import KEPLER_90, KEPLER_90_FILES, KEPLER_1513_B, KEPLER_1513_FILES

from exolab import InputError
from exolab_search import Ephemeris, JointSearch, Prior, Visit
from exolab_transit import Planet, light_curve, to_parameters, transit_duration
from exolab_vet.controls import Trials
from exolab_vet.injection import Injector, physical_moon
from exolab_vet.instruments import observe
from exolab_vet.matching import matched
from exolab_vet.options import Files, KnownPlanet
from exolab_vet.verdict import CANDIDATE, Examination

app = typer.Typer()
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
    return observe(star.files, None).instruments[0]


def examined(star, stretch, planet, moon=None):
    samples = stretch.samples
    flux = samples.flux * light_curve(samples.time, planet, moon, samples.exposure)
    instrument = replace(photometry(star), stretch=stretch.changed(flux=flux))
    hours = 24 * star.ephemeris.duration
    known = KnownPlanet(period=planet.period, epoch=planet.t0, duration_hours=hours)
    return Examination.of(matched([instrument], known, Prior()), 0)


@cache
def controls(star, half):
    """Those for the systems in this half."""
    stretch, period = photometry(star).stretch, star.planet.period
    other = stretch[stretch.samples.time // (period / 2) % 2 != half]
    offsets = (1 - half + np.linspace(0.1, 0.9, 17)) * period / 2
    distances = (other.samples.time - offsets[:, None] + period / 2) % period - period / 2
    fullest = offsets[np.argmax(np.sum(np.abs(distances) < star.reach, axis=1))]
    own = examined(star, other, replace(star.planet, t0=float(fullest)))
    injector = Injector(own.target)
    found = Trials(own.target, injector, own.rival.planet, 0, lambda *_: None).controls(200)
    print(
        f"{star.name}, half {half}: 200 controls, {injector.independent} independent, "
        f"simulated: {bool(injector.simulated)}, bar {found.threshold:.1f}",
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


def judged(examination, star, half):
    outcomes = examination.outcomes(controls(star, half))
    return {
        "star": star.name,
        "verdict": examination.verdict(controls(star, half), outcomes),
        "statistic": examination.rival.statistic,
        "failed": ", ".join(one.test for one in outcomes if not one.passed),
    }


def signal_to_noise(examination, planet, moon):
    """Of what the best lone planet leaves of the noiseless system, and of the moon's dips alone."""
    rival, found = examination.rival, []
    for one in (moon, replace(moon, mass_ratio=0.0)):
        visits = [
            Visit(replace(v.samples, flux=v.model(planet, one)), v.whitening) for v in rival.plain
        ]
        alone = JointSearch(visits, rival.ephemeris, rival.prior).planet
        found.append(float(np.sqrt(sum(visit.chi2(visit.model(alone)) for visit in visits))))
    return found


def could_be_strong(seed, index):
    """White noise and the true planet bound the signal-to-noise from above, and cost nothing."""
    star, _, planet, moon = drawn(seed, index)
    samples = photometry(star).stretch.samples
    alone, both, no_dips = (
        light_curve(samples.time, planet, one, samples.exposure) / samples.error
        for one in (None, moon, replace(moon, radius=0.0))
    )
    numbers = np.rint((samples.time - planet.t0) / planet.period).astype(int)
    seen = np.bincount(numbers - numbers.min(), (both - no_dips) ** 2) > SEEN
    return seen.sum() >= 2 and np.sum((both - alone) ** 2) >= STRONG**2


def tally(rows, chosen):
    for star in STARS:
        own = chosen & (rows["star"] == star.name)
        failed = Counter(rows["failed"][own & (rows["verdict"] != CANDIDATE)].tolist())
        print(f"{star.name}: {dict(Counter(rows['verdict'][own].tolist()))}; failed {dict(failed)}")
    print(f"candidates: {np.sum(rows['verdict'][chosen] == CANDIDATE)} of {chosen.sum()}")


@app.command()
def planets(count: int = 500, seed: int = 2027, log: Path | None = None) -> None:
    def measure(index):
        star, half, planet, _ = drawn(seed, index)
        try:
            return judged(examined(star, photometry(star).stretch, planet), star, half)
        except InputError as error:
            return {"star": star.name, "verdict": "refused", "statistic": 0, "failed": str(error)}

    rows = collect(measure, range(count), log)
    tally(rows, rows["index"] >= 0)
    for star in STARS:
        room = 2 * int(star.planet.period / 2 / (2 * star.reach))
        print(f"{star.name} has room for {room} systems that share no sample")


@app.command()
def moons(count: int = 200, seed: int = 2028, log: Path | None = None) -> None:
    """`count` moons that could be strong are examined, and those that are get a verdict."""

    def measure(index):
        star, half, planet, moon = drawn(seed, index)
        examination = examined(star, photometry(star).stretch, planet, moon)
        signal, dips = signal_to_noise(examination, planet, moon)
        weak = {"star": star.name, "verdict": "", "statistic": 0, "failed": ""}
        row = judged(examination, star, half) if signal >= STRONG else weak
        return row | {"signal": signal, "dips": dips}

    indices = (index for index in itertools.count() if could_be_strong(seed, index))
    rows = collect(measure, itertools.islice(indices, count), log)
    print(f"Signal-to-noise of {STRONG} or more:")
    tally(rows, rows["signal"] >= STRONG)
    print("Of those, the ones that reach it without their pull on the planet:")
    tally(rows, (rows["signal"] >= STRONG) & (rows["dips"] >= STRONG))


@app.command()
def both(log: Path | None = None) -> None:
    """With the same controls."""
    planets(log=log and log.with_suffix(".planets"))
    moons(log=log and log.with_suffix(".moons"))


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        app()
