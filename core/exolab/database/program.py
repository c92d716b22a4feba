"""The `mongod` program, installed once for each user."""

import shutil
import subprocess
import sys
from pathlib import Path

from exolab.console import say
from exolab.errors import DatabaseError
from exolab.locations import cache_folder
from exolab.locks import locked

# Data files open only in the series that wrote them, so no mongod on the PATH is ever used.
SERIES = "8.0"
WAY_OUT = "To use another MongoDB server instead, set EXOLAB_MONGO_URI."


def mongod_program() -> Path:
    """Its path in the user's cache. The first call on a machine downloads it."""
    folder = cache_folder("mongodb")
    prefix = folder / SERIES
    program, finished = prefix / "bin" / "mongod", prefix / "installed"
    with locked(folder / "install.lock"):
        if not (finished.exists() and program.exists()):
            _install(prefix)
            finished.touch()
    return program


def _install(prefix: Path) -> None:
    say(f"Installing MongoDB {SERIES} from conda-forge into {prefix}. This happens once.")
    shutil.rmtree(prefix, ignore_errors=True)
    command = [sys.executable, "-P", "-m", "exolab.database.download", str(prefix)]
    outcome = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if outcome.returncode:
        shutil.rmtree(prefix, ignore_errors=True)
        cause = outcome.stdout.strip() or f"the installer ended with status {outcome.returncode}"
        raise DatabaseError(
            f"MongoDB could not be installed: {cause}\n"
            f"Check the network and the free disk space, then try again. {WAY_OUT}"
        )
