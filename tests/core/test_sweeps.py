import os
import re
import signal
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import dask_jobqueue
import loky
import pytest
from distributed import Client
from driving import cli, finish, start, until

import exolab


def begun(folder):
    """(x, process id) for each time that a run began."""
    lines = (folder / "begun").read_text().splitlines() if (folder / "begun").exists() else []
    return [(float(x), int(pid)) for x, pid in map(str.split, lines)]


def test_a_queued_run_waits_for_a_worker(database):
    queued = cli("run", "probe", "x=2", "--queue", "--tag", "later", "--json").json
    assert (queued["status"], queued["start_time"]) == ("QUEUED", None)
    assert "QUEUED" in cli("runs", "list", "--sort", "start_time").out
    [done] = cli("work", "--json").json
    assert (done["id"], done["status"], done["tags"]) == (1, "COMPLETED", ["later"])
    assert done["result"] == exolab.run("probe", {"x": 2}).result
    assert cli("work", "--json").json == []


def test_eight_racing_workers_claim_each_run_once(database, tmp_path):
    exolab.sweep("probe", {"x": range(40), "folder": tmp_path, "act": "wait"}, queue=True)
    workers = [start("work", "--json") for _ in range(8)]
    until(lambda: len(begun(tmp_path)) == 8)
    (tmp_path / "go").touch()
    reported = [run["id"] for worker in workers for run in finish(worker).json]
    assert sorted(reported) == list(range(1, 41))
    assert sorted(x for x, _ in begun(tmp_path)) == list(range(40))


def test_a_repeated_sweep_skips_what_completed_and_retries_the_rest(database, tmp_path):
    command = [
        "sweep",
        "probe",
        "x=2,1",
        "act=fail_above_one",
        f"folder={tmp_path}",
        "--repeats",
        2,
    ]
    first = cli(*command, "--json", status=1).json
    assert [run["status"] for run in first] == ["FAILED"] * 2 + ["COMPLETED"] * 2
    assert [run["config"]["seed"] for run in first] == [0, 1, 0, 1]
    (tmp_path / "go").touch()
    assert "Mean ± deviation" in cli(*command).out
    assert Counter(x for x, _ in begun(tmp_path)) == {2: 4, 1: 2}
    assert list(exolab.history()["status"]) == ["COMPLETED"] * 4
    assert "too large" in "".join(exolab.get_run(1).details()["attempts"][0]["fail_trace"])


def test_a_changed_input_file_is_a_new_run(database):
    Path("in.txt").write_text("old")
    [stale] = exolab.sweep("probe", {"data": "in.txt"}, queue=True)
    Path("in.txt").write_text("new")
    [fresh] = exolab.sweep("probe", {"data": "in.txt"}, queue=True)
    assert fresh.id != stale.id
    with pytest.raises(exolab.RunFailed, match="has changed since"):
        exolab.resume(stale.id)


def test_a_file_holds_its_own_sweep(database):
    Path("grid.yaml").write_text("task: probe\nsweep:\n- {x: [1, 2], seed: 0..1}\n- {label: [a]}\n")
    runs = exolab.sweep("grid.yaml", queue=True, name="mine")
    points = [(run.config["x"], run.config["seed"], run.config["label"]) for run in runs]
    assert points == [(1, 0, ""), (1, 1, ""), (2, 0, ""), (2, 1, ""), (1, 0, "a")]
    assert len(cli("runs", "list", "--sweep", "mine", "--json").json) == 5
    assert len(exolab.sweep("grid.yaml", {"seed": [7]}, queue=True)) == 3


def test_one_bad_point_registers_nothing(database):
    assert "'abc'" in cli("sweep", "probe", "x=1,abc", status=2).err
    assert database.runs.count_documents({}) == 0


def test_a_run_that_crashes_its_process_stops_no_other(database):
    runs = exolab.sweep("probe", {"x": [2, 0, 1], "act": "crash_above_one"}, jobs=2)
    assert [run.status for run in runs] == ["DIED", "COMPLETED", "COMPLETED"]
    assert len(runs[0].details()["attempts"]) == 2


def test_jobs_share_the_cores(database, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "512")
    [run] = exolab.sweep("probe", {"act": "threads"}, jobs=2)
    assert run.result["threads"] == str(max(1, loky.cpu_count() // 2))


def test_a_terminated_sweep_interrupts_its_runs_and_goes_on_when_repeated(database, tmp_path):
    command = ["sweep", "probe", "x=1,2,3", "act=wait", f"folder={tmp_path}", "--jobs", 2]
    process = start(*command)
    until(lambda: len(begun(tmp_path)) == 2)
    process.terminate()
    assert "Traceback" not in finish(process, status=1).err
    assert list(exolab.history(sort="id")["status"]) == ["INTERRUPTED", "INTERRUPTED", "QUEUED"]
    (tmp_path / "go").touch()
    assert [run["id"] for run in cli(*command, "--json").json] == [1, 2, 3]


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler on loopback, and a function that adds a worker process to it."""
    processes = []
    file = tmp_path / "scheduler.json"

    def launch(role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *options]
        quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen([*command, *quiet, "--scheduler-file", file]))

    launch("scheduler", "--port", "0")
    try:
        with Client(scheduler_file=file, timeout=90, set_as_default=False) as client:

            def add_workers(count, *options):
                for _ in range(count):
                    launch("worker", "--nthreads", "1", "--no-nanny", *options)
                client.wait_for_workers(count, timeout=90)
                return client.scheduler.address

            yield add_workers
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_dask_sweep_survives_a_killed_worker(new_database, cluster, tmp_path):
    new_database()
    grid = ["x=1,2,3", "seed=0,1", "act=wait", f"folder={tmp_path}", "--json"]
    process = start("sweep", "probe", *grid, "--scheduler", cluster(2))
    until(lambda: len(begun(tmp_path)) == 2)
    os.kill(begun(tmp_path)[0][1], signal.SIGKILL)
    (tmp_path / "go").touch()
    spread = finish(process).json
    assert len(begun(tmp_path)) == 7
    assert list(exolab.history()["status"]) == ["COMPLETED"] * 6
    new_database()
    serial = cli("sweep", "probe", *grid).json
    for part in ("config", "result", "artifacts"):
        assert [run[part] for run in spread] == [run[part] for run in serial]
    assert [run["metrics"]["loss"] for run in spread] == [run["metrics"]["loss"] for run in serial]


def test_workers_that_cannot_reach_the_database_are_named_at_the_start(
    own_server, cluster, tmp_path
):
    # To this worker every unix socket is closed, as the server's is to another machine.
    Path("cut_off.py").write_text(
        "import socket, _socket\n"
        "def connect(self, to):\n"
        "    return _socket.socket.connect(self, '/nowhere' if type(to) is str else to)\n"
        "socket.socket.connect = connect\n"
    )
    address = cluster(1, "--preload", "cut_off.py")
    message = cli("sweep", "probe", "x=1,2", "--scheduler", address, status=1).err
    assert "cannot use the database" in message
    assert "EXOLAB_MONGO_URI" in message
    assert exolab.history().empty


@pytest.mark.parametrize(
    ("name", "request_for_cores"),
    [("SLURM", "--cpus-per-task=4"), ("PBS", "ncpus=4"), ("HTCondor", "RequestCpus = 4")],
)
def test_the_documented_clusters_give_one_worker_four_cores(name, request_for_cores):
    page = (Path(__file__).parents[2] / "docs" / "clusters.md").read_text()
    [call] = re.findall(rf"^cluster = ({name}Cluster\(.*?\))\n```", page, re.DOTALL | re.MULTILINE)
    loopback = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    kind = partial(getattr(dask_jobqueue, f"{name}Cluster"), scheduler_options=loopback)
    with eval(call, {f"{name}Cluster": kind}) as cluster:
        script = cluster.job_script()
    assert request_for_cores in script
    assert "--nthreads 1 " in script
    assert "--nworkers" not in script
