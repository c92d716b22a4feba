"""Whether chains can be trusted."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from exolab import FloatArray

AUTOCORRELATION_TIMES = 50
"""How many a chain must span after its burn-in, as emcee advises."""
HIGHEST_R_HAT = 1.05


@dataclass(frozen=True, kw_only=True)
class Convergence:
    """How far an ensemble's chains can be trusted. Each figure is that of the worst parameter.

    A chain of N steps holds N / τ independent samples, τ being its integrated autocorrelation time
    (Goodman & Weare 2010). Walkers that each keep to one mode show in R-hat instead.
    """

    walkers: int
    steps: int
    """Of each walker, without the burn-in."""
    autocorrelation_time: float
    """In steps."""
    r_hat: float
    """Of ranks, over both halves of every walker (Vehtari et al. 2021). 1 when all agree."""

    @classmethod
    def of(cls, chain: FloatArray, thinning: int) -> Self:
        """Of a (steps, walkers, parameters) chain that holds every `thinning`th step."""
        import emcee  # Both take as long to import as a search takes.
        from scipy.stats import rankdata

        ranks = rankdata(np.concatenate(chain), axis=0).reshape(chain.shape)
        chain, half = ndtri(ranks / (ranks[..., 0].size + 1)), len(chain) // 2
        halves = np.concatenate([chain[:half], chain[-half:]], axis=1)
        within = halves.var(axis=0, ddof=1).mean(axis=0)
        r_hat = np.sqrt((half - 1) / half + halves.mean(axis=0).var(axis=0, ddof=1) / within)
        with np.errstate(invalid="ignore"):
            times = emcee.autocorr.integrated_time(chain, tol=0)
        # A walker that never moved has no autocorrelation time.
        time = np.nan_to_num(times, nan=len(chain)).max()
        return cls(
            walkers=chain.shape[1],
            steps=len(chain) * thinning,
            autocorrelation_time=float(max(time, 1) * thinning),
            r_hat=float(r_hat.max()),
        )

    @property
    def effective_samples(self) -> int:
        """How many independent samples all walkers hold together."""
        return round(self.walkers * self.steps / self.autocorrelation_time)

    @property
    def problems(self) -> list[str]:
        """Why the chains have not converged, if they have not."""
        found, spanned = [], self.steps / self.autocorrelation_time
        if spanned < AUTOCORRELATION_TIMES:
            found.append(
                f"The chains span {spanned:.1f} autocorrelation times, and need "
                f"{AUTOCORRELATION_TIMES}. Raise max_steps."
            )
        if self.r_hat > HIGHEST_R_HAT:
            found.append(
                f"The walkers disagree (R-hat is {self.r_hat:.3f}, above {HIGHEST_R_HAT}), so the "
                "intervals and the weights of the aliases may be wrong."
            )
        return found
