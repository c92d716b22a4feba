import os
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from driving import cli

import exolab
from exolab.testing import MemoryLogger, ToySimulator
from exolab_cnn.folding import folded_dimming
from exolab_transit.export.files import write_npz


def sets(simulator, sizes=(64, 32), windowed=True):
    splits = zip(("training", "validation"), sizes, strict=True)
    return [exolab.Dataset(simulator, 0, split, size, windowed) for split, size in splits]


def test_the_tv_cnn_has_the_papers_shapes():
    model = exolab.build("classifier", "tv-cnn").build((9796, 1))
    shapes = [layer.output.shape[1:] for layer in model.layers]
    assert shapes[-7:-3] == [(102, 64), (102, 64), (6528,), (2048,)]
    assert round(model.count_params() / 1e6, 1) == 13.5


@pytest.mark.parametrize(
    ("name", "convolutions"),
    [
        ("tv-cnn", 5),
        ("vgg16", 13),
        ("alexnet", 5),
        ("resnet", 20),
        ("densenet", 120),
        ("moonnet", 0),
    ],
)
def test_every_network_trains_saves_and_loads_at_full_length(name, convolutions, tmp_path):
    training, validation = sets(exolab.build("simulator", "paper-1"), (4, 2), windowed=False)
    options = {"epochs": 1, "batch_size": 2}
    options |= {} if name in ("tv-cnn", "moonnet") else {"width": 1 / 8}
    trained, loaded = (exolab.build("classifier", name, **options) for _ in range(2))
    log = MemoryLogger(tmp_path)
    trained.fit(training, validation, seed=0, log=log)
    assert np.isfinite(log.metrics["loss"]).all()
    assert sum("Conv" in type(layer).__name__ for layer in trained._model.layers) == convolutions
    trained.save(tmp_path)
    loaded.load(tmp_path)
    curves, _ = validation.take(range(2))
    np.testing.assert_array_equal(trained.score(curves), loaded.score(curves))
    for file in tmp_path.glob("*.npz"):
        file.unlink()


def test_a_bounded_loss_learns_and_scores_as_well_as_it_trained(tmp_path):
    network = exolab.build("classifier", "tv-cnn", loss="mean-squared-error", epochs=1)
    log = MemoryLogger(tmp_path)
    simulator = exolab.build("simulator", "paper-3", noise=75)
    network.fit(*sets(simulator, (1920, 200)), seed=0, log=log)
    assert log.metrics["validation_accuracy"][-1] > 0.95


class Interrupting(MemoryLogger):
    def progress(self, label, done, total):
        if done > total / 2:
            raise KeyboardInterrupt


def test_resumed_training_ends_where_unbroken_training_does(tmp_path):
    def train(log):
        network = exolab.build("classifier", "tv-cnn", epochs=4)
        log.checkpoints.mkdir(exist_ok=True)
        network.fit(*sets(ToySimulator()), seed=3, log=log)
        return network.score(sets(ToySimulator())[1].take(range(8))[0]).tolist(), log.metrics

    with pytest.raises(KeyboardInterrupt):
        train(Interrupting(tmp_path / "broken"))
    assert (tmp_path / "broken" / "training.npz").exists()
    assert train(MemoryLogger(tmp_path / "broken")) == train(MemoryLogger(tmp_path / "whole"))


def test_the_rate_falls_on_a_plateau_and_training_stops(tmp_path):
    options = {"learning_rate": 1e-30, "anneal": False, "slow_down_after": 2, "stop_after": 5}
    log = MemoryLogger(tmp_path)
    network = exolab.build("classifier", "moonnet", **options)
    facts = network.fit(*sets(ToySimulator()), seed=0, log=log)
    assert (facts["epochs"], facts["best_epoch"]) == (6, 1)
    rates = np.array(log.metrics["learning_rate"]) / 1e-30
    np.testing.assert_allclose(rates, [1, 1, 1, 0.1, 0.1, 0.01], rtol=1e-5)


def test_one_pass_sees_each_curve_once(tmp_path):
    log = MemoryLogger(tmp_path)
    network = exolab.build("classifier", "moonnet", epochs=None, epoch_curves=40)
    facts = network.fit(*sets(ToySimulator()), seed=0, log=log)
    assert (facts["epochs"], facts["curves_seen"]) == (2, 64)
    assert log.directions.keys() == log.metrics.keys()
    assert (log.directions["validation_loss"], log.directions["accuracy"]) == ("min", "max")


def test_an_option_without_effect_is_refused():
    with pytest.raises(exolab.InputError, match="anneal=false"):
        exolab.run("classify", {"classifier": "moonnet", "classifier.slow_down_after": 3})


def test_moonnet_predicts_what_its_run_scored(database):
    simulator = {"name": "physical", "gaps": 0.6, "gap_length": 20, "transits": 2}
    sizes = {"train_curves": 256, "validation_curves": 32, "test_curves": 40}
    network = {"name": "moonnet", "epochs": 1}
    run = exolab.run("classify", {"simulator": simulator, "classifier": network, **sizes})
    model = exolab.load(run.id)
    test = exolab.Dataset(exolab.Choice.parse("simulator", simulator).build(), 0, "test", 40)
    curves, _ = test.take(range(40))
    assert curves.mask.all(axis=1).any()
    write_npz(replace(test, windowed=False), Path("test.npz"))
    scores = model.predict_file("test.npz")["score"]
    np.testing.assert_array_equal(scores, model.classifier.score(curves))
    with np.load("test.npz") as file, pytest.raises(exolab.InputError, match="`period`, `epoch`"):
        model.predict(file["time"], file["flux"], file["error"], file["duration"])


def test_memory_does_not_grow_with_the_training_set(tmp_path):
    def peak(size):
        (tmp_path / str(size)).mkdir()
        network = exolab.build("classifier", "moonnet", epochs=1)
        training, validation = sets(exolab.build("simulator", "paper-1"), (size, 16), False)
        tracemalloc.start()
        network.fit(training, validation, seed=0, log=MemoryLogger(tmp_path / str(size)))
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(2000) < 1.1 * peak(500)


@pytest.mark.parametrize("simulator", ["paper-general", "physical"])
def test_folding_removes_any_planet_and_leaves_the_moon(simulator):
    made = exolab.build("simulator", simulator, noise=100, moon_radius=3)
    curves, truth = exolab.Dataset(made, 0, "validation", 100).take(range(100))
    residuals = curves.flux - 1 + folded_dimming(curves, made.window.cadence)
    power = np.mean((residuals / curves.error) ** 2, axis=1)
    assert power[~truth.has_moon].max() < 1.15
    assert np.median(power[truth.has_moon]) > 1.5


@pytest.mark.parametrize("backend", ["tensorflow", "torch"])
def test_a_network_learns_and_its_stored_model_agrees(database, backend):
    small = ["train_curves=6000", "test_curves=400", "validation_curves=200", "classifier.epochs=3"]
    environment = os.environ | {"KERAS_BACKEND": backend}
    finished = cli("run", "classify", "classifier=moonnet", *small, "--json", env=environment)
    assert finished.err == ""
    result = finished.json["result"]
    assert result["accuracy"] > 0.8
    test = exolab.Dataset(exolab.build("simulator", "paper-1"), 0, "test", 400, windowed=False)
    curves, truth = test.take(range(400))
    model = exolab.load(finished.json["id"])
    found = model.predict(curves.time[0], curves.flux, curves.error) >= 0.5
    assert np.mean(found == truth.has_moon) == result["accuracy"]
    assert np.mean((model.predict(curves.time[0], curves.flux) >= 0.5) == found) > 0.97


def test_the_number_of_threads_does_not_change_the_result(database):
    def validation_loss(threads):
        names = ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS")
        environment = os.environ | dict.fromkeys(names, threads)
        small = ["train_curves=320", "test_curves=2", "validation_curves=64", "classifier.epochs=1"]
        run = cli("run", "classify", "classifier=tv-cnn", *small, "--json", env=environment).json
        return run["metrics"]["validation_loss"]["last"]

    assert validation_loss("1") == validation_loss("2")
