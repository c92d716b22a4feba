"""Which end of a metric is its best, for the few names that leave no doubt."""

import functools
import re
from typing import Literal

_COSTS = (
    "loss|err|error|error rate|squared error|absolute error|mse|mae|rms|rmse|chi2|nll|cost|"
    "cross entropy|perplexity|false alarm rate|false positive rate|fpr|seconds"
)
_MERITS = "accuracy|acc|auc|roc auc|f1|f1 score|r2|recall|specificity|true positive rate|tpr"
# Any other word may turn the meaning around, as in `time_to_error` or `negative_loss`.
_NEUTRAL = (
    "train|training|val|valid|validation|dev|test|eval|holdout|batch|epoch|step|final|"
    r"mean|median|average|avg|total|root|balanced|weighted|binary|categorical|top ?\d+|fold ?\d+"
)
_CLEAR = re.compile(
    rf"(?:(?:{_NEUTRAL}) )*(?:(?P<min>(?:{_COSTS})(?:e?s)?)|{_MERITS})(?: (?:{_NEUTRAL}))*"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|[^\s_./:]")


@functools.lru_cache(maxsize=1024)
def evident_direction(name: str) -> Literal["min", "max"] | None:
    """None unless the name is a well-known measure, with at most words such as `validation`."""
    words = _WORD.findall(re.sub(r"(?<=\w)-(?=\w)", " ", name))
    if clear := _CLEAR.fullmatch(" ".join(words).lower()):
        return "min" if clear["min"] else "max"
    return None
