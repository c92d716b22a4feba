"""One fixed bank of moons, matched against many light curves that share their sampling."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numba
import numpy as np

from exolab import FloatArray, IntArray
from exolab_search.model import parameters as axis
from exolab_search.optimise.linearised import LinearPlanet
from exolab_search.scan.importance import latin_hypercube
from exolab_search.scan.lattice import Lattice, fold
from exolab_search.scan.templates import TERMS, Templates, levels_of, score_at, visit_terms
from exolab_transit import by_name, jit

FEWEST_SHAPES, MOST_SHAPES, LATTICE_POINTS = 200, 1200, 1_300_000
"""Many transits need a large lattice for each shape, and then get fewer shapes."""
TYPICAL_SIGNAL = 8.0
"""The templates are those of a moon of this signal-to-noise, about where one is just found."""
CURVES_AT_ONCE, SHAPES_AT_ONCE = 32, 24
"""So that the sums stay in the processor's cache, and every core gets its share."""
LOWEST_Z, HIGHEST_Z, STEPS_PER_Z = -5.0, 9.0, 32
LOWEST_LN_U, ROWS_PER_LN_U, ROWS = -3.0, 4, 48
"""The table of the mean over the radius. Beyond `HIGHEST_Z`, Laplace's approximation is exact."""


class TemplateBank:
    """The evidence for the dips of a massless moon, as one fixed function of the residuals.

    A moon's dip grows as its radius squared. So a template s, with the planet marginalised, has
    the match z = s · r / |s| to whitened residuals r, and a moon whose signal-to-noise is u has

        ln L = u z − u² / 2

    The statistic is the log of the mean of L over the prior: over the radius by a table, over
    phase and advance on a lattice, and over distance, alias and orientation by random draws. It
    is about ln B. Only z depends on the data, so k light curves cost one matrix product.
    """

    def __init__(self, planet: LinearPlanet, seed: int) -> None:
        self.planet, space = planet, planet.likelihood.space
        random = np.random.default_rng(seed)
        moons = latin_hypercube(MOST_SHAPES, space.size - space.planet_size, random)
        # Moons that lie near the plane of the planet's orbit transit most, so they get more draws.
        ln_jacobian = np.log(1.5 * np.sqrt(moons[:, axis.TILT]))
        moons[:, axis.TILT] **= 1.5
        self._points = np.hstack([np.tile(planet.point, (MOST_SHAPES, 1)), moons])
        smallest, largest = (max(ratio, 1e-6) for ratio in space.prior.moon_radius)
        typical = np.sqrt(TYPICAL_SIGNAL / max(planet.signal_to_noise, 1))
        ratio = float(np.clip(typical, smallest, largest))
        self._parameters = space.parameters(self._points)
        system = by_name(self._parameters)
        system["moon_radius"], system["moon_mass_ratio"] = ratio * system["planet_radius"], 0
        self._radii = (largest / ratio) ** 2, min(smallest / largest, 0.999)
        self._table = _mean_over_radius(self._radii[1])
        levels = levels_of(self._parameters).tolist()
        self._templates = {level: Templates(planet, level) for level in set(levels)}
        lattices = (self._templates[level].lattice for level in levels)
        sizes = np.cumsum([lattice.advances[-1] * lattice.phases for lattice in lattices])
        count = max(int(np.searchsorted(sizes, LATTICE_POINTS)), FEWEST_SHAPES)
        self._levels = np.array(levels[:count])
        weights = np.exp(space.ln_prior(self._points) + ln_jacobian)[:count]
        self._weights = weights / weights.sum()

    def statistics(self, residuals: FloatArray) -> FloatArray:
        """(k,), for (k, n) differences of the flux from a lone planet's, on every core."""
        filters = self.planet.filters(self.planet.likelihood.whiten(residuals))
        width = min(len(filters), CURVES_AT_ONCE)
        padded = np.zeros((-(-len(filters) // width) * width, filters.shape[1]), np.float32)
        padded[: len(filters)] = filters
        blocks = padded.reshape(-1, width, padded.shape[1]).mT
        parts: list[FloatArray] = []
        with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
            for level in np.unique(self._levels).tolist():
                templates, shapes = self._templates[level], np.flatnonzero(self._levels == level)
                match = partial(
                    self._match, templates, np.ascontiguousarray(blocks[:, templates.used])
                )
                parts += pool.map(match, np.array_split(shapes, -(-shapes.size // SHAPES_AT_ONCE)))
        return np.asarray(np.logaddexp.reduce(parts)[: len(filters)])

    def _match(self, templates: Templates, filters: np.ndarray, shapes: IntArray) -> FloatArray:
        """The log of these shapes' part of the mean, for (blocks, used, width) filters."""
        lattice, edges = templates.lattice, templates.edges
        offsets, _, priors = templates.aliases(self._points[shapes])
        priors *= self._weights[shapes, None] / lattice.phases
        quiet = np.zeros((len(filters), filters.shape[2]))
        ln_loud = np.full(quiet.shape, -1e30)
        for rows, signals in templates.signals(templates.turned(self._parameters[shapes])):
            terms = visit_terms(signals, templates.columns, edges, 0.0)
            norms = _norms(terms, lattice, offsets[rows])
            for block, own in enumerate(filters):
                matches = _matches(signals, own, edges)
                _add_likelihoods(
                    matches, norms, lattice, offsets[rows], priors[rows], self._radii, self._table,
                    quiet[block], ln_loud[block],
                )  # fmt: skip
        return np.asarray(np.logaddexp(np.log(quiet + 1e-300), ln_loud)).ravel()


def _mean_over_radius(smallest: float) -> np.ndarray:
    """⟨exp(u z − u² / 2)⟩, by the largest moon's u and by z. The radius is uniform, and u ∝ r²."""
    edges = np.linspace(0, np.sqrt(HIGHEST_Z + 5), 300) ** 2
    largest = np.exp(LOWEST_LN_U + np.arange(ROWS) / ROWS_PER_LN_U)[:, None]
    below = ((np.sqrt(edges / largest) - smallest) / (1 - smallest)).clip(0, 1)
    u, z = (edges[1:, None] + edges[:-1, None]) / 2, np.arange(LOWEST_Z, HIGHEST_Z, 1 / STEPS_PER_Z)
    table = np.diff(below) @ np.exp(u * (z + 0.5 / STEPS_PER_Z) - u**2 / 2)
    return np.pad(table, ((0, 0), (0, 1))).astype(np.float32)


@jit(fastmath=True)
def _norms(terms: np.ndarray, lattice: Lattice, offsets: FloatArray) -> np.ndarray:
    """(shapes, advances, phases) values of |s|, less what the planet can absorb."""
    by_shape = terms.reshape(len(terms), len(offsets), lattice.phases * TERMS)
    table = np.empty((lattice.rows[-1], 2 * lattice.phases * TERMS), np.float32)
    norms = np.empty((len(offsets), lattice.advances[-1], lattice.phases), np.float32)
    for shape in range(len(offsets)):
        for advance, sums in enumerate(fold(lattice, by_shape[:, shape], offsets[shape], table)):
            for phase in range(lattice.phases):
                norms[shape, advance, phase] = np.sqrt(max(-2 * score_at(sums, phase), 1e-4))
    return norms


@jit(fastmath=True)
def _matches(signals: np.ndarray, filters: np.ndarray, edges: IntArray) -> np.ndarray:
    """(visits, templates, curves) values of s · r."""
    matches = np.empty((len(edges) - 1, signals.shape[1], filters.shape[1]), np.float32)
    for visit in range(len(edges) - 1):
        start, stop = edges[visit], edges[visit + 1]
        if stop > start:
            np.dot(signals[start:stop].T, filters[start:stop], matches[visit])
        else:
            matches[visit] = 0
    return matches


@jit(fastmath=True)
def _add_likelihoods(
    matches: np.ndarray,
    norms: np.ndarray,
    lattice: Lattice,
    offsets: FloatArray,
    priors: FloatArray,
    radii: tuple[float, float],
    means: np.ndarray,
    quiet: FloatArray,
    ln_loud: FloatArray,
) -> None:
    """Add each lattice point to each curve's sum: `quiet`, or `ln_loud` beyond the table."""
    curves, phases, last = len(quiet), lattice.phases, np.float32(means.shape[1] - 1)
    by_shape = matches.reshape(len(matches), len(offsets), phases * curves)
    table = np.empty((lattice.rows[-1], 2 * phases * curves), np.float32)
    columns, total = np.empty(curves, np.uint32), np.empty(curves, np.float32)
    zero = np.float32(-LOWEST_Z * STEPS_PER_Z)
    for shape in range(len(offsets)):
        for advance, sums in enumerate(fold(lattice, by_shape[:, shape], offsets[shape], table)):
            prior = priors[shape, advance]
            if prior == 0:
                continue
            total.fill(0)
            for phase in range(phases):
                norm, own = norms[shape, advance, phase], sums[phase * curves :]
                ln_u = np.log(np.float32(radii[0] * norm))
                row = means[min(max(int((ln_u - LOWEST_LN_U) * ROWS_PER_LN_U + 0.5), 0), ROWS - 1)]
                scale, loud = np.float32(STEPS_PER_Z) / norm, np.int32(0)
                for curve in range(curves):
                    column = min(max(own[curve] * scale + zero, np.float32(0)), last)
                    columns[curve] = np.int32(column)
                    loud |= np.int32(column == last)
                for curve in range(curves):
                    total[curve] += row[columns[curve]]
                for curve in range(curves if loud else 0):
                    if columns[curve] == last:
                        z, largest = own[curve] / norm, radii[0] * norm
                        ln_loud[curve] = _with_peak(ln_loud[curve], prior, z, largest, radii[1])
            for curve in range(curves):
                quiet[curve] += prior * total[curve]


@jit(fastmath=True)
def _with_peak(ln_sum: float, prior: float, z: float, largest: float, smallest: float) -> float:
    """Adds the mean over the radius by Laplace's method, at the best u that the prior has."""
    u = min(max(z, largest * smallest**2), largest)
    peak = u * z - u * u / 2
    if peak < ln_sum:
        return ln_sum
    width = 1 / (1 / np.sqrt(2 * np.pi) + abs(z - u))
    share = min(width / (2 * np.sqrt(u * largest) * (1 - smallest)), 1.0)
    return float(np.logaddexp(ln_sum, peak + np.log(prior * share)))
