"""A trained classifier with all that it needs to score raw, full-length curves."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from exolab.arrays import days, fractions, require_same_zero
from exolab.classify.npz import MOST_NUMBERS, StoredArray, open_arrays
from exolab.classify.sampling import EPHEMERIS, Sampling
from exolab.config.options import Choice
from exolab.curves import Curves, FloatArray
from exolab.dataset import SAMPLES_PER_BATCH
from exolab.errors import ExolabError, InputError
from exolab.interfaces import Classifier
from exolab.redaction import holds_secrets, redact_config
from exolab.sources import Preprocessor
from exolab.unknown import Unknown

_DESCRIPTION = "classify.json"
_RUN_CONFIG = "exolab-config.json"
_PER_CURVE = (*EPHEMERIS, "exposure")
_OPTIONAL = ("error", *_PER_CURVE)


@dataclass(frozen=True, kw_only=True)
class ClassifierModel:
    """What `exolab.load` gives for a run of `classify`.

    It takes raw curves, sampled like those of training, and repeats the run's steps: the cut to
    windows, the preprocessor, and the classifier. So the run's own test curves get its scores.
    """

    classifier: Classifier
    choice: Choice[Classifier]
    preprocessor: Choice[Preprocessor] | None
    sampling: Sampling
    simulator: object = None
    """As the run's config names it, for a model that was stored without `sampling.offsets`."""

    def predict(
        self,
        time: ArrayLike,
        flux: ArrayLike,
        error: ArrayLike | None = None,
        duration: ArrayLike | None = None,
        *,
        period: ArrayLike | None = None,
        epoch: ArrayLike | None = None,
        exposure: ArrayLike | None = None,
    ) -> FloatArray:
        """The probability of a moon for each row of the (m, n) `flux`, which is around 1.

        `time` is (n,) or (m, n). `error` is anything that broadcasts to `flux`, or one value for
        each curve; without it, the scatter of each curve stands in. A sample that is masked or not
        finite is a gap. `period`, `epoch` and `duration` are one number or (m,). They may be left
        out if the model never reads them, or if in training they followed from the times.
        `exposure` is that of training unless given. Times are in days, or carry a unit.
        """
        arrays = {"flux": _plain("flux", flux), "time": _plain("time", time)}
        for name, values in zip(_OPTIONAL, (error, period, epoch, duration, exposure), strict=True):
            if values is not None:
                arrays[name] = _plain(name, values)
        if epoch is not None:
            require_same_zero(time, arrays["epoch"], "epoch")
        return self._predict(arrays)

    def predict_file(self, path: str | PathLike[str]) -> dict[str, FloatArray]:
        """The column `score`, for an NPZ file of the arrays that `predict` takes."""
        with open_arrays(Path(path), ("time", "flux"), _OPTIONAL) as arrays:
            return {"score": self._predict(arrays)}

    def _predict(self, arrays: Mapping[str, Any]) -> FloatArray:
        shape, sampling = self._shape(arrays), self.sampling
        if sampling.offsets is None and not arrays.keys() >= {*EPHEMERIS}:
            sampling = self._sampling_measured_again()
        sources = {name: _by_rows(name, array, shape) for name, array in arrays.items()}
        exposure = _one_exposure(sources.pop("exposure")[:]) if "exposure" in sources else None
        size, scores = max(1, SAMPLES_PER_BATCH // shape[1]), []
        for start in range(0, shape[0], size):
            batch = {name: source[start : start + size] for name, source in sources.items()}
            scores.append(self._score(_curves(sampling, exposure, **batch)))
        return np.concatenate(scores)

    def _shape(self, arrays: Mapping[str, Any]) -> tuple[int, int]:
        for name, array in arrays.items():
            _require_numbers(name, array)
        given, window = arrays["flux"].shape, self.sampling.window
        shape, length = (1, *given) if len(given) == 1 else given, window.sample_count
        lengths = (length, len(window.indices)) if self.sampling.windowed else (length,)
        if len(shape) != 2 or shape[1] not in lengths or not shape[0]:
            raise InputError(
                f"flux has the shape {given}, but this model takes full-length curves of "
                f"{length} samples: (m, {length})."
            )
        if shape[1] != length and "error" not in arrays:
            raise InputError("Curves that are cut to windows need error: their scatter misleads.")
        return shape[0], shape[1]

    def _sampling_measured_again(self) -> Sampling:
        try:
            simulator = Choice.parse("simulator", self.simulator).build()
        except ExolabError:
            # Its plugin or its files are gone, so what the model reads is asked for.
            return self.sampling
        return replace(self.sampling, offsets=Sampling.of(simulator, 0, windowed=True).offsets)

    def _score(self, curves: Curves) -> FloatArray:
        unknown = [part for part in vars(curves).values() if isinstance(part, Unknown)]
        try:
            if self.preprocessor:
                curves = self.preprocessor.build().transform(curves)
            return checked_scores(self.classifier, curves)
        except Exception as error:
            # Compiled code refuses the stand-in by its type, without asking for its values.
            if unknown and Unknown.__name__ in str(error):
                raise InputError(" ".join(part.message for part in unknown)) from error
            raise

    def save(self, folder: Path) -> None:
        """Write `classify.json`, and the classifier's own files under `classifier/`."""
        description = {
            "classifier": self.choice.dump(),
            "preprocessor": self.preprocessor and self.preprocessor.dump(),
            "sampling": asdict(self.sampling),
        }
        (folder / _DESCRIPTION).write_text(json.dumps(redact_config(description), indent=2))
        (folder / "classifier").mkdir()
        self.classifier.save(folder / "classifier")

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote. The plugins of its components must be installed."""
        description = json.loads((folder / _DESCRIPTION).read_text())
        if holds_secrets(description):
            raise ExolabError(
                "This model was built with an option that looks like a password or token. Its "
                "value was not stored, so the model cannot be built again."
            )
        choice = Choice.parse("classifier", description["classifier"])
        classifier = choice.build()
        classifier.load(folder / "classifier")
        preprocessor, config = description["preprocessor"], folder / _RUN_CONFIG
        return cls(
            classifier=classifier,
            choice=choice,
            preprocessor=preprocessor and Choice.parse("preprocessor", preprocessor),
            sampling=Sampling.from_json(description["sampling"]),
            simulator=json.loads(config.read_text()).get("simulator") if config.exists() else None,
        )


def checked_scores(classifier: Classifier, curves: Curves) -> FloatArray:
    """The classifier's (m,) probabilities. Anything else that it gives is an ExolabError."""
    scores = np.asarray(classifier.score(curves), dtype=np.float64)
    if scores.shape != (len(curves),):
        raise ExolabError(f"The classifier gave {scores.shape} scores for {len(curves)} curves.")
    if not np.all((scores >= 0) & (scores <= 1)):
        raise ExolabError("The classifier gave scores that are NaN, or outside 0 to 1.")
    return scores


def _curves(
    sampling: Sampling,
    exposure: float | None,
    time: Any,
    flux: Any,
    error: Any = None,
    **given: Any,
) -> Curves:
    window = sampling.window
    curves = Curves.from_arrays(
        time,
        flux,
        error,
        period=np.nan,
        epoch=np.nan,
        duration=np.nan,
        exposure=sampling.exposure if exposure is None else exposure,
        sample_count=window.sample_count,
    )
    sampling.check(curves, has_errors=error is not None)
    ephemeris = {name: days(values, name) for name, values in given.items()}
    curves = replace(curves, **sampling.ephemeris(curves.time, ephemeris))
    needs_cut = sampling.windowed and flux.shape[1] == window.sample_count
    return curves.cut(window) if needs_cut else curves


def _require_numbers(name: str, array: Any) -> None:
    if array.dtype.kind not in "fiu":
        raise InputError(f"{name} should hold numbers, not {array.dtype}.")


def _plain(name: str, values: Any) -> Any:
    """Arrays of plain numbers stay as they are, since a copy of all could be large."""
    if name == "flux" and 0 in getattr(values, "strides", ()) and values.size > MOST_NUMBERS:
        raise InputError(
            f"flux is too large: it repeats itself to {values.size:,} numbers, and the limit is "
            f"{MOST_NUMBERS:,}."
        )
    convert = fractions if name in ("flux", "error") else days
    is_plain = type(values) in (np.ndarray, np.memmap) and values.dtype.kind not in "mM"
    return values if is_plain else convert(values, name)


def _by_rows(name: str, array: Any, shape: tuple[int, int]) -> Any:
    """Something that gives the array's values for a slice of the curves."""
    wanted, own = shape[:1] if name in _PER_CURVE else shape, array.shape
    if own == wanted:
        return array
    if name == "error" and own == shape[:1] != shape[1:]:
        own = (*own, 1)
    pairs = zip(reversed(own), reversed(wanted), strict=False)
    if len(own) > len(wanted) or any(size not in (1, full) for size, full in pairs):
        raise InputError(f"{name} has the shape {array.shape}, which does not fit {wanted}.")
    values = array.whole if isinstance(array, StoredArray) else array
    return np.broadcast_to(values.reshape(own), wanted)


def _one_exposure(exposures: Any) -> float:
    if not 0 <= exposures.min() == exposures.max() < np.inf:
        raise InputError("exposure should be 0 or more days, and the same for every curve.")
    return float(exposures[0])
