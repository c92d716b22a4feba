"""The interfaces through which curves reach a data set. `exolab.interfaces` has the others."""

from typing import Protocol, runtime_checkable

from exolab.curves import Curves, IntArray, Truth, Window


@runtime_checkable
class Simulator(Protocol):
    """Labelled light curves with their true parameters.

    `Dataset` gives the test, validation and training sets separate ranges of indices. A simulator
    that draws on finite real data keeps that data apart with `exolab.split_of(index)`. It also has
    a method `independent_curves(split)`, which gives how many curves it could make without using
    a sample twice, so that a result's intervals are no narrower than that data allows.
    """

    @property
    def window(self) -> Window:
        """The cadence and length of its curves, and the samples around each transit."""

    @property
    def prior(self) -> object | None:
        """What the curves are drawn from, for the baselines that understand it, or None."""

    def simulate(self, seed: int, indices: IntArray, *, windowed: bool) -> tuple[Curves, Truth]:
        """One curve for each of the (m,) `indices`, which lie below 2⁴².

        A curve depends on nothing but the seed and its index, so that any batch size, order or
        process gives the same set: draw it from `np.random.default_rng([seed, index])`.

        Times are in days and flux is 1 out of transit. A curve has `window.sample_count` samples.
        With `windowed` it has only those at `window.indices`, and they must have the same values.
        """


@runtime_checkable
class Preprocessor(Protocol):
    """Turns curves into curves before a classifier sees them, as a smoothing filter does.

    It learns nothing: a stored model builds it again from its options.
    """

    def transform(self, curves: Curves) -> Curves:
        """New curves of the same (m, n) shape, with finite flux.

        Each depends on its own input alone. The arrays may be read-only, so return
        `dataclasses.replace(curves, flux=...)`.
        """
