"""Room on the private server's disk.

MongoDB ends when a write fails, and needs room even to start and to delete. So a file holds some
back, for the end of a run and for getting out of a full disk.
"""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from exolab.locks import locked, try_lock

RESERVE_BYTES = 40_000_000
WORKING_BYTES = 4_000_000
TIGHT_BYTES = 1_000_000_000


class Room:
    """The free bytes on the disk of `folder`, and the reserve file in it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._reserve, self._lock = folder / "reserve", folder / "reserve.lock"

    @property
    def free(self) -> int:
        return shutil.disk_usage(self._folder).free

    @property
    def is_tight(self) -> bool:
        """So little is free that a large write could be among the last that fit."""
        return self.free < TIGHT_BYTES

    def balance(self, wanted: int = WORKING_BYTES) -> None:
        """Fill the reserve, or spend up to half of it, so that `wanted` bytes are free."""
        with suppress(OSError):
            disk = shutil.disk_usage(self._folder)
            held = self._reserve.stat().st_size if self._reserve.exists() else 0
            full = min(RESERVE_BYTES, disk.total // 3)
            size = min(full, max(disk.free + held - wanted, min(held, full // 2)))
            if size != held:
                with self._lock.open("w") as lock:
                    if try_lock(lock):
                        self._resize(held, size)

    def require(self, size: int) -> None:
        """Raise OSError unless `size` bytes fit, first into the journal and then into the data."""
        self.balance(2 * size + WORKING_BYTES)
        if self.free < 2 * size + WORKING_BYTES // 4:
            raise OSError(
                errno.ENOSPC,
                f"The disk of {self._folder} is full. Free {(2 * size + WORKING_BYTES) / 1e6:.0f} "
                "MB there, for example with `exolab runs delete`.",
            )

    @contextmanager
    def whole_reserve(self) -> Iterator[None]:
        """For work that ends with no less room than it began with."""
        try:
            with locked(self._lock):
                self._reserve.unlink(missing_ok=True)
                yield
        finally:
            self.balance()

    def _resize(self, held: int, size: int) -> None:
        with self._reserve.open("ab") as file:
            if size < held:
                file.truncate(size)
            elif hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), held, size - held)
            else:
                file.write(bytes(size - held))
