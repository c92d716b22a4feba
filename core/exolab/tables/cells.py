"""What one cell spells: a number, nothing, or the name of a column."""

import re
from contextlib import suppress

import numpy as np

_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--"}
NUMBER = re.compile(r"[-+−]?[\d.,]*\d[\d.,]*([eEdD][-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_COULD_BE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_SPACES = str.maketrans({"−": "-", "\u00a0": "", "\u202f": "", "d": "e", "D": "e"})


def as_number(cell: str, usual_mark: str | None) -> float:
    """The number that a cell spells, or NaN for a missing one. Anything else is a ValueError.

    `usual_mark` is the decimal mark of the table's other numbers, if they show one.
    """
    text = cell.strip()
    if text.lower() in _MISSING:
        return np.nan
    grouping = "." if (own_mark(text) or usual_mark) == "," else ","
    if _COULD_BE_THOUSANDS.fullmatch(text) and grouping in text and usual_mark != ".":
        raise ValueError(
            f"'{text}' could be a fraction or thousands. Save the file with decimal points and "
            "without thousands separators."
        )
    if grouping not in text or re.fullmatch(rf"[-+−]?\d+(\{grouping}\d{{3}})+(\D.*)?", text):
        with suppress(ValueError):
            return float(text.replace(grouping, "").replace(",", ".").translate(_SPACES))
    raise ValueError(f"'{text:.60}' is not a number.")


def own_mark(number: str) -> str | None:
    """The decimal mark of a number that leaves no doubt about it."""
    marks = [character for character in number if character in ".,"]
    if not marks or _COULD_BE_THOUSANDS.fullmatch(number):
        return None
    if marks.count(marks[-1]) > 1:
        return "." if marks[-1] == "," else ","
    return marks[-1]


def column_name(cell: str) -> str:
    """Lower case with underscores, and without a unit: "Flux Err [ppm]" is flux_err."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"[\[(].*", "", cell).lower()))


def is_value(cell: str) -> bool:
    """Whether a cell spells a number, or that one is missing."""
    return cell.strip().lower() in _MISSING or bool(NUMBER.fullmatch(cell.strip()))
