"""The `esi-gaps` task: learn to score incomplete planets, and test that by hiding values."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pydantic

import exolab
from exolab import BoolArray, Choice, FloatArray, Regressor
from exolab_esi.catalogue.sources import CatalogueFile, read_catalogue
from exolab_esi.catalogue.uncertain import LEVELS
from exolab_esi.formula.index import esi
from exolab_esi.formula.intervals import CONFIDENCE, esi_quantiles
from exolab_esi.formula.mass_radius import radius_from_mass
from exolab_esi.formula.planets import Planets
from exolab_esi.models.learner import Learner
from exolab_esi.models.predictor import TARGETS, Predictor, clues, stretched
from exolab_esi.tasks import figures
from exolab_esi.tasks.evaluation import permutation_importance, places_by_star
from exolab_esi.tasks.example import write_example
from exolab_esi.tasks.logs import PrefixedLog, csv_bytes

FOLDS = 7
_STARLIGHT = ("flux", "star_luminosity", "star_temperature", "star_radius")
_ORBIT = ("flux", "semi_major_axis", "period")
HIDDEN = {"radius": ("radius",), "flux": _STARLIGHT, "both": ("radius", *_STARLIGHT)}
"""A hidden flux takes with it all that it follows from on the star's side, as in microlensing."""

# Training rows are shown again with more of their values hidden, so that the networks have seen
# planets with many unknowns.
_ALSO_HIDDEN = {
    "radius": [(), _STARLIGHT, (*_STARLIGHT, *_ORBIT, "star_mass"), ("mass",)],
    "flux": [
        _STARLIGHT,
        (*_STARLIGHT, "radius", "period"),
        _ORBIT,
        (*_STARLIGHT, "star_mass"),
        ("star_luminosity", "star_radius"),
    ],
}
_FEWEST_STARS = 140
_FAMILIAR = 30


class Gaps:
    """Trains one regressor for ln R and one for ln S, and tests them on hidden values.

    The stars are dealt into seven folds. In each round five train, one calibrates and one tests.
    The calibration is split conformal prediction: of the n factors that would stretch each planet's
    interval just far enough to hold its true index, it takes the ⌈0.9 (n + 1)⌉-th smallest.

    For a hidden `radius`, `flux` and `both`, the result holds the index's `mae`, that of the
    textbook relations, and the intervals' `coverage` and mean `width`.
    """

    class Options(exolab.Options):
        catalogue: CatalogueFile
        """A file, "nasa" or "phl"."""
        regressor: Choice[Regressor] = exolab.choose("mixture-network")
        """It must also have a method `quantiles(features, levels)`, and choose nothing by its
        validation rows, since they calibrate the intervals."""
        rounds: Annotated[int, pydantic.Field(ge=1, le=FOLDS)] = FOLDS
        """Each round trains anew and tests another seventh of the stars. The first is stored."""

    load_model = Predictor.load

    @staticmethod
    def example_options(folder: Path) -> dict[str, Any]:
        return {"catalogue": write_example(folder), "regressor": {"epochs": 2}, "rounds": 1}

    def __init__(self, options: Options) -> None:
        if not hasattr(options.regressor.component, "quantiles"):
            raise exolab.InputError(
                f"The regressor '{options.regressor.name}' gives no quantiles, so no intervals."
            )
        self.options = options
        self.catalogue = read_catalogue(options.catalogue)
        planets = Planets.of(self.catalogue)
        self.planets = planets[planets.complete & ~planets.flagged]
        stars = self.planets.labels["star"][_usable(self.planets, "radius")].nunique()
        if stars < _FEWEST_STARS:
            raise exolab.InputError(
                f"{options.catalogue} has {stars} stars with a planet whose flux, radius and mass "
                f"are measured, and training needs {_FEWEST_STARS}. Train on a full catalogue "
                "(`exolab esi nasa --predict`), and give that run as --model."
            )

    def run(self, *, seed: int, log: exolab.Logger) -> dict[str, Any]:
        """Store the first round's `Predictor`, and give the errors over all test planets."""
        folds = (places_by_star(self.planets.labels["star"], seed) * FOLDS).astype(int)
        tested = []
        for turn in range(self.options.rounds):
            role = (folds - turn) % FOLDS
            test, calibration, training = (
                self.planets[rows] for rows in (role == 0, role == 1, role > 1)
            )
            model = self._train(training, calibration, seed, PrefixedLog(log, f"round_{turn + 1}"))
            tested += [_tested(model, test, gap) for gap in HIDDEN]
            if turn == 0:
                log.model(model)
                log.artifact("importance.csv", csv_bytes(_importance(model, test, seed)))
        table = pd.concat(tested)
        log.artifact("predictions.csv", csv_bytes(table))
        log.artifact("figures.png", figures.gaps(table))
        summaries = {gap: _summary(table[table["hidden"] == gap]) for gap in HIDDEN}
        return {
            **{f"{gap}_mae": summary["mae"] for gap, summary in summaries.items()},
            **summaries,
            "catalogue_sha256": self.catalogue.sha256,
        }

    def _train(
        self, training: Planets, calibration: Planets, seed: int, log: exolab.Logger
    ) -> Predictor:
        learners = {name: Learner.untrained(self.options.regressor) for name in TARGETS}
        methods = {}
        for name, learner in learners.items():
            rows, held_out = (_lessons(planets, name) for planets in (training, calibration))
            learner.regressor.fit(rows, held_out, seed=seed, log=PrefixedLog(log, name))
            counts = training.labels["method"][_usable(training, name)].value_counts()
            methods[name] = counts.index[counts >= _FAMILIAR].tolist()
        model = Predictor(learners, {}, methods)
        return replace(model, stretches={gap: _stretch(model, calibration, gap) for gap in HIDDEN})


def _usable(planets: Planets, gap: str) -> BoolArray:
    """A hidden radius can be learned and tested only where both it and the mass were measured."""
    if gap == "flux":
        return planets.complete
    return clues(planets)[["radius", "mass_error"]].notna().all(axis="columns").to_numpy()


def _lessons(planets: Planets, name: str) -> tuple[pd.DataFrame, FloatArray]:
    usable = planets[_usable(planets, name)]
    tables = [clues(usable, (name, *hidden)) for hidden in _ALSO_HIDDEN[name]]
    logarithms = np.log(usable.quantities[name].value)
    return pd.concat(tables, ignore_index=True), np.tile(logarithms, len(tables))


def _guesses(model: Predictor, planets: Planets, gap: str) -> FloatArray:
    """Quantiles of the index that the catalogue's values give, were some of them unknown."""
    table = clues(planets, HIDDEN[gap])
    radius, flux = (
        model.learned_draws(name, table)
        if name in HIDDEN[gap]
        else np.outer(planets.quantities[name].value, np.ones_like(LEVELS))
        for name in TARGETS
    )
    return esi_quantiles(radius, flux)


def _stretch(model: Predictor, planets: Planets, gap: str) -> float:
    """Split conformal prediction: the factor that makes the intervals hold for these planets."""
    planets = planets[_usable(planets, gap)]
    low, median, high = _guesses(model, planets, gap)
    miss = esi(planets.radius.value, planets.flux.value) - median
    needed = np.abs(miss) / np.maximum(np.where(miss > 0, high - median, median - low), 1e-12)
    place = math.ceil((len(needed) + 1) * CONFIDENCE)
    if place > len(needed):
        raise exolab.InputError("Too few planets have a measured mass to calibrate the intervals.")
    return float(np.sort(needed)[place - 1])


def _tested(model: Predictor, planets: Planets, gap: str) -> pd.DataFrame:
    planets = planets[_usable(planets, gap)]
    low, median, high = stretched(_guesses(model, planets, gap), model.stretches[gap])
    return pd.DataFrame(
        {
            "name": planets.labels["name"],
            "hidden": gap,
            "esi": esi(planets.radius.value, planets.flux.value),
            "predicted": median,
            "low": low,
            "high": high,
            "by_relation": _by_relation(planets, gap),
        }
    )


def _by_relation(planets: Planets, gap: str) -> FloatArray:
    """The index from the textbook relations: radius from mass, luminosity from the star's mass."""
    value = {name: quantity.value for name, quantity in planets.quantities.items()}
    radius = value["radius"] if gap == "flux" else radius_from_mass(value["mass"])
    estimate = value["star_mass"] ** 4 / value["semi_major_axis"] ** 2
    return esi(radius, value["flux"] if gap == "radius" else estimate)


def _summary(tested: pd.DataFrame) -> dict[str, float]:
    true = tested["esi"]
    return {
        "planets": len(tested),
        "mae": (tested["predicted"] - true).abs().mean(),
        "mae_by_relation": (tested["by_relation"] - true).abs().mean(),
        "coverage": true.between(tested["low"], tested["high"]).mean(),
        "width": (tested["high"] - tested["low"]).mean(),
    }


def _importance(model: Predictor, planets: Planets, seed: int) -> pd.DataFrame:
    """Of each clue, for the logarithm of each target."""
    found = {}
    for name, learner in model.learners.items():
        usable = planets[_usable(planets, name)]
        true = np.log(usable.quantities[name].value)
        found[name] = permutation_importance(
            learner.regressor, clues(usable, HIDDEN[name]), true, seed
        )
    return pd.concat(found, names=["target", "feature"]).reset_index(name="mse_increase")
