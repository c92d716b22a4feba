"""Progress bars, shown only on a terminal and never stored with a run's output."""

import os
import sys
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

HIDE_VARIABLE = "EXOLAB_NO_PROGRESS"


class ProgressBars:
    """One bar for each label, for as long as the `with` block lasts."""

    def __init__(self) -> None:
        self._shown = sys.stderr.isatty() and not os.environ.get(HIDE_VARIABLE)
        self._display: Progress | None = None
        self._bars: dict[str, TaskID] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._display is not None:
            self._display.stop()

    def update(self, label: str, done: int, total: int) -> None:
        if not self._shown:
            return
        display = self._display = self._display or _start_display()
        if label not in self._bars:
            self._bars[label] = display.add_task(label, total=total)
        display.update(self._bars[label], completed=done, total=total)


def _start_display() -> Progress:
    from rich import progress
    from rich.console import Console

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(file=sys.__stderr__),
        refresh_per_second=4,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    display.start()
    return display
