"""Planets in order of their Earth Similarity Index."""

from collections.abc import Callable
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from exolab import BoolArray, FloatArray
from exolab_esi.catalogue import Catalogue
from exolab_esi.columns import require_for_formula
from exolab_esi.formula import esi, habitable_zone
from exolab_esi.planets import Planets
from exolab_esi.sources import read_catalogue
from exolab_esi.uncertain import esi_quantiles

if TYPE_CHECKING:
    from exolab_esi.predictor import Predictor

_ROWS_AT_ONCE = 200


def rank(catalogue: Catalogue | str | Path, model: Predictor | None = None) -> pd.DataFrame:
    """A row for each planet, best first. Flagged and then unscored ones follow, without a rank.

    `model` comes from a run of `esi-gaps`, and scores the planets that lack a radius or a flux.
    """
    if not isinstance(catalogue, Catalogue):
        catalogue = read_catalogue(catalogue)
    if model is None:
        require_for_formula(catalogue.table)
    planets = Planets.of(catalogue)
    scores = _in_batches(_by_formula, planets, planets.complete)
    unverified = np.zeros(len(planets), bool)
    if model:
        wanted = ~planets.complete & model.applies_to(planets)
        scores = np.where(wanted, _in_batches(model.score, planets, wanted), scores)
        unverified = wanted & model.is_unfamiliar(planets, scores[2])
    return _in_order(_table(planets, scores, unverified), planets.flagged)


def _in_batches(
    score: Callable[[Planets], FloatArray], planets: Planets, wanted: BoolArray
) -> FloatArray:
    """(3, planets): the low end, the score and the high end. NaN for the other planets."""
    scores, rows = np.full((3, len(planets)), np.nan), np.flatnonzero(wanted)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        scores[:, some] = score(planets[some])
    return scores


def _table(planets: Planets, scores: FloatArray, unverified: BoolArray) -> pd.DataFrame:
    labels, (low, index, high) = planets.labels, scores
    is_estimate = labels["radius_is_estimate"] | labels["flux_is_limit"]
    notes = {
        "no radius": ~planets.radius.known,
        "no flux": ~planets.flux.known,
        "interval unverified": unverified,
        "radius not measured": labels["radius_is_estimate"] & ~labels["radius_is_limit"],
        "radius is a limit": labels["radius_is_limit"],
        "flux is a limit": labels["flux_is_limit"],
        "errors assumed": labels["errors_assumed"] & np.isfinite(index),
        "disputed planet": labels["controversial"],
    }
    temperature = planets.quantities["star_temperature"].value
    return pd.DataFrame(
        {
            "name": labels["name"],
            "esi": index,
            "esi_low": low,
            "esi_high": high,
            "basis": np.select(
                [np.isnan(index), ~planets.complete, is_estimate],
                ["unscored", "predicted", "estimated"],
                "measured",
            ),
            "zone": habitable_zone(planets.flux.value, temperature, planets.eccentricity),
            "radius": planets.radius.value,
            "flux": planets.flux.value,
            "star": labels["star"],
            "flags": _listed(planets.contradictions),
            "notes": _listed(pd.DataFrame(notes)),
        }
    )


def _by_formula(planets: Planets) -> FloatArray:
    index = esi(planets.radius.value, planets.flux.value)
    low, _, high = esi_quantiles(planets.radius.draws(), planets.flux.draws())
    # Near the Earth's values nearly every draw scores lower than the values themselves.
    return np.array([np.minimum(low, index), index, np.maximum(high, index)])


def _listed(marks: pd.DataFrame) -> list[str]:
    """For each row, the names of the columns that are true."""
    names = list(marks.columns)
    return [", ".join(compress(names, row)) for row in marks.to_numpy().tolist()]


def _in_order(table: pd.DataFrame, flagged: BoolArray) -> pd.DataFrame:
    unscored = table["esi"].isna().to_numpy()
    table = table.iloc[np.lexsort([-table["esi"].to_numpy(), flagged, unscored])].reset_index(
        drop=True
    )
    ranks = pd.Series(range(1, np.sum(~flagged & ~unscored) + 1), dtype="Int64")
    table.insert(5, "rank", ranks.reindex(table.index))
    return table


def as_rows(ranking: pd.DataFrame) -> list[list[Any]]:
    """Plain values, with None for what is unknown."""
    rows: list[list[Any]] = ranking.astype(object).where(ranking.notna(), None).to_numpy().tolist()
    return rows
