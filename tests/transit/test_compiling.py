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
    "from exolab_transit import jit\nfrom kernels.callee import value\n"
    "@jit\ndef twice():\n    return 2 * value()\n"
)
REPORT = "from kernels.caller import twice; print(twice(), sum(twice.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "kernels"
    folder.mkdir()
    (folder / "__init__.py").touch()
    (folder / "callee.py").write_text(CALLEE.format(1))
    (folder / "caller.py").write_text(CALLER)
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
    (package / "callee.py").write_text(CALLEE.format(5))
    assert result_and_hits(package, tmp_path / "home") == (10, 0)
    assert {path.suffix for path in package.rglob("*")} == {".py"}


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
