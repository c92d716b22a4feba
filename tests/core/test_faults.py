"""Outages, signals and kills."""

import os
import signal
from datetime import timedelta

import psutil
import pytest
from driving import cli, finish, start, until

import exolab
from exolab.database.private import PrivateServer
from exolab.records.store import liveness
from exolab.records.store.spool import spooled_count


def start_waiting(folder, act="wait"):
    process = start("run", "probe", f"act={act}", f"folder={folder}", "--json")
    until((folder / "begun").exists)
    return process


def assert_whole(run):
    assert run.status == "COMPLETED"
    assert run.result["score"] > 1
    assert run.metric("loss").tolist() == [1, 1 / 2, 1 / 3, 0]
    assert (run.artifact("early.txt"), run.artifact("late.txt")) == (b"early", b"late")


def test_an_outage_in_mid_run(own_server, tmp_path):
    process = start_waiting(tmp_path)
    os.kill(own_server.pid(), signal.SIGKILL)
    until(spooled_count)
    until(lambda: not own_server.answers())
    own_server.start()
    (tmp_path / "go").touch()
    assert_whole(exolab.get_run(finish(process).json["id"]))
    assert spooled_count() == 0


def test_an_outage_at_the_end_is_made_good_by_the_next_command(own_server, tmp_path):
    process = start_waiting(tmp_path)
    own_server.stop()
    (tmp_path / "go").touch()
    assert "Run 1 is not stored yet" in finish(process, status=1).err
    own_server.start()
    assert "Stored run 1 from the local spool" in cli("runs", "list").err
    assert_whole(exolab.get_run(1))
    assert spooled_count() == 0


def test_the_private_server_is_started_again_for_the_end_of_a_run(tmp_path):
    process = start_waiting(tmp_path)
    PrivateServer().stop()
    (tmp_path / "go").touch()
    finish(process)
    assert_whole(exolab.get_run(1))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_interrupts_and_the_run_resumes(database, tmp_path, number):
    # Under nohup, the run would inherit an ignored SIGHUP.
    inherited = signal.signal(number, signal.SIG_DFL)
    process = start_waiting(tmp_path)
    signal.signal(number, inherited)
    until(lambda: exolab.get_run(1).artifacts)
    process.send_signal(number)
    stopped = finish(process, status=1)
    assert (stopped.json["status"], stopped.json["metrics"]["loss"]["count"]) == ("INTERRUPTED", 3)
    assert "exolab runs resume 1" in stopped.err
    (tmp_path / "go").touch()
    resumed = exolab.resume(1)
    assert_whole(resumed)
    assert "resumed" in resumed.metrics
    assert [attempt["status"] for attempt in resumed.details()["attempts"]] == ["INTERRUPTED"]
    assert not any((tmp_path / "home" / "checkpoints").iterdir())


def test_a_killed_run_is_marked_with_its_metrics_so_far(database, tmp_path):
    process = start_waiting(tmp_path)
    until(lambda: exolab.get_run(1).metrics)
    process.kill()
    finish(process, status=-9)
    until(lambda: database.runs.find_one({"status": "DIED"}))
    assert len(exolab.get_run(1).metric("loss")) == 3


def test_a_run_whose_machine_vanished_is_marked_by_its_silence(database, tmp_path, monkeypatch):
    process = start_waiting(tmp_path)
    for watcher in psutil.Process(process.pid).children():
        watcher.kill()
    process.kill()
    finish(process, status=-9)
    assert exolab.get_run(1).status == "RUNNING"
    monkeypatch.setattr(liveness, "SILENCE_MEANS_DEATH", timedelta(seconds=1))
    assert until(lambda: exolab.get_run(1).status == "DIED")


def test_a_run_that_holds_the_interpreter_stays_alive(database, tmp_path, monkeypatch):
    process = start_waiting(tmp_path, "hold_the_interpreter")
    try:
        first = database.runs.find_one()["heartbeat"]
        monkeypatch.setattr(liveness, "SILENCE_MEANS_DEATH", timedelta(0))
        assert exolab.get_run(1).status == "RUNNING"
        assert until(lambda: database.runs.find_one()["heartbeat"] > first + timedelta(seconds=5))
    finally:
        process.kill()
        finish(process, status=-9)


def test_silence_during_an_outage_is_no_death(own_server):
    run = exolab.run("probe")
    long_ago = run.start_time - timedelta(hours=1)
    elsewhere = {"status": "RUNNING", "heartbeat": long_ago, "claim.host": "another-machine"}
    run.database.runs.update_one({}, {"$set": elsewhere})
    own_server.stop()
    own_server.start()
    assert exolab.get_run(1).status == "RUNNING"


def test_a_worker_that_was_replaced_overwrites_nothing(database, tmp_path):
    process = start_waiting(tmp_path)
    database.runs.update_one({}, {"$set": {"claim.token": "another worker's"}})
    (tmp_path / "go").touch()
    assert "given to another worker" in finish(process, status=1).err
    assert exolab.get_run(1).result is None


def test_tags_and_notes_added_in_mid_run_survive(database, tmp_path):
    process = start_waiting(tmp_path)
    cli("runs", "tag", 1, "keep")
    cli("runs", "note", 1, "$looks good")
    assert "still running" in cli("runs", "delete", 1, "--yes", status=2).err
    (tmp_path / "go").touch()
    stored = finish(process).json
    assert (stored["tags"], stored["notes"]) == (["keep"], "$looks good")


def test_work_that_catches_the_interrupt_is_not_complete(database, tmp_path):
    process = start_waiting(tmp_path, "catch_the_interrupt")
    until(lambda: exolab.get_run(1).artifacts)
    process.terminate()
    assert finish(process, status=1).json["status"] == "INTERRUPTED"


def test_a_run_that_starts_over_keeps_nothing_stale(database, tmp_path):
    with pytest.raises(exolab.RunFailed):
        exolab.run("probe", {"act": "fail_once", "folder": tmp_path})
    (tmp_path / "go").touch()
    run = exolab.resume(1)
    assert (list(run.metrics), run.metrics["loss"]["count"], run.artifacts) == (["loss"], 3, [])
    assert database.metrics.count_documents({}) == 1
    assert database.mongo["fs.chunks"].count_documents({"data": b"stale"}) == 0
