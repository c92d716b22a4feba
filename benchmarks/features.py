"""Time and peak memory of each feature, by the command line and by Python, at two sizes.

python benchmarks/features.py [FEATURE…] [--peers] [--mlflow PYTHON_THAT_HAS_MLFLOW]

The command's time is that of its whole process. Python's is that of the call alone, after one at
the small size. `--peers` adds Pandora and MLflow, which must be installed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from feature_cases import FEATURES

from exolab.database.private import PrivateServer

HERE = Path(__file__).resolve().parent
CALL = """
import time, exolab, numpy as np
{imports}
{small}
start = time.perf_counter()
{call}
print(time.perf_counter() - start)
"""


def measure(*arguments):
    """Wall seconds, peak megabytes and the last line printed."""
    start = perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        with subprocess.Popen([sys.executable, *arguments], stdout=log, stderr=log) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - start
        log.seek(0)
        output = log.read()
    assert status == 0, output
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return seconds, megabytes, output.strip().rpartition("\n")[2]


def row(name, feature):
    cells, small = [], feature.call.format(n=feature.size, seed=1)
    for seed, size in ((2, feature.size), (4, 10 * feature.size)):
        command = feature.command.format(n=size, seed=seed)
        seconds, megabytes, _ = measure("-m", "exolab", *command.split())
        call = feature.call.format(n=size, seed=seed + 1)
        _, own, printed = measure(
            "-c", CALL.format(imports=feature.imports, small=small, call=call)
        )
        cells += [f"{seconds:.2g} s, {megabytes:.0f} MB", f"{float(printed):.2g} s, {own:.0f} MB"]
    return f"| {name} | {feature.size:,} {feature.unit} | {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", help=", ".join(FEATURES))
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--mlflow", default=sys.executable)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["EXOLAB_HOME"] = folder
        os.environ.pop("EXOLAB_MONGO_URI", None)
        try:
            # A child's peak memory starts at its parent's, so this process must stay small.
            measure(str(HERE / "feature_cases.py"))
            print("| Feature | Small | Command | Python | Command, × 10 | Python, × 10 |")
            for name in arguments.features or FEATURES:
                print(row(name, FEATURES[name]), flush=True)
        finally:
            PrivateServer().stop()
    print(f"Load average: {os.getloadavg()[0]:.1f}", flush=True)
    if arguments.peers:
        registry = ["registry.py", "--mlflow", arguments.mlflow, "--runs", "1000"]
        for peer in (["transit_speed.py"], registry):
            subprocess.run([sys.executable, *peer], check=True, cwd=HERE)


if __name__ == "__main__":
    main()
