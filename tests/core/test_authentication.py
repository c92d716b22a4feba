"""A server that demands a login, on a unix socket."""

import os
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import pymongo
import pytest
from driving import cli, finish, start, until

import exolab
from exolab.database.program import mongod_program


@pytest.fixture(scope="module")
def server():
    """Its user `me` was created in the database `admin`, and may write to `lab`.

    The user `you` was created in `team`, and may write only there.
    """
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        socket = Path(folder, "m.sock")
        options = ["--auth", "--dbpath", folder, "--bind_ip", socket, "--nounixsocket"]
        options += ["--wiredTigerEngineConfigString", "log=(file_max=10MB,prealloc=false)"]
        environment = os.environ | {"GLIBC_TUNABLES": "glibc.pthread.rseq=1"}
        command = [mongod_program(), *options]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as process:
            try:
                until(socket.exists)
                host = quote(str(socket), safe="")
                with pymongo.MongoClient(f"mongodb://{host}") as client:
                    client.admin.command("createUser", "root", pwd="root", roles=["root"])
                with pymongo.MongoClient(f"mongodb://root:root@{host}") as client:
                    roles = [{"role": "readWrite", "db": "lab"}]
                    client.admin.command("createUser", "me", pwd="admin", roles=roles)
                    client.team.command("createUser", "you", pwd="open", roles=["readWrite"])
                yield host
            finally:
                process.kill()


def test_commands_workers_and_the_pulse_log_in_at_the_auth_source(server, monkeypatch, tmp_path):
    monkeypatch.setenv("EXOLAB_MONGO_URI", f"mongodb://me:admin@{server}/lab?authSource=admin")
    [run] = exolab.sweep("probe")
    assert (run.status, run.database.mongo.name) == ("COMPLETED", "lab")
    shown = cli("db", "status", "--json").json["uri"]
    assert shown == f"mongodb://<hidden>@{server}/lab?authSource=admin"
    process = start("run", "probe", "act=wait", f"folder={tmp_path}")
    until((tmp_path / "begun").exists)
    process.kill()
    finish(process, status=-9)
    until(lambda: run.database.runs.find_one({"status": "DIED"}))
    cli("runs", "delete", 1, 2, "--yes")


def test_a_user_of_one_database_needs_only_the_auth_source(server, monkeypatch):
    monkeypatch.setenv("EXOLAB_MONGO_URI", f"mongodb://you:open@{server}/?authSource=team")
    assert exolab.run("probe").database.mongo.name == "team"
    with pymongo.MongoClient(f"mongodb://root:root@{server}") as client:
        client.team.command("grantRolesToUser", "you", roles=[{"role": "read", "db": "exolab"}])
    assert [run["id"] for run in cli("runs", "list", "--json").json] == [1]


@pytest.mark.parametrize(
    ("uri", "advice"),
    [
        ("me:admin@{}/lab", r"looked up in the database 'lab'.*\?authSource=admin"),
        ("me:admin@{}/?authSource=admin", "runs are in the database 'exolab'"),
        ("you:wrong@{}/?authSource=team", "looked up in the database 'team'"),
        ("{}/lab", "Give a user"),
    ],
)
def test_a_refusal_says_which_database_was_asked(server, monkeypatch, uri, advice):
    monkeypatch.setenv("EXOLAB_MONGO_URI", f"mongodb://{uri.format(server)}")
    with pytest.raises(exolab.DatabaseError, match=advice):
        exolab.history()
