"""The searches on one light curve: it is checked, cut into visits and given to `JointSearch`."""

from dataclasses import replace
from typing import Required, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from exolab import InputError
from exolab_search.evidence.bayes import BayesFactor
from exolab_search.evidence.bic import DeltaBic
from exolab_search.flaws import outlier_rows, require_every_transit, require_white_noise, spikes
from exolab_search.joint import PRECISION, JointSearch
from exolab_search.mcmc.posterior import Posterior, Progress
from exolab_search.model.ephemeris import Ephemeris, NoTransitError
from exolab_search.model.noise import Noise, Visit
from exolab_search.model.photometry import Photometry
from exolab_search.model.prior import Prior
from exolab_search.optimise.planet import locating_prior

FEWEST_IN_TRANSIT = 3
OUTLIER_ROUNDS = 3
"""A large outlier bends the fit, and so hides smaller ones."""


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
            Lone outliers are left out, unless it is `Noise()`.
        sample_count: N, if the curve was longer before a cut to windows.
    """
    photometry = Photometry.checked(time, flux, error, 0)
    if (count := len(photometry) if sample_count is None else sample_count) < len(photometry):
        raise InputError(f"sample_count is {count}, but there are {len(photometry)} samples.")
    search, outliers = _search(photometry, **arguments)
    fit, distant = search.delta_bic(count), 0.0
    if (arguments.get("noise") or Noise()) == Noise():
        # No parameter changes the χ² of the samples that lie outside the visits.
        near = np.concatenate(
            [*(visit.samples.time for visit in search.likelihood.visits), outliers]
        )
        far = photometry[~np.isin(photometry.time, near)]
        distant = float(np.sum(((far.flux - 1) / far.error) ** 2))
    chi2_planet, chi2_moon = fit.chi2_planet + distant, fit.chi2_moon + distant
    return replace(fit, chi2_planet=chi2_planet, chi2_moon=chi2_moon, outliers=outliers)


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
    search, outliers = _search(Photometry.checked(time, flux, error, 0), **arguments)
    return replace(search.bayes_factor(precision, quick=True), outliers=outliers)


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
    search, outliers = _search(Photometry.checked(time, flux, error, 0), **arguments)
    return replace(search.posterior(max_steps, progress), outliers=outliers)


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
) -> tuple[JointSearch, tuple[float, ...]]:
    """With the times of the outliers that it leaves out."""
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

    def visits_of(samples: Photometry, ephemeris: Ephemeris, reach: float) -> list[Visit]:
        windows = (samples[run] for run in ephemeris.windows(samples.time, reach))
        parts = [part for window in windows for part in window.split_where_cadence_changes()]
        usual = Photometry.joined(parts).cadence
        parts = [part.exposed(exposure, part.cadence_or(usual)) for part in parts]
        return [Visit(one, (noise or Noise()).whitening(one.time, one.error)) for one in parts]

    def located(samples: Photometry) -> JointSearch:
        # The transits are located in windows that no option changes.
        wide = locating_prior(ephemeris).reach(ephemeris)
        search = JointSearch(visits_of(samples, ephemeris, wide), ephemeris, prior, seed)
        return search.on(visits_of(samples, search.ephemeris, prior.reach(search.ephemeris)))

    if noise == Noise():
        return located(photometry), ()
    is_out = spikes(photometry, ephemeris)
    for _ in range(OUTLIER_ROUNDS):
        search = located(photometry[~is_out])
        times = np.concatenate([visit.samples.time for visit in search.likelihood.visits])
        if not (rows := outlier_rows(search.lone)).size:
            break
        is_out |= np.isin(photometry.time, times[rows])
    else:
        search = located(photometry[~is_out])
    require_every_transit(search.lone)
    if noise is None:
        require_white_noise(search.lone)
    return search, tuple(photometry.time[is_out].tolist())
