import os
import subprocess
import sys
import threading
import time

import numba
import pytest

from exolab_transit import share_rows

CALLEE = "from exolab_transit import jit\n@jit\ndef value():\n    return {}\n"
CALLER = (
    "from exolab_transit import jit\nfrom kernels.low.callee import value\n"
    "from kernels.constants import FACTOR\n@jit\ndef twice():\n    return FACTOR * value()\n"
)
REPORT = "from kernels.high.caller import twice as f; print(f(), sum(f.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "kernels"
    for part in (folder, folder / "low", folder / "high", folder / "constants"):
        part.mkdir()
        (part / "__init__.py").touch()
    (folder / "constants/__init__.py").write_text("FACTOR = 2")
    (folder / "low/callee.py").write_text(CALLEE.format(1))
    (folder / "high/callee.py").write_text(CALLEE.format(7))
    (folder / "high/caller.py").write_text(CALLER)
    return folder


def result_and_hits(package, home, first=""):
    places = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "PYTHONDONTWRITEBYTECODE": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-c", first + REPORT],
        cwd=package.parent,
        env=os.environ | places,
        text=True,
    )
    return tuple(map(int, printed.split()))


def test_the_cache_is_the_users_and_follows_every_source_file(package, tmp_path):
    assert result_and_hits(package, tmp_path / "home") == (2, 0)
    assert result_and_hits(package, tmp_path / "home") == (2, 1)
    (package / "constants/__init__.py").write_text("FACTOR = 10")
    # A namesake in another subfolder has an entry of its own.
    namesake = "from kernels.high.callee import value; value(); "
    assert result_and_hits(package, tmp_path / "home", namesake) == (10, 0)
    assert {path.suffix for path in package.rglob("*") if path.is_file()} == {".py"}


def test_kernels_run_without_a_folder_to_cache_in(package, tmp_path):
    (tmp_path / "file").touch()
    assert result_and_hits(package, tmp_path / "file") == (2, 0)


def test_kernels_run_without_room_to_cache_them(package, tmp_path):
    no_room = "from resource import *; setrlimit(RLIMIT_FSIZE, (10, 10)); "
    assert result_and_hits(package, tmp_path / "home", no_room) == (2, 0)
    assert result_and_hits(package, tmp_path / "home") == (2, 0)


@pytest.mark.parametrize("cores", [1, 3])
def test_rows_are_shared_among_as_many_threads_as_allowed(monkeypatch, cores):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", cores)
    rows, threads = [], set()

    def work(part):
        until = time.thread_time() + 0.002
        while time.thread_time() < until:
            pass
        rows.extend(range(1000)[part])
        threads.add(threading.current_thread())

    share_rows(work, 1000)
    assert sorted(rows) == list(range(1000))
    helpers = threads - {threading.current_thread()}
    assert (1 <= len(helpers) <= cores) if cores > 1 else not helpers
