"""A trained classifier with all that it needs to score raw, full-length curves."""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from exolab.config.options import Choice
from exolab.curves import Curves, FloatArray, Window
from exolab.dataset import SAMPLES_PER_BATCH
from exolab.errors import ExolabError, InputError
from exolab.interfaces import Classifier, Preprocessor
from exolab.redaction import holds_secrets, redact_config

_DESCRIPTION = "classify.json"
_LEVEL_TOLERANCE = 0.05


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How the training curves were laid out. Curves to score must be laid out alike."""

    window: Window
    windowed: bool
    exposure: float
    duration: float
    """The typical transit duration in training, for curves that come without one."""


@dataclass(frozen=True, kw_only=True)
class ClassifierModel:
    classifier: Classifier
    choice: Choice[Classifier]
    preprocessor: Choice[Preprocessor] | None
    sampling: Sampling

    def predict(
        self,
        time: ArrayLike,
        flux: ArrayLike,
        error: ArrayLike | None = None,
        duration: ArrayLike | None = None,
    ) -> FloatArray:
        """The probability of a moon for each row of `flux`, which is around 1. NaN is a gap.

        `time` is (n,) or (m, n), in days. `error` is anything that broadcasts to `flux`, or one
        value for each curve; without it, the scatter of each curve stands in.
        """
        flux = np.atleast_2d(_numbers("flux", flux))
        window = self.sampling.window
        if flux.ndim != 2 or flux.shape[1] != window.sample_count or not len(flux):
            raise InputError(
                f"flux has the shape {flux.shape}, but this model takes full-length curves of "
                f"{window.sample_count} samples: (m, {window.sample_count})."
            )
        time = _spread("time", time, flux.shape)
        if error is not None:
            error = _numbers("error", error)
            per_curve = error.shape == flux.shape[:1] != flux.shape[1:]
            error = _spread("error", error[:, None] if per_curve else error, flux.shape)
        lengths = self.sampling.duration if duration is None else duration
        durations = _spread("duration", lengths, flux.shape[:1])
        size = max(1, SAMPLES_PER_BATCH // window.sample_count)
        scores = []
        for rows in (slice(start, start + size) for start in range(0, len(flux), size)):
            errors = None if error is None else error[rows]
            scores.append(
                self._score(self._curves(time[rows], flux[rows], errors, durations[rows]))
            )
        return np.concatenate(scores)

    def predict_file(self, path: Path) -> dict[str, FloatArray]:
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
                names = [key for key in ("time", "flux", "error", "duration") if key in arrays]
                given, found = {name: arrays[name] for name in names}, ", ".join(arrays)
        except (zipfile.BadZipFile, zlib.error, ValueError, EOFError) as error:
            raise InputError(f"{path} is not a whole NPZ file of plain arrays: {error}") from None
        if missing := [name for name in ("time", "flux") if name not in given]:
            raise InputError(f"{path} lacks the array {' and '.join(missing)}. It holds: {found}.")
        return {"score": self.predict(**given)}

    def _curves(self, time: Any, flux: Any, error: Any, duration: Any) -> Curves:
        window = self.sampling.window
        _check_flux(flux, window)
        centres = time[:, window.centres].astype(np.float64)
        steps = np.diff(time[:, window.indices].reshape(*centres.shape, -1), axis=-1)
        if not np.allclose(steps, window.cadence, rtol=0.02):
            raise InputError(
                f"time should be in days, in order, and step by {window.cadence:.6f} around each "
                f"transit as in training. Its typical step is {np.nanmedian(steps):.6f}."
            )
        curves = Curves.from_arrays(
            time,
            flux,
            error,
            period=np.diff(centres).min(axis=1) if centres.shape[1] > 1 else np.nan,
            epoch=centres[:, 0],
            duration=duration,
            exposure=self.sampling.exposure,
        )
        if error is not None and not np.all((curves.error > 0) | curves.mask):
            raise InputError("error should be positive wherever there is a flux.")
        return curves.cut(window) if self.sampling.windowed else curves

    def _score(self, curves: Curves) -> FloatArray:
        if self.preprocessor:
            curves = self.preprocessor.build().transform(curves)
        return checked_scores(self.classifier, curves)

    def save(self, folder: Path) -> None:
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
        description = json.loads((folder / _DESCRIPTION).read_text())
        if holds_secrets(description):
            raise ExolabError(
                "This model was built with an option that looks like a password or token. Its "
                "value was not stored, so the model cannot be built again."
            )
        choice = Choice.parse("classifier", description["classifier"])
        classifier = choice.build()
        classifier.load(folder / "classifier")
        preprocessor, sampling = description["preprocessor"], description["sampling"]
        window = sampling["window"] | {"centres": tuple(sampling["window"]["centres"])}
        return cls(
            classifier=classifier,
            choice=choice,
            preprocessor=preprocessor and Choice.parse("preprocessor", preprocessor),
            sampling=Sampling(**sampling | {"window": Window(**window)}),
        )


def checked_scores(classifier: Classifier, curves: Curves) -> FloatArray:
    scores = np.asarray(classifier.score(curves), dtype=np.float64)
    if scores.shape != (len(curves),):
        raise ExolabError(f"The classifier gave {scores.shape} scores for {len(curves)} curves.")
    if not np.all((scores >= 0) & (scores <= 1)):
        raise ExolabError("The classifier gave scores that are NaN, or outside 0 to 1.")
    return scores


def _numbers(name: str, values: ArrayLike) -> Any:
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise InputError(f"{name} should hold numbers, not {array.dtype}.")
    return array


def _spread(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Any:
    array = _numbers(name, values)
    try:
        return np.broadcast_to(array, shape)
    except ValueError:
        raise InputError(
            f"{name} has the shape {array.shape}, which does not fit {shape}."
        ) from None


def _check_flux(flux: FloatArray, window: Window) -> None:
    seen = np.isfinite(flux)
    if not seen[:, window.indices].any(axis=1).all():
        raise InputError("A curve has no flux at all around its transits.")
    levels = np.where(seen, flux, 0).sum(axis=1) / seen.sum(axis=1)
    if np.any(np.abs(levels - 1) > _LEVEL_TOLERANCE):
        worst = levels[np.abs(levels - 1).argmax()]
        raise InputError(
            f"flux should be around 1, but a curve averages {worst:.4g}. Normalise it."
        )
