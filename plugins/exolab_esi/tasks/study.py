"""The `esi` task: learn the index from a catalogue's other columns, as the study does."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pydantic

import exolab
from exolab import Choice, FloatArray, Regressor
from exolab_esi.catalogue.sources import CatalogueFile, read_catalogue
from exolab_esi.models.learner import Learner
from exolab_esi.ranking.table import marked_names
from exolab_esi.tasks import figures
from exolab_esi.tasks.evaluation import errors, permutation_importance, places_by_star, shared_top
from exolab_esi.tasks.example import write_example
from exolab_esi.tasks.features import numeric_columns, study_rows
from exolab_esi.tasks.logs import PrefixedLog, csv_bytes

PUBLISHED = {
    "polynomial": {"published_mse": 0.008, "published_mae": 0.06},
    "tanh-network": {"published_mse": 0.005, "published_mae": 0.05},
}
CUTS = (0.7, 0.85)
_FEWEST_STARS = 100


class StudyModel(Learner):
    """The model that `esi` stores: the index, from the columns that it was trained on."""

    def predict_file(self, path: str | Path) -> dict[str, Any]:
        """Each planet's `name` and `esi`, in the file's order.

        `beyond_training` names its columns that lie outside the training range. Each counts as the
        range's edge, so that such a score is not to be trusted.
        """
        catalogue = read_catalogue(path)
        features = numeric_columns(catalogue)
        return {
            "name": catalogue.labels["name"].tolist(),
            "esi": self.regressor.predict(features).tolist(),
            "beyond_training": marked_names(self.beyond_training(features)),
        }


@dataclass(frozen=True)
class _Trial:
    model: StudyModel
    predicted: FloatArray
    result: dict[str, Any]


class Study:
    """Repeats "Habitable Exoplanets: A Machine Learning Project" with any regressor.

    The rows are split 70/15/15 by star into training, validation and test. The result holds the
    test rows' `mse` and `mae`, and in `top_ten` how many of their true best ten the model finds.
    """

    class Options(exolab.Options):
        catalogue: CatalogueFile
        """A file, "nasa" or "phl"."""
        regressor: Choice[Regressor] = exolab.choose("sparse-network")
        rival: Choice[Regressor] | None = None
        """A second model, trained and tested on the same rows."""
        completeness: Annotated[float, pydantic.Field(gt=0, le=1)] = 0.8
        """Columns, and then rows, with a smaller share of known values are dropped."""

    load_model = StudyModel.load

    @staticmethod
    def example_options(folder: Path) -> dict[str, Any]:
        return {"catalogue": write_example(folder), "regressor": {"epochs": 3}}

    def __init__(self, options: Options) -> None:
        self.options = options
        self.catalogue = read_catalogue(options.catalogue)
        self.features, self.targets = study_rows(self.catalogue, options.completeness)
        self.labels = self.catalogue.labels.loc[self.features.index]
        if self.labels["star"].nunique() < _FEWEST_STARS or self.features.empty:
            raise exolab.InputError(
                f"{options.catalogue} has scores and features for the planets of "
                f"{self.labels['star'].nunique()} stars. Learning needs {_FEWEST_STARS}."
            )

    def run(self, *, seed: int, log: exolab.Logger) -> dict[str, Any]:
        """Store the regressor as a `StudyModel`, and give its errors and those of any rival."""
        part = np.digitize(places_by_star(self.labels["star"], seed), CUTS)
        splits = [(self.features[part == n], self.targets[part == n].to_numpy()) for n in range(3)]
        chosen = {"regressor": self.options.regressor, "rival": self.options.rival}
        trials = {
            role: _try(choice, splits, seed, PrefixedLog(log, role))
            for role, choice in chosen.items()
            if choice
        }
        main = trials["regressor"]
        log.model(main.model)
        predictions = self.labels.loc[part == 2, ["name"]].assign(
            esi=splits[2][1], **{role: trial.predicted for role, trial in trials.items()}
        )
        log.artifact("predictions.csv", csv_bytes(predictions))
        result = dict(main.result)
        if rival := trials.get("rival"):
            result["rival"] = rival.result
            result["top_five_agreement"] = shared_top(main.predicted, rival.predicted, 5) / 5
        return result | {
            "features": self.features.shape[1],
            "rows": len(self.features),
            "test_rows": len(predictions),
            "catalogue_sha256": self.catalogue.sha256,
        }


def _try(
    choice: Choice[Regressor],
    splits: list[tuple[pd.DataFrame, FloatArray]],
    seed: int,
    log: PrefixedLog,
) -> _Trial:
    training, validation, (features, true) = splits
    model = StudyModel.untrained(choice)
    start = time.perf_counter()
    facts = model.regressor.fit(training, validation, seed=seed, log=log)
    log.metric("seconds_to_train", time.perf_counter() - start, 0, best="min")
    predicted = model.regressor.predict(features)
    importance = permutation_importance(model.regressor, features, true, seed)
    table = importance.rename_axis("feature").reset_index(name="mse_increase")
    log.artifact("importance.csv", csv_bytes(table))
    log.artifact("figures.png", figures.study(choice.name, log.series, true, predicted, importance))
    if hasattr(model.regressor, "weights"):
        log.artifact("weights.csv", csv_bytes(model.regressor.weights()))
    result = {
        **errors(predicted, true),
        "top_ten": shared_top(predicted, true, 10),
        **PUBLISHED.get(choice.name, {}),
        "most_important": importance.index[:5].tolist(),
        "training": dict(facts or {}),
    }
    return _Trial(model, predicted, result)
