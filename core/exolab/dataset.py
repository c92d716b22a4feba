"""Simulated curves as a data set that is made on demand and never held whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from exolab.curves import Curves, IntArray, Truth, Window
from exolab.sources import Preprocessor, Simulator

Split = Literal["test", "validation", "training"]
SPLITS: tuple[Split, ...] = ("test", "validation", "training")
# Each split owns a range of curve indices, so splits never overlap whatever their sizes.
SPLIT_SPAN = 2**40
SAMPLES_PER_BATCH = 2_000_000


def split_of(index: int) -> Split:
    """The split that a curve index belongs to, for simulators that draw on finite real data."""
    return SPLITS[index // SPLIT_SPAN]


@dataclass(frozen=True)
class Dataset:
    """The first `size` curves of one split of a simulator's, made whenever they are asked for.

    A curve follows from the seed, the split and its position alone, so any order and any batch
    size give the same ones, and no two splits share any. With `windowed`, curves are cut to the
    simulator's window. Any `preprocessor` is applied after that.

        for curves, truth in training.batches():
            learn(curves.flux, truth.has_moon)
    """

    simulator: Simulator
    seed: int
    split: Split
    size: int
    windowed: bool = True
    preprocessor: Preprocessor | None = None

    def __len__(self) -> int:
        return self.size

    @property
    def window(self) -> Window:
        """Where the transits lie in the full-length curves, even if these are cut."""
        return self.simulator.window

    @property
    def length(self) -> int:
        """The samples in each curve."""
        return len(self.window.indices) if self.windowed else self.window.sample_count

    @property
    def independent_curves(self) -> int | None:
        """How many curves that share no sample the split has data for. None if it has no end.

        A simulator that recycles finite data says so with a method `independent_curves(split)`.
        """
        count = getattr(self.simulator, "independent_curves", None)
        found = count(self.split) if count else None
        return None if found is None else max(1, int(found))

    def take(self, rows: IntArray | range) -> tuple[Curves, Truth]:
        """The m curves at these (m,) positions, which count from 0, and the truth about them."""
        positions = np.asarray(rows, dtype=np.int64)
        if positions.size and not 0 <= positions.min() <= positions.max() < self.size:
            raise IndexError(f"the {self.split} set has only {self.size} curves")
        indices = positions + SPLITS.index(self.split) * SPLIT_SPAN
        curves, truth = self.simulator.simulate(self.seed, indices, windowed=self.windowed)
        return (self.preprocessor.transform(curves) if self.preprocessor else curves), truth

    def batches(self, size: int | None = None) -> Iterator[tuple[Curves, Truth]]:
        """All curves in order. A batch takes some tens of megabytes unless `size` is given."""
        size = size or max(1, SAMPLES_PER_BATCH // self.length)
        for start in range(0, self.size, size):
            yield self.take(range(start, min(start + size, self.size)))
