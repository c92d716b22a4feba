"""The one place where stored data is brought to today's format, as it is read.

To change the format, raise `FORMAT` and add a step to `MIGRATIONS` for each kind of data that
changes. A stored run is rewritten only when it is executed or imported, so queries meet the
fields of every format.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from exolab.database.connection import Document
from exolab.errors import ExolabError, InputError
from exolab.records.store.schema import FORMAT

Kind = Literal["run", "model", "archive"]
Step = Callable[[Document, Path | None], Document]

MIGRATIONS: dict[tuple[Kind, int], Step] = {}
"""The step from a format to the next. It may rewrite the files in the folder that it is given."""


def up_to_date(
    kind: Kind, document: Document, subject: str, folder: Path | None = None
) -> Document:
    """A run's document, or the header of a model or archive, in today's format.

    If it is in that format already, the very same object comes back.
    `subject` begins an error's message, and `folder` holds the files that belong to a header.
    """
    # What plain Sacred stored carries no number, and is laid out as the first format is.
    stored = document.get("exolab_format", 1)
    if stored == FORMAT:
        return document
    error = InputError if kind == "archive" else ExolabError
    if not isinstance(stored, int) or stored < 1:
        raise error(f"{subject} has no known format: {stored!r:.40}.")
    if stored > FORMAT:
        raise error(f"{subject} was stored by a newer exolab. Upgrade.")
    for earlier in range(stored, FORMAT):
        if step := MIGRATIONS.get((kind, earlier)):
            document = step(document, folder)
    return {**document, "exolab_format": FORMAT}
