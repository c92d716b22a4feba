"""The planet alone: where its transits are, and its best fit."""

from dataclasses import replace
from itertools import product

import numpy as np

from exolab import FloatArray
from exolab_search.model.ephemeris import Ephemeris
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.parameters import CIRCULAR, DURATION, IMPACT, MIDTIME, PERIOD, RADIUS
from exolab_search.model.prior import Prior
from exolab_search.optimise.least_squares import Fits, least_squares
from exolab_search.optimise.transits import TransitFinder

TRIAL_IMPACTS, TRIAL_DURATIONS = (0.2, 0.6, 0.85), (0.5, 0.3, 0.7)
"""In the unit cube. Impact parameter and limb darkening trade off, so one start is not enough."""
TRIALS_PER_DURATION = 4
"""Of the mid-times, so that some trial overlaps seven eighths of the transit."""
ECCENTRIC_TRIALS = 8
"""Of the eccentricity and of the periastron, since many pairs would put the planet in its star."""
FARTHEST = 10.0
"""In durations: the least distance from the catalogue to which the transits are looked for."""
DETECTED = 50.0
"""The gain in χ² of a planet that noise does not mimic anywhere in that range."""
MISFIT = 12.0
"""The χ² beyond which a prior keeps the planet from its transits. Noise gives it once in 100."""


def locating_prior(catalogue: Ephemeris) -> Prior:
    """The planets among which the transits are located: as far out as a moon could pose as them."""
    prior = Prior(moon_period=1.0).with_any_planet()
    days = min(max(prior.reach(catalogue), FARTHEST * catalogue.duration), 0.4 * catalogue.period)
    return prior.model_copy(update={"timing": days / catalogue.duration})


def locate(likelihood: Likelihood) -> tuple[Likelihood, FloatArray, bool]:
    """The likelihood with its prior centred on the transits, and the planet's best fit in it.

    A moon would make up for a planet that a wrong catalogue or a narrow prior keeps from its
    transits. So the planet is first fitted freely, whatever the prior, and its epoch and period
    become the ephemeris. The last result tells whether the prior's planets fit worse than that one.
    """
    catalogue, count = likelihood.space.ephemeris, len(likelihood.samples)
    wide = locating_prior(catalogue)
    flat = np.sum(likelihood.whiten(likelihood.samples.flux - 1) ** 2)
    for timing in (min(1.0, wide.timing), wide.timing):
        free = likelihood.within(prior=wide.model_copy(update={"timing": timing}))
        fit = fit_planet(free)
        if fit.chi2[0] < min(flat - DETECTED, count + 4 * np.sqrt(2 * count)):
            break
    if fit.chi2[0] > flat - DETECTED:
        return likelihood, fit_planet(likelihood).best, False
    planet, _ = free.space.records(fit.best)
    located = likelihood.within(ephemeris=replace(catalogue, period=planet.period, epoch=planet.t0))
    start = located.space.planet_like(free.space, fit.best)
    if start.size == CIRCULAR and (np.abs(start - 0.5) <= 0.5).all():
        return located, start, False
    starts = np.tile(start.clip(0, 1), (ECCENTRIC_TRIALS**2, 1))
    if start.size > CIRCULAR:
        starts[:, CIRCULAR:] = list(product(np.linspace(0.05, 0.95, ECCENTRIC_TRIALS), repeat=2))
    own = fit_planet(located, starts[located.chi2(starts).argmin()])
    return located, own.best, bool(own.chi2[0] > fit.chi2[0] + MISFIT)


def fit_planet(likelihood: Likelihood, start: FloatArray | None = None) -> Fits:
    """The best fit without a moon, from `start` or the ephemeris that matches the data best."""
    if start is None:
        trials = [_best_ephemeris(likelihood, duration) for duration in TRIAL_DURATIONS]
        _, start = max(trials, key=lambda trial: trial[0])
    starts = np.tile(start, (len(TRIAL_IMPACTS), 1))
    starts[:, IMPACT] = TRIAL_IMPACTS
    rough = least_squares(likelihood, starts, steps=15, tolerance=0.1)
    return least_squares(likelihood, rough.points[:1], steps=50, tolerance=0.01)


def _best_ephemeris(likelihood: Likelihood, duration: float) -> tuple[float, FloatArray]:
    """The signal-to-noise and the point of the best match, at this DURATION coordinate."""
    space = likelihood.space
    days = space.ephemeris.duration * space.prior.duration_factor ** (2 * duration - 1)
    trial = space.ephemeris.trial_planet(duration=days)
    unit = np.linspace(-1, 1, 2 * int(np.ceil(TRIALS_PER_DURATION * space.prior.timing)) + 1)
    reach = space.midtime_range * (2.5 if space.span else 1)
    finder = TransitFinder(likelihood.visits, trial, np.linspace(-reach, reach, 4 * unit.size + 1))
    lines = np.stack(np.meshgrid(unit, unit), axis=-1).reshape(-1, 2)
    # Where the data cannot tell, the catalogue wins.
    lines = lines[np.argsort(np.vecdot(lines, lines), kind="stable")]
    delays = space.midtime_range * lines[:, :1]
    delays = delays + space.period_range * lines[:, 1:] * (finder.numbers - space.middle)
    signals, depths = finder.together(delays)
    best = signals.argmax()
    ln_radius = np.log(trial.radius * np.sqrt(max(depths[best], 1e-4)))
    point = np.full(space.planet_size, 0.5)
    point[RADIUS] = np.interp(ln_radius, np.log(space.prior.planet_radius), [0, 1])
    point[DURATION] = duration
    point[[MIDTIME, PERIOD]] = (1 + lines[best]) / 2
    return signals[best], point
