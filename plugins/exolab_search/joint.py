"""The one front end to the searches: any number of visits, each with its own exposure and noise."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np

from exolab import InputError
from exolab_search.evidence.bayes import BayesFactor, integrate, ln_evidence_alone
from exolab_search.evidence.best_fit import find_modes
from exolab_search.evidence.bic import BestFit, DeltaBic
from exolab_search.mcmc.posterior import KEPT_STEPS, Posterior, Progress, run_chains
from exolab_search.mcmc.walkers import WalkerSpace
from exolab_search.model import parameters as axis
from exolab_search.model.ephemeris import Ephemeris
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.noise import Visit
from exolab_search.model.prior import Prior
from exolab_search.optimise.least_squares import Fits, least_squares
from exolab_search.optimise.linearised import LinearPlanet
from exolab_search.optimise.planet import locate
from exolab_search.scan.bank import TemplateBank
from exolab_transit import Planet

PRECISION = 0.15
"""Of ln B. It equals the error that sampling cannot see, so more would gain little."""
MODEL_ERROR = 0.05
"""A bound on the error of an exposure's mean in the global steps, as a share of the noise."""
MOST_SAMPLES = 20_000
_BOUNDS = {
    axis.RADIUS: ("the smallest planet", "the largest planet"),
    axis.DURATION: ("the shortest transit", "the longest transit"),
    axis.MIDTIME: ("the earliest transit", "the latest transit"),
    axis.MOON_RADIUS: ("", "the largest moon"),
    axis.MASS: ("", "the heaviest moon"),
    axis.DISTANCE: ("the closest moon", "the farthest moon"),
    axis.ORBITS: ("the slowest moon", "the fastest moon"),
}


class JointSearch:
    """A planet, and a planet with a moon, fitted to visits that come in order of time.

    It first locates the transits near the catalogue's `ephemeris`, and centres the `prior` on them.
    Its own `ephemeris` is the result. The same `seed` gives the same fits.
    The global steps, the Bayes factor and the posterior run on samples binned to a 48th of the
    duration, and the final fits on all of them. A search that is not thorough makes one scan for
    the best moon, and not up to six.

        search = JointSearch([kepler, hubble], ephemeris, Prior())
        search.delta_bic().moon, search.bayes_factor().ln_bayes_factor
    """

    def __init__(
        self,
        visits: Sequence[Visit],
        ephemeris: Ephemeris,
        prior: Prior,
        seed: int = 0,
        *,
        is_thorough: bool = True,
    ) -> None:
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"The seed must be 0 or more, not {seed}.")
        exact, binned = _likelihoods(visits, ephemeris, prior)
        self.binned, self._start, self._is_misfit = locate(binned)
        self.ephemeris, self.prior = self.binned.space.ephemeris, prior
        self.likelihood = exact.within(ephemeris=self.ephemeris)
        self.seed, self.is_thorough = seed, is_thorough

    def on(self, visits: Sequence[Visit]) -> JointSearch:
        """A search of other visits to the same transits, which need not be located again."""
        other = copy(self)
        for fit in ("alone", "lone", "planet", "_modes", "_best_fits"):
            vars(other).pop(fit, None)
        other.likelihood, other.binned = _likelihoods(visits, self.ephemeris, self.prior)
        return other

    @cached_property
    def alone(self) -> Fits:
        """The fit without a moon, as a point of the prior's unit cube with its χ²."""
        return least_squares(self.likelihood, self._start[None], steps=50, tolerance=0.003)

    @cached_property
    def lone(self) -> JointSearch:
        """The search whose planet a moon must beat: this one, unless its prior's planets misfit.

        A moon would make up for those, so it then has to beat any planet at all.
        """
        if not self._is_misfit:
            return self
        return JointSearch(self.likelihood.visits, self.ephemeris, self.prior.with_any_planet())

    @cached_property
    def planet(self) -> Planet:
        """The best fit without a moon."""
        return BestFit(self.lone.likelihood, self.lone.alone).records()[0]

    def bank(self, seed: int) -> TemplateBank:
        """Massless moons of that planet, to match against many light curves on these samples."""
        return TemplateBank(LinearPlanet(self.likelihood, self.alone.best), seed)

    def delta_bic(self, sample_count: int | None = None) -> DeltaBic:
        """Both best fits. `sample_count` is the N of the penalty, if not the visits' samples."""
        count = sample_count or len(self.likelihood.samples)
        return DeltaBic.of(*self._best_fits, count)

    def bayes_factor(
        self, precision: float = PRECISION, relative: float = 0.01, quick: bool = False
    ) -> BayesFactor:
        """ln B, to an error of `precision`, or to the share `relative` of it if that is more.

        `quick` leaves out the global fit of ΔBIC, and finds a decisive moon by the scan alone.
        """
        if not precision > 0:
            raise InputError(f"The precision must be above 0, not {precision}.")
        fits, random = None if quick else self._modes, np.random.default_rng(self.seed)
        value, error = integrate(self.binned, self._start, fits, (precision, relative), random)
        if self.lone is not self:
            value += ln_evidence_alone(self.binned, self._start, random)
            value -= ln_evidence_alone(self.lone.binned, self.lone._start, random)
        return BayesFactor(ln_bayes_factor=value, error=error, exposure=self.likelihood.exposure)

    def posterior(self, max_steps: int = 100_000, progress: Progress | None = None) -> Posterior:
        """Sample with emcee until the chains converge or each walker has made `max_steps`.

        `progress` is called after each stage, with the steps done and `max_steps`.
        """
        if max_steps < KEPT_STEPS or max_steps % 1:
            raise InputError(f"max_steps must be a whole number from {KEPT_STEPS}: {max_steps}")
        space, random = WalkerSpace(self.binned, self._start), np.random.default_rng(self.seed)
        modes = self._modes.distinct(8, within=15)
        chain, convergence = run_chains(space, modes, int(max_steps), progress, random)
        points = space.points(random.permutation(np.concatenate(chain))[:MOST_SAMPLES])
        samples, exposure = space.space.at_epoch(points), self.likelihood.exposure
        return Posterior(samples=samples, convergence=convergence, exposure=exposure)

    def prior_edges(self) -> list[str]:
        """In words, the bounds of the prior on which the best fit with a moon sits."""
        point = self._best_fits[1].fits.best
        on_edges = (index for index in _BOUNDS if abs(point[index] - 0.5) > 0.498)
        return [name for index in on_edges if (name := _BOUNDS[index][round(point[index])])]

    def refitted(self, visits: Sequence[Visit]) -> DeltaBic:
        """The same two fits, adjusted to the same samples under another noise model."""
        alone, with_moon = (fit.refitted(visits) for fit in self._best_fits)
        return DeltaBic.of(alone, with_moon, len(self.likelihood.samples))

    @cached_property
    def _modes(self) -> Fits:
        return find_modes(
            self.binned, self._start, np.random.default_rng(self.seed), self.is_thorough
        )

    @cached_property
    def _best_fits(self) -> tuple[BestFit, BestFit]:
        """Without a moon and with one. The moon's planet is a further start for the former."""
        starts = self._modes.distinct(2, within=10)
        with_moon = least_squares(self.likelihood, starts, steps=30, tolerance=0.005)
        again = least_squares(self.likelihood, with_moon.points[:1, : self._start.size], steps=20)
        alone = self.alone + again if self.lone is self else self.lone.alone
        return BestFit(self.lone.likelihood, alone), BestFit(self.likelihood, with_moon)


def _likelihoods(
    visits: Sequence[Visit], ephemeris: Ephemeris, prior: Prior
) -> tuple[Likelihood, Likelihood]:
    """The exact one, and the one for the global steps."""
    numbers = [ephemeris.number(time) for visit in visits for time in visit.samples.time[[0, -1]]]
    if not visits or numbers != sorted(numbers) or numbers[::2] != numbers[1::2]:
        raise InputError("Give one or more visits in order of time, each around a single transit.")
    if (exposure := max(visit.samples.exposure for visit in visits)) > ephemeris.duration:
        raise InputError(f"An exposure of {exposure:g} days outlasts the transit. Give it in days.")
    exact = Likelihood(visits, ephemeris, prior)
    binned = [visit.binned(ephemeris.duration, exact.samples.cadence) for visit in visits]
    noise = min(float(visit.samples.error.mean()) for visit in binned)
    return exact, Likelihood(binned, ephemeris, prior, MODEL_ERROR * noise)
