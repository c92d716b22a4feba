"""A database that lasts for one benchmark, so that the user's history stays as it is."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exolab.database.private import PrivateServer


@contextmanager
def scratch_home() -> Iterator[Path]:
    """An empty folder, which is EXOLAB_HOME for this process and its children from now on."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EXOLAB_HOME"] = folder
        os.environ.pop("EXOLAB_MONGO_URI", None)
        server = PrivateServer()
        try:
            yield Path(folder)
        finally:
            server.stop()
