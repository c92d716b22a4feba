"""The training loop of all networks: streamed, repeatable, and resumable after any epoch."""

import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from exolab import Dataset, ExolabError, Logger, replacing
from exolab_cnn.framework import keras
from exolab_cnn.normalisation import measure_without_dropout
from exolab_cnn.options import TrainingOptions
from exolab_cnn.scaling import Scaling

SAMPLES_PER_READ = 500_000
STEPS_NOT_WORTH_TRACING = 8
CURVES_TO_NORMALISE_BY = 512
SLOW_DOWN_FACTOR = 0.1
CONVERGED_WITHIN = 0.01

Epoch = dict[str, float]


class Trainer:
    def __init__(self, model: Any, scaling: Scaling, options: TrainingOptions, log: Logger) -> None:
        self._model, self._scaling, self._options, self._log = model, scaling, options, log
        loss = options.loss.build()

        def packed_loss(targets: Any, outputs: Any) -> Any:
            return loss(targets[:, 0], outputs[:, 0], outputs[:, 1:])

        def accuracy(targets: Any, outputs: Any) -> Any:
            return keras.ops.equal(outputs[:, 0] >= 0, targets[:, 0] > 0.5)

        optimizer = keras.optimizers.Adamax(options.learning_rate)
        # XLA makes training on a CPU several times slower.
        model.compile(optimizer, packed_loss, metrics=[accuracy], jit_compile=False)
        optimizer.build(model.trainable_variables)
        # All that the next step depends on, the dropout's random state included.
        self._state = [*model.variables, *optimizer.variables]
        self._checkpoint = log.checkpoints / "training.npz"
        self._history: list[Epoch] = []
        self._best_weights: list[Any] = []

    def fit(self, training: Dataset, validation: Dataset, seed: int) -> dict[str, Any]:
        """Train, and leave the model with the weights of its best epoch."""
        options = self._options
        epoch_curves = min(options.epoch_curves, len(training))
        self._epochs = options.epochs or math.ceil(len(training) / epoch_curves)
        self._curves = options.epochs * epoch_curves if options.epochs else len(training)
        steps = self._epochs * math.ceil(epoch_curves / options.batch_size)
        self._model.run_eagerly = steps <= STEPS_NOT_WORTH_TRACING
        if self._checkpoint.exists():
            self._restore()
        while len(self._history) < self._epochs and self._stale_epochs() < options.stop_after:
            self._set_learning_rate()
            start = len(self._history) * epoch_curves
            rows = _shuffled(len(training), seed, start, min(epoch_curves, self._curves - start))
            trained = self._train(training, rows, start)
            some = self._batches(training, rows[:CURVES_TO_NORMALISE_BY], options.batch_size)
            measure_without_dropout(self._model, (inputs for inputs, _ in some))
            self._finish_epoch(trained | self._validate(validation))
        self._log.progress("Training", 1, 1)
        self._model.set_weights(self._best_weights)
        return {
            "epochs": len(self._history),
            "best_epoch": len(self._history) - self._stale_epochs(),
            "epochs_to_converge": self._epochs_to_converge(),
            "curves_seen": min(len(self._history) * epoch_curves, self._curves),
            "parameters": self._model.count_params(),
        }

    def _set_learning_rate(self) -> None:
        options, stale = self._options, self._stale_epochs()
        if options.anneal:
            fraction = (1 + math.cos(math.pi * len(self._history) / self._epochs)) / 2
            self._model.optimizer.learning_rate = options.learning_rate * fraction
        elif stale and stale % options.slow_down_after == 0:
            self._model.optimizer.learning_rate *= SLOW_DOWN_FACTOR

    def _train(self, training: Dataset, rows: Any, done: int) -> Epoch:
        sums = np.zeros(2)
        for inputs, targets in self._batches(training, rows, self._options.batch_size):
            sums += len(targets) * np.array(self._model.train_on_batch(inputs, targets))
            done += len(targets)
            self._log.progress("Training", done, self._curves)
        loss, accuracy = sums / len(rows)
        rate = float(keras.ops.convert_to_numpy(self._model.optimizer.learning_rate))
        return {"loss": loss, "accuracy": accuracy, "learning_rate": rate}

    def _validate(self, validation: Dataset) -> Epoch:
        rows, size = np.arange(len(validation)), self._options.scoring_batch(validation.length)
        sums = np.zeros(2)
        for inputs, targets in self._batches(validation, rows, size):
            sums += len(targets) * np.array(self._model.test_on_batch(inputs, targets))
        loss, accuracy = sums / len(rows)
        return {"validation_loss": loss, "validation_accuracy": accuracy}

    def _batches(self, dataset: Dataset, rows: Any, size: int) -> Iterator[tuple[Any, Any]]:
        per_read = size * max(1, SAMPLES_PER_READ // (size * dataset.length))
        for first in range(0, len(rows), per_read):
            curves, truth = dataset.take(rows[first : first + per_read])
            inputs, targets = self._scaling(curves), truth.has_moon.astype(np.float32)[:, None]
            for start in range(0, len(inputs), size):
                yield inputs[start : start + size], targets[start : start + size]

    def _stale_epochs(self) -> int:
        losses = [epoch["validation_loss"] for epoch in self._history]
        return len(losses) - 1 - int(np.nanargmin(losses)) if losses else 0

    def _epochs_to_converge(self) -> int:
        """The first epoch whose validation accuracy is close to the best epoch's."""
        accuracies = np.array([epoch["validation_accuracy"] for epoch in self._history])
        final = accuracies[-1 - self._stale_epochs()]
        return 1 + int(np.argmax(accuracies >= final - CONVERGED_WITHIN))

    def _finish_epoch(self, epoch: Epoch) -> None:
        self._history.append({name: float(value) for name, value in epoch.items()})
        self._report(len(self._history))
        if len(self._history) == 1 and not math.isfinite(epoch["validation_loss"]):
            raise ExolabError("Training diverged in its first epoch. Lower the learning_rate.")
        if self._stale_epochs() == 0:
            self._best_weights = self._model.get_weights()
        arrays = [
            *(keras.ops.convert_to_numpy(variable) for variable in self._state),
            *self._best_weights,
        ]
        with replacing(self._checkpoint) as draft:
            np.savez(draft, *arrays, history=json.dumps(self._history))

    def _restore(self) -> None:
        with np.load(self._checkpoint, allow_pickle=False) as saved:
            self._history = json.loads(saved["history"].item())
            arrays = [saved[f"arr_{index}"] for index in range(len(saved) - 1)]
        for variable, array in zip(self._state, arrays, strict=False):
            variable.assign(array)
        self._best_weights = arrays[len(self._state) :]
        print(f"Resuming after epoch {len(self._history)}.")
        # A process that was killed may not have delivered its last epochs.
        for number in range(1, len(self._history) + 1):
            self._report(number)

    def _report(self, number: int) -> None:
        for name, value in self._history[number - 1].items():
            self._log.metric(name, value, number, best="min" if name.endswith("loss") else "max")


def _shuffled(size: int, seed: int, start: int, count: int) -> Any:
    """A stretch of an endless sequence of passes through all rows, each in a new order."""
    passes = range(start // size, (start + count - 1) // size + 1)
    order = np.concatenate([np.random.default_rng([seed, n]).permutation(size) for n in passes])
    return order[start % size :][:count]
