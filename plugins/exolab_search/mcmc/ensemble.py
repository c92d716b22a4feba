"""emcee on the moon model, with moves that know its angles and its symmetries."""

from collections.abc import Callable
from functools import partial

import emcee
import numpy as np

from exolab import FloatArray
from exolab_search.mcmc import walkers as coordinates
from exolab_search.mcmc.walkers import WALKER_SIZE, difference, ln_posterior, wrapped
from exolab_search.model.likelihood import Likelihood

type Random = np.random.RandomState
type Proposal = Callable[[FloatArray, FloatArray, Random], tuple[FloatArray, FloatArray | float]]
"""From walkers and the rest of the ensemble: new places, and the log of the Hastings ratio."""


class Move(emcee.moves.Move):  # type: ignore[misc]
    """Half the walkers at a time take a step. emcee's own moves loop over walkers in Python."""

    def __init__(self, proposal: Proposal) -> None:
        self.proposal = proposal

    def propose(
        self, model: emcee.model.Model, state: emcee.State
    ) -> tuple[emcee.State, np.ndarray]:
        halves = np.array_split(model.random.permutation(len(state.coords)), 2)
        accepted = np.zeros(len(state.coords), dtype=bool)
        for moving, fixed in (halves, halves[::-1]):
            new, ln_ratio = self.proposal(state.coords[moving], state.coords[fixed], model.random)
            ln_new = model.log_prob_fn(new)
            needed = state.log_prob[moving] + np.log(model.random.rand(len(new)))
            taken = ln_new + ln_ratio > needed
            state.coords[moving[taken]] = wrapped(new[taken])
            state.log_prob[moving[taken]] = ln_new[taken]
            accepted[moving[taken]] = True
        return state, accepted


def differential_evolution(
    walkers: FloatArray, others: FloatArray, random: Random
) -> tuple[FloatArray, float]:
    """x + γ (a − b) for two other walkers (ter Braak 2006). γ = 1 jumps between modes."""
    steps = difference(*others[random.randint(len(others), size=(2, len(walkers)))])
    scales = np.exp(random.uniform(np.log(0.03), np.log(1.4), (len(walkers), 1))).clip(max=1)
    return walkers + scales * steps, 0.0


def reflect(walkers: FloatArray, _: FloatArray, random: Random) -> tuple[FloatArray, float]:
    """A jump to one of the orbits that symmetry makes nearly alike."""
    which = random.randint(1, coordinates.SYMMETRIES, len(walkers))
    return coordinates.symmetric_orbits(walkers, which), 0.0


def sampler(
    likelihood: Likelihood, count: int, random: np.random.Generator, jump: Proposal
) -> emcee.EnsembleSampler:
    """An ensemble of `count` walkers (Foreman-Mackey et al. 2013), seeded from `random`."""
    moves = [(Move(differential_evolution), 0.45), (Move(jump), 0.45), (Move(reflect), 0.1)]
    ensemble = emcee.EnsembleSampler(
        count, WALKER_SIZE, partial(ln_posterior, likelihood), moves=moves, vectorize=True
    )
    ensemble.random_state = np.random.RandomState(random.integers(2**32)).get_state()
    return ensemble


def burn_in(
    likelihood: Likelihood, walkers: FloatArray, steps: int, random: np.random.Generator
) -> tuple[FloatArray, FloatArray]:
    """Where the walkers are after some steps, and their log-posteriors."""
    ensemble = sampler(likelihood, len(walkers), random, differential_evolution)
    end = ensemble.run_mcmc(walkers, steps, store=False, skip_initial_state_check=True)
    return end.coords, end.log_prob


def initial_walkers(
    likelihood: Likelihood, modes: FloatArray, count: int, random: np.random.Generator
) -> FloatArray:
    """Walkers around the modes, each drawn closer until it is about as likely as it should be."""
    which = np.arange(count) % len(modes)
    roots = np.linalg.inv(np.linalg.cholesky(coordinates.precisions(likelihood, modes)))[which]
    steps = np.einsum("ki,kij->kj", random.standard_normal(roots.shape[:2]), roots)
    centres = coordinates.to_walkers(likelihood.space, modes.clip(1e-4, 1 - 1e-4))[which]
    floor = ln_posterior(likelihood, centres) - WALKER_SIZE
    for _ in range(30):
        unlikely = ~(ln_posterior(likelihood, centres + steps) > floor)
        if not unlikely.any():
            break
        steps[unlikely] *= -0.5
    steps[unlikely] = 0
    return wrapped(centres + steps)
