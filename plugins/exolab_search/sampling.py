"""The posterior of a planet and its moon."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from exolab import FloatArray, InputError
from exolab_search import chains
from exolab_search.aliases import Alias, find_aliases
from exolab_search.convergence import Convergence
from exolab_search.mixture import Mixture
from exolab_search.modes import find_modes
from exolab_search.noise import Noise
from exolab_search.photometry import Ephemeris, Photometry
from exolab_search.preparation import prepared
from exolab_search.prior import Prior
from exolab_search.problem import Problem, generator
from exolab_search.walkers import to_points, unwrapped
from exolab_transit import PARAMETER_NAMES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WALKERS = 96
FEWEST_STEPS = KEPT_STEPS = 500
GROWTH = 1.5
SETTLING_ROUNDS, SETTLING_STEPS = 4, 150
STRANDED = 12.0
"""How far below the median log-posterior a walker counts as caught in a worthless mode."""
MOST_SAMPLES = 20_000
LISTED_ALIASES = 20


@dataclass(frozen=True, kw_only=True)
class Posterior:
    samples: FloatArray
    """(k, 14) equally weighted rows of model parameters, named by `PARAMETER_NAMES`."""
    aliases: list[Alias]
    """The heaviest first."""
    convergence: Convergence
    exposure: float | tuple[float, ...]

    @property
    def converged(self) -> bool:
        return not self.convergence.problems

    def summary(self) -> dict[str, Any]:
        """Ready for JSON: medians with 90% intervals, the heaviest aliases and the diagnostics."""
        quantiles = np.quantile(self.samples, [0.5, 0.05, 0.95], axis=0).T.tolist()
        return {
            "converged": self.converged,
            "problems": self.convergence.problems,
            "exposure": self.exposure,
            "parameters": {
                name: dict(zip(("median", "low", "high"), values, strict=True))
                for name, values in zip(PARAMETER_NAMES, quantiles, strict=True)
            },
            "aliases": [asdict(alias) for alias in self.aliases[:LISTED_ALIASES]],
            "other_aliases_weight": sum(alias.weight for alias in self.aliases[LISTED_ALIASES:]),
            **asdict(self.convergence),
            "effective_samples": self.convergence.effective_samples,
        }

    def figure(self) -> Figure:
        """A corner plot. `exolab.plots.png` turns it into a file's bytes."""
        from exolab_search.figures import corner_plot

        return corner_plot(self)


def posterior(
    time: ArrayLike,
    flux: ArrayLike,
    error: ArrayLike,
    *,
    period: float,
    epoch: float,
    duration: float,
    seed: int = 0,
    exposure: float | None = None,
    prior: Prior | None = None,
    noise: Noise | None = None,
    max_steps: int = 100_000,
    progress: Callable[[int, int], None] | None = None,
) -> Posterior:
    """Sample with emcee from the best fits, until the chains converge or reach `max_steps`.

    It takes for granted that there is a moon. `progress` gets the steps done and `max_steps`.
    """
    photometry = Photometry.checked(time, flux, error)
    ephemeris = Ephemeris(period=period, epoch=epoch, duration=duration)
    problem, alone = prepared(photometry, ephemeris, prior, noise, exposure)
    return sample(problem, alone.points[0], max_steps, progress, generator(seed))


def sample(
    problem: Problem,
    planet: FloatArray,
    max_steps: int,
    progress: Callable[[int, int], None] | None,
    random: np.random.Generator,
) -> Posterior:
    if max_steps < FEWEST_STEPS or max_steps % 1:
        raise InputError(f"max_steps must be a whole number from {FEWEST_STEPS}, not {max_steps}.")
    chain, convergence = _converge(problem.coarse, planet, int(max_steps), progress, random)
    walkers = random.permutation(np.concatenate(chain))[:MOST_SAMPLES]
    samples = problem.space.at_epoch(to_points(problem.space, walkers))
    periods = (samples[:, PARAMETER_NAMES.index(f"{body}_period")] for body in ("planet", "moon"))
    return Posterior(
        samples=samples,
        aliases=find_aliases(*periods),
        convergence=convergence,
        exposure=problem.exposure,
    )


def _converge(
    problem: Problem,
    planet: FloatArray,
    max_steps: int,
    progress: Callable[[int, int], None] | None,
    random: np.random.Generator,
) -> tuple[FloatArray, Convergence]:
    """Run ever longer stages. Each learns its jumps from the last, and the final one counts."""
    state, done, steps = _settled(problem, planet, random), 0, FEWEST_STEPS
    jump: chains.Step = chains.differential
    while True:
        is_last = done + (1 + GROWTH) * steps > max_steps
        length = max_steps - done if is_last else steps - steps % KEPT_STEPS
        sampler, thinning = chains.sampler(problem, WALKERS, random, jump), length // KEPT_STEPS
        kept, spare = divmod(length, thinning)
        if spare:
            state = sampler.run_mcmc(state, spare, store=False, skip_initial_state_check=True)
        state = sampler.run_mcmc(state, kept, thin_by=thinning, skip_initial_state_check=True)
        chain, done = sampler.get_chain(), done + length
        convergence = Convergence.of(unwrapped(chain), thinning)
        if progress:
            progress(done, max_steps)
        if not convergence.problems or done == max_steps:
            return chain, convergence
        jump = Mixture.fitted(np.concatenate(chain[::2]), random).jump
        steps = int(GROWTH * steps)


def _settled(problem: Problem, planet: FloatArray, random: np.random.Generator) -> FloatArray:
    """Walkers that have spread from the best fits, with the stranded ones moved to the others."""
    modes = find_modes(problem, planet, random).distinct(8, within=15)
    walkers = chains.scatter(problem, modes, WALKERS, random)
    for _ in range(SETTLING_ROUNDS):
        walkers, ln_posterior = chains.wander(problem, walkers, SETTLING_STEPS, random)
        stranded = ln_posterior < np.median(ln_posterior) - STRANDED
        walkers[stranded] = random.choice(walkers[~stranded], stranded.sum())
    return walkers
