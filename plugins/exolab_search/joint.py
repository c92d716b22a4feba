"""The one front end to the searches: any number of visits, each with its own exposure and noise."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from exolab import InputError
from exolab_search.evidence import bayes
from exolab_search.evidence.best_fit import find_modes
from exolab_search.evidence.bic import DeltaBic
from exolab_search.evidence.planet_sampler import PlanetSampler
from exolab_search.mcmc.posterior import KEPT_STEPS, Posterior, Progress, run_chains
from exolab_search.mcmc.walkers import to_points
from exolab_search.model import parameters as axis
from exolab_search.model.ephemeris import Ephemeris
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.noise import Visit
from exolab_search.model.prior import Prior
from exolab_search.optimise.least_squares import Fits, least_squares
from exolab_search.optimise.linearised import LinearPlanet
from exolab_search.optimise.planet import fit_planet
from exolab_search.scan.moons import Scan
from exolab_transit import Planet

PRECISION = 0.15
"""Of ln B. It equals the error that sampling cannot see, so more would gain little."""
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

    `ephemeris` is the catalogue's, around which `prior` leaves the planet room. The same `seed`
    gives the same results. Each fit is made once, when it is first needed. The global steps run
    on samples binned to a 48th of the duration, and the final fits on all of them.

        search = JointSearch([kepler, hubble], ephemeris, Prior())
        search.delta_bic().moon, search.bayes_factor().ln_bayes_factor
    """

    def __init__(
        self, visits: Sequence[Visit], ephemeris: Ephemeris, prior: Prior, seed: int = 0
    ) -> None:
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"The seed must be 0 or more, not {seed}.")
        _check_visits(visits, ephemeris)
        self.likelihood = self._binned = Likelihood(visits, ephemeris, prior)
        self.ephemeris, self.prior, self.seed = ephemeris, prior, seed
        cadence = self.likelihood.samples.cadence
        binned = [visit.binned(ephemeris.duration, cadence) for visit in visits]
        if sum(len(visit.samples) for visit in binned) < len(self.likelihood.samples):
            self._binned = Likelihood(binned, ephemeris, prior)

    @cached_property
    def alone(self) -> Fits:
        """The fit without a moon, as a point of the prior's unit cube with its χ²."""
        return fit_planet(self.likelihood, self._binned)

    @cached_property
    def _best_fits(self) -> tuple[Fits, Fits]:
        """Without a moon and with one. The moon's planet is a further start for the former."""
        modes = find_modes(self._binned, self.alone.best, np.random.default_rng(self.seed))
        starts = modes.distinct(2, within=10)
        best = least_squares(self.likelihood, starts, steps=30, tolerance=0.005)
        again = least_squares(self.likelihood, best.points[:1, axis.PLANET], steps=20)
        return self.alone + again, best + modes if self._binned is self.likelihood else best

    @property
    def planet(self) -> Planet:
        """The best fit without a moon."""
        return self.likelihood.space.records(self.alone.best)[0]

    def scan_evidence(self, seed: int) -> float:
        """A rough ln B from one short scan. Its meaning must come from controls."""
        return Scan(self._binned, self.alone.best, np.random.default_rng(seed)).ln_evidence

    def delta_bic(self, sample_count: int | None = None) -> DeltaBic:
        """Both best fits. `sample_count` is the N of the penalty, if not the visits' samples."""
        count = sample_count or len(self.likelihood.samples)
        return DeltaBic.of(self.likelihood, *self._best_fits, count)

    def bayes_factor(self, precision: float = PRECISION, quick: bool = False) -> bayes.BayesFactor:
        """ln B, sampled until its error is below `precision`, unless the evidence is decisive.

        `quick` leaves out the global fit of ΔBIC, and finds a decisive moon by the scan alone.
        """
        if not precision > 0:
            raise InputError(f"The precision must be above 0, not {precision}.")
        random, found = np.random.default_rng(self.seed), None
        alone, with_moon = (self.alone, self.alone) if quick else self._best_fits
        if alone.chi2[0] - with_moon.chi2[0] > 2 * bayes.PROMISING:
            planets = PlanetSampler(LinearPlanet(self.likelihood, alone.best), random)
            found = bayes.laplace(with_moon, planets)
        value, error = found or bayes.integrate(self._binned, alone.best, random, precision)
        exposure = self.likelihood.exposure
        return bayes.BayesFactor(ln_bayes_factor=value, error=error, exposure=exposure)

    def posterior(self, max_steps: int = 100_000, progress: Progress | None = None) -> Posterior:
        """Sample with emcee until the chains converge or each walker has made `max_steps`.

        `progress` is called after each stage, with the steps done and `max_steps`.
        """
        if max_steps < KEPT_STEPS or max_steps % 1:
            raise InputError(
                f"max_steps must be a whole number from {KEPT_STEPS}, not {max_steps}."
            )
        random, space = np.random.default_rng(self.seed), self.likelihood.space
        modes = find_modes(self._binned, self.alone.best, random).distinct(8, within=15)
        chain, convergence = run_chains(self._binned, modes, int(max_steps), progress, random)
        points = to_points(space, random.permutation(np.concatenate(chain))[:MOST_SAMPLES])
        samples, exposure = space.at_epoch(points), self.likelihood.exposure
        return Posterior(samples=samples, convergence=convergence, exposure=exposure)

    def prior_edges(self) -> list[str]:
        """In words, the bounds of the prior on which the best fit with a moon sits."""
        point = self._best_fits[1].best
        on_edges = (index for index in _BOUNDS if abs(point[index] - 0.5) > 0.498)
        return [name for index in on_edges if (name := _BOUNDS[index][round(point[index])])]

    def refitted(self, visits: Sequence[Visit]) -> DeltaBic:
        """The same two fits, adjusted to the same samples under another noise model."""
        other = Likelihood(visits, self.ephemeris, self.prior)
        alone, both = (least_squares(other, one.points[:1], steps=20) for one in self._best_fits)
        return DeltaBic.of(other, alone, both, len(other.samples))


def _check_visits(visits: Sequence[Visit], ephemeris: Ephemeris) -> None:
    numbers = [ephemeris.number(time) for visit in visits for time in visit.samples.time[[0, -1]]]
    if not visits or numbers != sorted(numbers) or numbers[::2] != numbers[1::2]:
        raise InputError("Give one or more visits in order of time, each around a single transit.")
    if (exposure := max(visit.samples.exposure for visit in visits)) > ephemeris.duration:
        raise InputError(f"An exposure of {exposure:g} days outlasts the transit. Give it in days.")
