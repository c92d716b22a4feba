"""Every benchmark still runs. Nothing is timed here."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

RUNNER = Path(__file__).parents[1] / "benchmarks" / "run.py"

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(RUNNER.parent)
    from run import find_benchmarks

BENCHMARKS = find_benchmarks()


def runner(*arguments):
    return subprocess.run([sys.executable, RUNNER, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("name", BENCHMARKS)
def test_at_a_tiny_size(name, request, monkeypatch):
    if BENCHMARKS[name].needs_data:
        monkeypatch.setenv("EXOLAB_TEST_DATA", str(request.getfixturevalue("real_data")))
    finished = runner(name, "--tiny")
    assert finished.returncode == 0, finished.stderr[-5000:]
    assert re.search(r"\d", finished.stdout)
    assert not Path("home").exists()


def test_the_list_and_an_unknown_name():
    assert re.search(r"^registry +Recording", runner().stdout, re.MULTILINE)
    refused = runner("registry_task")
    assert (refused.returncode, "There is no benchmark" in refused.stderr) == (1, True)
