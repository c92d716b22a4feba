"""The moon model's evidence, summed over ranges of the planet's impact parameter.

A close moon blurs a central transit until it looks like that of a planet near the limb. A scan
around that planet cannot reach the central one, which therefore gets a scan of its own.
"""

from functools import cached_property

import numpy as np
from scipy.special import logsumexp, softmax

from exolab import FloatArray
from exolab_search.evidence.planet_sampler import PlanetSampler
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.parameters import IMPACT, MOON
from exolab_search.optimise.planet import fit_planet
from exolab_search.scan.importance import resample
from exolab_search.scan.moons import Scan

CENTRAL = 0.55
"""The impact coordinate below which a transit counts as central."""
HOPELESS = 100.0
"""A central planet whose χ² is worse by this much is left to the main scan."""
LN_FLOOR = -1.2
"""The least score in the scan, which keeps the weights of its underrated moons bounded."""


class ImpactRange:
    """A scan and a sampler of the planet, which together integrate over one range."""

    def __init__(self, likelihood: Likelihood, planet: FloatArray, random: np.random.Generator):
        self.scan = Scan(likelihood, planet, random, LN_FLOOR)
        self.planets, self.lowest_impact = PlanetSampler(self.scan.planet, random), 0.0

    @property
    def size(self) -> int:
        return len(self.scan.points)

    @property
    def scan_error(self) -> float:
        """The relative error of the scan's own integral: 1 / √(effective sample size)."""
        return float(np.linalg.norm(softmax(self.scan.shapes.ln_weights)))

    def grow(self) -> None:
        """Scan half as many shapes again."""
        self.scan.extend(self.size // 2)
        vars(self).pop("terms", None)

    def split(self) -> list[ImpactRange]:
        """This range, and a central one beside it if the planet lies near the limb."""
        whole, planet = self.scan.likelihood, self.scan.planet.point
        if planet[IMPACT] < CENTRAL:
            return [self]
        central = Likelihood(whole.visits, whole.space.ephemeris, whole.space.prior, CENTRAL)
        fit = fit_planet(central, central)
        if fit.chi2[0] > whole.chi2(planet[None])[0] + HOPELESS:
            return [self]
        self.lowest_impact = CENTRAL
        return [self, ImpactRange(central, fit.best, self.scan.random)]

    @cached_property
    def terms(self) -> tuple[FloatArray, FloatArray, np.ndarray]:
        """The logs of terms that sum to the evidence with a moon, and without; and their shapes.

        The scan's moons are resampled, and weighted by the exact likelihood over their score.
        """
        scan, planets, space = self.scan, self.planets, self.scan.likelihood.space
        chosen = resample(softmax(scan.shapes.ln_weights), self.size, scan.random)
        draws, ln_proposal = planets.draw(self.size)
        ln_proposal += np.log(self.size / space.highest_impact)
        moons, shifts = scan.points[chosen], scan.shifts[chosen]
        ln_moon = planets.ln_posterior(draws, moons[:, MOON], shifts, self.lowest_impact)
        ln_moon += scan.ln_evidence - scan.scores[chosen] - space.ln_prior(moons)
        return ln_moon - ln_proposal, planets.ln_posterior(draws) - ln_proposal, chosen


def ln_ratio(ranges: list[ImpactRange]) -> tuple[float, FloatArray]:
    """ln B, and each range's share of its variance.

    The first range gives both models the same draws, so that much of their error cancels.
    """
    ln_moons, (ln_alone, *_), shapes = zip(*(one.terms for one in ranges), strict=True)
    ln_total, variances = logsumexp(np.concatenate(ln_moons)), []
    for ln_moon, chosen in zip(ln_moons, shapes, strict=True):
        moon = np.exp(ln_moon - ln_total)
        between_shapes = np.sum(np.bincount(chosen, moon) ** 2) - np.sum(moon**2)
        terms = moon - softmax(ln_alone) if ln_moon is ln_moons[0] else moon
        variances.append(between_shapes + terms.size * terms.var())
    return float(ln_total - logsumexp(ln_alone)), np.array(variances)
