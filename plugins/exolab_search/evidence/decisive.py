"""The evidence of a moon that is beyond doubt, whose posterior is too narrow for the scan."""

import numpy as np
from scipy.special import logsumexp

from exolab import FloatArray
from exolab_search.mcmc.moves import burn_in
from exolab_search.mcmc.walkers import SYMMETRIES, WalkerSpace

LAPLACE_ERROR, SAMPLED_ERROR = 4.0, 1.0
"""Of the two estimates. Both miss some of the posterior's curved tails, and so lie low."""
DRAWS = 4000


def laplace_evidence(space: WalkerSpace, modes: FloatArray) -> float:
    """ln ∫ L p, from a Gaussian at each of the points `modes`.

    With the posterior's covariance Σ there, one holds L p √det(2π Σ). The heaviest stands for its
    symmetric images too, as far as they fit.
    """
    centres, roots = space.gaussians(modes)
    ln_volumes = np.linalg.slogdet(np.sqrt(2 * np.pi) * roots).logabsdet
    images = space.symmetric(np.repeat(centres, SYMMETRIES, 0), np.arange(SYMMETRIES * len(modes)))
    ln_peaks = logsumexp(space.ln_posterior(images).reshape(len(modes), -1), axis=1)
    return float(np.max(ln_peaks + ln_volumes))


def sampled_evidence(space: WalkerSpace, modes: FloatArray, random: np.random.Generator) -> float:
    """ln ∫ L p, as the mean of L p / q over draws from a mixture q that follows a short MCMC."""
    _, moves = burn_in(space, space.around(modes, 192, random), 6, 12, random)
    assert moves.mixture
    draws, ln_density = moves.mixture.draw(DRAWS, random)
    return float(logsumexp(space.ln_posterior(draws) - ln_density) - np.log(DRAWS))
