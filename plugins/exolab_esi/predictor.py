"""Scores for planets that lack a radius or a flux: learned distributions through the formula."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from exolab import BoolArray, FloatArray
from exolab_esi.learner import Learner
from exolab_esi.planets import Planets
from exolab_esi.ranking import as_rows, rank
from exolab_esi.uncertain import LEVELS, esi_quantiles

TARGETS = ("radius", "flux")
CLUES = (
    "radius", "flux", "mass", "semi_major_axis", "period",
    "star_mass", "star_luminosity", "star_temperature", "star_radius",
)  # fmt: skip
_WELL_TESTED_BELOW = 0.6
"""Few planets with a measured mass and radius score higher."""
_TESTED_WITH = {"radius": ["mass"], "flux": ["semi_major_axis", "star_mass"]}


def clues(planets: Planets, hidden: Collection[str] = ()) -> pd.DataFrame:
    """What was measured. A catalogue's own estimates would leak what they were made from."""
    labels = planets.labels
    table = pd.DataFrame({name: planets.quantities[name].value for name in CLUES})
    table.loc[labels["radius_is_estimate"].to_numpy(), "radius"] = np.nan
    table.loc[~labels["mass_is_measured"].to_numpy(), "mass"] = np.nan
    table[list(hidden)] = np.nan
    has_error = labels["mass_has_error"].to_numpy() & table["mass"].notna()
    return table.assign(mass_error=np.where(has_error, planets.quantities["mass"].up, np.nan))


@dataclass(frozen=True)
class Predictor:
    learners: dict[str, Learner]
    """One for the logarithm of each of `TARGETS`."""
    stretches: dict[str, float]
    """The conformal factor on the interval, by what is unknown: "radius", "flux" or "both"."""
    familiar_methods: dict[str, list[str]]
    """For each target, the discovery methods that are common among its training planets."""

    def applies_to(self, planets: Planets) -> BoolArray:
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

    def learned_draws(self, name: str, table: pd.DataFrame) -> FloatArray:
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

    def predict_file(self, path: Path) -> dict[str, Any]:
        table = rank(path, self)
        return dict(zip(table.columns, map(list, zip(*as_rows(table), strict=True)), strict=True))

    def save(self, folder: Path) -> None:
        for name, learner in self.learners.items():
            learner.save(folder / name)
        settings = {"stretches": self.stretches, "familiar_methods": self.familiar_methods}
        (folder / "predictor.json").write_text(json.dumps(settings))

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings = json.loads((folder / "predictor.json").read_text())
        return cls({name: Learner.load(folder / name) for name in TARGETS}, **settings)


def stretched(quantiles: FloatArray, stretch: FloatArray | float) -> FloatArray:
    wider: FloatArray = quantiles[1] + stretch * (quantiles - quantiles[1])
    return np.clip(wider, 0, 1)
