"""What marks a secret: the name that it goes by, and its own look."""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import Any

HIDDEN = "<hidden>"
# What pydantic writes for a SecretStr.
STARS = "*" * 10
# Fewer digits under a name such as `token` or `pass` are a count or an index.
FEWEST_DIGITS = 4

_KEYS = "api|access|secret|private|account|auth|client|encryption|licen[sc]e|master|signing|ssh"
_ACCOUNTS = "db|user|admin|root|mongo|mysql|pg|postgres|redis|smtp|mail|email|ftp|proxy|ssh|login"
_ISSUED = "api|access|auth|bearer|refresh|session|client"
_NOT_ISSUED = "pad|mask|cls|sep|bos|eos|unk|oov|start|end|stop|first|last|next|max|min|num|n|per"
_SUFFIX = r"(?:_?\d+|_hash|_base|_b64|_base64|_json|_value)?$"
_SURE_NAME = re.compile(
    rf"(?:pass_?(?:word|phrase)s?|passwd|passcode|pwd|_pw|(?:{_KEYS})_?keys?(?:_?id)?|"
    rf"(?:^|_)(?:{_ACCOUNTS})_?pass|(?:{_ISSUED})_?(?:token|secret)s?){_SUFFIX}"
)
_LIKELY_NAME = re.compile(
    rf"(?:secrets?|credentials?|(?:^|_)(?:creds|auth|authorization)|token){_SUFFIX}|^pass$"
)
_INNOCENT_NAME = re.compile(rf"(?:^|_)(?:{_NOT_ISSUED})_token{_SUFFIX}|^(?:old|new)?pwd$")
_HINTS = ("pass", "pw", "secret", "token", "cred", "key", "auth", "bearer")
_NUMBER = re.compile(r"[-+]?[\d.]+(?:e[-+]?\d+)?", re.IGNORECASE)
_WORDS = re.compile(r"[^\W\d]*(?:[-./' ]+[^\W\d]*)*+[!?]?")


def may_name_a_secret(text: str) -> bool:
    """A quick look, which spares most texts the patterns."""
    lowered = text.lower()
    return any(hint in lowered for hint in _HINTS)


@functools.lru_cache(maxsize=4096)
def _words_of(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-. ]", "_", name[-60:]).lower()


@functools.lru_cache(maxsize=4096)
def is_sure_name(name: object) -> bool:
    """A name with no other meaning, such as `db_pwd`. A `token` or a `secret` may have one."""
    words = _words_of(str(name))
    return bool(_SURE_NAME.search(words)) and not _INNOCENT_NAME.search(words)


@functools.lru_cache(maxsize=4096)
def is_secret_name(name: object) -> bool:
    """Whether its last words name a secret, as in `db_pwd` or `HF_TOKEN`, but not `sort_key`."""
    words = _words_of(str(name))
    if _INNOCENT_NAME.search(words):
        return name == "pwd"
    return bool(_SURE_NAME.search(words) or _LIKELY_NAME.search(words))


def is_secret_setting(name: object, value: Any) -> bool:
    """Whether an option or a constant of this name holds a secret, at any depth."""
    return is_secret_name(name) and any(_is_secret_leaf(name, leaf) for _, leaf in leaves(value))


def _is_secret_leaf(name: object, leaf: Any) -> bool:
    if isinstance(leaf, bool) or not leaf:
        return False
    if name == "pwd" and str(leaf).startswith("/"):
        return False
    if isinstance(leaf, int | float) and not (is_sure_name(name) or "secret" in str(name).lower()):
        return isinstance(leaf, int) and len(str(leaf)) >= FEWEST_DIGITS
    return True


def leaves(value: Any, name: object = "") -> Iterator[tuple[object, Any]]:
    """The single values in nested data, each with its nearest key."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from leaves(item, key)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, name)
    else:
        yield name, value


def is_distinctive(text: str) -> bool:
    """Unlike `moon` or `1234`, it will not turn up in a text by chance."""
    if _NUMBER.fullmatch(text):
        return sum(map(str.isdigit, text)) >= 12
    if len(text) >= 16:
        return True
    odd_case = len(re.findall("[a-z][A-Z]", text)) > 1
    return len(text) >= 6 and (odd_case or not _WORDS.fullmatch(text))


def looks_generated(text: str) -> bool:
    """One distinctive word, and no phrase."""
    return is_distinctive(text) and " " not in text
