"""Noticing when a component has saved a checkpoint, by whatever means it writes files."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

# Looking at every file for every point would slow a run that keeps thousands of checkpoints.
WATCHED_ENTRIES = 16
_DRAFT_ENDINGS = (".tmp", ".part")

type Stamps = dict[Path, tuple[int, int]]
"""The time of the last change in nanoseconds, and the size, by path."""


class CheckpointWatch:
    """Hidden files and drafts are no checkpoints."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files, self._folders = self._scan()

    @property
    def is_empty(self) -> bool:
        return not self._files

    @property
    def state(self) -> str:
        """Equal in any process for as long as no checkpoint is saved."""
        stamps = [(path.name, *stamp) for path, stamp in self._files.items()]
        return hashlib.sha256(repr(sorted(stamps)).encode()).hexdigest()[:16]

    def has_changed(self) -> bool:
        """Whether a checkpoint was saved since the last call."""
        known = self._files | self._folders
        if all(_stamp(path) == stamp for path, stamp in known.items()):
            return False
        files, folders = self._scan()
        changed = files != self._files
        self._files, self._folders = _backdated(files, known), _backdated(folders, known)
        return changed

    def _scan(self) -> tuple[Stamps, Stamps]:
        files, folders = [], []
        for parent, inner, names in self._folder.walk():
            inner[:] = filter(_counts, inner)
            folders += [parent / name for name in inner]
            files += [parent / name for name in filter(_counts, names)]
        return _newest(files), _newest(folders) | {self._folder: _stamp(self._folder)}


def _counts(name: str) -> bool:
    return not (name.startswith(".") or name.endswith(_DRAFT_ENDINGS))


def _stamp(path: Path) -> tuple[int, int]:
    try:
        found = path.stat()
    except OSError:
        return 0, 0
    return found.st_mtime_ns, found.st_size


def _newest(paths: list[Path]) -> Stamps:
    stamped = sorted((_stamp(path), path) for path in paths)
    return {path: stamp for stamp, path in stamped[-WATCHED_ENTRIES:]}


def _backdated(stamps: Stamps, known: Stamps) -> Stamps:
    """File times tick in milliseconds or slower. Set back by 1 ns, they show the next write."""
    for path, stamp in stamps.items():
        if known.get(path) != stamp:
            with suppress(OSError):
                os.utime(path, ns=(stamp[0], stamp[0] - 1))
            stamps[path] = _stamp(path)
    return stamps
