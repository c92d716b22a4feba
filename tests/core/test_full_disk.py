"""A limit on a process's file size fails its writes as a full disk does, and needs no mount.

The private server is tested on a small file system, in a mount namespace of the test's own.
"""

import errno
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from driving import EXOLAB, cli, finish
from pymongo.errors import AutoReconnect

import exolab
from exolab.database import private
from exolab.database.connection import open_database
from exolab.recording import observer
from exolab.records.store.spool import Outbox


def room_for(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize(
    ("command", "name"), [("export", "a.csv"), ("archive", "a.zip"), ("artifacts", "model.zip")]
)
def test_an_output_that_does_not_fit_leaves_the_old_file(database, command, name):
    exolab.run("toy")
    Path(name).write_text("old")
    target = [name, "-o", "."] if command == "artifacts" else ["-o", name]
    target += ["--overwrite"] if command == "archive" else []
    failed = cli("runs", command, 1, *target, status=1, **room_for(200))
    assert failed.err.endswith(f"{name}: File too large\n")
    assert [path.read_text() for path in Path().iterdir() if path.is_file()] == ["old"]


def test_a_run_without_room_says_so_and_resumes(database):
    failed = cli("run", "toy", status=1, **room_for(200))
    assert "File too large" in failed.err
    assert "exolab runs resume 1" in failed.err
    assert "Traceback" not in failed.err
    assert exolab.resume(1).result["accuracy"] == 1


def test_a_private_server_that_ends_on_a_full_disk_is_explained(monkeypatch):
    address = open_database().address
    monkeypatch.setattr(private, "LEAST_FREE_BYTES", 2**63)
    assert "is full" in address.explain(AutoReconnect("connection closed"))


def test_a_checkpoint_past_an_unstored_artifact_is_not_resumed_from(database, script):
    options = script("""
        if not (log.checkpoints / "done").exists():
            log.artifact("large.bin", bytes(200_000))
            (log.checkpoints / "done").touch()
        result = {"answer": 42}
    """)
    failed = cli("run", "probe", *assignments(options), status=1, **room_for(100_000))
    assert '"answer": 42' in failed.err
    assert (exolab.get_run(1).status, exolab.get_run(1).result["answer"]) == ("FAILED", 42)
    assert exolab.resume(1).artifact("large.bin") == bytes(200_000)


def assignments(options):
    return [f"{name}={value}" for name, value in options.items()]


class SmallDisk:
    def __init__(self, folder, holder):
        self._enter = ["nsenter", "-t", str(holder), "-U", "-m", "--preserve-credentials"]
        self._outside = Path(f"/proc/{holder}/root{folder}")
        self.filling = (
            f"import os; os.system('cat /dev/zero 2>&- >>{folder}/filler') "
            f"if os.path.ismount('{folder}') else 1 / 0\n"
        )

    @property
    def free(self):
        return shutil.disk_usage(self._outside).free

    def exolab(self, *arguments, status=0):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*self._enter, *EXOLAB, *arguments]
        return finish(subprocess.Popen(command, text=True, **pipes), status)

    def fill(self):
        subprocess.run([*self._enter, EXOLAB[0], "-c", self.filling], check=True)


@pytest.fixture
def small_disk(monkeypatch):
    if not shutil.which("unshare"):
        pytest.skip("mount namespaces need Linux")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        mount = f"mount -t tmpfs -o size=160m none {folder} && echo mounted && cat"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(["unshare", "-Urm", "sh", "-c", mount], **pipes) as holder:
            if not holder.stdout.readline():
                pytest.skip("this user may not make a mount namespace")
            monkeypatch.setenv("EXOLAB_HOME", f"{folder}/home")
            disk = SmallDisk(folder, holder.pid)
            yield disk
            disk.exolab("db", "stop")


def test_a_disk_that_fills_up_loses_no_result_and_deleting_frees_room(small_disk, script):
    def run(code, status=0):
        options = script(f"import os\n{code}\nresult = {{'answer': 42}}")
        return small_disk.exolab("run", "probe", *assignments(options), status=status)

    run("log.artifact('large.bin', os.urandom(30_000_000))")
    run(f"{small_disk.filling}log.artifact('small.bin', os.urandom(300_000))")
    failed = run(f"{small_disk.filling}log.artifact('large.bin', bytes(50_000_000))", status=1)
    assert '"answer": 42' in failed.err

    small_disk.exolab("db", "stop")
    small_disk.fill()
    assert small_disk.free == 0
    small_disk.exolab("runs", "delete", "1", "--yes")
    assert small_disk.free > 15_000_000
    runs = small_disk.exolab("runs", "list", "--json").json
    kept = [(one["id"], one["status"], one["result"]["answer"]) for one in runs]
    assert kept == [(3, "FAILED", 42), (2, "COMPLETED", 42)]


def test_a_result_is_shown_if_neither_database_nor_spool_takes_it(own_server, script, monkeypatch):
    monkeypatch.setattr(observer, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(Outbox, "save", mock.Mock(side_effect=OSError(errno.ENOSPC, "No space")))
    options = script(f"""
        import psutil
        server = psutil.Process({own_server.pid()})
        server.kill()
        server.wait()
        result = {{"answer": 42}}
    """)
    with pytest.raises(exolab.ExolabError, match=r'(?s)Run 1 is not stored\..*"answer": 42'):
        exolab.run("probe", options)
