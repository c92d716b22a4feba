"""How well a regressor does on rows that it has not seen."""

import numpy as np
import pandas as pd

from exolab import FloatArray, Regressor

_SHUFFLES = 3


def errors(predicted: FloatArray, true: FloatArray) -> dict[str, float]:
    """The mean squared and mean absolute error, as `mse` and `mae`, of two (rows,) arrays."""
    return {
        "mse": float(np.mean((predicted - true) ** 2)),
        "mae": float(np.mean(np.abs(predicted - true))),
    }


def shared_top(first: FloatArray, second: FloatArray, count: int) -> int:
    """How many rows are among the highest `count` of both."""
    one, other = (np.argsort(-scores, kind="stable")[:count] for scores in (first, second))
    return len(np.intersect1d(one, other))


def permutation_importance(
    regressor: Regressor, features: pd.DataFrame, true: FloatArray, seed: int
) -> pd.Series[float]:
    """How much the mean squared error grows when a feature is shuffled, largest first."""
    draw = np.random.default_rng(seed)
    order = np.concatenate([draw.permutation(len(true)) for _ in range(_SHUFFLES)])
    repeated = pd.concat([features] * _SHUFFLES, ignore_index=True)
    before = errors(regressor.predict(features), true)["mse"]

    def growth(name: str) -> float:
        shuffled = repeated.assign(**{name: features[name].to_numpy()[order]})
        return errors(regressor.predict(shuffled), np.tile(true, _SHUFFLES))["mse"] - before

    growths = [growth(name) for name in features.columns]
    return pd.Series(growths, index=features.columns).sort_values(ascending=False)


def places_by_star(stars: pd.Series[str], seed: int) -> FloatArray:
    """A random place from 0 to 1 for each row. A star's planets share one, so no cut parts them."""
    star_of_row, _ = pd.factorize(stars)
    sizes = np.bincount(star_of_row)
    order = np.random.default_rng(seed).permutation(len(sizes))
    places = np.empty(len(sizes))
    places[order] = (np.cumsum(sizes[order]) - sizes[order] / 2) / len(stars)
    return places[star_of_row]
