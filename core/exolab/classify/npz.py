"""NPZ files, read some rows at a time, so that memory does not grow with their size."""

import math
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from exolab.errors import InputError

MOST_NUMBERS = 64_000_000
"""The most that are held at once, or that next to nothing may expand to."""
# Noise does not compress, so real curves stay far below this.
MOST_NUMBERS_PER_BYTE = 10
_BY_ROWS = "Split it, or save np.ascontiguousarray(flux)."
_LONGEST_HEADER = 10_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, TokenError)


class _Header:
    """NumPy would read a header of any length before it checked that length."""

    def __init__(self, member: IO[bytes]) -> None:
        self._member = member

    def read(self, size: int = -1, /) -> bytes:
        if not 0 <= size <= _LONGEST_HEADER:
            raise ValueError(f"a header claims to have {size:,} bytes.")
        return self._member.read(size)


class StoredArray:
    """An array whose header has been read. `array[start:stop]` reads those rows.

    Read them in order: the checksum is tested at the end, unless something was skipped.
    """

    def __init__(self, member: IO[bytes], length: int, path: Path, name: str) -> None:
        self._member, self._path = member, path
        with _reading(path):
            start = _Header(member)
            is_first_version = np.lib.format.read_magic(start) == (1, 0)
            read_header = (
                np.lib.format.read_array_header_1_0
                if is_first_version
                else np.lib.format.read_array_header_2_0
            )
            self.shape, fortran_order, self.dtype = read_header(start)
            self.size, self._start = math.prod(self.shape), member.tell()
            self.by_columns = fortran_order and len(self.shape) > 1
            if self.dtype.hasobject:
                raise ValueError(f"{name} holds Python objects.")
            if min(self.shape, default=0) < 0 or (
                self._start + self.size * self.dtype.itemsize != length
            ):
                raise ValueError(f"{name} claims the shape {self.shape}, but has {length:,} bytes.")

    def __getitem__(self, rows: slice) -> Any:
        if self.by_columns:
            return self.whole[rows]
        start, stop, _ = rows.indices(self.shape[0])
        width = math.prod(self.shape[1:])
        return self._read(start * width, (stop - start) * width).reshape(-1, *self.shape[1:])

    @cached_property
    def whole(self) -> Any:
        """All of it at once, read on first use."""
        try:
            numbers = self._read(0, self.size)
        except MemoryError:
            raise InputError(
                f"{self._path} is too large for the free memory: {self.size:,} of its numbers are "
                f"not stored row by row. {_BY_ROWS}"
            ) from None
        return numbers.reshape(self.shape, order="F" if self.by_columns else "C")

    def _read(self, first: int, count: int) -> Any:
        numbers = np.empty(count, self.dtype)
        with _reading(self._path):
            position = self._start + first * self.dtype.itemsize
            if self._member.tell() != position:
                self._member.seek(position)
            # In pieces, since a ZIP file makes copies of all that one call reads.
            for piece in np.array_split(numbers, 1 + count // 2**17):
                piece[:] = np.frombuffer(self._member.read(piece.nbytes), self.dtype, piece.size)
        return numbers


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, ValueError) as error:
        raise InputError(f"{path} is not a whole NPZ file of plain arrays: {error}") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None


@contextmanager
def open_arrays(
    path: Path, required: Collection[str], optional: Collection[str]
) -> Iterator[dict[str, StoredArray]]:
    """The named arrays. Their sizes are checked against the limits before any number is read."""
    with ExitStack() as stack:
        with _reading(path):
            archive = stack.enter_context(zipfile.ZipFile(path))
        members = {one.filename.removesuffix(".npy"): one for one in archive.infolist()}
        if missing := " and ".join(name for name in required if name not in members):
            found = ", ".join(members)
            raise InputError(f"{path} lacks the array {missing}. It holds: {found:.300}.")
        arrays = {}
        for name in filter(members.__contains__, (*required, *optional)):
            with _reading(path):
                # The other methods expand without a bound, however little is asked for.
                if members[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError(f"{name} is not compressed as NumPy does it.")
                member = stack.enter_context(archive.open(members[name]))
            arrays[name] = StoredArray(member, members[name].file_size, path, name)
        _check_sizes(path, arrays.values())
        yield arrays


def _check_sizes(path: Path, arrays: Collection[StoredArray]) -> None:
    count, length = sum(array.size for array in arrays), path.stat().st_size
    if count > max(MOST_NUMBERS, MOST_NUMBERS_PER_BYTE * length):
        raise InputError(
            f"{path} is too large: its {length:,} bytes expand to {count:,} numbers. The limit is "
            f"{MOST_NUMBERS:,}, or {MOST_NUMBERS_PER_BYTE} for each byte of the file."
        )
    held = sum(array.size for array in arrays if array.by_columns or len(array.shape) < 2)
    if held > MOST_NUMBERS:
        raise InputError(
            f"{path} is too large: {held:,} of its numbers are not stored row by row, and the "
            f"limit for those is {MOST_NUMBERS:,}. {_BY_ROWS}"
        )
