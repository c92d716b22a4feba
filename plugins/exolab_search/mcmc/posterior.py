"""The posterior of a planet and its moon."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from exolab import FloatArray
from exolab_search.mcmc.aliases import Alias, find_aliases
from exolab_search.mcmc.convergence import Convergence
from exolab_search.mcmc.moves import Moves, burn_in
from exolab_search.mcmc.walkers import WalkerSpace
from exolab_transit import ECCENTRIC_NAMES

WALKERS = 80
KEPT_STEPS = 500
"""Each stage is thinned to this many, and none is shorter."""
GROWTH = 2
"""The length of each stage over that of the one before."""
COMPONENTS = 200
"""At most. Small ones cover the tails in which walkers were stuck, and so set them free."""
LISTED_ALIASES = 20

type Progress = Callable[[int, int], None]


@dataclass(frozen=True, kw_only=True)
class Posterior:
    """Samples of a planet and its moon, given that there is a moon.

    The transits fix only the moon's phase at each of them, so its period has many peaks, the
    `aliases`. Check `converged` before quoting an interval.
    """

    samples: FloatArray
    """(k, 14) equally weighted rows of model parameters, named by `PARAMETER_NAMES`.

    Where the prior has eccentric orbits they are (k, 18), named by `ECCENTRIC_NAMES`.
    """
    convergence: Convergence
    exposure: float | tuple[float, ...]
    """The days that each sample was taken to average: one value, or one for each visit."""
    outliers: tuple[float, ...] = ()
    """The times of the samples that were left out."""

    @property
    def aliases(self) -> list[Alias]:
        """The peaks of the moon's period, the heaviest first."""
        return find_aliases(self.columns["planet_period"], self.columns["moon_period"])

    @property
    def columns(self) -> dict[str, Any]:
        """The (k,) samples of each parameter, by its name."""
        return dict(zip(ECCENTRIC_NAMES, self.samples.T, strict=False))

    @property
    def converged(self) -> bool:
        """Whether the chains are long enough and agree. If not, `convergence.problems` says why."""
        return not self.convergence.problems

    def summary(self) -> dict[str, Any]:
        """Ready for JSON: medians with 90% intervals, the heaviest aliases and the diagnostics."""
        levels, aliases = {"median": 0.5, "low": 0.05, "high": 0.95}, self.aliases
        return {
            "converged": self.converged,
            "problems": self.convergence.problems,
            "exposure": self.exposure,
            "outliers": self.outliers,
            "parameters": {
                name: {key: float(np.quantile(values, level)) for key, level in levels.items()}
                for name, values in self.columns.items()
            },
            "aliases": [asdict(alias) for alias in aliases[:LISTED_ALIASES]],
            "other_aliases_weight": sum(alias.weight for alias in aliases[LISTED_ALIASES:]),
            **asdict(self.convergence),
            "effective_samples": self.convergence.effective_samples,
        }

    def figure(self) -> Any:
        """A corner plot, as a matplotlib figure. `exolab.plots.png` gives a file's bytes of it."""
        from exolab_search.mcmc.corner_plot import corner_plot

        return corner_plot(self.columns, self.aliases, self.converged)


def run_chains(
    space: WalkerSpace,
    modes: FloatArray,
    max_steps: int,
    progress: Progress | None,
    random: np.random.Generator,
) -> tuple[FloatArray, Convergence]:
    """(steps, walkers, d) chains from the points `modes`, and whether they have converged.

    The stages grow ever longer. Each learns its moves from those before, and only the last is
    kept, so the kept chain has one fixed proposal and is a true Markov chain.
    """
    walkers, moves = burn_in(space, space.around(modes, WALKERS, random), 16, 60, random)
    done, steps = 0, KEPT_STEPS
    while True:
        is_last = done + (1 + GROWTH) * steps > max_steps
        length = max_steps - done if is_last else steps
        thinning = length // KEPT_STEPS
        kept, remainder = divmod(length, thinning)
        if remainder:
            walkers = moves.run_emcee(walkers, 1, remainder)[0][-1]
        chain, _ = moves.run_emcee(walkers, kept, thinning)
        walkers, done = chain[-1], done + length
        convergence = Convergence.of(space.unwrapped(chain), thinning)
        if progress:
            progress(done, max_steps)
        if not convergence.problems or done == max_steps:
            return chain, convergence
        earlier = random.permutation(moves.archive)[: WALKERS * KEPT_STEPS // 4]
        moves = Moves(space, np.concatenate([earlier, *chain[::2]]), random, COMPONENTS)
        steps *= GROWTH
