"""Metropolis–Hastings steps that know the posterior's angles, symmetries and rough shape."""

from typing import Any

import numpy as np

from exolab import BoolArray, FloatArray
from exolab_search.mcmc.mixture import Mixture
from exolab_search.mcmc.walkers import SYMMETRIES, WalkerSpace

SYMMETRIC, DIFFERENTIAL, INDEPENDENT = 0.06, 0.18, 0.65
"""Rising shares of the steps, by kind. The rest are short steps within the mixture."""
FEWEST_MEMBERS = 250
"""Of the archive, for each component of the mixture."""
LOST = 14.0
"""How far below the median log-posterior a walker counts as caught in a worthless mode."""


class Moves:
    """Proposals that are learnt from an `archive` of earlier walkers, and then stay fixed.

    A walker jumps to an orbit that symmetry makes nearly alike, or by the difference of two in the
    archive (ter Braak & Vrugt 2008), or by a `Mixture` of up to `components`, if the archive is
    large enough. No walker depends on another, so all step at once. emcee takes it as a move,
    and is far faster with it than with its own, which loop over the walkers in Python.
    """

    def __init__(
        self,
        space: WalkerSpace,
        archive: FloatArray,
        random: np.random.Generator,
        components: int = 6,
    ):
        self.space, self.archive, self.random = space, archive, random
        components = min(components, len(archive) // FEWEST_MEMBERS)
        self.mixture = Mixture(space, archive, components, random) if components else None

    def step(self, walkers: FloatArray, ln_posterior: FloatArray) -> BoolArray:
        """Move the walkers and their log-posteriors in place, and tell which have moved."""
        space, random, count = self.space, self.random, len(walkers)
        kinds, ln_ratio = random.random(count), np.zeros(count)
        scales = np.exp(random.uniform(np.log(0.08), np.log(1.2), (count, 1))).clip(max=1)
        pairs = self.archive[random.integers(len(self.archive), size=(2, count))]
        new = space.wrapped(walkers + scales * space.difference(*pairs))
        own = kinds < SYMMETRIC
        new[own] = space.symmetric(walkers[own], random.integers(1, SYMMETRIES, own.sum()))
        if mixture := self.mixture:
            own = (kinds > DIFFERENTIAL) & (kinds <= INDEPENDENT)
            new[own], ln_ratio[own] = mixture.draw(int(own.sum()), random)
            own = kinds > INDEPENDENT
            sizes = np.exp(random.uniform(np.log(0.1), np.log(0.9), own.sum()))
            new[own], ln_ratio[own] = mixture.nudge(walkers[own], sizes, random)
            own = kinds > DIFFERENTIAL
            ln_ratio[own] -= mixture.ln_density(walkers[own])
        ln_new = space.ln_posterior(new)
        taken = ln_new - ln_ratio > ln_posterior - random.standard_exponential(count)
        walkers[taken], ln_posterior[taken] = new[taken], ln_new[taken]
        return np.asarray(taken)

    def propose(self, _: Any, state: Any) -> tuple[Any, BoolArray]:
        """One step, as emcee asks for it."""
        return state, self.step(state.coords, state.log_prob)

    def run_emcee(self, walkers: FloatArray, steps: int, thinning: int = 1) -> tuple[Any, Any]:
        """The chain of emcee (Foreman-Mackey et al. 2013), thinned, and its log-posteriors.

        They are (steps, k, d) and (steps, k), so that the walkers make steps × thinning in all.
        """
        import emcee  # It imports all of scipy.stats, which takes as long as a search.

        ln_posterior = self.space.ln_posterior
        sampler = emcee.EnsembleSampler(*walkers.shape, ln_posterior, moves=self, vectorize=True)
        sampler.run_mcmc(walkers, steps, thin_by=thinning, skip_initial_state_check=True)
        return sampler.get_chain(), sampler.get_log_prob()


def burn_in(
    space: WalkerSpace, walkers: FloatArray, rounds: int, steps: int, random: np.random.Generator
) -> tuple[FloatArray, Moves]:
    """Walkers that have spread over the posterior, and moves that were learnt on the way.

    After each round of `steps`, those that are caught in a worthless mode join the others.
    """
    walkers, ln_posterior, archive = walkers.copy(), space.ln_posterior(walkers), [walkers]
    moves = Moves(space, walkers, random)
    for _ in range(rounds):
        for step in range(steps):
            moves.step(walkers, ln_posterior)
            archive += [walkers.copy()] if step % (steps // 6) == 0 else []
        is_lost = ln_posterior < np.median(ln_posterior) - LOST
        others = random.choice(np.flatnonzero(~is_lost), is_lost.sum())
        walkers[is_lost], ln_posterior[is_lost] = walkers[others], ln_posterior[others]
        moves = Moves(space, np.concatenate(archive[len(archive) // 3 :]), random)
    return walkers, moves
