"""Quick components with which the tests drive the core."""

import contextlib
import ctypes
import os
import runpy
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import exolab
from exolab.testing import ToySimulator


class Probe:
    class Options(exolab.Options):
        x: float = 1.0
        label: str = ""
        password: str = ""
        extra: Any = None
        data: exolab.InputFile | None = None
        points: int = 3
        act: str = ""
        """The name of a method below, whose return value joins the result."""
        folder: Path | None = None
        """Where the run says that it has begun, and waits for the file `go`."""

    def __init__(self, options):
        self.options = options

    def run(self, *, seed, log):
        options = self.options
        for step in range(options.points):
            log.metric("loss", options.x / (step + 1), step)
        if options.folder:
            with (options.folder / "begun").open("a") as begun:
                begun.write(f"{options.x} {os.getpid()}\n")
        result = {"score": options.x + np.random.default_rng(seed).random()}
        return result | (getattr(self, options.act)(log) or {} if options.act else {})

    def wait(self, log):
        resumed = (log.checkpoints / "mark").exists()
        (log.checkpoints / "mark").touch()
        log.artifact("early.txt", b"early")
        deadline = time.monotonic() + 120
        while not (self.options.folder / "go").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        log.metric("loss", 0.0, self.options.points)
        log.artifact("late.txt", b"late")
        if resumed:
            log.metric("resumed", 1)

    def script(self, log):
        """Executes the file `label`, whose variable `result` joins the result."""
        given = {"log": log, "options": self.options}
        return runpy.run_path(self.options.label, given).get("result")

    def catch_the_interrupt(self, log):
        with contextlib.suppress(KeyboardInterrupt):
            self.wait(log)

    def fail_once(self, log):
        if not (self.options.folder / "go").exists():
            log.metric("loss", 99, 50)
            log.metric("stale", 1)
            log.artifact("stale.txt", b"stale")
            raise RuntimeError("not yet")

    def hold_the_interpreter(self, log):
        ctypes.PyDLL(None).sleep(100)

    def fail(self, log):
        print("about to fail")
        raise RuntimeError(f"no luck with {self.options.password} {self.options.label}")

    def fail_above_one(self, log):
        if self.options.x > 1 and not (self.options.folder / "go").exists():
            raise RuntimeError("too large")

    def crash_above_one(self, log):
        if self.options.x > 1:
            os._exit(9)

    def diverge_below_zero(self, log):
        return {"score": float("nan")} if self.options.x < 0 else None

    def print_much(self, log):
        for line in range(200_000):
            print(f"{line:099}")

    def print_secrets(self, log):
        print(self.options.password, os.environ["EXOLAB_MONGO_URI"], os.environ["LAB_TOKEN"])
        return {"echo": f"used {os.environ['LAB_TOKEN']}"}

    def print_natively(self, log):
        print("from Python")
        os.write(1, b"from C\n")
        for percent in range(100):
            print(f"\r{percent}%", end="")

    def large_artifact(self, log):
        path = self.options.folder / "large.bin"
        with path.open("wb") as file:
            for block in range(200):
                file.write(bytes([block]) * 1_000_000)
        log.artifact("large.bin", path)

    def artifacts(self, log):
        log.artifact("notes/a.txt", b"first")
        log.artifact("notes/a.txt", b"second")

    def odd_values(self, log):
        for value in (np.float32(0.5), float("nan"), 2**70, np.int64(3)):
            log.metric("odd.one", value)
        loop = []
        loop.append(loop)
        return {
            "single": np.float32(0.25),
            "double": np.float64(0.75),
            "array": np.arange(3),
            "flag": np.bool_(True),
            "nan": float("nan"),
            "huge": 2**64,
            "vast": 10**40,
            "path": Path("/a/b"),
            "a.b": {"$c": 1, 2: "two"},
            "broken": "\udcff",
            "loop": loop,
        }

    def large_result(self, log):
        return {"table": np.arange(2_000_000)}

    def threads(self, log):
        return {"threads": os.environ.get("OMP_NUM_THREADS")}

    def clock(self, log):
        return {"now": time.time()}


class Toy(ToySimulator):
    class Options(exolab.Options):
        pass

    def __init__(self, options):
        pass


class Dip:
    class Options(exolab.Options):
        sharpness: float = 1.0

    def __init__(self, options):
        self.options = options

    def fit(self, training, validation, *, seed, log):
        curves, truth = training.take(range(len(training)))
        light = curves.flux.sum(axis=1)
        self.levels = np.array([light[~truth.has_moon].mean(), light[truth.has_moon].mean()])

    def score(self, curves):
        along = (curves.flux.sum(axis=1) - self.levels.mean()) / np.diff(self.levels)
        return 0.5 + 0.5 * np.tanh(self.options.sharpness * along)

    def save(self, folder):
        np.save(folder / "levels.npy", self.levels)

    def load(self, folder):
        self.levels = np.load(folder / "levels.npy")


class LostLight:
    default_curves = 10

    class Options(exolab.Options):
        pass

    def __init__(self, options):
        pass

    def judge(self, curve, context):
        beside = np.abs((curve.time[0] - 0.26 + 50) % 100 - 50) < 0.07
        lost = float(1 - curve.flux[0, beside].mean())
        return exolab.Judgement(has_moon=lost > 4e-4, statistic=lost)


class Mirror:
    class Options(exolab.Options):
        pass

    def __init__(self, options):
        pass

    def transform(self, curves):
        return replace(curves, flux=2 - curves.flux)


class Linear:
    class Options(exolab.Options):
        pass

    def __init__(self, options):
        pass

    def fit(self, training, validation, *, seed, log):
        self.weights = np.linalg.lstsq(training[0].fillna(0.5), training[1])[0]

    def predict(self, features):
        return features.fillna(0.5).to_numpy() @ self.weights

    def save(self, folder):
        np.save(folder / "weights.npy", self.weights)

    def load(self, folder):
        self.weights = np.load(folder / "weights.npy")
