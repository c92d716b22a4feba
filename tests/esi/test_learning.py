import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import exolab
import exolab.testing
from exolab_esi import rank, read_catalogue
from exolab_esi.models.inputs import Inputs
from exolab_esi.plugin import exolab_components
from exolab_esi.tasks.evaluation import places_by_star
from exolab_esi.tasks.features import study_rows

QUICK = {"name": "polynomial", "max_epochs": [4]}


def run_task(task, seed=0, **options):
    log = exolab.testing.MemoryLogger(Path())
    return exolab.build("task", task, **options).run(seed=seed, log=log), log


def artifact(log, name):
    return pd.read_csv(io.BytesIO(log.artifacts[name]))


@pytest.mark.parametrize("component", exolab_components(), ids=lambda component: component.name)
def test_conformance(component):
    exolab.testing.check_component(component.kind, component.name)


def test_splits_keep_a_stars_planets_together():
    stars = pd.Series(np.random.default_rng(0).integers(600, size=2000).astype(str))
    places = pd.Series(places_by_star(stars, 1))
    assert (places.groupby(stars).nunique() == 1).all()
    assert (places < 0.7).mean() == pytest.approx(0.7, abs=0.005)
    assert not np.array_equal(places, places_by_star(stars, 2))


def test_imputation_and_clipping():
    x = np.linspace(0, 1, 200)
    training = pd.DataFrame({"x": x, "y": 3 * x, "empty": np.nan, "constant": 5.0})
    new = pd.DataFrame({"x": [0.9, 1e9], "y": [np.nan, -1], "constant": 5.0})
    by_mean, unknown = Inputs.learn(training, "min-max", "mean").apply(new)
    by_regression, _ = Inputs.learn(training, "min-max", "regression").apply(new)
    np.testing.assert_allclose(by_mean, [[0.9, 0.5, 0], [1, 0, 0]])
    assert by_regression[0, 1] == pytest.approx(0.9, abs=0.01)
    assert np.argwhere(unknown).tolist() == [[0, 1]]


def test_the_column_filter():
    table = pd.DataFrame({name: np.arange(20) / 40 + 0.1 for name in "ABCDEF"}).assign(
        P_NAME="x", P_ESI=0.5, P_YEAR=2020, P_HABITABLE=0, A_ERROR_MIN=0.5, P_INT_ESI=0.5
    )
    table.loc[:4, "F"] = table.loc[0, "P_ESI"] = table.loc[1, ["A", "B"]] = np.nan
    table.to_csv("phl.csv", index=False)
    features, targets = study_rows(read_catalogue("phl.csv"), 0.8)
    assert list(features.columns) == list("abcde")
    assert list(targets.index) == list(range(2, 20))


def test_test_rows_shape_nothing(example):
    result, log = run_task("esi", catalogue=example, regressor=QUICK)
    table = pd.read_csv(example)
    tested = table["name"].isin(artifact(log, "predictions.csv")["name"])
    table.loc[tested, ["radius", "mass"]] *= 10
    table.to_csv("changed.csv", index=False)
    changed, other_log = run_task("esi", catalogue="changed.csv", regressor=QUICK)
    assert changed["mse"] != result["mse"]
    assert changed["training"] == result["training"]
    assert log.artifacts["regressor_weights.csv"] == other_log.artifacts["regressor_weights.csv"]


def test_the_search_takes_the_best_validation_error(example):
    def searched(**settings):
        result, log = run_task("esi", catalogue=example, regressor={**QUICK, **settings})
        return result["training"], log.metrics["regressor_validation_mse"]

    best, curve = searched(learning_rates=[1e-6, 1e-2], max_epochs=[1, 9], thresholds=[0, 10])
    assert (best["learning_rate"], best["epochs"], best["settings_tried"]) == (1e-2, 9, 8)
    assert len(curve) == 9
    stopped, _ = searched(degree=3, thresholds=[10])
    assert (stopped["epochs"], stopped["parameters"]) == (2, 3 * 6 + 1)


def test_the_improved_network_beats_the_published_one(database, example):
    rival = {"name": "tanh-network", "layers": [8, 8, 8], "max_epochs": [30]}
    run = exolab.run("esi", {"catalogue": example, "regressor.epochs": 100, "rival": rival})
    assert 20 * run.result["mse"] < run.result["rival"]["mse"]
    assert run.result["rival"]["published_mse"] == 0.005
    assert {"radius", "semi_major_axis"} <= set(run.result["most_important"][:3])
    assert {"regressor_figures.png", "rival_importance.csv"} <= set(run.artifacts)
    stored = pd.DataFrame(exolab.load(run.id).predict_file(example)).set_index("name")["esi"]
    tested = pd.read_csv(io.BytesIO(run.artifact("predictions.csv")))
    np.testing.assert_allclose(stored[tested["name"]], tested["regressor"], atol=1e-5)


def test_hidden_values_do_not_reach_the_predictions(example):
    options = {"rounds": 1, "regressor": {"epochs": 10}}
    result, log = run_task("esi-gaps", catalogue=example, **options)
    assert all(0.8 < result[gap]["coverage"] < 0.98 for gap in ("radius", "flux", "both"))
    before = artifact(log, "predictions.csv").query("hidden == 'both'")
    table = pd.read_csv(example)
    tested = table["name"].isin(before["name"])
    table.loc[tested, ["radius", "star_luminosity", "star_temperature"]] *= 2
    table.to_csv("changed.csv", index=False)
    _, log = run_task("esi-gaps", catalogue="changed.csv", **options)
    after = artifact(log, "predictions.csv").query("hidden == 'both'")
    assert (after["esi"] != before["esi"]).all()
    pd.testing.assert_series_equal(after["predicted"], before["predicted"])


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("esi", {"regressor": {"epochs": 1}, "rival": QUICK}),
        ("esi-gaps", {"regressor": {"epochs": 1}, "rounds": 1}),
    ],
)
def test_every_metric_has_a_direction(example, task, options):
    _, log = run_task(task, catalogue=example, **options)
    assert log.directions == dict.fromkeys(log.metrics, "min") != {}


def test_a_score_from_beyond_the_training_range_is_marked(example):
    table = pd.read_csv(example).head(2).assign(mass=[10, 20_000], mass_error=None)
    table.to_csv("new.csv", index=False)
    study = run_task("esi", catalogue=example, regressor=QUICK)[1].saved_model
    assert study.predict_file("new.csv")["beyond_training"] == ["", "mass"]
    with pytest.raises(exolab.InputError, match="of a run of `esi-gaps`"):
        rank("new.csv", study)

    table.assign(radius=None).to_csv("new.csv", index=False)
    gaps = run_task("esi-gaps", catalogue=example, regressor={"epochs": 1}, rounds=1)[1].saved_model
    found = pd.DataFrame(gaps.predict_file("new.csv")).set_index("name").loc[table["name"]]
    marked = found["notes"].str.contains("beyond the training range, interval unverified")
    assert marked.tolist() == [False, True]


def test_the_study_on_its_own_catalogue(catalogues):
    result, _ = run_task(
        "esi",
        catalogue=catalogues / "phl_exoplanet_catalog.csv",
        rival={"name": "polynomial", "learning_rates": [1e-3], "max_epochs": [50]},
    )
    assert (result["features"], result["rows"]) == (49, 5050)
    assert result["mse"] < 2.5e-4
    assert result["rival"]["mse"] < 0.009
    assert result["rival"]["training"]["parameters"] == 99
