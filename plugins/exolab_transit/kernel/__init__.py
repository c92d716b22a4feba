"""The compiled numerics: vector types → orbits → occultation → exposures → whole batches."""
