"""The compiled entry points of the model. They evaluate only the samples near a transit."""

import math

import numpy as np
from numba import types

from exolab import FloatArray
from exolab_transit.kernel.compiling import inline, inner, jit, readable, writable
from exolab_transit.kernel.lanes import (
    WIDTH,
    Pointer,
    address,
    advanced,
    count_of,
    load,
    load_before,
    maximum,
    scratch,
    spread,
    store,
    store_before,
    total,
    where,
)
from exolab_transit.kernel.orbits import System, is_possible, shapes_of, sky_at, system_of
from exolab_transit.kernel.shadow import CAPACITY, hidden_during, scene_of

_FLOAT = types.float64
_BLOCKS = CAPACITY // WIDTH


@inner
def _in_order(time: Pointer, count: int) -> bool:
    """Whether the times are finite and never fall."""
    disorder = spread(0.0)
    for start in range(1, count, WIDTH):
        earlier = load_before(time, start - 1, count - 1, 0.0)
        disorder += where(load_before(time, start, count, 0.0) >= earlier, 0.0, 1.0)
    return count == 0 or (total(disorder) == 0 and math.isfinite(time[0] - time[count - 1]))


@inline
def _first_from(time: Pointer, start: int, count: int, earliest: float) -> int:
    """The index of the first time that is not before `earliest`, by bisection without branches."""
    size = count - start
    while size > WIDTH:
        half = size >> 1
        start += half * (time[start + half - 1] < earliest)
        size -= half
    return int(start + count_of(load_before(time, start, start + size, math.inf) < earliest))


@inner
def _gather(
    system: System,
    exposure: float,
    times: tuple[Pointer, int],
    cursor: int,
    blocks: tuple[Pointer, Pointer],
) -> tuple[int, int]:
    """Collect blocks of `WIDTH` samples near transits: the index of each, and its times after t0.

    Gives the number of blocks, and the cursor from which to go on.
    """
    (time, count), (starts, elapsed) = times, blocks
    opens, closes = system.begins - exposure / 2, system.ends + exposure / 2
    found, latest = 0, -math.inf
    while cursor < count and found < _BLOCKS:
        if time[cursor] > latest:
            orbits = np.ceil((time[cursor] - system.t0 - closes) / system.period)
            middle = system.t0 + orbits * system.period
            latest = middle + closes
            if time[cursor] < middle + opens:
                cursor = _first_from(time, cursor, count, middle + opens)
                continue
        block = load_before(time, cursor, count, time[cursor])
        store(elapsed, found * WIDTH, block - system.t0)
        starts[found] = cursor
        found, cursor = found + 1, cursor + WIDTH
    return found, cursor


@jit(signature=(readable(2), readable(2), _FLOAT, _FLOAT, writable(2)))
def fill_flux(
    times: FloatArray, parameters: FloatArray, exposure: float, tolerance: float, out: FloatArray
) -> bool:
    """Fill a row of `out` for each of `parameters`. False means that the times are out of order.

    `times` has one row for all systems, or one for each.
    """
    count, stride = times.shape[1], times.shape[1] if len(times) > 1 else 0
    starts, elapsed, hidden = scratch(_BLOCKS), scratch(CAPACITY), scratch(CAPACITY)
    for index in range(len(parameters)):
        time, flux = advanced(address(times), index * stride), advanced(address(out), index * count)
        if (index == 0 or stride) and not _in_order(time, count):
            return False
        row = advanced(address(parameters), index * parameters.shape[1])
        shapes = shapes_of(row, parameters.shape[1])
        level = 1.0 if is_possible(row, shapes) else math.nan
        for start in range(0, count, WIDTH):
            store_before(flux, start, count, spread(level))
        if level != 1:
            continue
        scene, cursor = scene_of(system_of(row, shapes)), 0
        while cursor < count:
            found, cursor = _gather(
                scene.system, exposure, (time, count), cursor, (starts, elapsed)
            )
            hidden_during(scene, exposure, tolerance, elapsed, found * WIDTH, hidden)
            for block in range(found):
                start, light = int(starts[block]), 1.0 - load(hidden, block * WIDTH)
                store_before(flux, start, count, maximum(light, 0.0))
    return True


@inner
def _flat_chi_squared(flux: Pointer, error: Pointer, count: int) -> float:
    """χ² of a flux of 1, or NaN unless all is finite and every error is positive."""
    result = spread(0.0)
    for start in range(0, count, WIDTH):
        sigma = load_before(error, start, count, 1.0)
        residual = (load_before(flux, start, count, 1.0) - 1.0) / sigma
        result += where((sigma > 0.0) & (sigma < math.inf), residual * residual, math.nan)
    return float(total(result))


@jit(signature=(readable(1), readable(1), readable(1), readable(2), _FLOAT, _FLOAT, writable(1)))
def fill_chi_squared(
    time: FloatArray,
    flux: FloatArray,
    error: FloatArray,
    parameters: FloatArray,
    exposure: float,
    tolerance: float,
    out: FloatArray,
) -> bool:
    """Fill `out`. False means that the times are out of order or the data cannot be used."""
    count = len(time)
    flat = _flat_chi_squared(address(flux), address(error), count)
    if not (math.isfinite(flat) and _in_order(address(time), count)):
        return False
    starts, elapsed, hidden = scratch(_BLOCKS), scratch(CAPACITY), scratch(CAPACITY)
    times = (address(time), count)
    for index in range(len(parameters)):
        row = advanced(address(parameters), index * parameters.shape[1])
        shapes = shapes_of(row, parameters.shape[1])
        if not is_possible(row, shapes):
            out[index] = math.inf
            continue
        scene, cursor = scene_of(system_of(row, shapes)), 0
        replaced, misfit = spread(0.0), spread(0.0)
        while cursor < count:
            found, cursor = _gather(scene.system, exposure, times, cursor, (starts, elapsed))
            hidden_during(scene, exposure, tolerance, elapsed, found * WIDTH, hidden)
            for block in range(found):
                start = int(starts[block])
                weight = 1.0 / load_before(address(error), start, count, math.inf)
                excess = load_before(address(flux), start, count, 1.0) - 1.0
                before, after = excess * weight, (excess + load(hidden, block * WIDTH)) * weight
                replaced += before * before
                misfit += after * after
        out[index] = max(flat - total(replaced), 0.0) + total(misfit)
    return True


@jit
def fill_positions(time: FloatArray, row: FloatArray, out: FloatArray) -> None:
    """Fill the rows of `out` with the planet's x and y, then the moon's."""
    system = system_of(address(row), shapes_of(address(row), len(row)))
    count, target = len(time), address(out)
    for start in range(0, count, WIDTH):
        sky = sky_at(system, load_before(address(time), start, count, system.t0) - system.t0)
        for axis, place in enumerate(sky[:4]):
            store_before(target, axis * count + start, (axis + 1) * count, place)
