"""The Bayes factor beside long nested-sampling runs of the exact model. It needs dynesty."""

import time
from dataclasses import asdict
from pathlib import Path

import dynesty
import numpy as np
from search_cases import CADENCE, Case, collect

from exolab_search import Ephemeris, Noise, Photometry, Prior, Visit, bayes_factor
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.parameters import NODE, ORBITS, PHASE, TILT
from exolab_transit import light_curves

TINY = {"count": 1, "live": 32, "repeats": 1}
CATALOGUE = Ephemeris(period=120.0, epoch=0.0, duration=0.4)
PRIOR = Prior(planet_radius=(0.03, 0.12), duration_factor=1.5, timing=0.25)
CASES = [
    # Transits, the moon's radius and distance, and the degree of the trend.
    (1, 0.0, 1.0, None),
    (4, 0.0, 1.0, None),
    (3, 0.013, 1.5, None),
    (2, 0.017, 0.5, None),
    (2, 0.019, 1.5, None),
    (1, 0.021, 2.0, None),
    (3, 0.018, 1.0, 1),
    (4, 0.016, 2.5, None),
    (2, 0.023, 3.0, None),
    (3, 0.022, 0.8, None),
    (3, 0.025, 1.5, None),
    (4, 0.024, 2.0, None),
]


def small_case(seed: int, index: int) -> Case:
    transits, radius, distance, trend = CASES[index]
    random = np.random.default_rng([seed, index])
    planet = [0.07, 95.0, 0.4, 0.0, CATALOGUE.period, 0.4, 0.3]
    phase, period = random.uniform([0, 4], [2 * np.pi, 12])
    truth = np.array([*planet, radius, distance, phase, period, radius / 10, 0.2, 0.5])
    middles = np.arange(transits) * CATALOGUE.period
    time = np.add.outer(middles, np.arange(-45, 46) * CADENCE).ravel()
    flux = light_curves(time, truth)[0] + 3e-4 * random.standard_normal(time.size)
    options = {**asdict(CATALOGUE), "exposure": 0, "prior": PRIOR, "noise": Noise(trend=trend)}
    return Case((time, flux, 3e-4), options, truth)


def nested(case: Case, live: int, seed: int) -> dict:
    whole = Photometry.checked(*case.data, exposure=0)
    parts = [whole[run] for run in CATALOGUE.windows(whole.time, PRIOR.reach(CATALOGUE))]
    visits = [Visit(one, case.options["noise"].whitening(one.time, one.error)) for one in parts]
    likelihood = Likelihood(visits, CATALOGUE, PRIOR)
    space, start = likelihood.space, time.process_time()

    def with_moon(unit):
        """A 15th coordinate, the advance, joins the aliases. Without it dynesty loses most."""
        point, advance = unit[:-1].copy(), unit[-1]
        point[TILT] = np.arccos(1 - point[TILT]) / (np.pi / 2)
        smooth = space.orbit_count(point[ORBITS])
        count = round(float(smooth) - advance) + advance
        if not space.orbits[0] <= count <= space.orbits[1]:
            return -1e30
        point[ORBITS] = space.orbit_coordinate(count)
        return np.log(smooth / count) - likelihood.chi2(point[None])[0] / 2

    def evidence(ln_likelihood, size, **options):
        random = np.random.default_rng(seed)
        sampler = dynesty.NestedSampler(
            ln_likelihood, np.copy, size, live, "single", "rwalk", rstate=random, **options
        )
        sampler.run_nested(dlogz=0.1, maxiter=None if live > 50 else live, print_progress=False)
        return sampler.results.logz[-1], sampler.results.logzerr[-1]

    alone = evidence(lambda point: -likelihood.chi2(point[None])[0] / 2, space.planet_size)
    periodic = [space.size + PHASE, space.size + NODE, space.size]
    moon = evidence(with_moon, space.size + 1, periodic=periodic, walks=50)
    seconds = time.process_time() - start
    return {"value": moon[0] - alone[0], "error": np.hypot(moon[1], alone[1]), "seconds": seconds}


def main(
    seed: int = 2027,
    live: int = 800,
    count: int = len(CASES),
    repeats: int = 5,
    log: Path | None = None,
) -> None:
    cases = [small_case(seed, index) for index in range(count)]
    long = collect(lambda index: nested(cases[index], live, seed), range(count), log)
    cases[0].run(bayes_factor)
    print("transits  moon   trend          dynesty     s     bayes_factor     s   mean of seeds")
    rows = []
    for index, (transits, radius, _, trend) in enumerate(CASES[:count]):
        runs = [cases[index].run(bayes_factor, seed=other) for other in range(repeats)]
        first, seconds = runs[0][0], np.mean([seconds for _, seconds in runs])
        mean = np.mean([result.ln_bayes_factor for result, _ in runs])
        rows.append([first.ln_bayes_factor, first.error, seconds, mean])
        print(
            f"{transits:8}  {radius:.3f}  {trend!s:5}{long['value'][index]:10.2f} ± "
            f"{long['error'][index]:.2f}{long['seconds'][index]:6.0f}"
            f"{first.ln_bayes_factor:10.2f} ± {first.error:.2f}{seconds:6.2f}{mean:10.2f}"
        )
    values, errors, seconds, means = np.transpose(rows)
    within = np.abs(values - long["value"]) < 2 * np.hypot(errors, long["error"])
    print(f"within twice the combined error: {within.sum()} of {count}")
    print(f"mean difference from dynesty: {np.mean(means - long['value']):.2f}")
    print(f"times as fast: median {np.median(long['seconds'] / seconds):.0f}")
