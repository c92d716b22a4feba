"""What a component may give as a metric's point."""

import math
import operator
from typing import Any

from exolab.interfaces import Direction


def checked_value(name: str, value: Any) -> float:
    """A plain number, from a number or from an array or tensor of any shape that holds one."""
    if type(value) is float or (type(value) is int and abs(value) < 2**63):
        return value
    item = _single_item(name, "value", value)
    try:
        return float(item)
    except OverflowError:
        return math.inf if item > 0 else -math.inf
    except TypeError, ValueError:
        raise TypeError(
            f"the value of the metric '{name}' should be a real number, not {value!r:.80}"
        ) from None


def checked_step(name: str, step: Any) -> int:
    """A plain integer of 64 bits, from an integer or an array or tensor that holds one."""
    if type(step) is not int:
        try:
            step = operator.index(_single_item(name, "step", step))
        except TypeError:
            raise TypeError(
                f"the step of the metric '{name}' should be a whole number, not {step!r:.80}"
            ) from None
    if abs(step) >= 2**63:
        raise ValueError(f"the step of the metric '{name}' does not fit in 64 bits")
    return int(step)


def checked_direction(name: str, best: Direction, earlier: Direction | None) -> Direction:
    """`best`, if it is 'min' or 'max' and agrees with what was declared `earlier`."""
    if best not in ("min", "max"):
        raise ValueError(f"`best` of the metric '{name}' is 'min' or 'max', not {best!r:.80}")
    if earlier not in (None, best):
        raise ValueError(f"`best` of the metric '{name}' was '{earlier}', and is now '{best}'")
    return best


def _single_item(name: str, role: str, value: Any) -> Any:
    shape = getattr(value, "shape", None)
    if shape is None:
        return value
    if math.prod(shape) != 1:
        raise ValueError(
            f"the {role} of the metric '{name}' should be one number, not an array of shape "
            f"{tuple(shape)}. Log its mean, or each number by itself."
        )
    # NumPy would turn a masked value into whatever lies under the mask.
    if type(value).__module__.startswith("numpy.ma") and value.mask.any():
        return math.nan
    if not hasattr(value, "item") or hasattr(value, "iloc"):
        import numpy as np

        value = np.asarray(value)
    return value.item()
