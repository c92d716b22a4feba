"""The Bayes factor beside long nested-sampling runs of the exact model. It needs dynesty."""

from dataclasses import asdict
from pathlib import Path

import dynesty
import numpy as np
from search_cases import CADENCE, Case, collect

from exolab_search import Ephemeris, Noise, Photometry, Prior, Visit, bayes_factor
from exolab_search.mcmc import walkers
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.parameters import ORBITS, TILT
from exolab_transit import light_curves

TINY = {"count": 1, "live": 32}

CATALOGUE = Ephemeris(period=120.0, epoch=0.0, duration=0.4)
PRIOR = Prior(planet_radius=(0.03, 0.12), duration_factor=1.5, timing=0.25)
CASES = [
    # Transits, the moon's radius and distance, and the degree of the trend.
    (1, 0.0, 1.0, None),
    (2, 0.019, 1.5, None),
    (3, 0.0, 1.0, None),
    (1, 0.021, 2.0, None),
    (3, 0.018, 1.0, 1),
    (3, 0.025, 1.5, None),
]


def small_case(seed: int, index: int) -> Case:
    transits, radius, distance, trend = CASES[index]
    random = np.random.default_rng([seed, index])
    planet = [0.07, 95.0, 0.4, 0.01, CATALOGUE.period, 0.4, 0.3]
    truth = np.array([*planet, radius, distance, 1.3, 7.31, radius / 10, 0.2, 0.5])
    middles = np.arange(transits) * CATALOGUE.period
    time = np.add.outer(middles, np.arange(-45, 46) * CADENCE).ravel()
    flux = light_curves(time, truth)[0] + 3e-4 * random.standard_normal(time.size)
    options = {**asdict(CATALOGUE), "exposure": 0, "prior": PRIOR, "noise": Noise(trend=trend)}
    return Case((time, flux, 3e-4), options, truth)


def nested(case: Case, live: int, seed: int) -> dict:
    whole = Photometry.checked(*case.data)
    parts = [whole[run] for run in CATALOGUE.windows(whole.time, PRIOR.reach(CATALOGUE))]
    visits = [Visit(one, case.options["noise"].whitening(one.time, one.error)) for one in parts]
    problem = Likelihood(visits, CATALOGUE, PRIOR)
    fewest, most = problem.space.orbits

    def isotropic(unit):
        walker = unit.copy()
        walker[TILT] = np.arccos(1 - unit[TILT]) / (np.pi / 2)
        return walker

    def with_moon(walker):
        point = walkers.to_points(problem.space, walker[None])
        stretch = (walker[ORBITS] - point[0, ORBITS]) * np.log(most / fewest)
        return stretch - problem.chi2(point)[0] / 2

    def evidence(likelihood, transform, size, **options):
        random = np.random.default_rng(seed)
        sampler = dynesty.NestedSampler(
            likelihood, transform, size, live, "single", "rwalk", rstate=random, **options
        )
        sampler.run_nested(
            dlogz=0.1, maxiter=200 * live if live > 50 else live, print_progress=False
        )
        return sampler.results.logz[-1], sampler.results.logzerr[-1]

    alone = evidence(lambda point: -problem.chi2(point[None])[0] / 2, np.copy, 7)
    moon = evidence(with_moon, isotropic, 15, periodic=walkers.PERIODIC, walks=50)
    return {"ln_bayes_factor": moon[0] - alone[0], "error": np.hypot(moon[1], alone[1])}


def main(
    seed: int = 2027, live: int = 800, count: int = len(CASES), log: Path | None = None
) -> None:
    cases = [small_case(seed, index) for index in range(count)]
    long = collect(lambda index: nested(cases[index], live, seed), range(len(cases)), log)
    print("transits  moon   trend   nested sampling   bayes_factor")
    for index, (transits, radius, _, trend) in enumerate(CASES[:count]):
        ours, _ = cases[index].run(bayes_factor)
        print(
            f"{transits:8}  {radius:.3f}  {trend!s:5}"
            f"{long['ln_bayes_factor'][index]:11.2f} ± {long['error'][index]:.2f}"
            f"{ours.ln_bayes_factor:9.2f} ± {ours.error:.2f}"
        )
