"""Random numbers that follow from a seed, a curve's index and a counter, in any order.

Each is a SplitMix64 hash. So one curve, or one sample of it, costs the same wherever it lies.
"""

import math
from enum import IntEnum, auto
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from exolab import FloatArray, IntArray
from exolab_transit.kernel.compiling import inline, jit, readable, writable
from exolab_transit.kernel.lanes import (
    WIDTH,
    address,
    advanced,
    load,
    load_before,
    log,
    scratch,
    sqrt,
    store_before,
)
from exolab_transit.kernel.threads import share_rows
from exolab_transit.kernel.trigonometry import cosine

Keys = NDArray[np.uint64]

_STEP = np.uint64(0x9E3779B97F4A7C15)
_BATCH = 256


class Stream(IntEnum):
    """Each use has numbers of its own. The order of these names fixes every simulated curve."""

    LABEL = auto()
    PLANET = auto()
    MOON = auto()
    LEVELS = auto()
    WHITE_NOISE = auto()
    RED_NOISE = auto()
    GAPS = auto()


def _hash(key: Any, counter: Any) -> Any:
    bits = key + (counter + np.uint64(1)) * _STEP
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


_compiled_hash = inline(_hash)


def keys_of(seed: int, indices: IntArray, stream: Stream) -> Keys:
    """(m,) 64-bit keys for `uniform`: one for each of the (m,) curve `indices`.

    A key follows from the seed (0 to 2³² − 1), the index and the stream alone, so a curve is the
    same in any batch, and a change to one use of random numbers leaves the others as they were.
    """
    root = _hash(
        _hash(np.array([seed], np.uint64), np.zeros(1, np.uint64)), np.array([stream], np.uint64)
    )
    return np.asarray(_hash(root, indices.astype(np.uint64)))


def uniform(keys: Keys, counters: IntArray) -> FloatArray:
    """(m, n) numbers from 0 up to 1, for (m,) keys and (n,) or (m, n) counters.

    Each is the top 53 bits of the SplitMix64 hash of its key and its counter. There is no state:
    the same pair gives the same number again, and any other pair an unrelated one.
    """
    return np.asarray(
        (_hash(keys[:, None], counters.astype(np.uint64)) >> np.uint64(11)) * 2.0**-53
    )


def add_normal(keys: Keys, counters: IntArray, sigma: FloatArray, out: FloatArray) -> None:
    """Add Gaussian noise of (m,) `sigma` to `out`, which has the shape (m, n)."""
    share_rows(lambda rows: _add_normal(keys[rows], counters, sigma[rows], out[rows]), len(keys))


@jit(signature=(readable(1, numba.uint64), readable(1, numba.int64), readable(1), writable(2)))
def _add_normal(keys: Keys, counters: IntArray, sigma: FloatArray, out: FloatArray) -> None:
    """By the Box–Muller transform of a hash's two halves."""
    radial, angular = scratch(_BATCH), scratch(_BATCH)
    for row in range(len(keys)):
        key = keys[row]
        for begin in range(0, len(counters), _BATCH):
            count = min(_BATCH, len(counters) - begin)
            counter = counters[begin:]
            for item in range(count):
                bits = _compiled_hash(key, np.uint64(counter[item]))
                radial[item] = (np.uint32(bits >> np.uint64(32)) + 0.5) * 2.0**-32
                angular[item] = (np.uint32(bits) + 0.5) * (math.pi * 2.0**-32)
            target = advanced(address(out), row * len(counters) + begin)
            for start in range(0, count, WIDTH):
                size = sigma[row] * sqrt(-2.0 * log(load_before(radial, start, count, 0.5)))
                noise = size * cosine(load(angular, start))
                store_before(target, start, count, load_before(target, start, count, 0.0) + noise)


@jit(signature=(readable(2), numba.float64, writable(2)))
def correlate(time: FloatArray, timescale: float, noise: FloatArray) -> None:
    """Give white noise the correlation exp(−|Δt| / timescale), and keep its variance."""
    for row in range(noise.shape[0]):
        for sample in range(1, noise.shape[1]):
            memory = math.exp((time[row, sample - 1] - time[row, sample]) / timescale)
            fresh = math.sqrt(1 - memory * memory) * noise[row, sample]
            noise[row, sample] = memory * noise[row, sample - 1] + fresh
