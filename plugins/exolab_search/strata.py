"""The moon model's evidence, summed over ranges of the planet's impact parameter.

A close moon blurs a central transit until it looks like that of a planet near the limb. A scan
around that planet cannot reach the central one, which therefore gets a scan of its own.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp, softmax

from exolab import FloatArray
from exolab_search.importance import resample
from exolab_search.linear import PlanetDraws
from exolab_search.modes import survey
from exolab_search.planet import fit_planet
from exolab_search.problem import Problem
from exolab_search.space import IMPACT, MOON

CENTRAL = 0.55
"""The impact coordinate below which a transit counts as central."""
HOPELESS = 100.0
"""A central planet whose χ² is worse by this much is left to the main scan."""
LN_FLOOR = -1.2
GROWTH = 0.5


@dataclass(frozen=True)
class Draws:
    """The logs of terms that sum to the evidence."""

    shapes: np.ndarray
    """Which of the scan's shapes each draw's moon is."""
    ln_moon: FloatArray
    ln_alone: FloatArray


class Stratum:
    def __init__(self, problem: Problem, planet: FloatArray, random: np.random.Generator) -> None:
        self.scan = survey(problem, planet, random, LN_FLOOR)
        self.planets = PlanetDraws(self.scan.planet, random)
        self.lowest_impact = 0.0
        self._draws: Draws | None = None

    @property
    def size(self) -> int:
        return len(self.scan.points)

    @property
    def scan_error(self) -> float:
        return float(np.linalg.norm(softmax(self.scan.shapes.ln_weights)))

    def grow(self) -> None:
        self.scan.extend(int(GROWTH * self.size))
        self._draws = None

    def split(self) -> list[Stratum]:
        """This stratum, and a central one beside it if the planet lies near the limb."""
        problem, planet = self.scan.problem, self.scan.planet.point
        if planet[IMPACT] < CENTRAL:
            return [self]
        central = replace(problem, space=replace(problem.space, highest_impact=CENTRAL))
        fit = fit_planet(central)
        if fit.chi2[0] > problem.chi2(planet[None])[0] + HOPELESS:
            return [self]
        self.lowest_impact = CENTRAL
        return [self, Stratum(central, fit.points[0], self.scan.random)]

    @property
    def draws(self) -> Draws:
        """The scan's moons, reweighted by the exact likelihood with drawn planets."""
        if self._draws is None:
            scan, planets, ln_weights = self.scan, self.planets, self.scan.shapes.ln_weights
            chosen = resample(softmax(ln_weights), self.size, scan.random)
            normals, ln_proposal = planets.normals(self.size)
            ln_proposal += np.log(self.size / scan.problem.space.highest_impact)
            moons, shifts = scan.points[chosen], scan.shifts[chosen]
            ln_moon = planets.ln_posterior(normals, moons[:, MOON], shifts, self.lowest_impact)
            ln_moon -= scan.scores[chosen] + scan.problem.space.ln_prior(moons)
            ln_moon += logsumexp(ln_weights) - ln_proposal
            self._draws = Draws(chosen, ln_moon, planets.ln_posterior(normals) - ln_proposal)
        return self._draws


def ln_ratio(strata: list[Stratum]) -> tuple[float, FloatArray]:
    """ln B, and each stratum's share of its variance.

    The first stratum gives both models the same draws, so that much of their error cancels.
    """
    ln_total = logsumexp(np.concatenate([stratum.draws.ln_moon for stratum in strata]))
    ln_alone, variances = strata[0].draws.ln_alone, []
    for stratum in strata:
        moon = np.exp(stratum.draws.ln_moon - ln_total)
        between_shapes = np.sum(np.bincount(stratum.draws.shapes, moon) ** 2) - np.sum(moon**2)
        terms = moon - softmax(ln_alone) if stratum is strata[0] else moon
        variances.append(between_shapes + terms.size * terms.var())
    return float(ln_total - logsumexp(ln_alone)), np.array(variances)
