"""Where exolab keeps its files."""

import os
from pathlib import Path

HOME_VARIABLE = "EXOLAB_HOME"


def anchor_home() -> str:
    """Make a relative `EXOLAB_HOME` absolute, in the environment that child processes inherit.

    This happens as exolab is imported, and for a value that is set later, at its first use.
    """
    home = os.environ.get(HOME_VARIABLE, "")
    if home and not home.startswith("/"):
        home = os.environ[HOME_VARIABLE] = str(Path(home).expanduser().absolute())
    return home


def home_folder(*parts: str) -> Path:
    """The absolute path of a folder under `EXOLAB_HOME`, for what must not be lost.

    `home_folder("a", "b")` is `EXOLAB_HOME/a/b`. It is made if missing, and only its owner can
    enter it. Without the variable, the home is the platform's folder for a user's data.
    """
    import platformdirs

    folder = Path(anchor_home() or platformdirs.user_data_dir("exolab"), *parts)
    if not folder.is_dir():
        for level in reversed([folder, *folder.parents][: len(parts) + 1]):
            level.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def cache_folder(name: str) -> Path:
    """A folder for what can be made again: programs, compiled kernels, downloads.

    It is made if missing, and lies in the user's cache, so every `EXOLAB_HOME` shares it.
    A relative `XDG_CACHE_HOME` is ignored, as the XDG specification asks.
    """
    import platformdirs

    folder = platformdirs.user_cache_path("exolab") / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
