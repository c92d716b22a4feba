"""Probes of the machine, with shell scripts in the place of nvidia-smi and git."""

import os
from pathlib import Path

import pytest
from driving import cli

import exolab
from exolab.recording import host

TWO_GPUS = """
case $1 in
  --query-gpu=*) echo '580.1, [N/A], [N/A], NVIDIA GB10'; echo '580.1, 8192, Enabled, Tesla T4';;
  *) echo 'pid, gpu_name'; cat users;;
esac
"""
# As a framework does, it maps the driver's library.
USES_CUDA = """
    import mmap
    with open("libcuda.so.1", "w+b") as file:
        file.truncate(1)
        options.extra.append(mmap.mmap(file.fileno(), 0))
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    def install(name, code):
        (tmp_path / name).write_text(f"#!/bin/sh\n{code}\n")
        (tmp_path / name).chmod(0o755)

    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    host.host_info.cache_clear()
    yield install
    host.host_info.cache_clear()


@pytest.mark.parametrize("code", ["echo N/A", r"printf '\377<'", "exit 9", "sleep 600 & wait"])
def test_no_probe_fails_or_holds_up_a_run(database, program, monkeypatch, code):
    monkeypatch.setattr(host, "PROBE_SECONDS", 0.2)
    program("nvidia-smi", code)
    program("git", code)
    run = exolab.run("probe")
    assert (run.status, run.host["device"], "gpus" in run.host) == ("COMPLETED", "cpu", False)


def test_the_device_is_the_one_that_the_process_used(database, program, script):
    program("nvidia-smi", TWO_GPUS)
    Path("users").write_text(f"1, NVIDIA GB10\n{os.getpid()}, Tesla T4\n")
    without, using = exolab.run("probe"), exolab.run("probe", script(USES_CUDA) | {"extra": []})
    assert [gpu["total_memory"] for gpu in without.host["gpus"]["gpus"]] == [None, 8192]
    assert (without.host["device"], using.host["device"]) == ("cpu", "Tesla T4")
    assert exolab.history("host.device != 'cpu'")["id"].tolist() == [2]
    compared = cli("runs", "compare", 1, 2, "--json").json
    assert compared["environment"]["host.device"] == ["cpu", "Tesla T4"]
    for users, device in (("1, Tesla T4", "cpu"), ("99999999, Tesla T4", None)):
        Path("users").write_text(users)
        assert exolab.run("probe", script(USES_CUDA) | {"extra": []}).host["device"] == device
