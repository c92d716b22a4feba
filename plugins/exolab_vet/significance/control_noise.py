"""The star's flux without any transit, on the target's own samples."""

import numpy as np

from exolab import BoolArray, FloatArray, IntArray
from exolab_transit import jit, share_rows
from exolab_vet.fit.target import Target
from exolab_vet.fit.windows import TransitWindow
from exolab_vet.settings import SETTINGS
from exolab_vet.significance.baseline import Baseline


class ControlNoise:
    """Each window's noise is a random run of the baseline, so it holds the star's real glitches.

    A run has gaps and jumps of its own. What those hide is replaced by a draw from the fitted
    noise, given the rest, and its white noise is scaled to the window's errors. It then has the
    window's own covariance. Where the baseline is too short, such a draw stands in for all of it.
    """

    def __init__(self, target: Target) -> None:
        self._windows = target.free_times.windows
        self._spans = np.multiply(SETTINGS.trend_spans, target.ephemeris.duration)
        baselines = [
            Baseline(noise.scaled(far), curve.cadence) if (far := target.baseline(curve)) else None
            for curve, noise in zip(target.instruments, target.noises, strict=True)
        ]
        self._runs: dict[int, tuple[Baseline, IntArray, IntArray]] = {}
        self.simulated: set[int] = set()
        """The instruments whose noise is simulated in any window."""
        shares = np.zeros(len(target.instruments))
        for index, window in enumerate(self._windows):
            if baseline := baselines[window.instrument]:
                places = baseline.places(window.samples.time)
                starts, room = baseline.starts(
                    places, target.ephemeris.in_transit(window.samples.time)
                )
                if room >= SETTINGS.fewest_baseline_windows:
                    self._runs[index] = baseline, places, starts
                    shares[window.instrument] += 1 / room
                    continue
            self.simulated.add(window.instrument)
        self.independent = max(1, int(1 / shares.max() + 1e-9)) if self._runs else None
        """How many draws fit without sharing a sample. None if all noise is simulated."""

    def draw(self, count: int, random: np.random.Generator) -> FloatArray:
        """(count, n) fluxes around 1, for the samples of all windows in turn."""
        parts = []
        for index, window in enumerate(self._windows):
            noise = random.standard_normal((count, len(window.samples))) * window.samples.error
            noise += (
                random.standard_normal((count, window.correlations.shape[1]))
                @ window.correlations.T
            )
            if index in self._runs:
                baseline, places, starts = self._runs[index]
                rows = baseline.rows[np.add.outer(random.choice(starts, count), places)]
                noise = self._borrowed(window, baseline, rows, noise)
            parts.append(1 + noise)
        return np.hstack(parts)

    def _borrowed(
        self, window: TransitWindow, baseline: Baseline, rows: IntArray, simulated: FloatArray
    ) -> FloatArray:
        own, source, is_missing = window.samples, baseline.samples, rows < 0
        segments = np.maximum.accumulate(np.where(is_missing, -1, source.segments[rows]), axis=1)
        jumps = (np.diff(segments, prepend=-1) > 0) & (np.roll(segments, 1, axis=1) >= 0)
        jumps &= np.diff(own.segments, prepend=-1) == 0
        excess = np.where(is_missing, 0, source.flux[rows] - 1 - simulated) / own.error
        arguments = (
            own.time - own.time[0],
            window.whitening.weight,
            window.whitening.absorbed,
            self._spans,
        )
        share_rows(
            lambda part: _remove_hidden(excess[part], is_missing[part], jumps[part], *arguments),
            len(rows),
        )
        noise = simulated + excess * own.error
        smooth = window.whitening.explained(noise)
        return np.asarray(
            smooth + (noise - smooth) * np.where(is_missing, 1, own.error / source.error[rows])
        )


@jit
def _remove_hidden(
    excess: FloatArray,
    is_missing: BoolArray,
    jumps: BoolArray,
    time: FloatArray,
    weight: FloatArray,
    absorbed: FloatArray,
    spans: FloatArray,
) -> None:
    """Fit away each missing sample, and a new polynomial from each jump on, by least squares."""
    for row in range(len(excess)):
        missing, starts = np.flatnonzero(is_missing[row]), np.flatnonzero(jumps[row])
        design = np.zeros((len(missing) + 3 * len(starts), len(time)))
        for column, sample in enumerate(missing):
            design[column, sample] = weight[sample]
        for index, start in enumerate(starts):
            since = time[start:] - time[start]
            for power in range(1 + np.searchsorted(spans, min(time[start], since[-1]))):
                design[len(missing) + 3 * index + power, start:] = weight[start:] * since**power
        if len(design):
            weighted = design - design @ absorbed @ absorbed.T
            normal = weighted @ design.T + np.eye(len(design))
            excess[row] -= np.linalg.solve(normal, weighted @ excess[row]) @ design
