"""The compiled sums that score a moon at every first phase and every advance in phase.

A moon of a given shape dims each transit in a way that depends only on its phase at that transit.
So m light curves, at m phases, hold what is needed for all m² pairs of phase and advance.

A table holds a group of eight numbers for each phase, twice over: the gain in log-likelihood with
the planet fixed, then the signal along the seven directions in which the planet can change.
"""

from typing import NamedTuple

import numpy as np

from exolab import FloatArray
from exolab_transit import jit

GROUP = 8
NEGLIGIBLE = 14.0
"""How far below the highest log-likelihood a term can be left out of a sum."""


class Tier(NamedTuple):
    """The n samples that moons up to some distance can darken, and the lattice that suits them."""

    time: FloatArray
    planet: FloatArray
    """(n,), the flux without a moon."""
    inverse_variance: FloatArray
    columns: FloatArray
    """(n, 8 + rank): the residuals, the planet's directions, and what the noise absorbs."""
    edges: np.ndarray
    """Where each transit's samples start, and where the last one's end."""
    phases: int
    lags: np.ndarray
    """(advances, transits) steps of phase from the middle transit to each."""


@jit(fastmath=True)
def correlate(fluxes: FloatArray, tier: Tier, tables: FloatArray) -> None:
    """Fill (shapes, transits, 16 m) tables from (shapes × m, n) model fluxes."""
    phases, norms = tier.phases, np.empty(len(fluxes))
    for transit in range(len(tier.edges) - 1):
        start, stop = tier.edges[transit], tier.edges[transit + 1]
        planet, weight = tier.planet[start:stop], tier.inverse_variance[start:stop]
        signals = np.empty((len(fluxes), stop - start))
        for row in range(len(fluxes)):
            flux, signal, norm = fluxes[row, start:stop], signals[row], 0.0
            for sample in range(len(signal)):
                signal[sample] = flux[sample] - planet[sample]
                norm += weight[sample] * signal[sample] ** 2
            norms[row] = norm
        products = np.dot(signals, tier.columns[start:stop])
        for row in range(len(fluxes)):
            shape, phase = divmod(row, phases)
            product, table, norm = products[row], tables[shape, transit], norms[row]
            for column in range(GROUP, len(product)):
                norm -= product[column] ** 2
            product[0] -= norm / 2
            for item in range(GROUP):
                table[GROUP * phase + item] = table[GROUP * (phase + phases) + item] = product[item]


@jit(fastmath=True)
def marginalise(
    tables: FloatArray,
    lags: np.ndarray,
    priors: FloatArray,
    ln_floor: float,
    uniforms: FloatArray,
    out: FloatArray,
) -> None:
    """Average each shape's likelihood over phase and advance, and draw one pair in proportion.

    `lags` (advances, transits) are steps of phase, `priors` (shapes, advances) are the advances'
    prior probabilities, and `uniforms` make the draws. No score is less than `ln_floor`.
    Each row of `out` gets the log of the average, then the drawn advance, phase and log-likelihood,
    then its signal along the planet's directions.
    """
    phases, advances = tables.shape[2] // (2 * GROUP), len(lags)
    ln_likelihood, weights = np.empty((advances, phases)), np.empty(advances * phases)
    sums = np.empty(GROUP * phases)
    for shape in range(len(tables)):
        highest = -1e300
        for advance in range(advances):
            if priors[shape, advance] > 0:
                _add_transits(tables[shape], lags[advance], sums)
                for phase in range(phases):
                    value = sums[GROUP * phase]
                    for item in range(1, GROUP):
                        value += sums[GROUP * phase + item] ** 2 / 2
                    ln_likelihood[advance, phase] = value = max(value, ln_floor)
                    highest = max(highest, value)
        total = 0.0
        for advance in range(advances):
            prior = priors[shape, advance]
            for phase in range(phases):
                if prior > 0 and ln_likelihood[advance, phase] > highest - NEGLIGIBLE:
                    total += prior * np.exp(ln_likelihood[advance, phase] - highest)
                weights[advance * phases + phase] = total
        drawn = 0
        while weights[drawn] <= uniforms[shape] * total and drawn < len(weights) - 1:
            drawn += 1
        advance, phase = divmod(drawn, phases)
        _add_transits(tables[shape], lags[advance], sums)
        out[shape, 0] = highest + np.log(total / phases)
        out[shape, 1], out[shape, 2], out[shape, 3] = advance, phase, ln_likelihood[advance, phase]
        for item in range(1, GROUP):
            out[shape, 3 + item] = sums[GROUP * phase + item]


@jit(fastmath=True)
def _add_transits(table: FloatArray, lags: np.ndarray, sums: FloatArray) -> None:
    sums.fill(0.0)
    for transit in range(len(lags)):
        shifted = table[transit, GROUP * lags[transit] :]
        for item in range(len(sums)):
            sums[item] += shifted[item]
