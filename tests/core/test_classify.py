import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from driving import cli
from scipy.stats import binomtest, mannwhitneyu

import exolab
from exolab.classify.evaluation import Detections, rates
from exolab.records.store.files import delete_files, put_file
from exolab.testing import ToySimulator


def full_curves():
    return exolab.Dataset(ToySimulator(), 5, "test", 30, windowed=False).take(range(30))


def test_rates_and_intervals():
    found = rates(np.arange(30) < 10, np.isin(np.arange(30), [*range(8), 10]))
    assert (found["sensitivity"], found["specificity"], found["accuracy"]) == (0.8, 0.95, 0.9)
    expected = binomtest(27, 30).proportion_ci(method="wilson")
    assert found["accuracy_interval"] == pytest.approx(list(expected))
    assert list(found["counts"].values()) == [8, 2, 19, 1]


@pytest.mark.parametrize("flawed", [0.01, 0.05, 0.2])
def test_intervals_cover_the_rate_when_noise_is_recycled(flawed):
    """Each curve borrows 4 of 40 stretches, and any flawed one raises a false alarm."""
    random, has_moon, truth = np.random.default_rng(0), np.zeros(3000, bool), (1 - flawed) ** 4
    covered = {None: 0, 10: 0}
    for _ in range(200):
        alarms = random.choice(random.random(40) < flawed, (has_moon.size, 4)).any(axis=1)
        for independent in covered:
            low, high = rates(has_moon, alarms, independent)["specificity_interval"]
            covered[independent] += (low <= truth <= high) / 200
    assert covered[None] < 0.5 < 0.93 < covered[10]


def test_roc_and_bins():
    has_moon = np.arange(400) >= 200
    statistic = np.r_[np.arange(200.0), np.arange(200.0) + 100]
    parameters = {
        "noise": np.arange(400) % 2 + 1.0,
        "moon_radius": np.where(has_moon, statistic, np.nan),
    }
    found = Detections(has_moon, statistic >= 150, statistic, parameters).evaluation()
    assert found["sensitivity_at_1_percent"] == 102 / 200
    assert found["roc"]["area"] == pytest.approx(
        mannwhitneyu(statistic[200:], statistic[:200])[0] / 200**2
    )
    assert [(row["from"], row["accuracy"]) for row in found["binned"]["noise"]] == [
        (1, 0.75),
        (2, 0.75),
    ]
    by_radius = {row["from"]: row["sensitivity"] for row in found["binned"]["moon_radius"]}
    assert (by_radius[100], by_radius[140], by_radius[280], len(by_radius)) == (0, 0.5, 1, 10)


def test_splits_never_share_a_curve():
    sets = [
        exolab.Dataset(ToySimulator(), 0, split, 50) for split in ("training", "validation", "test")
    ]
    flux = np.vstack([curves.flux for one in sets for curves, _ in one.batches(20)])
    assert len(np.unique(flux, axis=0)) == 150
    with pytest.raises(IndexError):
        sets[0].take(range(51))


def test_the_baseline_judges_a_prefix_of_the_classifiers_curves(database):
    both = exolab.run("toy", {"baseline": "lost-light"}).result
    alone = exolab.run("toy", {"baseline": "lost-light", "classifier": None}).result
    assert (both["curves"], both["accuracy"]) == (100, 1)
    assert str(both["baseline"]) == str(alone)
    assert (alone["curves"], alone["accuracy"]) == (10, 1)
    assert [row["method"] for row in both["on_the_same_curves"]] == ["dip", "lost-light"]


def test_the_baseline_judges_as_many_curves_as_it_is_told(database):
    result = exolab.run("toy", {"baseline": "lost-light", "baseline_curves": 120}).result
    assert (result["curves"], result["baseline"]["curves"]) == (100, 120)
    assert [row["curves"] for row in result["on_the_same_curves"]] == [100, 100]


@pytest.mark.parametrize("overrides", [{}, {"preprocessor": "mirror"}, {"windowed": False}])
def test_a_stored_model_takes_raw_full_length_curves(database, overrides):
    run = exolab.run("toy", overrides)
    curves, truth = full_curves()
    np.savez("curves.npz", time=curves.time[0], flux=curves.flux)
    scores = cli("predict", run.id, "curves.npz", "--json").json["score"]
    assert (np.array(scores) > 0.5).tolist() == truth.has_moon.tolist()
    assert exolab.load(run.id).predict(curves.time, curves.flux, curves.error).tolist() == scores


def test_bad_curves_are_refused(database):
    model = exolab.load(exolab.run("toy").id)
    curves, _ = full_curves()
    time, flux = curves.time[0], curves.flux
    cases = {
        "244 samples": {"time": time[:100], "flux": flux[:, :100]},
        "around 1": {"time": time, "flux": flux - 1},
        "in days": {"time": time * 24, "flux": flux},
        "does not fit": {"time": time[:-1], "flux": flux},
        "positive": {"time": time, "flux": flux, "error": np.zeros(30)},
        "no flux at all": {"time": time, "flux": flux * np.nan},
        "lacks the array flux": {"time": time},
        "plain arrays": {"time": time, "flux": np.array([{}], dtype=object)},
    }
    for message, arrays in cases.items():
        np.savez("bad.npz", **arrays)
        with pytest.raises(exolab.InputError, match=message):
            model.predict_file(Path("bad.npz"))
    np.savez_compressed("bad.npz", flux=flux, time=time)
    whole = Path("bad.npz").read_bytes()
    for damaged in (whole[:-100], whole[:70] + b"\xff" * 60 + whole[130:]):
        Path("bad.npz").write_bytes(damaged)
        with pytest.raises(exolab.InputError, match="not a whole NPZ file"):
            model.predict_file(Path("bad.npz"))
    with pytest.raises(exolab.InputError, match="stored no model"):
        exolab.load(exolab.run("probe").id)


def test_loading_never_unpickles(database, tmp_path):
    class Payload:
        def __reduce__(self):
            return Path.mkdir, (tmp_path / "called",)

    run = exolab.run("toy")
    tampered = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(run.artifact("model.zip"))) as original,
        zipfile.ZipFile(tampered, "w") as copy,
    ):
        for name in ("exolab-model.json", "classify.json"):
            copy.writestr(name, original.read(name))
        with copy.open("classifier/levels.npy", "w") as levels:
            np.save(levels, np.array([Payload()]))
    delete_files(database, [run.files()["model.zip"]])
    put_file(database, run.files()["model.zip"], "model.zip", io.BytesIO(tampered.getvalue()))
    with pytest.raises(exolab.ExolabError, match="cannot be read"):
        exolab.load(run.id)
    assert not (tmp_path / "called").exists()
