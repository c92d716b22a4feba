"""The machine that a run is on, and the device that it used. No probe can fail or hold up a run."""

import functools
import os
import platform
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from exolab.database.connection import Document
from exolab.records.store.values import storable

PROBE_SECONDS = 10


def answer_of(*command: str) -> str:
    """What a program prints, or nothing if it is missing, fails or takes too long."""
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
    except OSError, ValueError:
        return ""
    try:
        printed, _ = process.communicate(timeout=PROBE_SECONDS)
    except subprocess.TimeoutExpired:
        return ""
    finally:
        if process.returncode is None:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            # A program that is stuck in a driver outlives even that, so nobody waits for it.
            threading.Thread(target=process.communicate, daemon=True).start()
    return "" if process.returncode else printed.decode(errors="replace").strip()


@functools.cache
def host_info() -> Document:
    """The fields of Sacred's host info, less those that cannot be found out."""
    probes: dict[str, Callable[[], object]] = {
        "hostname": platform.node,
        "os": lambda: [platform.system(), platform.platform()],
        "python_version": platform.python_version,
        "cpu": _cpu_name,
        "gpus": _gpus,
    }
    found = {}
    for name, probe in probes.items():
        with suppress(Exception):
            if answer := probe():
                found[name] = answer
    return {**storable(found), "ENV": {}}


def device_in_use() -> str | None:
    """`cpu`, or the name of each NVIDIA GPU on which this process computes. None if unknown."""
    if not _has_loaded_cuda():
        return "cpu"
    if "gpus" not in host_info():
        return None if Path("/dev/nvidiactl").exists() else "cpu"
    # With its header, a table without rows differs from no answer.
    table = answer_of("nvidia-smi", "--query-compute-apps=pid,gpu_name", "--format=csv")
    users = _rows(table, 2)[1:]
    if ours := sorted(name for pid, name in users if pid == str(os.getpid())):
        return ", ".join(ours)
    # In a container, nvidia-smi may give the process ids of the machine outside.
    all_seen = all(pid.isdecimal() and Path("/proc", pid).exists() for pid, _ in users)
    return "cpu" if table and all_seen else None


def _has_loaded_cuda() -> bool:
    """Asked only where there may be a GPU, since reading the map takes a millisecond."""
    if "gpus" not in host_info() and not Path("/dev/nvidiactl").exists():
        return False
    with suppress(OSError):
        return b"/libcuda.so" in Path("/proc/self/maps").read_bytes()
    return False


def _cpu_name() -> str:
    if sys.platform == "darwin":
        return answer_of("/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string")
    with Path("/proc/cpuinfo").open(errors="replace") as lines:
        names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
        return next(names, platform.machine())


def _gpus() -> Document | None:
    fields = "--query-gpu=driver_version,memory.total,persistence_mode,name"
    rows = _rows(answer_of("nvidia-smi", fields, "--format=csv,noheader,nounits"), 4)
    gpus = [
        {
            "model": name,
            "total_memory": int(megabytes) if megabytes.isdecimal() else None,
            "persistence_mode": persistence == "Enabled",
        }
        for _, megabytes, persistence, name in rows
    ]
    return {"gpus": gpus, "driver_version": rows[0][0]} if rows else None


def _rows(table: str, columns: int) -> list[list[str]]:
    rows = (line.split(", ", columns - 1) for line in table.splitlines())
    return [row for row in rows if len(row) == columns]
