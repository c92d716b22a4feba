"""A scan of the moon's whole prior around one planet.

It samples the moon's shape (size, distance, period, mass and orientation) adaptively, and sums
over its phase and advance on a lattice. The planet is free to first order. The scores are close
to the true likelihood but not exact: they say where to look.
"""

import numpy as np
from scipy.special import logsumexp

from exolab import FloatArray, fold
from exolab_search.model import parameters as axis
from exolab_search.model.likelihood import Likelihood, batches
from exolab_search.optimise.linearised import LinearPlanet
from exolab_search.scan import lattice
from exolab_search.scan.compensation import depth_compensated, timing_compensated
from exolab_search.scan.importance import ImportanceSampler
from exolab_transit import by_name, light_curves

SHAPE = [axis.MOON_RADIUS, axis.DISTANCE, axis.ORBITS, axis.MASS, axis.TILT, axis.NODE]
ROUNDS = (160, 160, 200, 280)
"""The shapes of each first round. Later ones are larger, since their proposals are better."""
INNER_TIER = 0.8
"""In stellar radii. Each further tier of orbits is twice as wide, and has twice the phases."""
FEWEST_PHASES, MOST_PHASES, MOST_ADVANCES = 8, 32, 512
"""The lattice's size: about a stellar radius between phases, within bounds on its cost."""


class Scan:
    """Moons drawn roughly from their posterior, each with its score and its weight.

    With s a moon's whitened signal, r the whitened residuals of the planet alone, and Q the
    orthonormal directions in which that planet can change, the score is the log-likelihood ratio

        s · r − |s|² / 2 + |Q s|² / 2

    No score counts as less than `ln_floor`: a moon that this planet rules out may suit another
    that fits as well.
    """

    def __init__(
        self,
        likelihood: Likelihood,
        planet: FloatArray,
        random: np.random.Generator,
        ln_floor: float = -1e30,
    ) -> None:
        self.likelihood, self.random, self.ln_floor = likelihood, random, ln_floor
        self.planet = linear = LinearPlanet(likelihood, planet)
        self.shapes = ImportanceSampler(len(SHAPE), random)
        self.points = np.empty((0, axis.DIMENSIONS))
        """For each shape a phase and an advance, drawn in proportion to their likelihood."""
        self.shifts = np.empty((0, len(planet)))
        """The steps by which the planet makes room for each moon."""
        self.scores = np.empty(0)
        directions = linear.root @ linear.jacobian
        residuals = linear.residuals - directions @ linear.residuals @ directions
        self._filters = likelihood.transposed(np.vstack([residuals, directions]))
        self._seen = linear.observed_transits()
        self._tiers: dict[int, lattice.Tier] = {}
        for count in ROUNDS:
            self.extend(count)

    @property
    def ln_evidence(self) -> float:
        """The log of the mean likelihood ratio over the moon's prior: roughly ln B."""
        return float(logsumexp(self.shapes.ln_weights))

    def candidates(self, count: int) -> FloatArray:
        """The (count, 14) points of highest score, each with the planet that suits it."""
        best = np.argsort(-self.scores)[:count]
        points = self.points[best]
        points[:, axis.PLANET] = self.planet.stepped(self.shifts[best]).clip(0, 1)
        return points

    def extend(self, count: int) -> None:
        """Score another round of shapes."""
        space, points = self.likelihood.space, np.empty((count, axis.DIMENSIONS))
        points[:, axis.PLANET], points[:, SHAPE] = self.planet.point, self.shapes.propose(count)
        # Small moons are the hard ones to rule out, so the sampler's axis gives them more room.
        ln_jacobian = np.log(2 * points[:, axis.MOON_RADIUS])
        points[:, axis.MOON_RADIUS] **= 2
        points[:, axis.PHASE] = self.random.random(count)
        distances = by_name(space.parameters(points))["moon_a"]
        points = depth_compensated(space, points)
        levels = np.ceil(np.log2(distances / INNER_TIER)).clip(0).astype(int)
        results = np.empty((count, 3 + lattice.GROUP))
        for level in np.unique(levels).tolist():
            if level not in self._tiers:
                self._tiers[level] = self._tier(level)
            chosen = levels == level
            points[chosen], results[chosen] = self._score(points[chosen], self._tiers[level])
        ln_means, scores, projections = results[:, 0], results[:, 3], results[:, 4:]
        shifts = timing_compensated(space, points, self._seen)[:, axis.PLANET] - self.planet.point
        shifts -= (scores > self.ln_floor)[:, None] * projections @ self.planet.root
        points[:, axis.PLANET] = self.planet.point
        self.shapes.record(ln_means + space.ln_prior(points) + ln_jacobian)
        self.points = np.vstack([self.points, points])
        self.scores = np.append(self.scores, scores)
        self.shifts = np.vstack([self.shifts, shifts])

    def _score(self, points: FloatArray, tier: lattice.Tier) -> tuple[FloatArray, FloatArray]:
        """The points at a drawn phase and advance, and the results of `lattice.marginalise`."""
        space, count, (advances, transits) = self.likelihood.space, len(points), tier.lags.shape
        whole, advance = np.divmod(space.orbit_count(points[:, [axis.ORBITS]]), 1)
        orbits = whole + (advance + np.arange(advances) / advances) % 1
        priors = ((orbits >= space.orbits[0]) & (orbits <= space.orbits[1])) / orbits
        priors /= priors.sum(axis=1, keepdims=True)
        parameters = self._at_phases(points, tier.phases)
        uniforms, results = self.random.random(count), np.empty((count, 3 + lattice.GROUP))
        for rows in batches(count, tier.phases * max(tier.time.size, 1)):
            templates = light_curves(tier.time, np.concatenate(parameters[rows]))
            tables = np.empty((len(priors[rows]), transits, 2 * lattice.GROUP * tier.phases))
            lattice.correlate(templates, tier, tables)
            lattice.marginalise(
                tables, tier.lags, priors[rows], self.ln_floor, uniforms[rows], results[rows]
            )
        advance, phase = results[:, 1:3].T.astype(int)
        points[:, axis.ORBITS] = space.orbit_coordinate(orbits[np.arange(count), advance])
        points[:, axis.PHASE] = (points[:, axis.PHASE] + phase / tier.phases) % 1
        return points, results

    def _at_phases(self, points: FloatArray, phases: int) -> FloatArray:
        """(k, phases, 14) model parameters."""
        space, turns = self.likelihood.space, np.arange(phases) / phases
        if len(self._seen) > 2:
            parameters = np.repeat(space.parameters(points)[:, None], phases, axis=1)
            by_name(parameters)["moon_phase"] += 2 * np.pi * turns
            return parameters
        turned = np.repeat(points, phases, axis=0)
        turned[:, axis.PHASE] += np.tile(turns, len(points))
        parameters = space.parameters(timing_compensated(space, turned, self._seen))
        return parameters.reshape(len(points), phases, -1)

    def _tier(self, level: int) -> lattice.Tier:
        likelihood, samples = self.likelihood, self.likelihood.samples
        parameters = likelihood.space.parameters(self.planet.point[None])
        [system] = by_name(parameters)
        extent = (INNER_TIER * 2**level + 1 + system["planet_radius"]) / system["planet_a"]
        reach = np.arcsin(min(extent, 1)) * system["planet_period"] / (2 * np.pi)
        used = np.abs(fold(samples.time, system["planet_period"], system["planet_t0"])) <= reach
        phases = min(FEWEST_PHASES * 2**level, MOST_PHASES)
        advances = min(phases * -(-likelihood.space.span // 4), MOST_ADVANCES) or 1
        lags = np.round(np.outer(np.arange(advances), likelihood.numbers) * phases / advances)
        return lattice.Tier(
            time=samples.time[used],
            planet=light_curves(samples.time[used], parameters)[0],
            inverse_variance=samples.error[used] ** -2,
            columns=np.ascontiguousarray(self._columns(used)),
            edges=np.searchsorted(np.flatnonzero(used), likelihood.edges),
            phases=phases,
            lags=lags.astype(np.int64) % phases,
        )

    def _columns(self, used: np.ndarray) -> FloatArray:
        blocks = []
        for rows, whitening in self.likelihood.whitenings:
            # The same quadratic form, with no more columns than there are samples.
            absorbed = np.linalg.qr(whitening.absorbed[used[rows]].T, mode="r")
            blocks.append(np.vstack([self._filters[:, rows][:, used[rows]], absorbed]))
        height = max(map(len, blocks))
        return np.vstack([np.pad(block.T, ((0, 0), (0, height - len(block)))) for block in blocks])
