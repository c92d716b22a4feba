"""The posterior of a moon, stored with a run."""

import io
from typing import Any

import numpy as np

import exolab
from exolab import plots
from exolab_search import Posterior
from exolab_transit import PARAMETER_NAMES


def store_posterior(sampled: Posterior, log: exolab.Logger) -> dict[str, Any]:
    """Store the samples and the corner plot, and return what belongs in the result."""
    samples = io.BytesIO()
    columns: dict[str, Any] = dict(zip(PARAMETER_NAMES, sampled.samples.T, strict=True))
    np.savez_compressed(samples, **columns)
    log.artifact("posterior.npz", samples.getvalue())
    log.artifact("corner.png", plots.png(sampled.figure()))
    return sampled.summary()
