"""Planets in order of their Earth Similarity Index."""

from collections.abc import Callable
from itertools import compress
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from exolab import BoolArray, FloatArray, InputError
from exolab_esi.catalogue.columns import require_for_formula
from exolab_esi.catalogue.reading import Catalogue
from exolab_esi.catalogue.sources import read_catalogue
from exolab_esi.formula.index import esi
from exolab_esi.formula.intervals import esi_quantiles
from exolab_esi.formula.planets import Planets
from exolab_esi.formula.zone import COOLEST, HOTTEST, habitable_zone, is_beyond_the_fit

_ROWS_AT_ONCE = 200


@runtime_checkable
class GapModel(Protocol):
    """What a ranking needs of a model for planets that lack a radius or a flux."""

    def applies_to(self, planets: Planets) -> BoolArray:
        """(planets,): where anything is known that the model can use."""

    def score(self, planets: Planets) -> FloatArray:
        """(3, planets): the low end of the index's interval, its median and the high end."""

    def is_unfamiliar(self, planets: Planets, high: FloatArray) -> BoolArray:
        """(planets,): where the interval, whose upper end is `high`, could not be checked."""

    def is_beyond_training(self, planets: Planets) -> BoolArray:
        """(planets,): where the score rests on a value outside the training range."""


def rank(catalogue: Catalogue | str | Path, model: GapModel | None = None) -> pd.DataFrame:
    """A row for each planet, best first. Flagged and then unscored ones follow, without a rank.

    Args:
        catalogue: A file, "nasa", "phl", or what `read_catalogue` gave.
        model: `exolab.load` of a run of `esi-gaps`. It scores planets that lack a radius or a flux.

    Returns:
        A DataFrame with these columns:

        - `name`, `star`, `rank`
        - `esi`, and its 90% interval from `esi_low` to `esi_high`
        - `basis`: "measured", "estimated" (a catalogue's guess or a limit), "predicted" (by the
          model) or "unscored"
        - `zone`: as `habitable_zone` gives it
        - `radius`, `flux`: in Earth units; stated or derived, never predicted
        - `flags`: how the row contradicts itself
        - `notes`: what is missing, assumed, disputed or unverified
    """
    if model is not None and not isinstance(model, GapModel):
        raise InputError("model should be `exolab.load(RUN)` of a run of `esi-gaps`.")
    if not isinstance(catalogue, Catalogue):
        catalogue = read_catalogue(catalogue)
    if model is None:
        require_for_formula(catalogue.table)
    planets = Planets.of(catalogue)
    scores = _in_batches(_by_formula, planets, planets.complete)
    unverified = beyond = np.zeros(len(planets), bool)
    if model:
        wanted = ~planets.complete & model.applies_to(planets)
        scores = np.where(wanted, _in_batches(model.score, planets, wanted), scores)
        beyond = wanted & model.is_beyond_training(planets)
        unverified = beyond | (wanted & model.is_unfamiliar(planets, scores[2]))
    doubts = {"beyond the training range": beyond, "interval unverified": unverified}
    return _in_order(_table(planets, scores, doubts), planets.flagged)


def _in_batches(
    score: Callable[[Planets], FloatArray], planets: Planets, wanted: BoolArray
) -> FloatArray:
    """(3, planets): the low end, the score and the high end. NaN for the other planets."""
    scores, rows = np.full((3, len(planets)), np.nan), np.flatnonzero(wanted)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        scores[:, some] = score(planets[some])
    return scores


def _table(planets: Planets, scores: FloatArray, doubts: dict[str, BoolArray]) -> pd.DataFrame:
    labels, (low, index, high) = planets.labels, scores
    is_estimate = labels["radius_is_estimate"] | labels["flux_is_limit"]
    temperature = planets.quantities["star_temperature"].value
    notes = {
        "no radius": ~planets.radius.known,
        "no flux": ~planets.flux.known,
        **doubts,
        "radius not measured": labels["radius_is_estimate"] & ~labels["radius_is_limit"],
        "radius is a limit": labels["radius_is_limit"],
        "flux is a limit": labels["flux_is_limit"],
        "errors assumed": labels["errors_assumed"] & np.isfinite(index),
        f"no zone for a star outside {COOLEST:.0f}–{HOTTEST:.0f} K": is_beyond_the_fit(temperature),
        "disputed planet": labels["controversial"],
    }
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
            "flags": marked_names(planets.contradictions),
            "notes": marked_names(pd.DataFrame(notes)),
        }
    )


def _by_formula(planets: Planets) -> FloatArray:
    index = esi(planets.radius.value, planets.flux.value)
    low, _, high = esi_quantiles(planets.radius.draws(), planets.flux.draws())
    # Near the Earth's values nearly every draw scores lower than the values themselves.
    return np.array([np.minimum(low, index), index, np.maximum(high, index)])


def marked_names(marks: pd.DataFrame) -> list[str]:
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
