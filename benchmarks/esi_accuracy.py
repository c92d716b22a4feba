"""The ESI models' errors on five splits by star, beside gradient boosting on the same splits.

pip install scikit-learn
python benchmarks/esi_accuracy.py phl_exoplanet_catalog.csv
"""

import sys
from dataclasses import replace
from time import perf_counter

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

import exolab
from exolab_esi import esi, read_catalogue
from exolab_esi.evaluation import errors, places_by_star, shared_top
from exolab_esi.features import study_rows
from exolab_esi.formula import radius_from_mass
from exolab_esi.planets import Planets
from exolab_esi.study import CUTS
from exolab_esi.uncertain import Uncertain, esi_quantiles

SEEDS = range(5)


def boosted(catalogue, seed):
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


def main(path):
    catalogue = read_catalogue(path)
    published, improved, gaps = (
        exolab.sweep(name, {"catalogue": [path], "seed": SEEDS})
        for name in ("esi-published", "esi", "esi-gaps")
    )
    models = {
        "polynomial": learned(published, "rival"),
        "tanh-network": learned(published, "regressor"),
        "sparse-network": learned(improved, "regressor"),
        "gradient boosting": (boosted(catalogue, seed) for seed in SEEDS),
    }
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


if __name__ == "__main__":
    main(sys.argv[1])
