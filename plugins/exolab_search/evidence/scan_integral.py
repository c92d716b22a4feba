"""The moon model's evidence by importance sampling: the scan proposes, and the exact model weighs.

A close moon blurs a central transit until it looks like that of a planet near the limb. A scan
around that planet cannot reach the central one, so each range of the impact parameter gets an
integral of its own.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from exolab import FloatArray
from exolab_search.evidence.planet_sampler import PlanetSampler, clipped_weights
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.parameters import IMPACT, MIDTIME, PERIOD
from exolab_search.optimise.planet import fit_planet
from exolab_search.scan.importance import resample
from exolab_search.scan.moons import Scan

CENTRAL = 0.55
"""The impact coordinate below which a transit counts as central."""
CENTRAL_DELTA_CHI2 = 100.0
"""A central planet that fits worse by more than this is left to the main scan."""
DRAWS_PER_SHAPE = 0.45
"""In a first scan. An exact model costs as much as a shape, and adds less to the variance."""
MAIN_ROUNDS, CENTRAL_ROUNDS = (160, 160, 200, 280, 400, 600), (160, 240)
"""The shapes of each first round. More follow where the error calls for them."""
LN_FLOOR = -1.2
"""The least score in the scan, which keeps the weights of its underrated moons bounded."""


class Draws(NamedTuple):
    """k systems, with the logs of weights that sum to the evidence."""

    ln_weights: FloatArray
    points: FloatArray
    shapes: np.ndarray
    """Which of the scan's shapes each moon has."""
    planets: FloatArray
    """The draws of the `PlanetSampler`."""
    ln_proposal: FloatArray
    """Their log-density, times k."""


class ScanIntegral:
    """A scan and a sampler of the planet, which together integrate from `lowest_impact` up."""

    def __init__(self, scan: Scan, planets: PlanetSampler, lowest_impact: float = 0.0) -> None:
        self.scan, self.planets, self.lowest_impact = scan, planets, lowest_impact

    @classmethod
    def around(
        cls, likelihood: Likelihood, planet: FloatArray, random: np.random.Generator
    ) -> ScanIntegral:
        """A first scan of the whole prior, around the fit of the planet alone."""
        scan = Scan(likelihood, planet, random, LN_FLOOR, rounds=MAIN_ROUNDS)
        return cls(scan, PlanetSampler.of_planet_alone(scan.planet, random))

    @property
    def size(self) -> int:
        return len(self.scan.points)

    def grow(self) -> None:
        """Scan half as many shapes again."""
        self.scan.extend(self.size // 2)
        vars(self).pop("draws", None)

    def split(self) -> list[ScanIntegral]:
        """This integral, and a central one beside it if the planet lies near the limb."""
        whole, planet = self.scan.likelihood, self.scan.planet.point
        if planet[IMPACT] < CENTRAL:
            return [self]
        central = whole.within(highest_impact=CENTRAL)
        fit = fit_planet(central, planet)
        if fit.chi2[0] > whole.chi2(planet[None])[0] + CENTRAL_DELTA_CHI2:
            return [self]
        self.lowest_impact = CENTRAL
        scan = Scan(central, fit.best, self.scan.random, LN_FLOOR, rounds=CENTRAL_ROUNDS)
        return [self, ScanIntegral(scan, PlanetSampler.of_planet_alone(scan.planet, scan.random))]

    def refined(self) -> ScanIntegral:
        """The same integral on a finer scan, around the planet that the moons so far prefer.

        A moon moves the planet's posterior, often further than a linear step can follow.
        """
        scan, draws = self.scan, self.draws
        if not np.isfinite(draws.ln_weights).any():
            return self
        mean = np.average(draws.points, axis=0, weights=clipped_weights(draws.ln_weights))
        planet = mean[: len(scan.planet.point)]
        if len(scan.seen) <= 2:
            # The mean ephemeris hides the moons' timing variations, which the scan adds itself.
            planet[[MIDTIME, PERIOD]] = scan.planet.point[[MIDTIME, PERIOD]]
        finer = Scan(scan.likelihood, planet, scan.random, LN_FLOOR, is_fine=True)
        integral = ScanIntegral(finer, PlanetSampler(finer.planet, scan.random), self.lowest_impact)
        integral.grow()
        integral.planets.adapt(integral.draws.planets, integral.draws.ln_weights)
        integral.grow()
        integral.grow()
        return integral

    @cached_property
    def draws(self) -> Draws:
        """The scan's moons, resampled, and weighted by the exact likelihood over their score."""
        scan, space = self.scan, self.scan.likelihood.space
        count = self.size if scan.is_fine else int(DRAWS_PER_SHAPE * self.size)
        chosen = resample(softmax(scan.shapes.ln_weights), count, scan.random)
        planets, ln_proposal = self.planets.draw(count)
        ln_proposal += np.log(count / space.highest_impact)
        moons = scan.points[chosen]
        points, ln_weights = self.planets.place(
            planets, moons[:, space.planet_size :], scan.shifts[chosen]
        )
        ln_weights[points[:, IMPACT] < self.lowest_impact] = -np.inf
        ln_weights += scan.ln_evidence - scan.scores[chosen] - space.ln_prior(moons) - ln_proposal
        return Draws(ln_weights, points, chosen, planets, ln_proposal)

    def ln_alone(self) -> FloatArray:
        """The logs of weights that sum to the evidence of the planet alone, at the same draws."""
        return self.planets.place(self.draws.planets)[1] - self.draws.ln_proposal


def ln_ratio(integrals: list[ScanIntegral], ln_alone: FloatArray) -> tuple[float, FloatArray]:
    """ln B, and each integral's share of its variance, which its distinct shapes set.

    Where both models have the same draws of the planet, much of their error cancels.
    """
    ln_total = max(logsumexp(np.concatenate([one.draws.ln_weights for one in integrals])), -1e30)
    variances = []
    for one in integrals:
        weights = np.exp(one.draws.ln_weights - ln_total)
        between_shapes = np.sum(np.bincount(one.draws.shapes, weights) ** 2) - np.sum(weights**2)
        if one is integrals[0] and weights.size == ln_alone.size and not one.scan.is_fine:
            weights -= softmax(ln_alone)
        variances.append(between_shapes + weights.size * weights.var())
    return float(ln_total - logsumexp(ln_alone)), np.array(variances)
