"""The searches on one light curve: it is checked, cut into visits and given to `JointSearch`."""

from dataclasses import replace
from typing import Required, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from exolab import InputError, scatter
from exolab_search.evidence.bayes import BayesFactor
from exolab_search.evidence.bic import DeltaBic
from exolab_search.joint import PRECISION, JointSearch
from exolab_search.mcmc.posterior import Posterior, Progress
from exolab_search.model import parameters as axis
from exolab_search.model.ephemeris import Ephemeris, NoTransitError
from exolab_search.model.noise import Noise, Visit
from exolab_search.model.photometry import Photometry
from exolab_search.model.prior import Prior

FEWEST_IN_TRANSIT = 3
WIDE = {"timing": 5.0, "duration_factor": 10.0, "planet_radius": (0.001, 1.0)}
BETTER = 25.0
"""The gain in χ² for which the planet gets the wide prior."""
FEWEST_BESIDE, OUTLYING = 24, 6.0
"""The samples beside a transit that can show a flaw, and the standard deviations that make one."""
WAY_OUT = (
    "A moon would be fitted to that. Mend it, give `noise=` (Noise() takes the data as they are), "
    "or use `exolab vet`, which is made for real data."
)


class SearchArguments(TypedDict, total=False):
    """The keywords that every search takes. Times are in days, or carry an astropy unit."""

    period: Required[float]
    epoch: Required[float]
    duration: Required[float]
    seed: int
    exposure: float | None
    prior: Prior | None
    noise: Noise | None


def delta_bic(
    time: ArrayLike,
    flux: ArrayLike,
    error: ArrayLike,
    *,
    sample_count: int | None = None,
    **arguments: Unpack[SearchArguments],
) -> DeltaBic:
    """Fit a light curve with a planet, and with a planet and a moon (Rodenbeck et al. 2018).

    ΔBIC = χ²(moon) − χ²(planet) + 7 ln N, and negative favours a moon.

    Args:
        time: (n,) days, in any order. Rows that are not finite are gaps.
        flux: (n,), 1 out of transit.
        error: (n,) standard deviations of the flux, or one for all.
        period, epoch, duration: The catalogue's, in days. The fits may depart from them.
        seed: The same seed gives the same result.
        exposure: The days that each sample averages. Unless given, the step between samples.
        prior: The ranges to search, unless those of `Prior()`.
        noise: Trends and correlated noise. Without it, flux that plainly has some is refused.
        sample_count: N, if the curve was longer before a cut to windows.
    """
    photometry = Photometry.checked(time, flux, error, 0)
    if (count := len(photometry) if sample_count is None else sample_count) < len(photometry):
        raise InputError(f"sample_count is {count}, but there are {len(photometry)} samples.")
    search = _search(photometry, **arguments)
    fit, distant = search.delta_bic(count), 0.0
    if (arguments.get("noise") or Noise()) == Noise():
        is_far = search.ephemeris.distance(photometry.time) > search.prior.reach(search.ephemeris)
        distant = float(np.sum(((photometry.flux - 1) / photometry.error)[is_far] ** 2))
    return replace(fit, chi2_planet=fit.chi2_planet + distant, chi2_moon=fit.chi2_moon + distant)


def bayes_factor(
    time: ArrayLike,
    flux: ArrayLike,
    error: ArrayLike,
    *,
    precision: float = PRECISION,
    **arguments: Unpack[SearchArguments],
) -> BayesFactor:
    """The evidence for a planet with a moon over that for a planet alone.

    B = ∫ L(planet, moon) p(planet, moon) / ∫ L(planet) p(planet), over the whole prior, and a
    positive ln B favours a moon. The integrals are importance samples, which grow until the error
    of ln B is below `precision`, unless the evidence is decisive.

    The (n,) arrays, `period`, `epoch` and `duration` in days, and `seed`, `exposure`, `prior` and
    `noise` are as for `delta_bic`.
    """
    search = _search(Photometry.checked(time, flux, error, 0), **arguments)
    return search.bayes_factor(precision, quick=True)


def posterior(
    time: ArrayLike,
    flux: ArrayLike,
    error: ArrayLike,
    *,
    max_steps: int = 100_000,
    progress: Progress | None = None,
    **arguments: Unpack[SearchArguments],
) -> Posterior:
    """Sample the planet and its moon with emcee (Foreman-Mackey et al. 2013).

    It takes for granted that there is a moon, and starts from the best fits. It stops when the
    chains have converged or each walker has made `max_steps`. `progress` is called after each
    stage, with the steps done and `max_steps`.

    The (n,) arrays, `period`, `epoch` and `duration` in days, and `seed`, `exposure`, `prior` and
    `noise` are as for `delta_bic`.
    """
    search = _search(Photometry.checked(time, flux, error, 0), **arguments)
    return search.posterior(max_steps, progress)


def _search(
    photometry: Photometry,
    *,
    period: float,
    epoch: float,
    duration: float,
    seed: int = 0,
    exposure: float | None = None,
    prior: Prior | None = None,
    noise: Noise | None = None,
) -> JointSearch:
    ephemeris, prior = Ephemeris(period=period, epoch=epoch, duration=duration), prior or Prior()
    for name, value, kind in (("prior", prior, Prior), ("noise", noise or Noise(), Noise)):
        if not isinstance(value, kind):
            raise InputError(f"The {name} must be an exolab_search.{kind.__name__}: {value!r:.80}")
    if (count := ephemeris.in_transit(photometry.time).sum()) < FEWEST_IN_TRANSIT:
        raise NoTransitError(
            f"{f'Only {count}' if count else 'No'} samples lie in transit. They run from "
            f"{photometry.time[0]:.2f} to {photometry.time[-1]:.2f}, and the epoch is "
            f"{ephemeris.epoch:.2f} with a period of {ephemeris.period:g} days. Check the "
            "ephemeris, and that the epoch is in the time system of the samples."
        )

    def within(prior: Prior) -> JointSearch:
        runs = ephemeris.windows(photometry.time, prior.reach(ephemeris))
        parts = [photometry[run] for run in runs]
        usual, visits = Photometry.joined(parts).cadence, []
        for part in parts:
            part = part.exposed(exposure, part.cadence_or(usual))
            visits.append(Visit(part, (noise or Noise()).whitening(part.time, part.error)))
        return JointSearch(visits, ephemeris, prior, seed)

    search = within(prior)
    if wide := _needed_prior(search):
        search = within(wide)
    if noise is None:
        _require_white_noise(search)
    return search


def _needed_prior(search: JointSearch) -> Prior | None:
    """Where a wrong catalogue keeps the planet from its transits, a moon would make up for it."""
    prior, ephemeris, count = search.prior, search.ephemeris, len(search.likelihood.samples)
    point = search.alone.best[[axis.RADIUS, axis.DURATION, axis.MIDTIME, axis.PERIOD]]
    if search.alone.chi2[0] < count + 4 * np.sqrt(2 * count) and np.abs(point - 0.5).max() < 0.499:
        return None
    wide = WIDE | {"timing": np.clip(0.4 * ephemeris.period / ephemeris.duration, prior.timing, 5)}
    # What the caller has changed stays. Values tell, since a stored config spells out all.
    unchanged = {key: wide[key] for key in wide if getattr(prior, key) == getattr(Prior(), key)}
    freed = JointSearch(search.likelihood.visits, ephemeris, prior.model_copy(update=unchanged))
    return freed.prior if freed.alone.chi2[0] < search.alone.chi2[0] - BETTER else None


def _require_white_noise(search: JointSearch) -> None:
    likelihood, data = search.likelihood, search.likelihood.samples
    model = likelihood.models(search.alone.points[:1])[0]
    sigmas = np.where(model == 1, (data.flux - 1) / data.error, np.nan)
    windows = [own[np.isfinite(own)] for own in np.split(sigmas, likelihood.edges[1:-1])]
    if not (windows := [own for own in windows if own.size >= FEWEST_BESIDE]):
        return
    beside = np.concatenate(windows)
    if (ratio := float(scatter(beside))) > 1.15 + 5 / np.sqrt(beside.size):
        raise InputError(f"The flux scatters by {ratio:.2g} times its errors. {WAY_OUT}")
    # A moon never brightens a window, and does not darken all of one evenly.
    quarters = np.array([[q.sum() / q.size**0.5 for q in np.array_split(w, 4)] for w in windows])
    is_even = np.ptp(quarters, axis=1).max() < OUTLYING
    is_low = quarters.max(axis=1).sum() < -2.5 * len(windows) ** 0.5
    if (is_even and is_low) or quarters.max() > OUTLYING:
        raise InputError(f"The flux beside the transits is not 1. {WAY_OUT}")
    is_alone = np.maximum(np.abs(sigmas[:-2]), np.abs(sigmas[2:])) < OUTLYING / 2
    spikes = np.flatnonzero(is_alone & (sigmas[1:-1] < -OUTLYING)) + 1
    # A moon that grazes the star also darkens a single sample, but shows elsewhere too.
    if spikes.size and np.sum(sigmas[spikes] ** 2) > (search.alone.chi2[0] - len(data)) / 2:
        time = data.time[spikes[0]] + likelihood.space.origin
        raise InputError(f"The sample at {time:.4f} is an outlier. {WAY_OUT}")
