"""What one light curve must be free of, or a moon would be fitted to it."""

import numpy as np
from scipy.ndimage import median_filter

from exolab import FloatArray, InputError, scatter
from exolab_search.joint import JointSearch
from exolab_search.model.ephemeris import Ephemeris, NoTransitError
from exolab_search.model.parameters import MIDTIME
from exolab_search.model.photometry import Photometry
from exolab_search.optimise.linearised import LinearPlanet
from exolab_search.optimise.transits import TransitFinder

OUTLYING, NOTABLE = 5.0, 3.0
"""In standard deviations. Gaussian noise passes the first once in two million samples."""
PLAINLY_SEEN, ABSENT = 10.0, 0.3
"""A transit is missing if it should have this signal-to-noise, and has under this share of it."""
FEWEST_BESIDE, UNEVEN = 24, 6.0
"""The samples beside a transit that can show a trend, and the standard deviations that make one."""
WAY_OUT = (
    "A moon would be fitted to that. Mend it, give `noise=` (Noise() takes the data as they are), "
    "or use `exolab vet`, which is made for real data."
)


def spikes(photometry: Photometry, ephemeris: Ephemeris) -> np.ndarray:
    """Which samples are lone spikes so large that they would be taken for the transit."""
    smooth = median_filter(photometry.flux, 3, mode="mirror")
    squares = ((photometry.flux - smooth) / photometry.error) ** 2
    signal = np.sum((((smooth - np.median(smooth)) / photometry.error) ** 2 - NOTABLE**2).clip(0))
    is_resolved = ephemeris.duration > 3 * photometry.cadence
    return np.asarray(is_resolved & (squares > max(signal / 4, (2 * OUTLYING) ** 2)))


def outlier_rows(search: JointSearch) -> np.ndarray:
    """The lone samples, in or beside a transit, that lie far from the planet's best fit.

    A moon can also move a single sample: by shifting a transit's ingress, or by grazing the star.
    So a sample stays if the delay of the rest of its transit predicts it, or if the rest of the
    curve holds more signal than all such samples do.
    """
    likelihood, planet = search.likelihood, LinearPlanet(search.likelihood, search.alone.best)
    # The fit has bent toward each sample by its leverage, most of all at ingress and egress.
    leverages = np.sum(planet.directions**2, axis=0).clip(max=0.9)
    sigmas = likelihood.residuals(search.alone.points[:1])[0] / np.sqrt(1 - leverages)
    sizes, slopes = np.abs(sigmas), planet.jacobian[MIDTIME]

    def over_the_rest(values: FloatArray) -> FloatArray:
        sums: FloatArray = np.add.reduceat(values, likelihood.edges[:-1])
        return np.repeat(sums, np.diff(likelihood.edges)) - values

    weights = over_the_rest(slopes**2) + 0.1 * slopes**2 + 1e-300
    predicted = slopes * over_the_rest(slopes * sigmas) / weights
    before, after = np.pad(sigmas, (1, 0))[:-1], np.pad(sigmas, (0, 1))[1:]
    is_lone = np.maximum(np.abs(before), np.abs(after)) < np.maximum(NOTABLE, sizes / NOTABLE)
    is_far = np.minimum(sizes, np.abs(sigmas - (before + after) / 2)) > OUTLYING
    is_out = is_lone & is_far & (np.abs(sigmas - predicted) > OUTLYING - 1)
    others = np.sum(sizes[~is_out & (sizes > NOTABLE + 1)] ** 2)
    return np.flatnonzero(is_out & (np.sum(sizes[is_out] ** 2) > others))


def require_every_transit(search: JointSearch) -> None:
    """Raise `NoTransitError` if a transit that should be plain is nowhere in its window."""
    likelihood, ephemeris = search.likelihood, search.ephemeris
    dips = likelihood.whiten(likelihood.models(search.alone.points[:1])[0] - 1)
    flux, starts = likelihood.whiten(likelihood.samples.flux - 1), likelihood.edges[:-1]
    expected = np.add.reduceat(dips**2, starts)
    is_faint = np.add.reduceat(dips * flux, starts) < ABSENT * expected
    for index in np.flatnonzero(is_faint & (expected > PLAINLY_SEEN**2)).tolist():
        reach = search.prior.reach(ephemeris)
        delays = np.arange(-reach, reach, ephemeris.duration / 8)
        finder = TransitFinder([likelihood.visits[index]], ephemeris.trial_planet(), delays)
        if (
            np.max(finder.matches / np.sqrt(finder.norms + 1e-12)) ** 2
            < ABSENT**2 * expected[index]
        ):
            raise NoTransitError(
                f"There is no transit near {ephemeris.midtime(int(finder.numbers[0])):.2f}, though "
                "there are others. Check the period."
            )


def require_white_noise(search: JointSearch) -> None:
    """Raise `InputError` if the flux beside the transits is not 1 with the errors' own scatter."""
    likelihood, data = search.likelihood, search.likelihood.samples
    model = likelihood.models(search.alone.points[:1])[0]
    sigmas = np.where(model == 1, (data.flux - 1) / data.error, np.nan)
    windows: list[FloatArray] = [
        own[np.isfinite(own)] for own in np.split(sigmas, likelihood.edges[1:-1])
    ]
    if not (windows := [own for own in windows if own.size >= FEWEST_BESIDE]):
        return
    beside = np.concatenate(windows)
    if (ratio := float(scatter(beside))) > 1.15 + 5 / np.sqrt(beside.size):
        raise InputError(f"The flux scatters by {ratio:.2g} times its errors. {WAY_OUT}")
    # A moon never brightens a window, and does not darken all of one evenly.
    quarters = np.array([[q.sum() / q.size**0.5 for q in np.array_split(w, 4)] for w in windows])
    is_even = np.ptp(quarters, axis=1).max() < UNEVEN
    is_low = quarters.max(axis=1).sum() < -2.5 * len(windows) ** 0.5
    if (is_even and is_low) or quarters.max() > UNEVEN:
        raise InputError(f"The flux beside the transits is not 1. {WAY_OUT}")
