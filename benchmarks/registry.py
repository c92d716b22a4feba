"""Recording, querying and start-up times, on a private database of their own."""

import random
import statistics
import subprocess
import sys
import time
import uuid
from contextlib import chdir
from pathlib import Path
from typing import Annotated

import typer
from scratch import scratch_home

import exolab

TINY = {"runs": 50, "recordings": 2, "starts": 1}
WARM_UP = 10
QUERIES = [
    ("result.accuracy > 0.9 and (config.seed < 5 or 'paper' in tags)", "-result.accuracy"),
    ("config.p0 < 0.5 and config.p1 > 0.5", "-result.accuracy"),
    ("config.p3 < 0.001", "result.accuracy"),
    ("config.p3 > 2", "-result.accuracy"),
    ("config.classifier == 'tv-cnn'", "metrics.loss.best"),
    ("result.accuracy > 0.999", "-start_time"),
    ("status == 'FAILED' and experiment == 'record'", "config.p2"),
    ("config.p4 < 0.0001", "-id"),
]


def timed(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def median_ms(seconds):
    return 1000 * statistics.median(seconds)


def record(number):
    return exolab.run("record.yaml", {"seed": number, **{f"p{n}": number for n in range(20)}})


def recording(mlflow_python, count):
    """The two take turns, so that both meet the same load."""
    command = [mlflow_python, Path(__file__).with_name("registry_mlflow.py"), Path.cwd()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    ours, theirs = [], []
    with subprocess.Popen(command, text=True, **pipes) as peer:
        version = peer.stdout.readline().strip()
        for number in range(WARM_UP + count):
            ours.append(timed(lambda number=number: record(number)))
            if version:
                print(number, file=peer.stdin, flush=True)
                theirs.append(float(peer.stdout.readline()))
    ours = median_ms(ours[WARM_UP:])
    if version:
        theirs = median_ms(theirs[WARM_UP:])
        beside = f"MLflow {version} {theirs:.1f} ms, {theirs / ours:.1f}x"
    else:
        beside = "MLflow is left out: name a Python that has it with --mlflow"
    print(f"record: exolab {ours:.1f} ms, {beside}")


def fill(count):
    """Copies of a real run's whole document, with other values."""
    run, draw = record(0), random.Random(1)

    def variant(run_id):
        config = {f"p{n}": draw.random() for n in range(20)} | {"seed": draw.randrange(25)}
        config["classifier"] = {"name": draw.choice(["tv-cnn", "resnet", "vgg16"])}
        return run.document | {
            "_id": run_id,
            "uid": uuid.uuid4().hex,
            "config": config,
            "status": "FAILED" if draw.random() < 0.02 else "COMPLETED",
            "result": {"accuracy": draw.random() if draw.random() > 0.01 else float("nan")},
            "metric_summary": {"loss": {"best": draw.random()}},
            "tags": ["paper"] if draw.random() < 0.1 else [],
            "start_time": run.start_time.fromtimestamp(run_id * 60),
        }

    for first in range(run.id + 1, count + 1, 1000):
        run.database.runs.insert_many(map(variant, range(first, min(first + 1000, count + 1))))


def querying():
    exolab.history(limit=1)
    for where, sort in QUERIES:
        times = [
            timed(lambda w=where, s=sort: exolab.history(w, sort=s, limit=20)) for _ in range(9)
        ]
        first = 1000 * times[0]
        print(f"top 20: {median_ms(times):5.1f} ms (first {first:5.1f})  {where}, by {sort}")


def starting(count):
    program = str(Path(sys.executable).with_name("exolab"))
    commands = {"imports": [sys.executable, "-c", "import typer, pluggy, pymongo"]}
    commands |= {name: [program, *name.split()] for name in ("--help", "plugins list", "runs list")}
    times = {name: [] for name in commands}
    for _ in range(count):
        for name, command in commands.items():
            times[name].append(
                timed(lambda c=command: subprocess.run(c, capture_output=True, check=True))
            )
    for name, seconds in times.items():
        ratio = median_ms(seconds) / median_ms(times["imports"])
        print(f"start-up: {median_ms(seconds):4.0f} ms, {ratio:.1f}x  {name}")


def main(
    mlflow: Annotated[str, typer.Option(help="A Python that has MLflow.")] = sys.executable,
    runs: Annotated[int, typer.Option(help="How many are queried.")] = 100_000,
    recordings: Annotated[int, typer.Option(help="How many runs are timed.")] = 300,
    starts: Annotated[int, typer.Option(help="How often each command is timed.")] = 15,
) -> None:
    with scratch_home() as folder, chdir(folder):
        info = Path("record-1.dist-info")
        info.mkdir()
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: record\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[exolab]\nrecord = registry_task\n")
        Path("record.yaml").write_text("task: record\n")
        sys.path.append(str(folder))
        recording(mlflow, recordings)
        fill(runs)
        querying()
        starting(starts)
