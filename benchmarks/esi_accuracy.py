"""The ESI models' errors on five splits by star, beside gradient boosting on the same splits.

Gradient boosting needs scikit-learn.
"""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import Annotated

import numpy as np
import pandas as pd
import typer

import exolab
from exolab_esi import esi, read_catalogue
from exolab_esi.catalogue.uncertain import Uncertain
from exolab_esi.formula.intervals import esi_quantiles
from exolab_esi.formula.mass_radius import radius_from_mass
from exolab_esi.formula.planets import Planets
from exolab_esi.tasks.evaluation import errors, places_by_star, shared_top
from exolab_esi.tasks.example import write_example
from exolab_esi.tasks.features import study_rows
from exolab_esi.tasks.study import CUTS

TINY = {"seeds": 1, "epochs": 1}


def boosted(catalogue, seed):
    from sklearn.ensemble import HistGradientBoostingRegressor

    features, targets = study_rows(catalogue, 0.8)
    part = np.digitize(places_by_star(catalogue.labels["star"][features.index], seed), CUTS)
    start = perf_counter()
    model = HistGradientBoostingRegressor(max_iter=500, min_samples_leaf=5, random_state=seed)
    model.fit(features[part == 0], targets[part == 0])
    seconds = perf_counter() - start
    predicted, true = model.predict(features[part == 2]), targets[part == 2].to_numpy()
    return errors(predicted, true) | {"top_ten": shared_top(predicted, true, 10), "s": seconds}


def learned(runs, role):
    for run in runs:
        result = run.result.get(role, run.result)
        seconds = run.metrics[f"{role}_seconds_to_train"]["last"]
        yield {key: result[key] for key in ("mse", "mae", "top_ten")} | {"s": seconds}


def coverage_of_estimates(catalogue):
    """Swap measured radii for the catalogue's kind of estimate, and see if the intervals hold."""
    planets = Planets.of(catalogue)
    labels, mass = planets.labels, planets.quantities["mass"].value
    measured = labels["mass_has_error"] & labels["mass_is_measured"] & ~labels["radius_is_estimate"]
    bare = np.full(len(mass), np.nan)
    swapped = replace(
        catalogue,
        labels=catalogue.labels.assign(method="radial velocity"),
        quantities=catalogue.quantities | {"radius": Uncertain(radius_from_mass(mass), bare, bare)},
    )
    rows = measured.to_numpy() & planets.complete
    guessed, planets = Planets.of(swapped)[rows], planets[rows]
    low, _, high = esi_quantiles(guessed.radius.draws(), guessed.flux.draws())
    true = esi(planets.radius.value, planets.flux.value)
    return np.mean((low <= true) & (true <= high))


def main(
    path: Annotated[Path | None, typer.Argument(help="Else a made-up catalogue.")] = None,
    seeds: int = 5,
    epochs: Annotated[int | None, typer.Option(help="Cut every training short.")] = None,
) -> None:
    path = path or write_example(exolab.home_folder())
    catalogue = read_catalogue(path)
    shortened = {
        "esi-published": {"regressor.max_epochs": [[epochs]], "rival.max_epochs": [[epochs]]},
        "esi": {"regressor.epochs": epochs},
        "esi-gaps": {"regressor.epochs": epochs, "rounds": 1},
    }
    published, improved, gaps = (
        exolab.sweep(name, {"catalogue": [path], "seed": range(seeds), **(short if epochs else {})})
        for name, short in shortened.items()
    )
    models = {
        "polynomial": learned(published, "rival"),
        "tanh-network": learned(published, "regressor"),
        "sparse-network": learned(improved, "regressor"),
    }
    if find_spec("sklearn"):
        models["gradient boosting"] = (boosted(catalogue, seed) for seed in range(seeds))
    else:
        print("Gradient boosting is left out: scikit-learn is not installed.")
    summaries = {
        name: pd.DataFrame(rows).agg(["mean", "min", "max"]) for name, rows in models.items()
    }
    print(pd.concat(summaries).to_string(float_format="%.3g"))
    print("Top-five agreement:", np.mean([run.result["top_five_agreement"] for run in published]))
    print("Longest whole run of the improved network, s:", max(run.seconds for run in improved))
    hidden = {
        gap: pd.DataFrame([run.result[gap] for run in gaps]).agg(["mean", "min", "max"])
        for gap in ("radius", "flux", "both")
    }
    print(pd.concat(hidden).to_string(float_format="%.4g"))
    print(f"Coverage with an estimated radius: {coverage_of_estimates(catalogue):.3f}")
