"""Using every core for a large batch.

These are plain threads, started for each batch. numba's own pools are unsafe after a fork, beside
another OpenMP library, or when several threads call at once.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import thread_time

import numba

_TRIAL_FRACTION = 16
_SECONDS_PER_THREAD = 2e-3
_PARTS_PER_THREAD = 4


def share_rows(work: Callable[[slice], object], count: int) -> None:
    """Call `work` on slices that together cover `count` rows. It should release the GIL.

    The first few rows show whether the rest are worth threads, up to `NUMBA_NUM_THREADS` of them.
    Each row is in exactly one slice, and slices may run at the same time, so `work` should write
    only to its own rows of the output. An exception in any of them is raised here:

        share_rows(lambda rows: kernel(parameters[rows], out[rows]), len(parameters))
    """
    cores: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    if cores == 1 or count < _TRIAL_FRACTION:
        work(slice(0, count))
        return
    done = count // _TRIAL_FRACTION
    began = thread_time()
    work(slice(0, done))
    threads = min(cores, int((thread_time() - began) * _TRIAL_FRACTION / _SECONDS_PER_THREAD))
    if threads < 2:
        work(slice(done, count))
        return
    size = -((done - count) // (threads * _PARTS_PER_THREAD))
    parts = [slice(start, min(start + size, count)) for start in range(done, count, size)]
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, parts))
