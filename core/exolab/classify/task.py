"""The `classify` task."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pydantic

from exolab.classify.evaluation import Detections
from exolab.classify.model import ClassifierModel, checked_scores
from exolab.classify.sampling import Sampling
from exolab.config import options as base
from exolab.config.options import Choice
from exolab.dataset import Dataset, Split
from exolab.errors import ExolabError, suggestion
from exolab.interfaces import Baseline, Classifier, Context, Logger
from exolab.registry import registry
from exolab.sources import Preprocessor, Simulator

Count = Annotated[int, pydantic.Field(ge=2, le=100_000_000)]


class Classify:
    """Trains a classifier on simulated curves, and tests it, a baseline, or both.

    Both see the same test curves, which depend on the simulator and the seed alone. A classifier
    finds a moon where its probability is 0.5 or more; a baseline gives its own verdict.
    """

    class Options(base.Options):
        simulator: Choice[Simulator]
        classifier: Choice[Classifier] | None = None
        preprocessor: Choice[Preprocessor] | None = None
        """Applied to every curve that the classifier sees, and saved with it."""
        baseline: Choice[Baseline] | None = None
        windowed: bool = True
        """Cut curves to the simulator's window around each transit."""
        train_curves: Count = 1_000_000
        validation_curves: Count = 4_000
        test_curves: Count = 30_000
        baseline_curves: Count | None = None
        """How many test curves the baseline judges. null: all, or a slow one's own number."""

        @pydantic.model_validator(mode="after")
        def _complete(self) -> Self:
            if self.classifier is None and self.baseline is None:
                raise ValueError(
                    "Choose a classifier, a baseline or both.\n"
                    f"classifier=NAME: {suggestion('', registry().names('classifier'))}\n"
                    f"baseline=NAME: {suggestion('', registry().names('baseline'))}"
                )
            if self.preprocessor and self.classifier is None:
                raise ValueError("A preprocessor needs a classifier: baselines see the raw curves.")
            if self.baseline:
                usual = getattr(self.baseline.component, "default_curves", None)
                count = self.baseline_curves or min(usual or self.test_curves, self.test_curves)
                object.__setattr__(self, "baseline_curves", count)
            return self

    load_model = ClassifierModel.load

    @staticmethod
    def example_options(folder: Path) -> dict[str, Any]:
        own = [c for p in registry().plugins if p.distribution == "exolab" for c in p.components]
        first = {one.kind: one.name for one in reversed(own)}
        return {"simulator": first["simulator"], "baseline": first["baseline"], "test_curves": 2}

    def __init__(self, options: Options) -> None:
        self.options = options
        self.simulator = options.simulator.build()
        self.classifier = options.classifier.build() if options.classifier else None
        self.preprocessor = options.preprocessor.build() if options.preprocessor else None
        self.baseline = options.baseline.build() if options.baseline else None
        for detector in (self.classifier, self.baseline):
            if accept := getattr(detector, "accept", None):
                accept(self._context(0))

    def run(self, *, seed: int, log: Logger) -> dict[str, Any]:
        """The classifier's `Detections.evaluation`, or without one the baseline's."""
        classifier, baseline = self.options.classifier, self.options.baseline
        result: dict[str, Any] = {}
        # The baseline goes last, so that resuming an interrupted training does not repeat it.
        if classifier:
            training = self._train(classifier, seed, log)
            scored = self._score(seed, log)
            result = scored.evaluation() | {"training": training}
        if baseline is None:
            return result
        with _timed(log, "seconds_to_judge"):
            judged = self._judge(baseline.name, seed, log)
        if classifier is None:
            return judged.evaluation()
        prefix = slice(min(len(judged.detected), len(scored.detected)))
        same_curves = [
            {"method": classifier.name, **scored.headline(prefix)},
            {"method": baseline.name, **judged.headline(prefix)},
        ]
        return result | {"baseline": judged.evaluation(), "on_the_same_curves": same_curves}

    def _context(self, seed: int) -> Context:
        return Context(seed=seed, window=self.simulator.window, prior=self.simulator.prior)

    def _dataset(self, seed: int, split: Split, size: int) -> Dataset:
        return Dataset(self.simulator, seed, split, size, self.options.windowed, self.preprocessor)

    def _train(self, choice: Choice[Classifier], seed: int, log: Logger) -> dict[str, Any]:
        assert self.classifier is not None
        options = self.options
        training = self._dataset(seed, "training", options.train_curves)
        validation = self._dataset(seed, "validation", options.validation_curves)
        with _timed(log, "seconds_to_train", earlier=_earlier_training(log.checkpoints)):
            facts = self.classifier.fit(training, validation, seed=seed, log=log)
        log.model(
            ClassifierModel(
                classifier=self.classifier,
                choice=choice,
                preprocessor=options.preprocessor,
                sampling=Sampling.of(self.simulator, seed, windowed=options.windowed),
            )
        )
        return dict(facts or {})

    def _score(self, seed: int, log: Logger) -> Detections:
        assert self.classifier is not None
        test = self._dataset(seed, "test", self.options.test_curves)
        truths, parts, seconds = [], [], 0.0
        for curves, truth in test.batches():
            start = time.perf_counter()
            parts.append(checked_scores(self.classifier, curves))
            seconds += time.perf_counter() - start
            truths.append(truth)
            log.progress("Scoring", sum(map(len, parts)), len(test))
        log.metric("seconds_to_score", seconds, 0, best="min")
        scores = np.concatenate(parts)
        return Detections.of(truths, scores >= 0.5, scores, test.independent_curves)

    def _judge(self, name: str, seed: int, log: Logger) -> Detections:
        assert self.baseline is not None
        size = self.options.baseline_curves or self.options.test_curves
        test = replace(self._dataset(seed, "test", size), preprocessor=None)
        # Each curve's search gets a seed of its own, from a stream that no simulator uses.
        seeds = np.random.default_rng([seed, *b"baseline"])
        truths, statistics = [], []
        verdicts: list[bool] = []
        for curves, truth in test.batches():
            truths.append(truth)
            for row in range(len(curves)):
                found = self.baseline.judge(curves[row], self._context(int(seeds.integers(2**32))))
                if np.isnan(found.statistic):
                    raise ExolabError(
                        f"{name} gave a NaN statistic for test curve {len(verdicts)}."
                    )
                verdicts.append(found.has_moon)
                statistics.append(found.statistic)
                log.progress(name, len(verdicts), size)
        return Detections.of(truths, verdicts, statistics, test.independent_curves)


def _earlier_training(checkpoints: Path) -> float:
    """The seconds that earlier attempts trained for, up to their last checkpoint."""
    clock, seconds = checkpoints / ".seconds-to-train", 0.0
    saved = [path.stat().st_mtime for path in checkpoints.glob("[!.]*")]
    if saved and clock.exists():
        seconds = float(clock.read_text() or 0) + max(0, max(saved) - clock.stat().st_mtime)
    clock.write_text(str(seconds))
    return seconds


@contextmanager
def _timed(log: Logger, metric: str, earlier: float = 0) -> Iterator[None]:
    """Times are metrics, since the result must be the same for the same config."""
    start = time.perf_counter()
    yield
    log.metric(metric, earlier + time.perf_counter() - start, 0, best="min")
