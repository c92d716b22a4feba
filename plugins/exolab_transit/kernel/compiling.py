"""Compiling with numba, into a cache that each user has once."""

import functools
import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast, overload

import numba
from numba.core import caching
from numba.core.dispatcher import Dispatcher

import exolab

_njit: Any = numba.njit
_SHARED_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


@overload
def jit[F: Callable[..., Any]](function: F, /) -> F: ...
@overload
def jit[F: Callable[..., Any]](*, signature: Any = None, **options: Any) -> Callable[[F], F]: ...
def jit[F: Callable[..., Any]](
    function: F | None = None, /, *, signature: Any = None, **options: Any
) -> Any:
    """`numba.njit`, releasing the GIL, dividing as NumPy does, and cached for each user.

    Use it as `@jit` or `@jit(fastmath=True)`. With `signature`, only that one is compiled, on
    import. Other options go to numba.

    numba's own cache misses a change to a function that a kernel calls from another file. Here a
    change to any source file, subfolders included, of the function's top-level package, of this
    one, or of that of a kernel that its module has imported, compiles it again.
    """
    if function is None:
        return functools.partial(jit, signature=signature, **options)
    kernel: Any = _njit(**{**_SHARED_OPTIONS, "nogil": True, **options})(function)
    # Without a folder to write to, each process compiles for itself.
    with suppress(OSError):
        kernel._cache = _Cache(function)  # type: ignore[no-untyped-call]
    if signature is not None:
        kernel.compile(signature)
        kernel.disable_compile()
    return kernel


def inner[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only kernels call. It is cached as a part of them."""
    return cast(F, _njit(**_SHARED_OPTIONS, no_cpython_wrapper=True)(function))


def inline[F: Callable[..., Any]](function: F) -> F:
    """As `inner`, for a function that is copied into each of its callers."""
    compiler = _njit(**_SHARED_OPTIONS, no_cpython_wrapper=True, forceinline=True)
    return cast(F, compiler(function))


def readable(dimensions: int, item: Any = numba.float64) -> Any:
    """For a signature: a contiguous array, which may be read-only."""
    return writable(dimensions, item).copy(readonly=True)


def writable(dimensions: int, item: Any = numba.float64) -> Any:
    """For a signature: a contiguous array that the kernel may write to."""
    return numba.types.Array(item, dimensions, "C")


def _source(function: Any) -> Path:
    """The folder of a function's top-level package, or its file if it is in none."""
    path = Path(function.__code__.co_filename)
    package = getattr(function.__globals__.get("__spec__"), "parent", "")
    return path.parents[package.count(".")] if package else path


@functools.cache
def _digest(source: Path) -> str:
    files = sorted(source.rglob("*.py")) if source.is_dir() else [source]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class _Locator(caching._CacheLocator):
    """Files a kernel under the content of its sources: numba looks at one file's date alone."""

    def __init__(self, function: Any, path: str) -> None:
        imported = [v.py_func for v in function.__globals__.values() if isinstance(v, Dispatcher)]
        digests = {_digest(_source(each)) for each in (function, jit, *imported)}
        self._stamp = hashlib.sha256(
            repr((numba.__version__, sorted(digests))).encode()
        ).hexdigest()
        self._py_file = path
        # numba goes by the file's name, which two subfolders may share.
        self._place = f"{function.__module__}-{function.__code__.co_firstlineno}"

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> _Locator:
        locator = cls(py_func, py_file)
        locator.ensure_cache_path()  # type: ignore[no-untyped-call]
        return locator

    def get_cache_path(self) -> str:
        return str(exolab.cache_folder("kernels") / self._stamp[:16])

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        return self._place


class _Implementation(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


class _Cache(caching.FunctionCache):
    _impl_class = _Implementation

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs only the next start's time
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]
