"""What a whole Python process costs."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

MAXRSS_PER_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e3


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak. A child's starts at its parent's, so the parent must stay small."""
    last_line: str


def measure(*arguments: str | Path) -> Cost:
    """Run Python with these arguments."""
    start = perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        with subprocess.Popen([sys.executable, *arguments], stdout=log, stderr=log) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - start
        log.seek(0)
        output = log.read()
    assert status == 0, output
    return Cost(
        seconds,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / MAXRSS_PER_MEGABYTE,
        output.strip().rpartition("\n")[2],
    )
