"""Filter expressions, translated to MongoDB queries. They are parsed, and never evaluated."""

import ast
import re
import warnings
from datetime import datetime
from typing import Any

from exolab.database.connection import Document
from exolab.errors import InputError, suggestion
from exolab.records.query.fields import DATES, GROUPS, LISTS, NUMBERS, TEXTS, checked, stored_path
from exolab.records.store.schema import Status
from exolab.records.store.values import storable

MAX_CHARACTERS = 10_000
MAX_DEPTH = 20

_OPERATORS: dict[type[ast.cmpop], str] = {
    ast.Eq: "$eq", ast.Is: "$eq", ast.NotEq: "$ne", ast.IsNot: "$ne", ast.In: "$in",
    ast.NotIn: "$nin", ast.Lt: "$lt", ast.LtE: "$lte", ast.Gt: "$gt", ast.GtE: "$gte",
}  # fmt: skip
_NEGATES = {"$ne": "$eq", "$nin": "$in"}
_MIRRORED = {"$lt": "$gt", "$lte": "$gte", "$gt": "$lt", "$gte": "$lte", "$eq": "$eq"}
_WORDS = {"true": True, "false": False, "null": None, "nan": float("nan"), "inf": float("inf")}
_EXAMPLE = "For example: result.accuracy > 0.9 and 'paper' in tags"


def to_query(expression: str | None) -> Document:
    """The MongoDB query for a filter such as `result.accuracy > 0.9 and 'paper' in tags`.

    An empty filter matches every run. One that cannot be read, names an unknown field or compares
    a field with a value of the wrong type raises InputError.
    """
    if not expression or not expression.strip():
        return {}
    if len(expression) > MAX_CHARACTERS:
        raise InputError(f"The filter is longer than the limit of {MAX_CHARACTERS:,} characters.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"({expression}\n)", mode="eval")
        return _condition(tree.body, 0)
    except InputError:
        raise
    except SyntaxError, ValueError, RecursionError, MemoryError:
        hint = (
            "Compare with ==, not =." if re.search(r"(?<![=!<>])=(?!=)", expression) else _EXAMPLE
        )
        raise InputError(f"Cannot read the filter: {expression:.200}\n{hint}") from None


def _condition(node: ast.expr, depth: int) -> Document:
    if depth > MAX_DEPTH:
        raise InputError(f"The filter is nested deeper than the limit of {MAX_DEPTH} levels.")
    match node:
        case ast.BoolOp(op=operator, values=values):
            joiner = "$and" if isinstance(operator, ast.And) else "$or"
            return {joiner: [_condition(value, depth + 1) for value in values]}
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return {"$nor": [_condition(operand, depth + 1)]}
        case ast.Compare(left=left, ops=operators, comparators=others):
            links = zip([left, *others], operators, others, strict=False)
            chain = [_comparison(a, _OPERATORS[type(op)], b) for a, op, b in links]
            return chain[0] if len(chain) == 1 else {"$and": chain}
    raise InputError(f"'{ast.unparse(node):.80}' is not a comparison. {_EXAMPLE}")


def _comparison(left: ast.expr, operator: str, right: ast.expr) -> Document:
    if operator in _NEGATES:
        return {"$nor": [_comparison(left, _NEGATES[operator], right)]}
    left_field, right_field = _field(left), _field(right)
    if left_field:
        return _test(checked(left_field), operator, right)
    if not right_field:
        _literal(left)
        raise InputError(f"A comparison needs a field on one side. {_EXAMPLE}")
    if operator == "$in":
        return _contains(checked(right_field), _literal(left))
    return _test(checked(right_field), _MIRRORED[operator], left)


def _test(parts: list[str], operator: str, node: ast.expr) -> Document:
    value = _literal(node)
    if operator == "$in":
        if not isinstance(value, list):
            raise InputError(f"'{'.'.join(parts)} in' needs a list, such as [1, 2].")
        value = values = [_typed(parts[0], item) for item in value]
    else:
        value = _typed(parts[0], value)
        values = [value]
        if operator != "$eq" and (value is None or isinstance(value, list | bool)):
            raise InputError(f"{ast.unparse(node):.80} has no order: compare it with == or !=.")
    path = stored_path(parts)
    test: Document = {path: {operator: storable(value)}}
    # MongoDB would let a list pass for any one of its items.
    if parts[0] in GROUPS and not any(item is None or isinstance(item, list) for item in values):
        test[path]["$not"] = {"$type": "array"}
    if parts[0] != "config" or not any(isinstance(item, str) for item in values):
        return test
    # A component equals its name.
    return {"$or": [test, {f"{path}.name": test[path]}]}


def _contains(parts: list[str], value: Any) -> Document:
    """Membership of a list, or a piece of a text."""
    path = stored_path(parts)
    member = {path: {"$eq": storable(value)}}
    if parts[0] in LISTS:
        return {path: {"$eq": _typed(parts[0], value)}}
    if not isinstance(value, str):
        return member
    piece = {"$regex": re.escape(storable(value)).replace("\0", r"\x00")}
    paths = [path, f"{path}.name"] if parts[0] == "config" else [path]
    return {"$or": [member, *({one: {**piece, "$not": {"$type": "array"}}} for one in paths)]}


def _typed(root: str, value: Any) -> Any:
    """The value as the field's type. A comparison that could never be true is refused."""
    if value is None or (root in LISTS and isinstance(value, list)):
        return value
    if root in DATES:
        try:
            return datetime.fromisoformat(value).astimezone()
        except TypeError, ValueError, OverflowError:
            raise InputError(
                f"{root} needs a date in quotes, such as '2027-01-31 18:00'."
            ) from None
    if root in (*NUMBERS, "metrics") and type(value) not in (int, float):
        raise InputError(f"{root} compares with numbers, not with {value!r:.80}.")
    if root in TEXTS + LISTS and not isinstance(value, str):
        raise InputError(f"{root} compares with text in quotes, not with {value!r:.80}.")
    if root == "status":
        if value.upper() not in Status.__members__:
            known = [status.lower() for status in Status]
            raise InputError(f"There is no status '{value}'. {suggestion(value, known)}")
        return value.upper()
    return value


def _field(node: ast.expr) -> list[str] | None:
    match node:
        case ast.Name(id=name) if name.lower() not in _WORDS:
            return [name]
        case ast.Attribute(value=parent, attr=key) if parts := _field(parent):
            return [*parts, key]
        case ast.Subscript(value=parent, slice=ast.Constant(value=str() | int() as index)):
            return [*parts, str(index)] if (parts := _field(parent)) else None
    return None


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=str() | int() | float() | None as value):
            return value
        case ast.Name(id=name) if name.lower() in _WORDS:
            return _WORDS[name.lower()]
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            if not any(isinstance(item, ast.List | ast.Tuple | ast.Set) for item in items):
                return [_literal(item) for item in items]
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            if type(number := _literal(operand)) in (int, float):
                return -number if isinstance(sign, ast.USub) else number
    raise InputError(
        f"'{ast.unparse(node):.80}' is not a value. Compare a field with a number, "
        "text in quotes, true, false, null or a list. Write an odd key as result['my-key']."
    )
