"""What a release stored must open in every later one. The archives here are never written again."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import exolab
from exolab.config.plan import make_plan
from exolab.records.store.importing import read_archive
from exolab.testing import ToySimulator


@pytest.fixture
def format_1(database):
    """Its networks are barely trained, and the TV-CNN's weights are thinned to keep it small."""
    imported = read_archive(database, Path(__file__).with_name("format-1.zip"))
    assert [one["id"] for one in imported] == list(range(1, 8))


@pytest.fixture
def format_1_tasks(database):
    """`vet`, `example-transits`, a baseline, a `physical` moonnet, a sweep and a queued run."""
    imported = read_archive(database, Path(__file__).with_name("format-1-tasks.zip"))
    assert [one["id"] for one in imported] == [1, 2, 3, 7, 10, 11, 31]


def test_runs_open_whole(format_1):
    run = exolab.get_run(1)
    assert (run.document["exolab_format"], run.tags) == (1, ["kept"])
    assert (run.result["huge"], run.result["a.b"]["$c"]) == (2**64, 1)
    assert run.metric("loss").tolist() == [1, 1 / 2, 1 / 3]
    assert exolab.history("metrics.odd.one.min == 0.5")["id"].tolist() == [1]
    assert exolab.get_run(6).artifact("inputs/catalogue/example.csv").startswith(b"name,")


def test_configs_still_run(format_1):
    assert exolab.resume(2).result == exolab.run("probe", {"x": 2}).result
    for run in map(exolab.get_run, (3, 4, 5)):
        classifier = make_plan(run.experiment, run.config).config["classifier"]
        assert classifier.items() >= run.config["classifier"].items()


def test_classifiers_give_the_same_scores(format_1):
    curves, _ = exolab.Dataset(ToySimulator(), 5, "test", 3, windowed=False).take(range(3))
    expected = {
        3: [0.303924, 0.296042, 0.744695],
        4: [0.503317, 0.529456, 0.779111],
        5: [0.541067, 0.541379, 0.541190],
    }
    for run_id, scores in expected.items():
        found = exolab.load(run_id).predict(curves.time, curves.flux)
        assert found.tolist() == pytest.approx(scores, abs=2e-5)


def test_a_model_reads_off_the_times_only_what_its_simulator_put_there(format_1):
    model = exolab.load(3)
    curves, _ = exolab.Dataset(ToySimulator(), 5, "test", 3, windowed=False).take(range(3))
    reader = SimpleNamespace(score=lambda seen: seen.duration + seen.epoch + 1 / seen.period)
    found = replace(model, classifier=reader).predict(curves.time, curves.flux)
    assert found.tolist() == pytest.approx([0.31] * 3)


def test_esi_models_give_the_same_predictions(format_1):
    exolab.get_run(6).download("inputs/catalogue/example.csv", Path("example.csv"))
    predicted = exolab.load(6).predict_file(Path("example.csv"))["esi"]
    assert predicted[:2] == pytest.approx([0.332518, 0.215692], abs=1e-4)
    Path("mine.csv").write_text("name,mass,flux\nMine,2,1.1\n")
    assert exolab.load(7).predict_file(Path("mine.csv"))["esi"] == pytest.approx([0.5712], abs=1e-3)


def test_the_other_tasks_open_whole(format_1_tasks):
    vet, transits = exolab.get_run(1), exolab.get_run(2)
    assert (vet.result["verdict"], vet.notes) == ("no moon", "A note with $5")
    assert vet.result["delta_bic"] == pytest.approx(16.726624)
    assert vet.metric("control").tolist() == pytest.approx([-0.893368, -0.764040], abs=1e-6)
    assert b"no moon" in vet.artifact("report.html").lower()
    assert transits.result["largest_difference_ppm"] == pytest.approx([2438.62, 1684.99], abs=0.01)
    for run in map(exolab.get_run, exolab.history()["id"]):
        assert all(run.artifact(name) for name in run.files())


def test_the_other_tasks_configs_are_still_understood(format_1_tasks):
    exolab.get_run(1).download("inputs/files.0/curve.txt", Path("curve.txt"))
    for run in map(exolab.get_run, (1, 2, 3, 7, 31)):
        here = {"files": ["curve.txt"]} if "files" in run.config else {}
        assert make_plan(run.experiment, run.config | here).task.build()


def test_a_sweep_still_finds_its_runs(format_1_tasks):
    grid = {"baseline": "boxcar", "test_curves": 4, "seed": [1, 2]}
    runs, count = exolab.find_sweep("classify", grid)
    assert ([run.id for run in runs], count) == ([10, 11], 2)


def test_a_network_for_varied_planets_gives_the_same_scores(format_1_tasks):
    physical = exolab.build("simulator", "physical")
    curves, _ = exolab.Dataset(physical, 5, "test", 4).take(range(4))
    scores = exolab.load(7).classifier.score(curves)
    assert scores.tolist() == pytest.approx([0.406455, 0.381113, 0.315198, 0.606653], abs=2e-5)
