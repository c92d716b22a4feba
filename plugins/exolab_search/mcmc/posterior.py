"""The posterior of a planet and its moon."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from exolab import FloatArray
from exolab_search.mcmc import ensemble
from exolab_search.mcmc.aliases import Alias, find_aliases
from exolab_search.mcmc.convergence import Convergence
from exolab_search.mcmc.mixture import Mixture
from exolab_search.mcmc.walkers import unwrapped
from exolab_search.model.likelihood import Likelihood
from exolab_transit import PARAMETER_NAMES

WALKERS = 96
KEPT_STEPS = 500
"""Each stage is thinned to this many, and the first has no more."""
GROWTH = 1.5
"""The length of each stage over that of the one before."""
STRANDED = 12.0
"""How far below the median log-posterior a walker counts as caught in a worthless mode."""
LISTED_ALIASES = 20

type Progress = Callable[[int, int], None]


@dataclass(frozen=True, kw_only=True)
class Posterior:
    """Samples of a planet and its moon, given that there is a moon.

    The transits fix only the moon's phase at each of them, so its period has many peaks, the
    `aliases`. Check `converged` before quoting an interval.
    """

    samples: FloatArray
    """(k, 14) equally weighted rows of model parameters, named by `PARAMETER_NAMES`."""
    convergence: Convergence
    exposure: float | tuple[float, ...]
    """The days that each sample was taken to average: one value, or one for each visit."""

    @property
    def aliases(self) -> list[Alias]:
        """The peaks of the moon's period, the heaviest first."""
        return find_aliases(self.columns["planet_period"], self.columns["moon_period"])

    @property
    def columns(self) -> dict[str, Any]:
        """The (k,) samples of each parameter, by its name."""
        return dict(zip(PARAMETER_NAMES, self.samples.T, strict=True))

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
    likelihood: Likelihood,
    modes: FloatArray,
    max_steps: int,
    progress: Progress | None,
    random: np.random.Generator,
) -> tuple[FloatArray, Convergence]:
    """(steps, walkers, 15) chains from the (k, 14) modes, and whether they have converged.

    The stages grow ever longer. Each learns its jumps from the one before, and only the last is
    kept, so the kept chain has one fixed proposal and is a true Markov chain.
    """
    state, done, steps = _burnt_in(likelihood, modes, random), 0, KEPT_STEPS
    jump: ensemble.Proposal = ensemble.differential_evolution
    while True:
        is_last = done + (1 + GROWTH) * steps > max_steps
        length = max_steps - done if is_last else steps - steps % KEPT_STEPS
        sampler = ensemble.sampler(likelihood, WALKERS, random, jump)
        thinning = length // KEPT_STEPS
        kept, remainder = divmod(length, thinning)
        if remainder:
            state = sampler.run_mcmc(state, remainder, store=False, skip_initial_state_check=True)
        state = sampler.run_mcmc(state, kept, thin_by=thinning, skip_initial_state_check=True)
        chain, done = sampler.get_chain(), done + length
        convergence = Convergence.of(unwrapped(chain), thinning)
        if progress:
            progress(done, max_steps)
        if not convergence.problems or done == max_steps:
            return chain, convergence
        jump = Mixture.fitted(np.concatenate(chain[::2]), random).jump
        steps = int(GROWTH * steps)


def _burnt_in(likelihood: Likelihood, modes: FloatArray, random: np.random.Generator) -> FloatArray:
    """Walkers that have spread from the best fits, with the stranded ones moved to the others."""
    walkers = ensemble.initial_walkers(likelihood, modes, WALKERS, random)
    for _ in range(4):
        walkers, ln_posterior = ensemble.burn_in(likelihood, walkers, 150, random)
        stranded = ln_posterior < np.median(ln_posterior) - STRANDED
        walkers[stranded] = random.choice(walkers[~stranded], stranded.sum())
    return walkers
