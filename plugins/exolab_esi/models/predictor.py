"""Scores for planets that lack a radius or a flux: learned distributions through the formula."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from exolab import BoolArray, FloatArray
from exolab_esi.catalogue.uncertain import LEVELS
from exolab_esi.formula.intervals import esi_quantiles
from exolab_esi.formula.planets import Planets
from exolab_esi.models.learner import Learner
from exolab_esi.ranking.table import as_rows, rank

TARGETS = ("radius", "flux")
CLUES = (
    "radius", "flux", "mass", "semi_major_axis", "period",
    "star_mass", "star_luminosity", "star_temperature", "star_radius",
)  # fmt: skip
_WELL_TESTED_BELOW = 0.6
"""Few planets with a measured mass and radius score higher."""
_TESTED_WITH = {"radius": ["mass"], "flux": ["semi_major_axis", "star_mass"]}


def clues(planets: Planets, hidden: Collection[str] = ()) -> pd.DataFrame:
    """(planets, 10): the `CLUES` that were measured, and `mass_error`, that of ln M.

    The `hidden` ones are NaN. So are a catalogue's own estimates, which would leak what they were
    made from.
    """
    labels = planets.labels
    table = pd.DataFrame({name: planets.quantities[name].value for name in CLUES})
    table.loc[labels["radius_is_estimate"].to_numpy(), "radius"] = np.nan
    table.loc[~labels["mass_is_measured"].to_numpy(), "mass"] = np.nan
    table[list(hidden)] = np.nan
    has_error = labels["mass_has_error"].to_numpy() & table["mass"].notna()
    return table.assign(mass_error=np.where(has_error, planets.quantities["mass"].up, np.nan))


@dataclass(frozen=True)
class Predictor:
    """The model that `esi-gaps` stores, which `rank` and `exolab esi --model` take.

    It draws a lacking radius or flux from a learned distribution, and a known one from its error
    bar. The draws go through the formula, and the interval is then stretched about its median so
    that it held for 90% of the calibration planets.
    """

    learners: dict[str, Learner]
    """One for the logarithm of each of `TARGETS`."""
    stretches: dict[str, float]
    """The conformal factor on the interval, by what is unknown: "radius", "flux" or "both"."""
    familiar_methods: dict[str, list[str]]
    """For each target, the discovery methods that are common among its training planets."""

    def applies_to(self, planets: Planets) -> BoolArray:
        """(planets,): where at least one clue is known."""
        return clues(planets).notna().any(axis="columns").to_numpy()

    def score(self, planets: Planets) -> FloatArray:
        """(3, planets): the low end, the median and the high end."""
        table = clues(planets)
        radius, flux = (self._draws(name, planets, table) for name in TARGETS)
        unknown = np.select([planets.flux.known, planets.radius.known], TARGETS, "both")
        stretch = np.array([self.stretches[one] for one in unknown])
        return stretched(esi_quantiles(radius, flux), stretch)

    def is_unfamiliar(self, planets: Planets, high: FloatArray) -> BoolArray:
        """Where too few planets like this one were there to check the interval."""
        unfamiliar, table = high > _WELL_TESTED_BELOW, clues(planets)
        for name, methods in self.familiar_methods.items():
            strange = table[_TESTED_WITH[name]].isna().any(axis="columns").to_numpy()
            strange = strange | ~planets.labels["method"].isin(methods).to_numpy()
            unfamiliar |= strange & ~planets.quantities[name].known
        return unfamiliar

    def is_beyond_training(self, planets: Planets) -> BoolArray:
        """(planets,): where a lacking value is learned from one outside the training range."""
        table, beyond = clues(planets), np.zeros(len(planets), bool)
        for name, learner in self.learners.items():
            outside = learner.beyond_training(table).any(axis="columns").to_numpy()
            beyond |= outside & ~planets.quantities[name].known
        return beyond

    def learned_draws(self, name: str, table: pd.DataFrame) -> FloatArray:
        """(planets, draws): the radius's or flux's quantiles in Earth units, from `clues`."""
        logarithms: FloatArray = self.learners[name].regressor.quantiles(table, LEVELS)
        return np.exp(logarithms)

    def _draws(self, name: str, planets: Planets, table: pd.DataFrame) -> FloatArray:
        draws, lacking = planets.quantities[name].draws(), ~planets.quantities[name].known
        if lacking.any():
            draws[lacking] = self._blurred(name, planets[lacking], table[lacking])
        return draws

    def _blurred(self, name: str, planets: Planets, table: pd.DataFrame) -> FloatArray:
        """The learned distribution, widened by how far each clue's error moves its median."""
        predict = self.learners[name].regressor.predict
        median, variance = predict(table), np.zeros(len(table))
        for clue in CLUES:
            moved = table.assign(**{clue: table[clue] * np.exp(planets.quantities[clue].up)})
            variance += (predict(moved) - median) ** 2
        deviations = np.log(self.learned_draws(name, table)) - median[:, None]
        widening = np.sqrt(1 + variance / deviations.var(axis=1))
        draws: FloatArray = np.exp(median[:, None] + deviations * widening[:, None])
        return draws

    def predict_file(self, path: str | Path) -> dict[str, Any]:
        """The columns of `rank` for this catalogue, as lists with None for what is unknown."""
        table = rank(path, self)
        return dict(zip(table.columns, map(list, zip(*as_rows(table), strict=True)), strict=True))

    def save(self, folder: Path) -> None:
        """Write a folder for each learner, and `predictor.json`."""
        for name, learner in self.learners.items():
            learner.save(folder / name)
        settings = {"stretches": self.stretches, "familiar_methods": self.familiar_methods}
        (folder / "predictor.json").write_text(json.dumps(settings))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        settings = json.loads((folder / "predictor.json").read_text())
        return cls({name: Learner.load(folder / name) for name in TARGETS}, **settings)


def stretched(quantiles: FloatArray, stretch: FloatArray | float) -> FloatArray:
    """(3, planets): each interval times `stretch` about its median, within the index's 0 to 1."""
    wider: FloatArray = quantiles[1] + stretch * (quantiles - quantiles[1])
    return np.clip(wider, 0, 1)
