"""Hiding the secrets of the environment and of a config, with the care that each text needs.

A secret such as `moon` or `1234` is also an ordinary word. What people wrote and what a run found
loses such a word only where it stands as a credential. Output and messages lose it everywhere.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from exolab.redaction.clues import (
    HIDDEN,
    STARS,
    is_distinctive,
    is_secret_name,
    is_secret_setting,
    is_sure_name,
    leaves,
    looks_generated,
)
from exolab.redaction.text import hide_credentials, passwords_in_urls

# Replacing a shorter secret wherever it occurs would garble any text.
SHORTEST_SECRET = 4
# A shorter one may be part of a longer word, or the name of a component, by chance.
SHORTEST_UNMISTAKABLE = 12

_FLAGS = ("true", "false", "none", STARS)
_ARMOUR = re.compile(r"-----[A-Z ]+-----")
# Beside a password, these say what it is for.
_PUBLIC_KEYS = ("user", "username", "host", "port", "type", "method", "scheme", "region")


class Redactor:
    """Knows the secrets of the environment and of `config`, and any others that it is given."""

    def __init__(self, config: Any = None, secrets: Iterable[str] = ()) -> None:
        self._given = _spellings([*secrets, *_secrets_in(config)])
        self._by_variable = _environment_secrets()
        self._known = self._given.union(*self._by_variable.values())
        self._all = sorted(self._known, key=len, reverse=True)
        self._distinctive = [secret for secret in self._all if is_distinctive(secret)]
        self._config = config

    def text(self, text: str) -> str:
        """Output, a traceback or a message, without anything that may be a secret."""
        return hide_credentials(_without(text, self._all), self._known)

    def note(self, text: str) -> str:
        """What someone wrote, without what clearly is a secret."""
        return hide_credentials(_without(text, self._distinctive), self._known, in_doubt=False)

    def source(self, file_name: str, text: str) -> str:
        """A Python or YAML file, without the secrets that are written into it."""
        from exolab.redaction.sources import hide_in_source

        options = frozenset(str(name) for name, leaf in leaves(self._config) if leaf == STARS)
        return _without(hide_in_source(file_name, text, options, self._known), self._distinctive)

    def config(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """A config without its secrets, which alone decides whether it can run again."""
        copied = [secret for secret in self._distinctive if len(secret) >= SHORTEST_UNMISTAKABLE]
        whole = set(self._distinctive)

        def hide(text: str) -> str:
            return hide_credentials(_without(text, copied), self._known, in_doubt=False)

        def is_secret(name: object, value: Any) -> bool:
            is_copy = isinstance(value, str) and value in whole and name not in ("name", "task")
            return is_copy or is_secret_setting(name, value)

        return dict(_hidden_in(config, is_secret, hide))

    def result(self, result: Any, vocabulary: Callable[[], str]) -> Any:
        """Plain nested data without its secrets. No number is hidden for its value.

        `vocabulary` gives the run's code and config. A secret that is an ordinary word is hidden
        if the run can have read it, and does not have that word of its own.
        """
        words = [secret for secret in self._all if not is_distinctive(secret)]
        if words and any(word in str(leaf) for _, leaf in leaves(result) for word in words):
            own = vocabulary()
            read = self._given.union(*(s for name, s in self._by_variable.items() if name in own))
            words = [word for word in words if word in read and word.lower() not in own.lower()]

        def is_secret(name: object, value: Any) -> bool:
            # What a run finds under `pass` is a stage of its work, or the outcome of a test.
            if name == "pass" or not is_secret_setting(name, value):
                return False
            texts = (leaf for _, leaf in leaves(value) if isinstance(leaf, str))
            return is_sure_name(name) or any(map(looks_generated, texts))

        return _hidden_in(result, is_secret, lambda text: _without(self.note(text), words))


def redact(text: str) -> str:
    """A message without the environment's secrets, or any that its own wording gives away."""
    return Redactor().text(text)


def redact_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of the config in which each secret is `<hidden>`."""
    return Redactor(config).config(config)


def holds_secrets(stored_config: Mapping[str, Any]) -> bool:
    """Whether a stored config has lost a value to hiding, and so cannot be run again."""
    return any(mark in str(stored_config) for mark in (HIDDEN, repr(STARS)))


def _without(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        if secret not in text:
            continue
        if len(secret) >= SHORTEST_UNMISTAKABLE and is_distinctive(secret):
            text = text.replace(secret, HIDDEN)
        else:
            # An ordinary word is also a part of names, as `moon` is of `moon_radius`.
            letter = r"[^\W_]" if is_distinctive(secret) else r"\w"
            alone = rf"(?:(?<=\\n)|(?<!{letter})(?<!\d\.)){re.escape(secret)}(?!{letter}|\.\d)"
            text = re.sub(alone, HIDDEN, text)
    return text


def _hidden_in(
    value: Any, is_secret: Callable[[object, Any], bool], hide: Callable[[str], str]
) -> Any:
    if isinstance(value, Mapping):
        return {
            # Hidden keys would replace each other, so short ones are never taken for secrets.
            hide(key) if isinstance(key, str) and len(key) >= SHORTEST_UNMISTAKABLE else key: (
                HIDDEN if is_secret(key, item) else _hidden_in(item, is_secret, hide)
            )
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_hidden_in(item, is_secret, hide) for item in value]
    return hide(value) if isinstance(value, str) else value


def _secrets_in(value: Any, name: object = "") -> Iterator[str]:
    if is_secret_setting(name, value):
        for key, leaf in leaves(value):
            if key not in _PUBLIC_KEYS and leaf is not None:
                yield str(leaf)
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from _secrets_in(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _secrets_in(item)
    elif isinstance(value, str) and "://" in value:
        yield from passwords_in_urls(value)


def _environment_secrets() -> dict[str, frozenset[str]]:
    found = {}
    for name, value in os.environ.items():
        # Services name their keys freely, as in ADS_DEV_KEY, but no SORT_KEY looks like this.
        if name.endswith("_KEY") and re.fullmatch(r"(?=.*\d)[\w+/=-]{20,}", value):
            found[name] = _spellings([value])
        elif "://" in value or is_secret_name(name):
            found[name] = _spellings(_secrets_in(value, name))
    return found


def _spellings(secrets: Iterable[str]) -> frozenset[str]:
    """Each secret as it may be printed: quoted, in a URL, line by line or entry by entry."""
    found = set()
    for secret in secrets:
        found |= {secret, repr(secret)[1:-1], json.dumps(secret)[1:-1], *secret.splitlines()}
        found.add(quote(secret, safe="", errors="replace"))
        if secret.startswith("{"):
            with suppress(ValueError):
                found |= _spellings(_secrets_in(json.loads(secret), "password"))
    stripped = (secret.strip() for secret in found if not _ARMOUR.fullmatch(secret))
    return frozenset(s for s in stripped if len(s) >= SHORTEST_SECRET and s.lower() not in _FLAGS)
