"""A regressor as part of a stored model."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from exolab import Choice, Regressor


@dataclass(frozen=True)
class Learner:
    """A regressor with the choice from which it can be built again."""

    choice: Choice[Regressor]
    regressor: Any

    @classmethod
    def untrained(cls, choice: Choice[Regressor]) -> Self:
        """With a newly built regressor."""
        return cls(choice, choice.build())

    def beyond_training(self, features: pd.DataFrame) -> pd.DataFrame:
        """True for each value outside the training range, if the regressor can tell."""
        tell = getattr(self.regressor, "beyond_training", None)
        return tell(features) if tell else pd.DataFrame(index=features.index, dtype=bool)

    def save(self, folder: Path) -> None:
        """Write `choice.json`, and the regressor's own files under `regressor/`."""
        (folder / "regressor").mkdir(parents=True)
        (folder / "choice.json").write_text(json.dumps(self.choice.dump()))
        self.regressor.save(folder / "regressor")

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote. The regressor's plugin must be installed."""
        stored = cls.untrained(
            Choice.parse("regressor", json.loads((folder / "choice.json").read_text()))
        )
        stored.regressor.load(folder / "regressor")
        return stored
