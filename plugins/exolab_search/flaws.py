"""What one light curve must be free of, or a moon would be fitted to it."""

import numpy as np

from exolab import FloatArray, InputError, scatter
from exolab_search.joint import JointSearch
from exolab_search.model.parameters import MIDTIME

OUTLYING, NOTABLE = 5.0, 3.0
"""In standard deviations. Gaussian noise passes the first once in two million samples."""
FEWEST_BESIDE, UNEVEN = 24, 6.0
"""The samples beside a transit that can show a trend, and the standard deviations that make one."""
WAY_OUT = (
    "A moon would be fitted to that. Mend it, give `noise=` (Noise() takes the data as they are), "
    "or use `exolab vet`, which is made for real data."
)


def outlier_rows(search: JointSearch) -> np.ndarray:
    """The lone samples, in or beside a transit, that lie far from the planet's best fit.

    A moon can also move a single sample: by shifting a transit's ingress, or by grazing the star.
    So a sample stays if a delay explains its transit better, or if the rest of the curve holds
    more signal than all such samples do.
    """
    likelihood, point = search.likelihood, search.alone.best
    later = point + 1e-6 * (np.arange(point.size) == MIDTIME)
    sigmas, shifted = likelihood.residuals(np.array([point, later]))
    sizes, slopes, starts = np.abs(sigmas), shifted - sigmas, likelihood.edges[:-1]
    delay_gains = np.add.reduceat(sigmas * slopes, starts) ** 2
    delay_gains /= np.add.reduceat(slopes**2, starts) + 1e-300
    padded = np.pad(sizes, 1)
    is_lone = np.maximum(padded[:-2], padded[2:]) < np.maximum(NOTABLE, sizes / NOTABLE)
    is_out = (
        is_lone
        & (sizes > OUTLYING)
        & (sizes**2 > np.repeat(delay_gains, np.diff(likelihood.edges)))
    )
    others = np.sum(sizes[~is_out & (sizes > NOTABLE + 1)] ** 2)
    return np.flatnonzero(is_out & (np.sum(sizes[is_out] ** 2) > others))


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
