"""A limit on a process's file size fails its writes as a full disk does, and needs no mount."""

import resource
from pathlib import Path

import pytest
from driving import cli
from pymongo.errors import AutoReconnect

import exolab
from exolab.database import private
from exolab.database.connection import open_database


def room_for(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize(
    ("command", "name"), [("export", "a.csv"), ("archive", "a.zip"), ("artifacts", "model.zip")]
)
def test_an_output_that_does_not_fit_leaves_the_old_file(database, command, name):
    exolab.run("toy")
    Path(name).write_text("old")
    target = [name, "-o", "."] if command == "artifacts" else ["-o", name]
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
