"""Sums over the transits for every first phase of a moon, and every advance in phase.

A moon of a given shape dims each transit in a way that depends only on its phase at that transit.
So terms at m phases for each transit hold all that is needed for every phase and advance. With
many transits the sums are nested, as in the fast folding algorithm (Staelin 1969): a short run of
transits needs few advances, and longer runs add up those sums. That costs N log N, not N².
"""

from typing import NamedTuple

import numpy as np

from exolab import IntArray
from exolab_transit import jit

RADIX = 8
"""Runs that are added at once. Fewer would round the phases more often."""
TRANSITS_PER_STEP = 4
"""Neighbouring advances put transits this many periods apart one step of phase further apart."""
MOST_ADVANCES = 8192


class Lattice(NamedTuple):
    """A tree whose first nodes are the visits, and whose last node is the sum of them all."""

    phases: int
    """A power of two."""
    numbers: IntArray
    """(nodes,), the transit to which each node's phases refer. The last is 0."""
    advances: IntArray
    """(nodes,)"""
    rows: IntArray
    """(nodes + 1,), where each node's advances start in the table of sums."""
    children: IntArray
    """Where the children of each node beyond the visits start, and where the last one's end."""


def lattice_of(numbers: IntArray, phases: int, is_period_fixed: bool) -> Lattice:
    """For visits at these rising numbers of transits from the middle one."""
    nodes, children = [(number, number, 1) for number in numbers.tolist()], [0]
    while len(nodes) == len(numbers) or len(nodes) - children[-1] > 1:
        level = np.arange(children[-1], len(nodes))
        for group in np.array_split(level, max(1, round(level.size / RADIX))):
            visits = sum(nodes[child][2] for child in group)
            nodes.append((nodes[group[0]][0], nodes[group[-1]][1], visits))
            children.append(int(group[-1]) + 1)
    first, last, visits = np.transpose(nodes)
    # A few visits far apart have few distinct phases, however fine the advances.
    steps = np.minimum(-((first - last) // TRANSITS_PER_STEP), TRANSITS_PER_STEP * visits)
    advances = (phases * steps * (not is_period_fixed)).clip(1, MOST_ADVANCES)
    rows = np.cumulative_sum(advances, include_initial=True)
    return Lattice(phases, (first + last) // 2, advances, rows, np.array(children))


@jit(fastmath=True)
def fold(lattice: Lattice, terms: np.ndarray, offset: float, table: np.ndarray) -> np.ndarray:
    """Add up (visits, phases × w) terms, and give the (advances, 2 × phases × w) rows of `table`.

    Row a is for an advance of (a + offset) / advances turns, and its first half holds the sums for
    each phase at the middle transit. `table` is room to work in, with a row for every node's
    advances. An inner node's is there twice, so that any rotation of it lies in one piece.
    """
    (visits, size), phases = terms.shape, lattice.phases
    width, total = size // phases, np.empty(size, np.float32)
    for node in range(len(lattice.numbers)):
        for advance in range(lattice.advances[node]):
            if node < visits:
                for item in range(size):
                    total[item] = terms[node, item]
            else:
                total.fill(0)
                turns = (advance + offset) / lattice.advances[node]
                for child in range(
                    lattice.children[node - visits], lattice.children[node - visits + 1]
                ):
                    count = lattice.advances[child]
                    row = max(int(turns * count - offset + 0.5), 0)
                    orbits = (lattice.numbers[child] - lattice.numbers[node]) * turns
                    lag = int(np.floor(orbits * phases + 0.5)) & (phases - 1)
                    source = table[lattice.rows[child] + (row if row < count else 0), lag * width :]
                    for item in range(size):
                        total[item] += source[item]
            target = table[lattice.rows[node] + advance]
            for copy in range(1 if node == len(lattice.numbers) - 1 else 2):
                half = target[copy * size :]
                for item in range(size):
                    half[item] = total[item]
    return table[lattice.rows[-2] :]
