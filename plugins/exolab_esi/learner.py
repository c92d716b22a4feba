"""A regressor as part of a stored model."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from exolab import Choice, Regressor


@dataclass(frozen=True)
class Learner:
    """A regressor with the choice from which it can be built again."""

    choice: Choice[Regressor]
    regressor: Any

    @classmethod
    def untrained(cls, choice: Choice[Regressor]) -> Self:
        return cls(choice, choice.build())

    def save(self, folder: Path) -> None:
        (folder / "regressor").mkdir(parents=True)
        (folder / "choice.json").write_text(json.dumps(self.choice.dump()))
        self.regressor.save(folder / "regressor")

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = cls.untrained(
            Choice.parse("regressor", json.loads((folder / "choice.json").read_text()))
        )
        stored.regressor.load(folder / "regressor")
        return stored
