"""How well a detector did."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from exolab.curves import BoolArray, FloatArray, Truth

_Z_95 = 1.959963984540054
BINNED_BY = ("moon_radius", "noise")
MOST_BINS = 10
FALSE_ALARM_RATES = (0.001, 0.003, 0.01, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)


@dataclass(frozen=True)
class Detections:
    """What a detector said of m test curves, beside the truth. Every array is (m,).

    `detected` is its verdict, and `statistic` grows as a curve favours a moon. `parameters` holds
    the true values by which the rates are binned.
    """

    has_moon: BoolArray
    detected: BoolArray
    statistic: FloatArray
    parameters: dict[str, FloatArray]
    independent: int | None = None
    """How many curves that share no sample the data behind these could make, if it is finite."""

    @classmethod
    def of(
        cls, truths: Sequence[Truth], detected: Any, statistic: Any, independent: int | None = None
    ) -> Self:
        """From the truth about each batch, and the verdicts and statistics of all batches."""
        names = [name for name in BINNED_BY if name in truths[0].parameters]
        return cls(
            np.concatenate([truth.has_moon for truth in truths]),
            np.asarray(detected, dtype=bool),
            np.asarray(statistic, dtype=np.float64),
            {name: np.concatenate([truth.parameters[name] for truth in truths]) for name in names},
            independent,
        )

    def headline(self, rows: Any) -> dict[str, Any]:
        """The count and the three rates of some curves, chosen by a slice or a mask."""
        found = rates(self.has_moon[rows], self.detected[rows])
        return {key: found[key] for key in ("curves", "accuracy", "sensitivity", "specificity")}

    def evaluation(self) -> dict[str, Any]:
        """The result of `classify`: the `rates`, the ROC curve, and the rates in bins."""
        moons, others = self.statistic[self.has_moon], np.sort(self.statistic[~self.has_moon])
        points = [
            {"false_alarm_rate": rate, "sensitivity": sensitivity_at(rate, moons, others)}
            for rate in FALSE_ALARM_RATES
            if rate * len(others) >= 1
        ]
        return {
            **rates(self.has_moon, self.detected, self.independent),
            "sensitivity_at_1_percent": sensitivity_at(0.01, moons, others),
            "roc": {"area": area_under_roc(moons, others), "points": points},
            "binned": {name: self._binned(values) for name, values in self.parameters.items()},
        }

    def _binned(self, values: FloatArray) -> list[dict[str, Any]]:
        """Moonless curves have no moon radius, so those bins have a sensitivity alone."""
        rows = []
        for low, high in _bins(values[np.isfinite(values)]):
            inside = values == low if low == high else (values >= low) & (values < high)
            if inside.any():
                found = self.headline(inside)
                if math.isnan(found["specificity"]):
                    found = {key: found[key] for key in ("curves", "sensitivity")}
                rows.append({"from": low, "to": high, **found})
        return rows


def _bins(values: FloatArray) -> list[tuple[float, float]]:
    """One for each value if there are few, and otherwise about ten with round edges."""
    distinct = np.unique(values).tolist()
    if len(distinct) <= MOST_BINS:
        return [(value, value) for value in distinct]
    rough = (distinct[-1] - distinct[0]) / MOST_BINS
    decade = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * decade for factor in (1, 2, 5, 10) if factor * decade >= rough)
    first, last = math.floor(distinct[0] / step), math.floor(distinct[-1] / step)
    return [(n * step, (n + 1) * step) for n in range(first, last + 1)]


def sensitivity_at(rate: float, moons: FloatArray, sorted_others: FloatArray) -> float:
    """The share of moons above the threshold that the share `rate` of moonless curves exceed.

    `moons` and `sorted_others` are the statistics of the two kinds of curve. The result is NaN
    where there are too few moonless curves to measure so low a rate.
    """
    alarms = int(rate * len(sorted_others) + 1e-9)
    if not alarms or not len(moons):
        return math.nan
    return float(np.mean(moons > sorted_others[-1 - alarms]))


def area_under_roc(moons: FloatArray, sorted_others: FloatArray) -> float:
    """The chance that a curve with a moon has a higher statistic than one without.

    Ties count half. It is the Mann–Whitney U over the number of pairs: 0.5 for a guess, and 1 if
    some threshold parts the two kinds.
    """
    if not len(moons) or not len(sorted_others):
        return math.nan
    below, up_to = (np.searchsorted(sorted_others, moons, side) for side in ("left", "right"))
    return float(np.mean(below + up_to) / 2 / len(sorted_others))


def rates(
    has_moon: BoolArray, detected: BoolArray, independent: int | None = None
) -> dict[str, Any]:
    """Rates as fractions, with their 95% Wilson intervals and the counts behind them.

        sensitivity = TP / (TP + FN)    specificity = TN / (TN + FP)    accuracy = (TP + TN) / m

    Both arrays are (m,). `independent` is as for `wilson_interval`. A rate of no curves is NaN.
    """
    counts = {
        "true_positives": int(np.sum(has_moon & detected)),
        "false_negatives": int(np.sum(has_moon & ~detected)),
        "true_negatives": int(np.sum(~has_moon & ~detected)),
        "false_positives": int(np.sum(~has_moon & detected)),
    }
    trials_of = {
        "accuracy": (counts["true_positives"] + counts["true_negatives"], len(has_moon)),
        "sensitivity": (counts["true_positives"], int(np.sum(has_moon))),
        "specificity": (counts["true_negatives"], int(np.sum(~has_moon))),
    }
    return {
        **{
            name: hits / trials if trials else math.nan
            for name, (hits, trials) in trials_of.items()
        },
        **{
            f"{name}_interval": wilson_interval(*rate, independent)
            for name, rate in trials_of.items()
        },
        "curves": len(has_moon),
        **({"independent_curves": min(independent, len(has_moon))} if independent else {}),
        "counts": counts,
    }


def wilson_interval(hits: float, trials: float, independent: int | None = None) -> list[float]:
    """The 95% interval of a rate p, from n trials that recycle data enough for m independent ones.

    For independent trials it is Wilson's (1927), with z = 1.96:

        (p + z²/2n ± z √(p (1 − p) / n + z²/4n²)) / (1 + z²/n)

    Whatever the detector, averaging over every way to recycle the data leaves a variance of at
    most p (1 − p) / m, as for any U-statistic, and a rare flaw that always causes a false alarm
    reaches that bound. Drawing only n of the ways makes it p (1 − p) (n + m − 1) / (n m), so the
    trials count as n m / (n + m − 1).
    """
    if not trials:
        return [0.0, 1.0]
    if independent:
        weight = independent / (trials + independent - 1)
        hits, trials = weight * hits, weight * trials
    centre = (hits + _Z_95**2 / 2) / (trials + _Z_95**2)
    spread = _Z_95 * math.sqrt(hits * (trials - hits) / trials + _Z_95**2 / 4) / (trials + _Z_95**2)
    return [0.0 if hits == 0 else centre - spread, 1.0 if hits == trials else centre + spread]
