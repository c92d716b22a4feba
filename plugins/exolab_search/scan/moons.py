"""A scan of the moon's whole prior around one planet.

It samples the moon's shape (size, distance, period, mass and orientation) adaptively, and sums
over its phase and advance on a lattice. The planet is free to first order. The scores are close
to the true likelihood but not exact: they say where to look.
"""

import numpy as np
from scipy.special import logsumexp

from exolab import FloatArray
from exolab_search.model import parameters as axis
from exolab_search.model.likelihood import Likelihood
from exolab_search.optimise.linearised import LinearPlanet
from exolab_search.scan.compensation import depth_compensated, timing_compensated
from exolab_search.scan.importance import ImportanceSampler
from exolab_search.scan.lattice import Lattice, fold
from exolab_search.scan.templates import TERMS, Templates, levels_of, score_at, visit_terms
from exolab_transit import by_name, jit

ROUNDS = (160, 160, 200, 280)
"""The shapes of each first round. Later ones are larger, since their proposals are better."""
TEMPERING = 0.75
"""The power of the likelihood in a fine scan, whose scores of a strong moon are off by a few."""
FAINT, FAINT_DETAIL = 4.0, 0.25
"""A moon of less signal-to-noise has no sharp peak in phase, so a few phases stand for all."""
WIDE_FLOOR = 2.5
"""How much lower the floor is for wide orbits, whose dips no other planet can take up."""
NEGLIGIBLE = 14.0
"""How far below the highest log-likelihood a term can be left out of a sum."""
LN_MEAN, ADVANCE, PHASE, SCORE = range(4)
"""What `_marginalise` gives for each shape, before the overlaps with the planet's directions."""


class Scan:
    """Moons drawn roughly from their posterior, each with its score and its weight.

    With s a moon's whitened signal, r the whitened residuals of the planet alone, and D the
    orthonormal directions in which that planet can change, the score is the log-likelihood ratio

        s · r − |s|² / 2 + |D s|² / 2

    No score counts as less than `ln_floor`: a moon that this planet rules out may suit another
    that fits as well. A fine scan has twice the phases, and is tempered.
    """

    def __init__(
        self,
        likelihood: Likelihood,
        planet: FloatArray,
        random: np.random.Generator,
        ln_floor: float = -1e30,
        is_fine: bool = False,
        rounds: tuple[int, ...] = ROUNDS,
    ) -> None:
        self.likelihood, self.random, self.ln_floor = likelihood, random, ln_floor
        self.planet, size = LinearPlanet(likelihood, planet), likelihood.space.size
        self._shape = [index for index in range(len(planet) - size, 0) if index != axis.PHASE]
        self.shapes = ImportanceSampler(len(self._shape), random)
        self.points = np.empty((0, size))
        """For each shape a phase and an advance, drawn in proportion to their likelihood."""
        self.shifts = np.empty((0, axis.CIRCULAR))
        """The steps by which the planet makes room for each moon."""
        self.scores = np.empty(0)
        self.is_fine, self.power = is_fine, TEMPERING if is_fine else 1.0
        self.seen = self.planet.observed_transits()
        self._templates: dict[tuple[int, float], Templates] = {}
        for count in rounds:
            self.extend(count)

    @property
    def ln_evidence(self) -> float:
        """The log of the mean likelihood ratio over the moon's prior: roughly ln B."""
        return float(logsumexp(self.shapes.ln_weights))

    def share_above(self, score: float) -> float:
        """The share of that mean which comes from moons of a higher score."""
        return float(np.exp(self.shapes.ln_weights[self.scores > score] - self.ln_evidence).sum())

    def candidates(self, count: int) -> FloatArray:
        """The `count` points of highest score, each with the planet that suits it."""
        best = np.argsort(-self.scores)[:count]
        points = self.points[best]
        points[:, : len(self.planet.point)] = self.planet.stepped(self.shifts[best]).clip(0, 1)
        return points

    def extend(self, count: int) -> None:
        """Score another round of shapes."""
        space, planet = self.likelihood.space, self.planet.point
        points = np.empty((count, space.size))
        points[:, : len(planet)] = planet
        points[:, self._shape] = self.shapes.propose(count)
        # Small moons are the hard ones to rule out, so the sampler's axis gives them more room.
        ln_jacobian = np.log(2 * points[:, axis.MOON_RADIUS])
        points[:, axis.MOON_RADIUS] **= 2
        points[:, axis.PHASE] = self.random.random(count)
        levels = levels_of(space.parameters(points))
        points = depth_compensated(space, points)
        results = np.empty((count, SCORE + TERMS))
        floors = np.where(levels == 0, self.ln_floor, self.ln_floor - WIDE_FLOOR)
        details = np.where(self._is_faint(points), FAINT_DETAIL, 1) * (2 if self.is_fine else 1)
        for kind in sorted(set(zip(levels.tolist(), details.tolist(), strict=True))):
            if kind not in self._templates:
                self._templates[kind] = Templates(self.planet, *kind)
            own = (levels == kind[0]) & (details == kind[1])
            points[own], results[own] = self._score(
                points[own], self._templates[kind], floors[own][0]
            )
        scores, overlaps = results[:, SCORE], results[:, SCORE + 1 :]
        compensated = timing_compensated(space, points, self.seen)
        shifts = compensated[:, : axis.CIRCULAR] - planet[: axis.CIRCULAR]
        shifts -= (scores > floors)[:, None] * overlaps @ self.planet.root
        points[:, : len(planet)] = planet
        self.shapes.record(results[:, LN_MEAN] + space.ln_prior(points) + ln_jacobian)
        self.points = np.vstack([self.points, points])
        self.scores = np.append(self.scores, scores)
        self.shifts = np.vstack([self.shifts, shifts])

    def _is_faint(self, points: FloatArray) -> np.ndarray:
        """Whether neither a moon's dips nor its pull can stand out, at any phase."""
        system = by_name(self.likelihood.space.parameters(points))
        dips = self.planet.signal_to_noise * (system["moon_radius"] / system["planet_radius"]) ** 2
        swing = system["moon_a"] * system["moon_mass_ratio"] / system["planet_a"]
        days = swing * system["planet_period"] / (2 * np.pi)
        return np.asarray(np.hypot(dips, days / self.planet.timing_error / 2**0.5) < FAINT)

    def _score(
        self, points: FloatArray, templates: Templates, ln_floor: float
    ) -> tuple[FloatArray, FloatArray]:
        """The points at a drawn phase and advance, and the results of `_marginalise`."""
        space, lattice = self.likelihood.space, templates.lattice
        offsets, orbits, priors = templates.aliases(points)
        uniforms, results = self.random.random(len(points)), np.empty((len(points), SCORE + TERMS))
        for rows, signals in templates.signals(self._at_phases(points, templates)):
            # A weaker signal and a weaker match scale the whole score by the power.
            root = self.power**0.5
            terms = visit_terms(
                signals * root if self.is_fine else signals,
                templates.columns,
                templates.edges,
                root,
            )
            _marginalise(
                terms,
                lattice,
                offsets[rows],
                priors[rows],
                ln_floor,
                uniforms[rows],
                results[rows],
            )
        drawn = orbits[np.arange(len(points)), results[:, ADVANCE].astype(int)]
        points[:, axis.ORBITS] = space.orbit_coordinate(drawn)
        points[:, axis.PHASE] = (points[:, axis.PHASE] + results[:, PHASE] / lattice.phases) % 1
        return points, results

    def _at_phases(self, points: FloatArray, templates: Templates) -> FloatArray:
        space, phases = self.likelihood.space, templates.lattice.phases
        if len(self.seen) > 2:
            return templates.turned(space.parameters(points))
        turned = np.repeat(points, phases, axis=0)
        turned[:, axis.PHASE] += np.tile(np.arange(phases) / phases, len(points))
        parameters = space.parameters(timing_compensated(space, turned, [0]))
        return parameters.reshape(len(points), phases, -1)


@jit(fastmath=True)
def _marginalise(
    terms: np.ndarray,
    lattice: Lattice,
    offsets: FloatArray,
    priors: FloatArray,
    ln_floor: float,
    uniforms: FloatArray,
    out: FloatArray,
) -> None:
    """Average each shape's likelihood over phase and advance, and draw one pair in proportion."""
    phases, advances = lattice.phases, priors.shape[1]
    by_shape = terms.reshape(len(terms), len(out), phases * TERMS)
    table = np.empty((lattice.rows[-1], 2 * phases * TERMS), np.float32)
    scores, weights = np.empty((advances, phases)), np.empty(advances * phases)
    for shape in range(len(out)):
        sums, highest = fold(lattice, by_shape[:, shape], offsets[shape], table), -1e300
        for advance in range(advances):
            row = sums[advance]
            for phase in range(phases):
                scores[advance, phase] = score = max(score_at(row, phase), ln_floor)
                highest = max(highest, score) if priors[shape, advance] else highest
        total, at_floor = 0.0, np.exp(ln_floor - highest)
        for advance in range(advances):
            prior = priors[shape, advance]
            for phase in range(phases):
                score = scores[advance, phase]
                if prior and score > highest - NEGLIGIBLE:
                    total += prior * (
                        np.exp(np.float32(score - highest)) if score > ln_floor else at_floor
                    )
                weights[advance * phases + phase] = total
        drawn = min(np.searchsorted(weights, uniforms[shape] * total, "right"), len(weights) - 1)
        advance, phase = divmod(drawn, phases)
        out[shape, LN_MEAN], out[shape, SCORE] = (
            highest + np.log(total / phases),
            scores[advance, phase],
        )
        out[shape, ADVANCE], out[shape, PHASE] = advance, phase
        for item in range(1, TERMS):
            out[shape, SCORE + item] = sums[advance, TERMS * phase + item]
