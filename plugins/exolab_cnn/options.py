"""How a network is trained. Each network's own options build on these."""

from typing import Annotated

import pydantic

import exolab
from exolab import Choice, Loss

SAMPLES_SCORED_PER_TRAINED_CURVE = 1_300


class TrainingOptions(exolab.Options):
    loss: Choice[Loss] = exolab.choose("error-tv")
    epochs: pydantic.PositiveInt | None = 24
    """The most epochs to train for. null gives one pass through the set."""
    epoch_curves: pydantic.PositiveInt = 6_400
    """The training curves between two validations, or the whole set if that is smaller."""
    batch_size: Annotated[int, pydantic.Field(ge=2)] = 32
    learning_rate: pydantic.PositiveFloat = 0.002
    """Of Adamax."""
    anneal: bool = False
    """Lower the rate along a cosine from the first epoch to the last, not on plateaus."""
    slow_down_after: pydantic.PositiveInt = 10
    """Without `anneal`, the rate falls tenfold after so many epochs with no better validation."""
    stop_after: pydantic.PositiveInt = 20
    """After this many, training stops."""

    def scoring_batch(self, length: int) -> int:
        """Few enough curves that their activations stay in the processor's cache."""
        return max(1, self.batch_size * SAMPLES_SCORED_PER_TRAINED_CURVE // length)
