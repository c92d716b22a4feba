"""What a run stores, also of values that stock Sacred loses."""

import hashlib
import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest
from driving import cli

import exolab


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", *identity, *arguments], text=True).strip()


def test_a_run_has_every_field_that_sacreds_own_observer_writes(database, new_database):
    ours = exolab.run("probe", {"act": "artifacts"}).document
    # Sacred can be imported only once exolab has done so.
    from sacred.host_info import get_host_info
    from sacred.observers import MongoObserver

    stock = new_database()
    observer = MongoObserver(client=stock.mongo.client, db_name=stock.mongo.name)
    described = {"name": "stock", "base_dir": "/", "sources": []}
    now, info = ours["start_time"], {}
    observer.started_event(described, "main", get_host_info(), now, {}, {}, None)
    observer.log_metrics({"loss": {"steps": [0], "values": [1], "timestamps": [now]}}, info)
    observer.heartbeat_event(info, "", now, None)
    observer.completed_event(now, {})
    theirs = stock.runs.find_one()
    assert {key: type(ours[key]) for key in theirs} == {k: type(v) for k, v in theirs.items()}
    assert ours["format"] == theirs["format"]
    assert ours["host"] == theirs["host"] | {"device": "cpu"}
    metric = database.metrics.find_one()
    assert metric.keys() == stock.metrics.find_one().keys()
    assert ours["info"] == {"metrics": [{"name": "loss", "id": str(metric["_id"])}]}
    assert exolab.get_run(1).experiment == "stock"
    assert exolab.run("probe").id == 2


def test_versions_sources_and_inputs_are_stored_once(database):
    Path("in.txt").write_text("input")
    first, second = (exolab.run("probe", {"data": "in.txt", "seed": seed}) for seed in (0, 1))
    assert first.details()["plugins"]["lab"] == "exolab-lab==1.2"
    assert {"numpy", "sacred", "exolab", "exolab-lab"} <= first.versions.keys()
    assert first.details()["inputs"][0]["sha256"] == hashlib.sha256(b"input").hexdigest()
    assert first.artifact("inputs/data/in.txt") == b"input"
    assert b"class Probe" in first.artifact("sources/lab_components.py")
    assert b"task: probe" in first.artifact("sources/probe.yaml")
    assert first.files() == second.files()
    assert database.mongo["fs.files"].count_documents({}) == 3


def test_the_git_commit_is_stored_if_there_is_one(all_stored):
    git("init", "-q")
    assert exolab.run("probe").commit is None
    git("remote", "add", "origin", "https://ghp_abc123@example.org/lab.git")
    for message in ("one", "two"):
        git("commit", "-q", "--allow-empty", "-m", message)
        assert exolab.run("probe").commit == git("rev-parse", "HEAD")
    assert b"ghp_abc123" not in all_stored()
    without_git = os.environ | {"PATH": "/nowhere"}
    assert cli("run", "probe", "--json", env=without_git).json["commit"] is None


def test_the_seed_decides_the_result(database):
    results = [exolab.run("probe", {"seed": seed}).result for seed in (1, 2, 1)]
    assert results[0] == results[2] != results[1]
    assert exolab.run("probe").config["seed"] == 0


def test_a_failure_keeps_its_traceback_metrics_and_output(database):
    failed = cli("run", "probe", "act=fail", "--json", status=1)
    assert failed.json["status"] == "FAILED"
    assert "RuntimeError: no luck" in failed.json["traceback"]
    assert failed.json["output"] == "about to fail\n"
    assert failed.json["metrics"]["loss"]["count"] == 3
    with pytest.raises(exolab.RunFailed, match="no luck") as raised:
        exolab.run("probe", {"act": "fail"})
    assert raised.value.run.status == "FAILED"


def test_json_stands_alone_on_standard_output(database):
    finished = cli("run", "probe", "act=print_natively", "--json")
    assert finished.json["output"] == "from Python\n99%"
    assert "from C" in finished.err


def test_odd_values_are_stored_and_can_be_queried(database):
    run = exolab.run("probe", {"act": "odd_values"})
    result = run.result
    assert (result["single"], result["double"], result["array"]) == (0.25, 0.75, [0, 1, 2])
    assert (result["huge"], result["vast"], result["path"]) == (2**64, str(10**40), "/a/b")
    assert result["flag"] is True
    assert math.isnan(result["nan"])
    assert result["a.b"] == {"$c": 1, "2": "two"}
    assert result["broken"] == "\\udcff"
    assert "capped" in result["loop"][0]
    assert run.metric("odd.one").dropna().tolist() == [0.5, 2.0**70, 3]
    where = "result.double > 0.7 and result.huge > 1e19 and result['a.b']['$c'] == 1"
    assert len(exolab.history(f"{where} and metrics.odd.one.min == 0.5")) == 1
    assert cli("runs", "show", run.id, "--json").json["result"]["nan"] is None


def test_a_million_points_are_stored(database):
    run = exolab.run("probe", {"points": 1_000_000})
    loss = run.metric("loss")
    assert loss.index.tolist() == list(range(1_000_000))
    assert run.metrics["loss"] == {
        "last": 1e-6,
        "best": 1e-6,
        "min": 1e-6,
        "max": 1,
        "count": 10**6,
    }


def test_20_mb_of_output_is_capped_in_the_document_and_whole_as_an_artifact(database):
    cli("run", "probe", "act=print_much")
    run = exolab.get_run(1)
    assert run.status == "COMPLETED"
    assert "<capped" in run.output
    assert run.output.endswith("0199999\n")
    assert len(run.artifact("exolab/output.txt")) == 20_000_000


def test_a_200_mb_artifact(database, tmp_path):
    run = exolab.run("probe", {"act": "large_artifact", "folder": tmp_path})
    assert run.artifact("large.bin") == (tmp_path / "large.bin").read_bytes()
    (tmp_path / "large.bin").unlink()


def test_a_result_too_large_for_a_document(database):
    run = exolab.run("probe", {"act": "large_result"})
    assert "result.json" in run.result["table"]
    assert json.loads(run.artifact("exolab/result.json"))["table"] == list(range(2_000_000))
    assert len(exolab.history("result.score > 1")) == 1


def test_an_artifact_is_replaced_by_name(database):
    run = exolab.run("probe", {"act": "artifacts"})
    assert (run.artifacts, run.artifact("notes/a.txt")) == (["notes/a.txt"], b"second")
    assert database.mongo["fs.chunks"].count_documents({"data": b"first"}) == 0


def test_ids_are_never_reused(database):
    exolab.run("probe", {"points": 9})
    cli("runs", "delete", 1, "--yes")
    run = exolab.run("probe", {"points": 2})
    assert (run.id, len(run.metric("loss"))) == (2, 2)


@pytest.mark.parametrize("act", ["print_secrets", "fail"])
def test_secrets_reach_no_document_or_message(database, all_stored, monkeypatch, act):
    database.mongo.command("createUser", "me", pwd="uri-s3cret", roles=[])
    uri = os.environ["EXOLAB_MONGO_URI"].replace("//", "//me:uri-s3cret@")
    monkeypatch.setenv("EXOLAB_MONGO_URI", uri)
    monkeypatch.setenv("LAB_TOKEN", "env-s3cret")
    Path("mine.yaml").write_text("task: probe\npassword: file-s3cret\n")
    arguments = ["password=option-s3cret", "label=https://me:url-s3cret@example.org", f"act={act}"]
    finished = cli("run", "mine.yaml", *arguments, "--json", status=None)
    assert finished.json["config"]["password"] == "<hidden>"
    assert "s3cret" not in finished.out + finished.err + cli("db", "status").out
    assert b"s3cret" not in all_stored()


def test_a_config_with_a_secret_is_never_run_from_the_database(database):
    with pytest.raises(exolab.InputError, match="environment variable"):
        exolab.run("probe", {"password": "s3cret"}, queue=True)
    with pytest.raises(exolab.InputError, match="environment variable"):
        exolab.rerun(exolab.run("probe", {"password": "s3cret"}).id)


def test_stored_data_is_never_decoded_into_calls(database, tmp_path):
    call = {"py/reduce": [{"py/function": "os.mkdir"}, {"py/tuple": [str(tmp_path / "called")]}]}
    queued = exolab.run("probe", {"extra": call}, queue=True)
    assert exolab.resume(queued.id).config["extra"] == call
    assert exolab.rerun(queued.id).matched
    assert not (tmp_path / "called").exists()


LOGGING = """
import logging, logging.handlers, queue, sys
import exolab

def named(name, *handlers):
    logger = logging.getLogger(name)
    logger.propagate, logger.handlers = False, list(handlers)

logging.basicConfig(level="INFO", format="root %(message)s")
named("out", logging.StreamHandler(sys.stdout), logging.FileHandler("a.log"))
named("file", logging.FileHandler("b.log"))
named("last")
named("quiet", logging.NullHandler())
line = queue.Queue()
named("queued", logging.handlers.QueueHandler(line))
logging.handlers.QueueListener(line, logging.StreamHandler()).start()
for _ in range(2):
    exolab.run("probe", {"act": "script", "label": "script.py"})
logging.warning("afterwards")
"""


def test_log_records_are_captured_once_and_without_secrets(database, script, monkeypatch):
    monkeypatch.setenv("LAB_TOKEN", "env-s3cret")
    script("""
        import logging, os, sys
        own = logging.getLogger("own")
        if not own.handlers:
            own.propagate, own.handlers = False, [logging.StreamHandler()]
        logging.debug("not emitted")
        logging.info("with %s", os.environ["LAB_TOKEN"])
        for name in ("out", "file", "last", "quiet", "own", "queued"):
            logging.getLogger(name).warning(name)
        logging.getLogger("queued").handlers[0].queue.join()
    """)
    shown = subprocess.run([sys.executable, "-c", LOGGING], capture_output=True, text=True)
    expected = "root with <hidden>\nout\nWARNING:file:file\nlast\nown\nqueued\n"
    assert [exolab.get_run(run_id).output for run_id in (1, 2)] == [expected] * 2
    assert shown.stderr == "root with <hidden>\nlast\nown\nqueued\n" * 2 + "root afterwards\n"


def test_a_relative_home_is_fixed_by_the_import(monkeypatch, tmp_path):
    Path("elsewhere").mkdir()
    monkeypatch.setenv("EXOLAB_HOME", "first")
    code = "import exolab, os; os.chdir('elsewhere'); print(exolab.home_folder())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{tmp_path}/first\n"


def test_a_relative_home_keeps_its_meaning(database, script, monkeypatch, tmp_path):
    Path("elsewhere").mkdir()
    monkeypatch.setenv("EXOLAB_HOME", "first")
    code = """
        import os, subprocess, exolab
        os.chdir("elsewhere")
        child = subprocess.check_output(["printenv", "EXOLAB_HOME"], text=True).strip()
        result = {"homes": [exolab.home_folder(), child, log.checkpoints.parents[1]]}
    """
    assert exolab.run("probe", script(code)).result["homes"] == [str(tmp_path / "first")] * 3
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert list(Path().iterdir()) == []
    monkeypatch.setenv("EXOLAB_HOME", "second")
    assert exolab.home_folder() == tmp_path / "elsewhere" / "second"
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", "cache")
    assert not exolab.cache_folder("kernels").resolve().is_relative_to(Path.cwd())
