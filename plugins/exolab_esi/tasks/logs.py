"""What the tasks hand to their logger."""

import io
from pathlib import Path

import pandas as pd

import exolab
from exolab import Direction, Model
from exolab.spreadsheet import print_csv


class PrefixedLog:
    """Keeps apart the series of several regressors in one run, and remembers them for plots."""

    def __init__(self, log: exolab.Logger, prefix: str) -> None:
        self._log, self._prefix = log, prefix
        self.series: dict[str, list[float]] = {}

    @property
    def checkpoints(self) -> Path:
        folder = self._log.checkpoints / self._prefix
        folder.mkdir(exist_ok=True)
        return folder

    def metric(
        self, name: str, value: float, step: int | None = None, *, best: Direction | None = None
    ) -> None:
        self.series.setdefault(name, []).append(value)
        self._log.metric(f"{self._prefix}_{name}", value, step, best=best)

    def artifact(self, name: str, content: bytes | Path) -> None:
        self._log.artifact(f"{self._prefix}_{name}", content)

    def model(self, model: Model) -> None:
        self._log.model(model)

    def progress(self, label: str, done: int, total: int) -> None:
        self._log.progress(f"{label} ({self._prefix})", done, total)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """The table without its index, as a file that a spreadsheet opens safely."""
    text = io.StringIO()
    print_csv(text, list(table.columns), table.itertuples(index=False))
    return text.getvalue().encode()
