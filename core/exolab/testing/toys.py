"""Small inputs for trying a component outside a run."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from exolab.curves import Curves, FloatArray, IntArray, Truth, Window
from exolab.interfaces import Direction, Model
from exolab.recording.points import checked_direction, checked_step, checked_value

if TYPE_CHECKING:
    import pandas as pd

PERIOD = 100.0
DURATION = 0.3
NOISE = 2e-4


class ToySimulator:
    """Four rounded dips in white noise. Half the curves have a shallow dip beside each.

    A curve has 244 samples, each an instant's flux, 0.02 days apart around transits that come every
    100 days. The planet's dip is 1% deep and lasts 0.3 days. The moon's is a tenth as deep and
    comes 0.2 days later, so in noise of 200 ppm any classifier that works can learn it.
    """

    window = Window(cadence=0.02, sample_count=244, centres=(30, 91, 152, 213), reach=20)
    prior = None

    def simulate(self, seed: int, indices: IntArray, *, windowed: bool) -> tuple[Curves, Truth]:
        """One curve for each of the (m,) indices: (m, 244), or (m, 164) if windowed."""
        offsets = np.tile(np.arange(-30.0, 31.0, dtype=np.float64) * self.window.cadence, 4)
        time = offsets + np.repeat(np.arange(4) * PERIOD, 61)
        draws = [np.random.default_rng([seed, index]) for index in indices]
        has_moon = np.array([draw.random() < 0.5 for draw in draws])
        moons = np.outer(has_moon, 1e-3 * _dip(offsets - 0.2))
        noise = np.array([draw.normal(0, NOISE, len(time)) for draw in draws])
        flux = 1 - 0.01 * _dip(offsets) - moons + noise
        curves = Curves.from_arrays(
            time, flux, NOISE, period=PERIOD, epoch=0, duration=DURATION, exposure=0
        )
        truth = Truth(has_moon=has_moon, parameters={"noise": np.full(len(draws), NOISE)})
        return (curves.cut(self.window) if windowed else curves), truth


def _dip(offsets: FloatArray) -> FloatArray:
    return np.clip(1 - (2 * offsets / DURATION) ** 2, 0, None) ** 0.25


def toy_table(seed: int, rows: int) -> tuple[pd.DataFrame, FloatArray]:
    """Three positive features with some unknown values, and a target between 0 and 1."""
    import pandas as pd

    draw = np.random.default_rng(seed)
    features = draw.uniform(0.1, 1, (rows, 3))
    targets = features[:, 0] * features[:, 1]
    features[draw.random(features.shape) < 0.05] = np.nan
    return pd.DataFrame(features, columns=["a", "b", "c"]), targets


@dataclass
class MemoryLogger:
    """A logger that keeps what it is given, for a test to look at.

    It refuses the metrics that a run's logger would. `checkpoints` is any folder:

        log = MemoryLogger(tmp_path)
        classifier.fit(training, validation, seed=0, log=log)
        assert log.metrics["loss"][-1] < log.metrics["loss"][0]
    """

    checkpoints: Path
    metrics: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    artifacts: dict[str, bytes] = field(default_factory=dict)
    saved_model: Model | None = None
    directions: dict[str, Direction] = field(default_factory=dict)
    """What was declared as `best`, by metric."""

    def metric(
        self, name: str, value: float, step: int | None = None, *, best: Direction | None = None
    ) -> None:
        if step is not None:
            checked_step(name, step)
        if best is not None:
            self.directions[name] = checked_direction(name, best, self.directions.get(name))
        self.metrics[name].append(float(checked_value(name, value)))

    def artifact(self, name: str, content: bytes | Path) -> None:
        self.artifacts[name] = content if isinstance(content, bytes) else content.read_bytes()

    def model(self, model: Model) -> None:
        self.saved_model = model

    def progress(self, label: str, done: int, total: int) -> None:
        """There is no terminal to show it on."""
