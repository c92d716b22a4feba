"""Credentials that a text gives away by their place: in a URL, or after a name."""

import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

from exolab.redaction.clues import (
    HIDDEN,
    is_secret_name,
    is_sure_name,
    looks_generated,
    may_name_a_secret,
)

# The second form is a password with a slash in it, which a port with a path is not.
_USER_INFO = re.compile(
    r"""(?<=://)(?:[^\s/?"']{1,512}|[\w.%+~-]{0,128}:(?!\d+[/?])[^\s@]{1,256})(?=@)"""
)
_PRIVATE_KEY = re.compile(
    r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?:[\s\\]*+[\w+/=]{16,}+)++[\w\s\\+/=]*+"
)
_SCHEME = re.compile(r"\b(Bearer|(?<=: )Basic|(?<=: )Token) ([\w.~+/=-]+)", re.IGNORECASE)
_NAME = re.compile(r"(?<![\w-])[\w-]{2,80}+(?=[\"']?[:= ])")
_VALUE = re.compile(
    r"""["']?(?P<link>(?:: [\w.\[\]| ]{1,60})? = |=(?!=)|: {0,8}| is | )"""
    r"""(?P<value>"[^"\n]*"|'[^'\n]*'|[^\s&"',;]+)"""
)
_STAGE_OF_WORK = re.compile(
    r"\b(?:first|second|third|last|final|next|another|each|this|one|single|\d\w\w|"
    r"low|high|band|forward|backward) pass$",
    re.IGNORECASE,
)
_MORE_WORDS = re.compile(r" +[^\W\d]")
# Code and templates say where a secret comes from, and messages what is wrong with it.
_NO_VALUE = re.compile(
    r"[$<{%*\[(].*|[A-Za-z_][\w.]*[\[(].*|(?:self|os|options|args|config|settings)\.[\w.]+\)*|"
    r"(?:none|null|true|false|str|int|bytes|secretstr|lambda|should|is|no|needs|there|bearer|basic|"
    r"\.\.\.|…)[).:]*",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\$\{?[A-Za-z_]+\}?|\{.*\}|<.*>|%s|%\(\w+\)s|\*+|\.\.\.|…|")


def passwords_in_urls(text: str) -> Iterator[str]:
    """The password of each `scheme://user:password@host`, as written and percent-decoded."""
    for user_info in _USER_INFO.findall(text):
        password = user_info.partition(":")[2]
        if not is_placeholder(password):
            yield from (password, unquote(password))


def hide_credentials(text: str, known: Collection[str] = (), *, in_doubt: bool = True) -> str:
    """`in_doubt` also hides what may as well be an ordinary word, as in `token: moon`."""
    if "://" in text:
        text = _USER_INFO.sub(lambda found: _user_info(found[0], in_doubt), text)
    if not may_name_a_secret(text):
        return text
    text = _PRIVATE_KEY.sub(rf"\1{HIDDEN}", text)

    def after_scheme(found: re.Match[str]) -> str:
        secret = found[2] in known or looks_generated(found[2])
        return f"{found[1]} {HIDDEN}" if secret else found[0]

    text = _SCHEME.sub(after_scheme, text)
    pieces, done = [], 0
    for name in _NAME.finditer(text):
        if name.start() < done or not (may_name_a_secret(name[0]) and is_secret_name(name[0])):
            continue
        if _STAGE_OF_WORK.search(text, max(0, name.start() - 10), name.end()):
            continue
        found = _VALUE.match(text, name.end())
        if found and _gives_a_secret(name[0], found, known, in_doubt):
            pieces += [text[done : found.start("value")], HIDDEN]
            done = found.end()
    return "".join([*pieces, text[done:]])


def is_placeholder(value: str) -> bool:
    """It stands for a secret, or names the variable that holds one."""
    names_one = value.replace("_", "").isalpha() and value.isupper() and is_secret_name(value)
    return names_one or bool(_PLACEHOLDER.fullmatch(value))


def _user_info(user_info: str, in_doubt: bool) -> str:
    user, colon, password = user_info.partition(":")
    value = password if colon else user
    secret = not is_placeholder(value) and (bool(colon) or looks_generated(user))
    return HIDDEN if secret or in_doubt else user_info


def _gives_a_secret(name: str, found: re.Match[str], known: Collection[str], doubt: bool) -> bool:
    link, quoted = found["link"], found["value"][0] in "\"'"
    value = found["value"][1:-1] if quoted else found["value"].rstrip(".)")
    sure = is_sure_name(name) or name.startswith("--")
    ends_there = quoted or link == "=" or not _MORE_WORDS.match(found.string, found.end())
    if value in known and (sure or (ends_there and link != " ")):
        return True
    if is_placeholder(value) or (not quoted and _NO_VALUE.fullmatch(found["value"])):
        return False
    if link in (" ", " is "):
        return sure and (name.startswith("--") or link == " is ") and looks_generated(value)
    if link.endswith(" = ") and not quoted and value.replace(".", "_").isidentifier():
        return sure and looks_generated(value) and not re.search("[._]", value)
    return doubt or looks_generated(value) or (sure and ends_there and value != name)
