"""Scaling and imputation, learned from training rows alone."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from exolab import BoolArray, FloatArray, InputError

Scaling = Literal["min-max", "log"]
Imputation = Literal["mean", "regression"]

_REGRESSION_ROUNDS = 5
_RIDGE = 1e-3


@dataclass(frozen=True)
class Inputs:
    """Turns a table with unknown values into finite numbers of order one.

    Each array has an entry for each of the k `columns`, and `covariance` is (k, k). A value x, or
    its logarithm, becomes z = (x − offset) / unit. A row's unknown values u then follow from its
    known ones o as the mean of a normal distribution given those: z_u = μ_u + Σ_uo Σ_oo⁻¹ (z_o −
    μ_o).
    """

    columns: NDArray[np.str_]
    lowest: FloatArray
    highest: FloatArray
    """Values are clipped to the training range, since one far beyond it ruins a polynomial."""
    logarithmic: BoolArray
    offset: FloatArray
    unit: FloatArray
    mean: FloatArray
    covariance: FloatArray
    """Of the scaled columns. It is diagonal for mean imputation."""

    @classmethod
    def learn(cls, features: pd.DataFrame, scaling: Scaling, imputation: Imputation) -> Self:
        """Fit to training rows. Columns without any value are dropped.

        "min-max" scales each column to 0 to 1. "log" standardises it, as its logarithm if 99% of
        its values are positive. "regression" imputation estimates μ and Σ in rounds, each from the
        last one's filled table.
        """
        known = features.astype(float).dropna(axis="columns", how="all")
        values = known.to_numpy(copy=True)
        logarithmic = ((known <= 0).sum() <= 0.01 * known.count()).to_numpy() & (scaling == "log")
        values[(values <= 0) & logarithmic] = np.nan
        lowest, highest = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        np.log(values, out=values, where=logarithmic)
        if scaling == "log":
            offset, unit = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        else:
            offset, unit = lowest, highest - lowest
        unit = np.where(highest > lowest, unit, 1.0)
        scaled = (values - offset) / unit
        mean, covariance = np.nanmean(scaled, axis=0), np.eye(len(unit))
        for _ in range(_REGRESSION_ROUNDS if imputation == "regression" else 0):
            filled = _imputed(scaled, mean, covariance)
            mean, covariance = filled.mean(axis=0), np.atleast_2d(np.cov(filled, rowvar=False))
            covariance += np.diag(_RIDGE * np.diag(covariance) + 1e-12)
        columns = np.array(known.columns, dtype=str)
        return cls(columns, lowest, highest, logarithmic, offset, unit, mean, covariance)

    def apply(self, features: pd.DataFrame) -> tuple[FloatArray, BoolArray]:
        """The scaled and imputed values, and which of them were unknown. Both are (rows, k)."""
        if lacking := [name for name in self.columns.tolist() if name not in features]:
            raise InputError(f"The model needs the columns {', '.join(lacking)}.")
        values = np.clip(features[self.columns].to_numpy(float), self.lowest, self.highest)
        np.log(values, out=values, where=self.logarithmic)
        scaled = (values - self.offset) / self.unit
        return _imputed(scaled, self.mean, self.covariance), np.isnan(scaled)

    def beyond_range(self, features: pd.DataFrame) -> pd.DataFrame:
        """True for each value that `apply` moves to the edge of the training range."""
        used = features[self.columns].astype(float)
        return (used < self.lowest) | (used > self.highest)

    def save(self, path: Path) -> None:
        """Write the arrays to an NPZ file."""
        np.savez(path, **{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        with np.load(path) as arrays:
            return cls(**arrays)


def _imputed(scaled: FloatArray, mean: FloatArray, covariance: FloatArray) -> FloatArray:
    """Each row's unknown values by linear regression on its known ones."""
    filled, unknown = scaled.copy(), np.isnan(scaled)
    rows_by_pattern: dict[bytes, list[int]] = {}
    for row, pattern in enumerate(unknown):
        rows_by_pattern.setdefault(pattern.tobytes(), []).append(row)
    for rows in rows_by_pattern.values():
        gaps = unknown[rows[0]]
        known = ~gaps
        slopes = np.linalg.solve(covariance[known][:, known], covariance[known][:, gaps])
        filled[np.ix_(rows, gaps)] = mean[gaps] + (scaled[rows][:, known] - mean[known]) @ slopes
    return filled
