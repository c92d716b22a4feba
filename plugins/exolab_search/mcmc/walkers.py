"""The coordinates in which samplers move, chosen so that the posterior is nearly Gaussian.

A walker differs from a point of the prior in five ways:

- It has one more coordinate, the moon's advance in phase between transits, and its ORBITS only
  picks the alias. That turns the comb of aliases into one smooth hill.
- TILT and NODE are x and y on a disc, on which isotropic orbits are uniform. As polar coordinates
  they would stretch an orbit of little tilt into a ring.
- Q1 and Q2 are √q1 and √q1 q2, in which the limb darkening is linear.
- DISTANCE is that of the orbit's extent along the transit chord, which is what the dips measure.
- The planet's radius, duration, mid-time and period count from their best fit given the rest.
  They are measured so well that the posterior would otherwise be a thin, curved sheet.

The last two are shears, which keep volumes as they are.
"""

import numpy as np

from exolab import FloatArray
from exolab_search.model import parameters as axis
from exolab_search.model.likelihood import Likelihood
from exolab_search.model.parameters import DISTANCE, NODE, ORBITS, Q1, Q2, TILT
from exolab_search.optimise.least_squares import STEP, normal_equations
from exolab_search.optimise.linearised import STRONG, ConditionalFit, LinearPlanet
from exolab_search.scan.compensation import depth_compensated, timing_compensated
from exolab_transit import by_name

SYMMETRIES = 8
_LN_CONSTANT_JACOBIANS = np.log(4 / np.pi) + np.log(2)
"""Of the disc of orientations, and of the triangle of limb darkenings."""


class WalkerSpace:
    """The map between points with a moon and walkers, each as k rows. `planet` is the fit alone."""

    def __init__(self, likelihood: Likelihood, planet: FloatArray) -> None:
        self.likelihood, self.space = likelihood, likelihood.space
        self.size, self.advance = self.space.size + 1, self.space.planet_size
        self._phases = [angle for angle in self.space.angles if angle != NODE]
        self.is_periodic = np.zeros(self.size, bool)
        self.is_periodic[[self.advance, *self._phases]] = True
        self._steepest = np.radians(self.space.prior.max_inclination)
        ends = np.zeros((2, self.space.size))
        ends[:, : self.advance], ends[1, DISTANCE] = planet[: self.advance], 1
        closest, farthest = by_name(self.space.parameters(ends))["moon_a"]
        self._ln_distances = max(np.log(farthest / closest), 1)
        self._planet = LinearPlanet(likelihood, planet)
        self._conditional, self._seen = (
            ConditionalFit(self._planet),
            self._planet.observed_transits(),
        )

    def walkers(self, points: FloatArray) -> FloatArray:
        """The walkers at these points."""
        walkers = np.insert(points, self.advance, self.space.orbit_count(points[:, ORBITS]) % 1, 1)
        tilt, node = points[:, TILT] * self._steepest, 2 * np.pi * points[:, NODE]
        radius = np.sin(tilt / 2) / np.sin(self._steepest / 2)
        walkers[:, TILT], walkers[:, NODE] = radius * np.cos(node) / 2, radius * np.sin(node) / 2
        walkers[:, Q1] = np.sqrt(points[:, Q1].clip(1e-12))
        walkers[:, Q2] *= walkers[:, Q1]
        walkers[:, DISTANCE] += self._foreshortening(tilt, node)
        walkers[:, STRONG] -= self._best_given_the_rest(points)
        return walkers

    def points(self, walkers: FloatArray) -> FloatArray:
        """The points, each at the alias of its walker's advance that lies nearest to ORBITS."""
        points, advance = np.delete(walkers, self.advance, 1), walkers[:, self.advance]
        smooth = self.space.orbit_count(points[:, ORBITS].clip(-10, 10))
        points[:, ORBITS] = self.space.orbit_coordinate(np.round(smooth - advance) + advance)
        radius = 2 * np.hypot(walkers[:, TILT], walkers[:, NODE])
        tilt = 2 * np.arcsin((radius * np.sin(self._steepest / 2)).clip(max=1))
        node = np.arctan2(walkers[:, NODE], walkers[:, TILT])
        points[:, TILT], points[:, NODE] = tilt / self._steepest, node / (2 * np.pi)
        points[:, Q1] *= np.abs(walkers[:, Q1])
        points[:, Q2] /= walkers[:, Q1]
        points[:, DISTANCE] -= self._foreshortening(tilt, node)
        points[:, self.space.angles] %= 1
        points[:, STRONG] += self._best_given_the_rest(points)
        return points

    def ln_posterior(self, walkers: FloatArray) -> FloatArray:
        """(k,) log-densities, whose integral is the evidence. They are −∞ outside the prior."""
        points, (fewest, most) = self.points(walkers), self.space.orbits
        inside = ((points >= 0) & (points <= 1)).all(axis=1)
        ln_jacobian = (walkers[:, ORBITS] - points[:, ORBITS]) * np.log(most / fewest)
        ln_density = np.where(inside, ln_jacobian + _LN_CONSTANT_JACOBIANS, -np.inf)
        if inside.any():
            ln_density[inside] -= self.likelihood.chi2(points[inside]) / 2
        return ln_density

    def wrapped(self, walkers: FloatArray) -> FloatArray:
        """With every angle from 0 to 1 turn."""
        return np.asarray(walkers - np.floor(walkers) * self.is_periodic)

    def unwrapped(self, walkers: FloatArray) -> FloatArray:
        """Coordinates without jumps: each angle becomes its cosine and sine."""
        angles, others = 2 * np.pi * walkers[..., self.is_periodic], walkers[..., ~self.is_periodic]
        return np.concatenate([others, np.cos(angles), np.sin(angles)], axis=-1)

    def difference(self, first: FloatArray, second: FloatArray) -> FloatArray:
        """The shortest steps from `second` to `first`."""
        steps = first - second
        return np.asarray(steps - np.round(steps) * self.is_periodic)

    def symmetric(self, walkers: FloatArray, which: np.ndarray) -> FloatArray:
        """One of the eight orbits that put the moon as far along the chord at every mid-transit.

        Each map is its own inverse.
        """
        walkers = walkers.copy()
        flips_x, flips_y, is_backward = (which & bit > 0 for bit in (1, 2, 4))
        walkers[flips_x, TILT] *= -1
        walkers[flips_y, NODE] *= -1
        walkers[is_backward, self.advance] *= -1
        for angle in self._phases:
            walkers[is_backward, angle] = 0.5 - walkers[is_backward, angle]
        return self.wrapped(walkers)

    def gaussians(self, modes: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The walkers at these points, and the (k, d, d) R for which RᵀR is each covariance."""
        centres = self.walkers(modes.clip(1e-3, 1 - 1e-3))
        sizes, aliases = np.full(centres.shape, STEP), modes[:, ORBITS]
        sizes[:, ORBITS] = np.copysign(self.space.alias_step(aliases), 0.5 - aliases)
        probes = centres[:, None] + sizes[:, None] * np.eye(self.size + 1, self.size, k=-1)
        points = self.points(np.concatenate(probes)).reshape(len(modes), self.size + 1, -1)
        curvatures, _ = normal_equations(self.likelihood, points, sizes)
        precisions = curvatures + np.eye(self.size) / axis.UNIFORM_VARIANCE
        return centres, np.asarray(np.linalg.inv(np.linalg.cholesky(precisions)), dtype=float)

    def around(self, modes: FloatArray, count: int, random: np.random.Generator) -> FloatArray:
        """Walkers from the Gaussians at these points, drawn in until each is likely enough."""
        centres, roots = self.gaussians(modes)
        which = np.arange(count) % len(modes)
        steps = np.vecmat(random.standard_normal((count, self.size)), roots[which])
        centres, floors = centres[which], self.ln_posterior(centres)[which] - self.size
        unlikely = np.arange(count)
        for _ in range(30):
            ln_density = self.ln_posterior(centres[unlikely] + steps[unlikely])
            if not (unlikely := unlikely[~(ln_density > floors[unlikely])]).size:
                break
            steps[unlikely] *= -0.5
        steps[unlikely] = 0
        return self.wrapped(centres + steps)

    def _best_given_the_rest(self, points: FloatArray) -> FloatArray:
        start = points.clip(0, 1)
        start[:, STRONG] = self._planet.point[STRONG]
        start = timing_compensated(self.space, depth_compensated(self.space, start), self._seen)
        return self._conditional.fitted(start.clip(0, 1))[:, STRONG]

    def _foreshortening(self, tilt: FloatArray, node: FloatArray) -> FloatArray:
        """The log of the orbit's extent along the chord over its radius, in DISTANCE's unit."""
        return np.asarray(
            np.log(1.01 - (np.sin(node) * np.sin(tilt)) ** 2) / 2 / self._ln_distances
        )
