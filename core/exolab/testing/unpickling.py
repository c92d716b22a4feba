"""Whether code unpickles, judged by what it does: files show too little.

A pickle may be compressed or wrapped in any way, while torch's `weights_only` reads pickle's format
with a parser of its own, which calls nothing that the file names.
"""

import functools
import pickle
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_PICKLE = "what it loads is a pickle"
# By module and qualified name, so that none has to be imported.
_UNSAFE_FUNCTIONS = {
    ("pickle", "_Unpickler.load"): _PICKLE,
    ("torch.jit._serialization", "load"): "what it loads is a TorchScript program",
}
_watchers: list[list[str]] = []


@contextmanager
def watching_for_pickles() -> Iterator[list[str]]:
    """A list that gains a sentence whenever the block, or a thread that it starts, unpickles."""
    _add_audit_hook()
    earlier = sys.getprofile(), threading.getprofile()
    _watchers.append([])
    threading.setprofile(_on_call)
    sys.setprofile(_on_call)
    try:
        yield _watchers[-1]
    finally:
        sys.setprofile(earlier[0])
        threading.setprofile(earlier[1])
        _watchers.pop()


def _note(hazard: str) -> None:
    for hazards in _watchers:
        hazards.append(hazard)


@functools.cache
def _add_audit_hook() -> None:
    """It also sees unpickling from compiled code. A hook cannot be removed, so there is one."""
    sys.addaudithook(lambda event, _: _note(_PICKLE) if event == "pickle.find_class" else None)


def _on_call(frame: FrameType, event: str, function: Any) -> None:
    """A pickle of plain lists and numbers names no class, but a forged one in its place could."""
    if event == "c_call":
        is_method = issubclass(type(getattr(function, "__self__", None)), pickle.Unpickler)
        if is_method or function is pickle.load or function is pickle.loads:
            _note(_PICKLE)
    elif event == "call":
        module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_qualname
        if hazard := _UNSAFE_FUNCTIONS.get((module, name)):
            _note(hazard)
        elif name == "read_array" and frame.f_locals.get("allow_pickle"):
            _note("with allow_pickle it would also take a file that is a pickle")
