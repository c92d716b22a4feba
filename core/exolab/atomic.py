"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exolab.errors import NO_ROOM, InputError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write to, which becomes `target` if the block ends without an error."""
    if target.is_dir():
        raise InputError(f"{target} is a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {target}: there is no folder {target.parent}.")
    if target.exists() and not target.is_file():
        yield target  # a pipe or a device, which cannot be replaced
        return
    target = Path(os.path.realpath(target))
    draft = target.with_name(f".exolab-{secrets.token_hex(4)}{target.suffix}")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        # A failed write names no file, and the draft's name means nothing to the user.
        if error.filename == str(draft) or (error.filename is None and error.errno in NO_ROOM):
            error.filename = str(target)
        raise
    finally:
        draft.unlink(missing_ok=True)
