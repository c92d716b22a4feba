import copy
import csv
import io
import json
import multiprocessing
import pickle
import statistics
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from bson import ObjectId
from driving import cli

import exolab
from exolab.database.connection import Address, open_database
from exolab.records.store import formats
from exolab.records.store.archive import write_archive
from exolab.records.store.editing import add_note, change_tags
from exolab.records.store.files import put_file
from exolab.records.store.importing import read_archive
from exolab.records.store.membership import belongs_only_to
from exolab.records.store.run import fetch_run
from exolab.records.views.comparison import compare
from exolab.records.views.grouping import group_runs

FORMAT_1 = Path(__file__).with_name("format-1.zip")
HOSTILE = '=HYPERLINK("x");+1 <img src=x onerror="document.title=1"><script>x()</script> $a^$ [b]'


def test_compare(database):
    exolab.run("probe", {"x": 1})
    exolab.run("probe", {"x": 2})
    database.runs.update_one({"_id": 1}, {"$push": {"experiment.dependencies": "extra==1.0"}})
    compared = cli("runs", "compare", 1, 2, "--plot", "curves.png", "--json").json
    assert compared["config"] == {"x": [1, 2]}
    assert compared["environment"] == {"versions.extra": ["1.0", None]}
    assert compared["metrics"]["loss.best"] == [1 / 3, 2 / 3]
    assert compared["result"]["score"][1] == pytest.approx(compared["result"]["score"][0] + 1)
    assert Path("curves.png").read_bytes().startswith(b"\x89PNG")
    assert "versions.extra" in cli("runs", "compare", 1, 2).out


def test_groups_give_mean_and_deviation_over_seeds(database):
    scores = [exolab.run("probe", {"seed": seed}).result["score"] for seed in range(3)]
    exolab.run("probe", {"x": -1, "act": "diverge_below_zero"})
    exolab.run("probe", {"seed": 9}, queue=True)
    repeated, diverged = cli("runs", "group", "--json").json
    assert (repeated["runs"], repeated["group"]["config.x"]) == ([1, 2, 3], 1)
    spread = {"mean": statistics.mean(scores), "deviation": statistics.stdev(scores), "count": 3}
    assert repeated["values"]["result.score"] == pytest.approx(spread)
    assert diverged["values"]["result.score"]["mean"] is None
    shown = cli("runs", "group", "--by", "config.x", "--columns", "metrics.loss.best")
    assert "0.3333 ± 0" in shown.out
    assert "1 of 5 runs" in shown.err


def test_groups_keep_other_inputs_apart_or_name_them(database):
    for seed, content in enumerate(["old", "old", "new"]):
        Path("in.txt").write_text(content)
        exolab.run("probe", {"data": "in.txt", "seed": seed})
    old, new = cli("runs", "group", "--json").json
    assert (old["runs"], new["runs"]) == ([1, 2], [3])
    assert old["group"]["inputs.data"] != new["group"]["inputs.data"]
    assert "inputs.data" in cli("runs", "group", "--by", "config.x").out


def test_an_input_that_only_some_runs_had_is_a_difference(database):
    runs = [exolab.run("probe", {"seed": seed}) for seed in range(2)]
    entry = {"option": "table", "path": "/table.csv", "sha256": "ab" * 32, "file_id": None}
    runs[1].document["inputs"].append(entry)
    assert [one["group"]["inputs.table"] for one in group_runs(runs, (), ())] == ["", "abababab"]
    assert group_runs(runs, ["config.x"], ())[0]["mixed"] == ["inputs.table"]
    assert compare(runs)["environment"] == {"inputs.table": [None, "abababababab"]}


@pytest.mark.parametrize("maker_recorded", [True, False])
def test_deleting_a_sweep_spares_what_it_reused_or_shares(new_database, maker_recorded):
    source = new_database()
    exolab.run("probe", {"x": 1})
    for name, xs in {"earlier": [2], "mine": [1, 2, 3, 4], "later": [3]}.items():
        exolab.sweep("probe", {"x": xs}, name=name, queue=True)
    if not maker_recorded:
        source.runs.update_many({}, {"$unset": {"made_by_sweep": 1}})
    write_archive(source, [1, 2, 3, 4], Path("all.zip"))
    assert cli("runs", "delete", "--sweep", "mine", "-y", "--json").json == {"deleted": [4]}
    assert list(exolab.history(sort="id")["sweeps"]) == [[], ["earlier"], ["later"]]
    assert not belongs_only_to(exolab.get_run(3), "later")
    assert belongs_only_to(exolab.get_run(2), "earlier")
    read_archive(new_database(), Path("all.zip"))
    assert [n for n in (1, 2, 3, 4) if belongs_only_to(exolab.get_run(n), "mine")] == [4]


def test_tags_and_notes(database):
    exolab.run("probe", tags=["a"])
    cli("runs", "tag", 1, "b", "c")
    assert cli("runs", "tag", 1, "a", "--remove", "--json").json["tags"] == ["b", "c"]
    cli("runs", "note", 1, "first")
    assert cli("runs", "note", 1, "[red]\x1b[2J", "--json").json["notes"] == "first\n[red]\x1b[2J"
    assert "[red]\ufffd[2J" in cli("runs", "show", 1).out


def test_artifacts_are_fetched(database):
    exolab.run("probe", {"act": "artifacts"})
    assert "notes/a.txt" in cli("runs", "artifacts", 1, "--json").json
    cli("runs", "artifacts", 1, "notes/a.txt")
    assert Path("run-1/notes/a.txt").read_bytes() == b"second"
    assert "Did you mean" in cli("runs", "artifacts", 1, "notes/b.txt", status=2).err
    database.runs.update_one({}, {"$set": {"artifacts.0.name": "../escaped"}})
    assert "outside" in cli("runs", "artifacts", 1, "--output", "all", status=2).err


def test_rerun_says_what_changed(database):
    exolab.run("probe")
    database.runs.update_one({}, {"$set": {"host.python_version": "3.0"}})
    again = cli("runs", "rerun", 1, "--json").json
    assert (again["id"], again["matched"]) == (2, True)
    assert list(again["environment_changes"]) == ["host.python_version"]
    unrepeatable = exolab.rerun(exolab.run("probe", {"act": "clock"}).id)
    assert (unrepeatable.matched, list(unrepeatable.result_changes)) == (False, ["now"])


def test_deletion_is_complete_and_spares_what_others_use(database):
    Path("in.txt").write_text("input")
    exolab.run("probe", {"act": "artifacts", "data": "in.txt", "points": 100_001})
    kept = exolab.run("probe", {"data": "in.txt"})
    assert "--yes" in cli("runs", "delete", 1, status=2).err
    cli("runs", "delete", 1, "--yes")
    assert all(kept.artifact(name) for name in kept.files())
    cli("runs", "delete", "--where", "id > 0", "--yes")
    left = {n for n in database.mongo.list_collection_names() if database.mongo[n].find_one()}
    assert left == {"exolab"}


def test_export_keeps_text_as_text(database):
    exolab.run("probe", {"x": -2, "label": HOSTILE})
    cli("runs", "export", "--output", "runs.csv")
    [row] = csv.DictReader(Path("runs.csv").open(newline=""))  # noqa: SIM115
    assert row["config.label"].startswith("'=HYPERLINK(\"x\");'+1")
    assert row["config.x"] == "-2.0"
    cli("runs", "export", "--output", "runs.json")
    assert json.loads(Path("runs.json").read_text())[0]["config"]["label"] == HOSTILE
    points = cli("runs", "export", 1, "--metrics", "--json").json
    assert [point["value"] for point in points] == [-2, -1, -2 / 3]


def whole(run):
    series = {name: run.metric(name).to_dict() for name in run.metrics}
    # As text, in which NaN equals NaN.
    return (
        repr(run.details() | {"id": None}),
        series,
        {name: run.artifact(name) for name in run.files()},
    )


def test_an_archive_moves_runs_whole(new_database):
    new_database()
    moved = [whole(exolab.run("toy")), whole(exolab.run("probe", {"points": 100_001}, tags=["t"]))]
    cli("runs", "archive", "--output", "runs.zip")
    new_database()
    own = exolab.run("probe")
    assert [one["id"] for one in cli("runs", "import", "runs.zip", "--json").json] == [2, 3]
    assert [whole(exolab.get_run(run_id)) for run_id in (2, 3)] == moved
    assert not any(one["new"] for one in cli("runs", "import", "runs.zip", "--json").json)
    assert whole(exolab.get_run(1)) == whole(own)


def test_the_further_state_wins_an_import(new_database, tmp_path):
    source = new_database()
    exolab.run("probe", {"act": "fail_once", "folder": tmp_path}, queue=True, tags=["there"])
    write_archive(source, [1], Path("queued.zip"))
    with pytest.raises(exolab.RunFailed):
        exolab.resume(1)
    write_archive(source, [1], Path("failed.zip"))
    Path("go").touch()
    add_note(exolab.resume(1), "from there")
    write_archive(source, [1], Path("completed.zip"))
    completed = exolab.get_run(1)
    target = new_database()
    exolab.run("probe")
    read_archive(target, Path("queued.zip"))
    change_tags(exolab.get_run(2), ["here"])
    add_note(exolab.get_run(2), "from here")
    states = ["failed", "queued", "completed", "failed", "completed"]
    updated = [read_archive(target, Path(f"{state}.zip"))[0]["updated"] for state in states]
    assert updated == [True, False, True, False, False]
    run = exolab.get_run(2)
    assert (run.result, whole(run)[1:]) == (completed.result, whole(completed)[1:])
    assert (run.tags, run.notes) == (["there", "here"], "from here\nfrom there")
    assert target.metrics.distinct("name") == ["loss"]
    assert not target.mongo["fs.files"].find_one({"filename": {"$regex": "stale"}})


def test_an_earlier_archive_leaves_a_completed_run_as_it_is(database):
    exolab.run("probe", {"act": "artifacts"}, queue=True)
    write_archive(database, [1], Path("queued.zip"))
    completed = whole(exolab.resume(1))
    assert not read_archive(database, Path("queued.zip"))[0]["updated"]
    assert whole(exolab.get_run(1)) == completed


def test_an_archive_is_replaced_only_on_request(database):
    exolab.run("probe")
    Path("runs.zip").write_text("earlier")
    assert "--overwrite" in cli("runs", "archive", "-o", "runs.zip", status=2).err
    assert Path("runs.zip").read_text() == "earlier"
    cli("runs", "archive", "-o", "runs.zip", "--overwrite")
    assert zipfile.is_zipfile("runs.zip")


def bomb(path):
    """Its directory declares 4 GB, which is all that a reader may look at."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("archive.json", "{}")
        archive.filelist[0].file_size = 4 * 10**9
    return path


def test_archives_and_models_that_expand_too_far_are_refused(database):
    with pytest.raises(exolab.InputError, match="expands to 4,000 MB"):
        read_archive(database, bomb(Path("bomb.zip")))
    with zipfile.ZipFile("nested.zip", "w") as model:
        model.write("bomb.zip", "weights.npz")
    exolab.run("probe")
    for name in ("bomb.zip", "nested.zip"):
        artifact = {"name": "model.zip", "file_id": ObjectId()}
        put_file(database, artifact["file_id"], name, io.BytesIO(Path(name).read_bytes()))
        database.runs.update_one({}, {"$set": {"artifacts": [artifact]}})
        with pytest.raises(exolab.InputError, match="expands to 4,000 MB"):
            exolab.load(1)


def test_every_read_goes_through_the_migrations(database, monkeypatch):
    run = exolab.run("toy")
    write_archive(database, [1], Path("runs.zip"))
    seen = []

    def step(kind):
        return lambda document, folder: seen.append(kind) or document | {"notes": "migrated"}

    monkeypatch.setattr(formats, "FORMAT", 3)
    steps = {(kind, 1 + (kind == "run")): step(kind) for kind in ("run", "model", "archive")}
    monkeypatch.setattr(formats, "MIGRATIONS", steps)
    assert exolab.get_run(run.id).notes == "migrated"
    exolab.load(run.id)
    read_archive(database, Path("runs.zip"))
    assert set(seen) == {"run", "model", "archive"}
    assert database.runs.find_one()["exolab_format"] == 1


def test_a_queued_run_is_migrated_once_and_its_result_never(database, monkeypatch):
    exolab.run("probe", {"x": 1}, queue=True)

    def step(run, folder):
        return run | {"config": run["config"] | {"x": run["config"]["x"] * 10}, "result": None}

    monkeypatch.setattr(formats, "FORMAT", 2)
    monkeypatch.setattr(formats, "MIGRATIONS", {("run", 1): step})
    run = exolab.resume(1)
    assert (run.config["x"], int(run.result["score"])) == (10, 10)


def test_runs_and_their_errors_can_be_pickled(new_database):
    database = new_database()
    run = exolab.run("probe", {"act": "artifacts"})
    with pytest.raises(exolab.RunFailed) as failure:
        exolab.run("probe", {"act": "fail", "password": "hunter2-hunter2"})
    pickled = pickle.dumps(failure.value)
    assert b"hunter2" not in pickled
    error = pickle.loads(pickled)
    assert (str(error), error.run.output) == (str(failure.value), "about to fail\n")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(exolab.Run.artifact, run, "notes/a.txt").result() == b"second"
    with_secret = open_database(Address(f"{database.address.uri}?appName=hunter2"))
    pickled = pickle.dumps(fetch_run(with_secret, 1))
    assert b"hunter2" not in pickled
    assert whole(pickle.loads(pickled)) == whole(copy.deepcopy(run)) == whole(run)
    new_database()
    with pytest.raises(exolab.DatabaseError, match="another database"):
        pickle.loads(pickled).metric("loss")


def test_a_damaged_archive_stores_nothing(database):
    content = bytearray(FORMAT_1.read_bytes())
    Path("cut.zip").write_bytes(content[:-100])
    with zipfile.ZipFile(FORMAT_1) as archive:
        last = archive.infolist()[-1]
    content[last.header_offset + last.compress_size // 2 + 80] ^= 0xFF
    Path("flipped.zip").write_bytes(content)
    for name in ("cut.zip", "flipped.zip"):
        assert "not a whole exolab archive" in cli("runs", "import", name, status=2).err
    assert database.runs.count_documents({}) == 0


def test_runs_from_a_newer_release_are_refused(database):
    exolab.run("probe")
    database.runs.update_one({}, {"$set": {"exolab_format": 99}})
    assert "newer exolab" in cli("runs", "show", 1, status=1).err


@pytest.mark.parametrize("selection", [["1"], ["--sweep", HOSTILE]], ids=["run", "sweep"])
def test_a_report_stands_alone_and_shows_text_as_text(database, browser, selection):
    exolab.sweep("probe", {"label": [HOSTILE, "plain"]}, repeats=2, name=HOSTILE, tags=[HOSTILE])
    cli("runs", "report", *selection)
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(Path("report.html").absolute().as_uri())
    assert len(requests) == 1
    assert page.title() != "1"
    assert page.locator("script").count() == 0
    assert HOSTILE in page.locator("td").all_inner_texts()
    widths = page.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert widths
    assert min(widths) > 500
    page.close()


def test_a_repeated_config_counts_once(database):
    exolab.sweep("probe", repeats=2, name="pair")
    again = exolab.rerun(2).run
    assert cli("runs", "group", "--json").json[0]["runs"] == [1, again.id]
    exolab.sweep("probe", repeats=2, name="pair")
    assert list(exolab.history("'pair' in sweeps", sort="id")["id"]) == [1, again.id]


def test_a_misspelt_field_is_pointed_out_and_deletes_nothing(database):
    exolab.run("probe")
    hint = "Did you mean 'result.score'?"
    assert hint in cli("runs", "list", "--where", "result.scor > 0").err
    assert hint in cli("runs", "delete", "--where", "not result.scor > 0", "-y", status=2).err
    assert "'config.x'" in cli("runs", "group", "--by", "config.xx", status=2).err
    assert cli("runs", "list", "--where", "config.label == '' and metrics.loss > 0").err == ""
