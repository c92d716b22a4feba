"""Opening ZIP files only if they expand to a reasonable size."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exolab.errors import InputError

MAX_EXPANSION = 100
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError)
"""What reading a damaged or foreign file raises."""
_ENCRYPTED = 1


@contextmanager
def open_zip(path: Path, subject: str, always_allowed: int) -> Iterator[zipfile.ZipFile]:
    """`always_allowed` is the size in bytes up to which any ratio of compression passes."""
    with zipfile.ZipFile(path) as archive:
        check_expansion(path, _size_of(archive), subject, always_allowed)
        for entry in archive.infolist():
            # With any other method, zipfile expands a block whole, whatever size was declared.
            plain = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if not plain or entry.flag_bits & _ENCRYPTED:
                raise zipfile.BadZipFile(f"{entry.filename} is neither stored nor deflated")
        yield archive


def expanded_size(path: Path) -> int:
    """In bytes. A file that is no ZIP file counts as it is."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _size_of(archive)
    except zipfile.BadZipFile:
        return path.stat().st_size


def check_expansion(path: Path, expanded: int, subject: str, always_allowed: int) -> None:
    """Refuse a file that would grow to `expanded` bytes, if that is past both limits."""
    if expanded > max(always_allowed, MAX_EXPANSION * path.stat().st_size):
        raise InputError(
            f"{subject} expands to {expanded / 1e6:,.0f} MB. The limit is "
            f"{always_allowed / 1e6:,.0f} MB, or {MAX_EXPANSION} times the file's size. "
            "If you trust it, pack it again without compression."
        )


def _size_of(archive: zipfile.ZipFile) -> int:
    return sum(entry.file_size for entry in archive.infolist())
