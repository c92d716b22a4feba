"""What a process does around each task that it executes."""

import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager

from exolab.recording.code import note_loaded_code


@contextmanager
def around_a_task() -> Iterator[None]:
    """Return to the working folder, which a task may leave, and note the modules that it loaded."""
    with chdir(os.curdir):
        try:
            yield
        finally:
            note_loaded_code()
