from pathlib import Path

import pytest
from driving import cli
from exolab_experiments.paper_command import paper

import exolab
from exolab.config.files import find_experiment
from exolab.config.plan import make_plan


def plans(experiment, scale):
    points = find_experiment(experiment).expand({"scale": [scale]})
    return [make_plan(source.name, point).config for source, point in points]


@pytest.mark.parametrize(
    ("scale", "seeds", "windowed"), [("laptop", 3, True), ("paper", 25, False)]
)
def test_rivals_get_equal_budgets_and_the_same_test_curves(scale, seeds, windowed):
    assert len(plans("paper", scale)) > 100
    configs = [one for table in ("table-4", "table-5", "table-6") for one in plans(table, scale)]
    assert {one["seed"] for one in configs} == set(range(seeds))
    shared = ("simulator", "train_curves", "test_curves", "windowed")
    assert len({str([one[key] for key in shared]) for one in configs}) == 1
    networks = [one["classifier"] for one in configs if one["classifier"]]
    assert len({(one["epochs"], one["epoch_curves"]) for one in networks}) == 1
    assert configs[0]["windowed"] is windowed


@pytest.mark.parametrize("scale", ["smoke", "laptop"])
def test_the_limit_is_measured_on_all_test_curves(scale):
    limits = [one for one in plans("paper", scale) if "ideal" in str(one.get("baseline"))]
    assert {one["baseline_curves"] == one["test_curves"] for one in limits} == {True}


def test_the_whole_paper_at_the_smoke_scale(database, browser):
    parts = cli("paper", "--scale", "smoke", "--json").json["parts"]
    assert len(parts) == 10
    assert all(part["completed"] == part["runs"] > 0 for part in parts.values())
    stored = len(exolab.history())
    assert "completed earlier" in cli("sweep", "table-3", "scale=smoke").err
    assert len(exolab.history()) == stored
    page = browser.new_page()
    page.goto(Path("paper.html").absolute().as_uri())
    assert page.locator("h2").count() == 10
    assert page.locator("img").count() == 9
    assert "94 / 97 / 96" in page.inner_text("body")
    assert "leaked" not in page.inner_text("body")
    page.close()


def test_a_score_above_the_limit_is_called_a_leak(database):
    limit = {"classifier": None, "baseline": "ideal", "baseline_curves": None}
    exolab.sweep("paper-setup", {"scale": "smoke", **limit})
    [run] = exolab.sweep("figure-8", {"scale": "smoke", "classifier.loss": "error"})
    database.runs.update_one({"_id": 1}, {"$set": {"result.accuracy_interval": [0, 0.1]}})
    cli("paper", "figure-8", "--scale", "smoke", "--report-only")
    assert "laptop scale" in cli("paper", "figure-8", "--report-only", status=2).err
    assert f"Run {run.id} lies above the limit" in Path("paper.html").read_text()
    assert "Only 1 of its 2 runs" in Path("paper.html").read_text()


def test_the_paper_goes_on_after_a_change_of_code_only_when_told_how(database):
    limit = {"classifier": None, "baseline": "ideal", "baseline_curves": None}
    for experiment, grid in (("paper-setup", limit), ("figure-2", {})):
        [queued] = exolab.sweep(experiment, {"scale": "smoke", **grid}, queue=True)
        figure = exolab.resume(queued.id)
    module = "exolab_experiments.example_transits"
    earlier = figure.document["modules"].replace(f"{module}=", f"{module}=earlier")
    database.runs.update_one({"_id": figure.id}, {"$set": {"modules": earlier}})
    with pytest.raises(exolab.InputError, match=f"such as run 2: {module}"):
        paper(["figure-2"], "smoke")
    assert not Path("paper.html").exists()
    for choice, used in (("keep", [2]), ("redo", [3]), (None, [3])):
        paper(["figure-2"], "smoke", changed_code=choice)
        assert exolab.history("'figure-2-smoke' in sweeps")["id"].tolist() == used
