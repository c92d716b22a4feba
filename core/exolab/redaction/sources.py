"""Secrets written into a Python or YAML file, found by its structure so that code stays code."""

import ast
import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from exolab.redaction.clues import (
    FEWEST_DIGITS,
    HIDDEN,
    is_secret_name,
    is_secret_setting,
    looks_generated,
    may_name_a_secret,
)
from exolab.redaction.text import hide_credentials, is_placeholder

type Span = tuple[int, int, str]
"""Where a piece of the text starts and ends, and what takes its place."""

_WRAPPERS = ("SecretStr", "SecretBytes", "Secret", "Field", "field", "dict", "dedent")
# In a parser or a language model these are everyday names.
_EVERYDAY_NAMES = ("token", "pass")


@functools.lru_cache(maxsize=256)
def hide_in_source(
    file_name: str, text: str, options: frozenset[str], known: frozenset[str]
) -> str:
    """`options` are names that hold secrets without saying so."""
    if not (options or "://" in text or may_name_a_secret(text)):
        return text
    find = _in_python if file_name.endswith(".py") else _in_yaml
    with suppress(SyntaxError, ValueError, RecursionError):
        return _replaced(text, list(find(text, options, known)))
    return hide_credentials(text, known, in_doubt=False)


def _replaced(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, end, replacement in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            pieces += [text[done:start], replacement]
            done = end
    return "".join([*pieces, text[done:]])


def _in_words(text: str, start: int, end: int, known: frozenset[str]) -> Iterator[Span]:
    """A comment or a piece of text may hold a secret as any other sentence does."""
    hidden = hide_credentials(text[start:end], known, in_doubt=False)
    if hidden != text[start:end]:
        yield start, end, hidden


def _in_comments(text: str, known: frozenset[str]) -> Iterator[Span]:
    for comment in re.finditer(r"(?<!\S)#.*", text):
        yield from _in_words(text, *comment.span(), known)


def _in_python(text: str, options: frozenset[str], known: frozenset[str]) -> Iterator[Span]:
    lines = [*re.finditer(r"[^\r\n]*(?:\r\n?|\n|$)", text)]

    def place(line: int | None, byte: int | None) -> int:
        found = lines[(line or 1) - 1]
        return found.start() + len(found[0].encode()[:byte].decode())

    def span(node: ast.expr) -> tuple[int, int]:
        return place(node.lineno, node.col_offset), place(node.end_lineno, node.end_col_offset)

    for node in ast.walk(ast.parse(text)):
        for name, given in _bindings(node):
            if name in options or is_secret_name(name):
                for constant in _constants(given):
                    if _is_secret_constant(name, constant.value, options, known):
                        yield *span(constant), f'"{HIDDEN}"'
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if hide_credentials(node.value, known, in_doubt=False) != node.value:
                yield from _in_words(text, *span(node), known)
        elif isinstance(node, ast.JoinedStr):
            yield from _in_words(text, *span(node), known)
    yield from _in_comments(text, known)


def _is_secret_constant(
    name: str, value: object, options: frozenset[str], known: frozenset[str]
) -> bool:
    value = value.decode(errors="replace") if isinstance(value, bytes) else value
    if not isinstance(value, str | int | float) or is_placeholder(str(value)) or value == name:
        return False
    if name.lower() in _EVERYDAY_NAMES:
        text = str(value)
        return text in known or (looks_generated(text) and any(map(str.isdigit, text)))
    if not isinstance(value, str) and len(str(value)) < FEWEST_DIGITS:
        return False
    return is_secret_setting("password" if name in options else name, value)


def _bindings(node: ast.AST) -> Iterator[tuple[str, ast.expr | None]]:
    """The names to which a node gives values."""
    match node:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            yield from zip(map(_name_of, targets), values, strict=False)
        case ast.Assign(targets=targets, value=value):
            yield from ((_name_of(target), value) for target in targets)
        case ast.AnnAssign() | ast.NamedExpr():
            yield _name_of(node.target), node.value
        case ast.keyword(arg=str() as name):
            yield name, node.value
        case ast.Dict(keys=keys, values=values):
            yield from zip(map(_name_of, keys), values, strict=True)
        case ast.arguments():
            positional = [one.arg for one in (*node.posonlyargs, *node.args)]
            yield from zip(reversed(positional), reversed(node.defaults), strict=False)
            yield from zip([one.arg for one in node.kwonlyargs], node.kw_defaults, strict=True)
        case ast.Call(func=function, args=[key, default]):
            if _name_of(function) in ("get", "getenv", "setdefault", "putenv"):
                yield _name_of(key), default
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq()], comparators=[right]):
            yield "" if isinstance(left, ast.Constant) else _name_of(left), right


def _name_of(node: ast.expr | None) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Constant(value=str() as name):
            return name
        case ast.Subscript(slice=ast.Constant(value=str() as name)):
            return name
    return ""


def _constants(node: ast.expr | None) -> Iterator[ast.Constant]:
    """Those that are the value or part of it, unlike the index in `tokens[0]`."""
    parts: list[ast.expr] = []
    match node:
        case ast.Constant():
            yield node
        case ast.Tuple() | ast.List() | ast.Set():
            parts = node.elts
        case ast.Dict() | ast.BoolOp():
            parts = node.values
        case ast.IfExp():
            parts = [node.body, node.orelse]
        case ast.BinOp(op=ast.Add(), left=ast.Constant() | ast.BinOp(), right=ast.Constant()):
            parts = [node.left, node.right]
        case ast.Call(func=function) if _name_of(function) in _WRAPPERS:
            every = _name_of(function) == "dict"
            parts = node.args + [k.value for k in node.keywords if every or k.arg == "default"]
    for part in parts:
        yield from _constants(part)


def _in_yaml(text: str, options: frozenset[str], known: frozenset[str]) -> Iterator[Span]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        waiting: list[tuple[str, Any]] = [("", YAML(typ="safe", pure=True).compose(text))]
    except YAMLError as error:
        raise ValueError from error
    seen = set()
    while waiting:
        secret_name, node = waiting.pop()
        if node is None or (secret_name, id(node)) in seen:
            continue
        seen.add((secret_name, id(node)))
        if node.id == "sequence":
            waiting += [(secret_name, item) for item in node.value]
        elif node.id == "mapping":
            waiting += [(secret_name or _secret_key(k, options), item) for k, item in node.value]
        else:
            yield from _in_scalar(text, node, secret_name, known)
    yield from _in_comments(text, known)


def _secret_key(key: Any, options: frozenset[str]) -> str:
    name = str(key.value).rpartition(".")[2] if key.id == "scalar" else ""
    return "password" if name in options else name if is_secret_name(name) else ""


def _in_scalar(text: str, node: Any, secret_name: str, known: frozenset[str]) -> Iterator[Span]:
    start, end = node.start_mark.index, node.end_mark.index
    kind = str(node.tag).rpartition(":")[2]
    value = int(node.value) if kind == "int" and node.value.isdecimal() else node.value
    if kind not in ("bool", "null") and is_secret_setting(secret_name, value):
        anchor = f"&{node.anchor} " if node.anchor else ""
        yield start, start + len(text[start:end].rstrip()), anchor + HIDDEN
    else:
        yield from _in_words(text, start, end, known)
