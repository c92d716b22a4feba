"""The errors that reach users as one message, without a traceback."""

import difflib
import errno
from collections.abc import Iterable

LISTED_CHOICES = 20
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class ExolabError(Exception):
    """Something outside the user's input went wrong. The command exits with status 1."""

    exit_status = 1


class InputError(ExolabError, ValueError):
    """The input is wrong, and the message says how. The command exits with status 2."""

    exit_status = 2


class DatabaseError(ExolabError):
    """MongoDB cannot be started or reached."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The sentence that follows "unknown `word`": the closest choice, or all of them."""
    known = sorted(choices)
    closest = difflib.get_close_matches(word.lower(), known, n=1)
    if closest:
        return f"Did you mean '{closest[0]}'?"
    if not known:
        return "There are none to choose from."
    more = ", …" if len(known) > LISTED_CHOICES else "."
    return f"Choose from: {', '.join(known[:LISTED_CHOICES])}{more}"
