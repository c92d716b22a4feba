"""The fit of the planet alone."""

import numpy as np

from exolab import FloatArray
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.parameters import DURATION, IMPACT, MIDTIME, PERIOD, RADIUS
from exolab_search.optimise.least_squares import Fits, least_squares
from exolab_search.optimise.transits import TransitFinder

TRIAL_IMPACTS, TRIAL_DURATIONS = (0.2, 0.6, 0.85), (0.5, 0.3, 0.7)
"""In the unit cube. Impact parameter and limb darkening trade off, so one start is not enough."""
TRIALS_PER_DURATION = 4
"""Of the mid-times, so that some trial overlaps seven eighths of the transit."""


def fit_planet(exact: Likelihood, binned: Likelihood) -> Fits:
    """The best fit without a moon, from the ephemeris of the prior that matches the data best."""
    _, start = max((_best_ephemeris(binned, one) for one in TRIAL_DURATIONS), key=lambda x: x[0])
    starts = np.tile(start, (len(TRIAL_IMPACTS), 1))
    starts[:, IMPACT] = TRIAL_IMPACTS
    rough = least_squares(binned, starts, steps=15, tolerance=0.1)
    return least_squares(exact, rough.points[:1], steps=50, tolerance=0.003)


def _best_ephemeris(likelihood: Likelihood, duration: float) -> tuple[float, FloatArray]:
    """The signal-to-noise and the (7,) point of the best match with this duration."""
    space, point = likelihood.space, np.full(7, 0.5)
    ln_radii, steps = np.log(space.prior.planet_radius), TRIALS_PER_DURATION * space.prior.timing
    point[[RADIUS, DURATION, IMPACT]] = np.interp(np.log(0.1), ln_radii, [0, 1]), duration, 0.2
    trial, unit = space.records(point)[0], np.linspace(-1, 1, 2 * int(np.ceil(steps)) + 1)
    reach = space.midtime_range * (2.5 if space.span else 1)
    finder = TransitFinder(likelihood.visits, trial, np.linspace(-reach, reach, 4 * unit.size + 1))
    # Where the data cannot tell, the catalogue wins.
    lines = np.array(sorted(((a, b) for a in unit for b in unit), key=np.linalg.norm))
    slopes = [np.ones(finder.numbers.size), finder.numbers - space.middle]
    signals, depths = finder.together(lines * [space.midtime_range, space.period_range] @ slopes)
    best = signals.argmax()
    radius = trial.radius * np.sqrt(max(depths[best], 1e-4))
    point[RADIUS] = np.interp(np.log(radius), ln_radii, [0, 1])
    point[[MIDTIME, PERIOD]] = (1 + lines[best]) / 2
    return signals[best], point
