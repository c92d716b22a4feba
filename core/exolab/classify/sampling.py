"""What a model remembers of its training curves, to check and complete those that it scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from exolab.curves import Curves, FloatArray, Window
from exolab.dataset import Dataset
from exolab.errors import InputError
from exolab.folding import fold
from exolab.sources import Simulator
from exolab.unknown import Unknown

EPHEMERIS = ("period", "epoch", "duration")

_CURVES_MEASURED = 128
_SAME_DAYS = 1e-8
# How far a curve may depart from an ideal one, as `_flaws` and `_ephemeris_flaws` measure it.
_LIMITS = {
    "gaps": 1 - 1e-9,
    "level": 0.05,
    "step": 0.02,
    "error": 0.0,
    **dict.fromkeys(EPHEMERIS, 1.0),
}
_IMPLAUSIBLE = {
    "period": "should be a positive number of days",
    "epoch": "should have the zero point of time, and with period put a transit in each window",
    "duration": "should be in days, positive, and no longer than the window around a transit",
}


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How the training curves were laid out. Curves to score must be laid out alike."""

    window: Window
    windowed: bool
    exposure: float
    offsets: Mapping[str, float] | None = None
    """The parts of the ephemeris that followed from the times in training, and how.

    Each is what the part exceeded `_read_off` by, in days. None if that was not measured.
    """
    limits: Mapping[str, float] = field(default_factory=dict)
    """Those of `_LIMITS` that had to be wider, to admit the simulator's own curves."""

    @classmethod
    def of(cls, simulator: Simulator, seed: int, *, windowed: bool) -> Self:
        """Measure the first training curves of the run with this seed."""
        window, excesses, limits = simulator.window, [], dict[str, float]()
        for curves, _ in Dataset(simulator, seed, "training", _CURVES_MEASURED).batches():
            ephemeris = {name: getattr(curves, name) for name in EPHEMERIS}
            centres = _in_windows(curves.time, window)[..., window.reach]
            excesses.append([ephemeris[name] - _read_off(name, centres) for name in EPHEMERIS])
            flaws = _flaws(curves, window) | _ephemeris_flaws(ephemeris, centres, window)
            for name, flaw in flaws.items():
                if 2 * flaw > limits.get(name, _LIMITS[name]):
                    limits[name] = 2 * flaw
        offsets = {
            name: float(np.median(excess))
            for name, excess in zip(EPHEMERIS, np.hstack(excesses), strict=True)
            if np.allclose(excess, excess[0], rtol=0, atol=_SAME_DAYS, equal_nan=True)
        }
        return cls(
            window=window,
            windowed=windowed,
            exposure=float(curves.exposure),
            offsets=offsets,
            limits=limits,
        )

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """From `dataclasses.asdict` of one, as a stored model holds it."""
        return cls(
            window=Window(**stored["window"] | {"centres": tuple(stored["window"]["centres"])}),
            windowed=stored["windowed"],
            exposure=stored["exposure"],
            offsets=stored.get("offsets"),
            limits=stored.get("limits", {}),
        )

    def check(self, curves: Curves, *, has_errors: bool) -> None:
        """Refuse curves that are unlike those of training.

        Without errors of its own, a curve that has no noise gets errors of 0, and passes.
        """
        window = self.window
        beyond = self._beyond_limits(_flaws(curves, window))
        if "gaps" in beyond:
            raise InputError("A curve has no flux at all around its transits.")
        if "level" in beyond:
            worst = max(_levels(curves), key=lambda level: abs(level - 1))
            raise InputError(
                f"flux should be around 1, but a curve averages {worst:.4g}. Normalise it."
            )
        if "step" in beyond:
            step = np.median(np.diff(_in_windows(curves.time, window)))
            raise InputError(
                f"time should be in days, in order, and step by {window.cadence:.6f} around each "
                f"transit as in training. Its typical step is {step:.6f}."
            )
        if "error" in beyond and has_errors:
            raise InputError("error should be positive wherever there is a flux.")

    def ephemeris(self, time: FloatArray, given: Mapping[str, FloatArray]) -> dict[str, Any]:
        """Each part as given, or else as it follows from the times, or else `Unknown`.

        An implausible part is `Unknown` too, so it stops only a model that would use it.
        """
        centres = _in_windows(time, self.window)[..., self.window.reach]
        offsets = self.offsets or {}
        known = {name: _read_off(name, centres) + offsets[name] for name in offsets} | dict(given)
        problems = {
            name: f"{name} {_IMPLAUSIBLE[name]}."
            for name in self._beyond_limits(_ephemeris_flaws(known, centres, self.window))
        }
        absent = [name for name in EPHEMERIS if name not in known]
        for name in absent:
            problems[name] = (
                f"This model needs each curve's {name}, which was not given. "
                f"Give `{'`, `'.join(absent)}` beside `time` and `flux`, in days."
            )
        return known | {name: Unknown((len(time),), problems[name]) for name in problems}

    def _beyond_limits(self, flaws: Mapping[str, float]) -> list[str]:
        return [name for name in flaws if flaws[name] > self.limits.get(name, _LIMITS[name])]


def _in_windows(samples: Any, window: Window) -> Any:
    """(m, transits, width), from full-length or windowed (m, n) samples."""
    cut = samples[:, window.indices] if samples.shape[1] == window.sample_count else samples
    return cut.reshape(len(samples), len(window.centres), -1)


def _read_off(name: str, centres: FloatArray) -> FloatArray:
    """What the (m, transits) times of the windows' centres suggest, or 0 if they say nothing."""
    if name == "period" and centres.shape[1] > 1:
        return np.asarray(np.diff(centres).min(axis=1))
    return centres[:, 0] if name == "epoch" else np.zeros(len(centres))


def _levels(curves: Curves) -> FloatArray:
    seen = np.maximum(np.sum(~curves.mask, axis=1), 1)
    return np.asarray(1 + (curves.flux.sum(axis=1) - curves.flux.shape[1]) / seen)


def _worst(values: Any) -> float:
    return float(np.nan_to_num(np.max(np.abs(values), initial=0), nan=np.inf, posinf=np.inf))


def _flaws(curves: Curves, window: Window) -> dict[str, float]:
    usable = np.all((curves.error > 0) | curves.mask)
    return {
        "gaps": _worst(_in_windows(curves.mask, window).mean(axis=(1, 2))),
        "level": _worst(_levels(curves) - 1),
        "step": _worst(np.diff(_in_windows(curves.time, window)) / window.cadence - 1),
        "error": 0 if usable else np.inf,
    }


def _ephemeris_flaws(
    ephemeris: Mapping[str, FloatArray], centres: FloatArray, window: Window
) -> dict[str, float]:
    """The durations in windows, and how far the transits lie from their centres in half windows."""
    width, flaws = (2 * window.reach + 1) * window.cadence, {}
    period, epoch, duration = map(ephemeris.get, EPHEMERIS)
    if period is not None:
        flaws["period"] = 0 if np.all((period > 0) & (period < np.inf)) else np.inf
    if epoch is not None:
        flaws["epoch"] = 0 if np.isfinite(epoch).all() else np.inf
    if period is not None and epoch is not None and flaws["period"] == flaws["epoch"] == 0:
        flaws["epoch"] = _worst(fold(centres, period[:, None], epoch[:, None]) / (width / 2))
    if duration is not None:
        flaws["duration"] = _worst(duration / width) if np.all(duration > 0) else np.inf
    return flaws
