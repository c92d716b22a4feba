"""The signals of moons at every phase, made once and laid over every transit.

The model is worked out on one grid of times around mid-transit, and interpolated to each sample
with its exposure. A template therefore costs the same for four transits as for a thousand.
"""

from collections.abc import Iterator

import numpy as np

from exolab import FloatArray, IntArray, fold
from exolab_search.model.parameters import ORBITS
from exolab_search.optimise.linearised import LinearPlanet
from exolab_search.scan.lattice import lattice_of
from exolab_transit import by_name, jit, light_curves

INNERMOST = 0.8
"""In stellar radii. Each further level of orbits is twice as wide, and has twice the phases."""
FEWEST_PHASES, MOST_PHASES = 8, 32
"""About a stellar radius lies between phases, within bounds on their cost."""
GRID_STEP = 0.06
"""In stellar radii along the planet's path: about the diameter of a moon that can just be seen."""
TERMS = 8
"""For each template and visit: its gain in ln L, then its overlap with the planet's directions."""
CACHED_SIGNALS = 2**18


def levels_of(parameters: FloatArray) -> IntArray:
    """The level of `Templates` that each of these (k, 18) systems needs."""
    system = by_name(parameters)
    farthest = system["moon_a"] * (1 + system["moon_ecc"])
    return np.asarray(np.ceil(np.log2(farthest / INNERMOST)).clip(0), dtype=np.int64)


class Templates:
    """For the moons of one planet out to `INNERMOST` × 2^level, on the samples that they darken.

    `detail`, a power of two, multiplies the phases, and its root the times of the grid.
    """

    def __init__(self, planet: LinearPlanet, level: int, detail: float = 1) -> None:
        likelihood, samples = planet.likelihood, planet.likelihood.samples
        self.space, parameters = likelihood.space, likelihood.space.parameters(planet.point[None])
        [system] = by_name(parameters)
        period, middle = system["planet_period"], system["planet_t0"]
        days_per_radian = period / (2 * np.pi)
        # The speed across the star is that of a circular orbit of this size.
        ecc = system["planet_ecc"]
        size = system["planet_a"] * (1 + ecc * np.sin(system["planet_omega"])) / np.sqrt(1 - ecc**2)
        extent = INNERMOST * 2**level + 1 + system["planet_radius"]
        reach = np.arcsin(min(extent / size, 1)) * days_per_radian + likelihood.exposures.max() / 2
        offsets = fold(samples.time, period, middle)
        self.used = np.flatnonzero(np.abs(offsets) <= reach)
        self.edges = np.searchsorted(self.used, likelihood.edges)
        step = GRID_STEP / size * days_per_radian / detail**0.5
        nodes, weights = _interpolation(
            offsets[self.used] / step, likelihood.exposures[self.used] / step
        )
        first = nodes.min(initial=0)
        self._grid = middle + step * np.arange(first, nodes.max(initial=0) + weights.shape[1])
        self._nodes = nodes - first
        self._weights = (weights / samples.error[self.used, None]).astype(np.float32)
        self._planet = light_curves(self._grid, parameters)[0]
        phases = int(min(FEWEST_PHASES * 2**level, MOST_PHASES) * detail)
        self.lattice = lattice_of(likelihood.numbers, phases, bool(self.space.prior.moon_period))
        ranks = [visit.whitening.variances.size for visit in likelihood.visits]
        columns = np.zeros((len(samples), TERMS + max(ranks)), np.float32)
        columns[:, 0] = planet.filters(planet.residuals)
        columns[:, 1:TERMS] = likelihood.whiten(planet.directions * samples.error).T
        for visit, start, rank in zip(likelihood.visits, likelihood.edges, ranks, strict=False):
            columns[start : start + len(visit.samples), TERMS:][:, :rank] = visit.whitening.absorbed
        self.columns = columns[self.used]

    def turned(self, parameters: FloatArray) -> FloatArray:
        """(k, phases, 18): each system with its moon at evenly spaced phases."""
        phases = self.lattice.phases
        parameters = np.repeat(parameters[:, None], phases, axis=1)
        by_name(parameters)["moon_phase"] += 2 * np.pi * np.arange(phases) / phases
        return parameters

    def signals(self, turned: FloatArray) -> Iterator[tuple[slice, np.ndarray]]:
        """Batches of the systems, and what their moons add: (used, k × phases) errors."""
        size = max(CACHED_SIGNALS // max(self.used.size, self._grid.size), 64) // turned.shape[1]
        for start in range(0, len(turned), size):
            rows = slice(start, start + size)
            fluxes = light_curves(self._grid, turned[rows].reshape(-1, turned.shape[2]))
            yield rows, _sampled(fluxes, self._planet, self._nodes, self._weights)

    def aliases(self, points: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        """The lattice's advances within each point's alias.

        Gives the (k,) offsets for `fold`, then (k, advances) orbit counts and prior probabilities.
        """
        space, advances = self.space, self.lattice.advances[-1]
        counts = space.orbit_count(points[:, [ORBITS]])
        if period := space.prior.moon_period:
            offsets = by_name(space.parameters(points))["planet_period"] / period % 1
            return offsets, counts, np.ones_like(counts)
        offsets = counts * advances % 1
        counts = np.floor(counts) + (np.arange(advances) + offsets) / advances
        priors = ((counts >= space.orbits[0]) & (counts <= space.orbits[1])) / counts
        return offsets[:, 0].copy(), counts, priors / priors.sum(axis=1, keepdims=True)


def _interpolation(places: FloatArray, exposures: FloatArray) -> tuple[IntArray, FloatArray]:
    """Each sample's first node on a grid of unit steps, and the weights from there on."""
    # Linear interpolation already smooths as much as an exposure of √2 steps.
    widths = np.sqrt((exposures**2 - 2).clip(1e-6))[:, None]
    nodes = np.floor(places - widths[:, 0] / 2).astype(np.int64)
    distances = (places - nodes)[:, None] - np.arange(int(widths.max(initial=0)) + 3)
    after, before = ((distances + side * widths / 2).clip(-1, 1) for side in (1, -1))
    return nodes, (after - before - (after * np.abs(after) - before * np.abs(before)) / 2) / widths


@jit(fastmath=True)
def _sampled(
    fluxes: FloatArray, planet: FloatArray, nodes: IntArray, weights: np.ndarray
) -> np.ndarray:
    count = len(fluxes)
    grid = np.empty((len(planet), count), np.float32)
    for block in range(0, count, 8):
        for node in range(len(planet)):
            for row in range(block, min(block + 8, count)):
                grid[node, row] = fluxes[row, node] - planet[node]
    signals = np.zeros((len(nodes), count), np.float32)
    for sample in range(len(nodes)):
        signal = signals[sample]
        for tap in range(weights.shape[1]):
            weight = weights[sample, tap]
            if weight != 0:
                source = grid[nodes[sample] + tap]
                for row in range(count):
                    signal[row] += weight * source[row]
    return signals


@jit(fastmath=True)
def visit_terms(
    signals: np.ndarray, columns: np.ndarray, edges: IntArray, match: float
) -> np.ndarray:
    """(visits, templates, `TERMS`): match × s · r − |s|² / 2, then D s, for whitened signals s."""
    count = signals.shape[1]
    terms, norms = np.zeros((len(edges) - 1, count, TERMS), np.float32), np.empty(count, np.float32)
    for visit in range(len(edges) - 1):
        own = signals[edges[visit] : edges[visit + 1]]
        if not len(own):
            continue
        products = np.dot(columns[edges[visit] : edges[visit + 1]].T, own)
        norms.fill(0)
        for signal in own:
            for row in range(count):
                norms[row] += signal[row] * signal[row]
        for absorbed in products[TERMS:]:
            for row in range(count):
                norms[row] -= absorbed[row] * absorbed[row]
        for row in range(count):
            terms[visit, row, 0] = match * products[0, row] - norms[row] / 2
            for item in range(1, TERMS):
                terms[visit, row, item] = products[item, row]
    return terms


@jit(fastmath=True, inline="always")
def score_at(sums: np.ndarray, phase: int) -> float:
    """The gain in ln L with the planet marginalised, from a row that `fold` has summed."""
    overlap = np.float32(0)
    for item in range(1, TERMS):
        overlap += sums[TERMS * phase + item] * sums[TERMS * phase + item]
    return float(sums[TERMS * phase] + overlap / 2)
