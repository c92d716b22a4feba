"""The `injected` simulator: systems of the `physical` prior in a real star's noise."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pydantic

import exolab
from exolab import BoolArray, Curves, FloatArray, InputError, IntArray, Truth
from exolab_transit import MINUTES_PER_DAY, Physical, PhysicalPrior, Range, Stream, keys_of, uniform
from exolab_vet.fit.outliers import without_outliers
from exolab_vet.fit.trends import spline_basis
from exolab_vet.io.instruments import OUT_OF_TRANSIT, read_instruments
from exolab_vet.io.options import Files
from exolab_vet.significance.baseline import Baseline

SPLITS = {"training": (0.0, 0.6), "validation": (0.6, 0.75), "test": (0.75, 1.0)}
"""The part of the light curve, by its samples in order of time, that each split draws on."""
FLARE_DAYS = 0.1
"""The reach of the running median, which most flares are shorter than."""
RIDGE = 1e-6
"""Keeps the spline solvable across a gap."""


class Injected:
    """Systems of the `physical` prior, multiplied into random runs of a real light curve.

    Training, validation and test curves draw on separate parts of it, so none shares a sample with
    another split. The curves are detrended, as a pipeline would hand them to a classifier.
    """

    class Options(Files):
        """`siblings` names every planet that transits the star."""

        systems: PhysicalPrior = PhysicalPrior()
        """The planets, moons and transits. The files decide the cadence, noise and gaps."""
        knot_days: pydantic.PositiveFloat | None = 2.0
        """The spacing of a spline that is fitted beside each transit and divided out."""

    def __init__(self, options: Options) -> None:
        usual, replaced = PhysicalPrior(), ("cadence", "noise", "red_noise", "gaps")
        if given := [
            key for key in replaced if getattr(options.systems, key) != getattr(usual, key)
        ]:
            raise InputError(f"The files decide systems.{given[0]}. Leave it out.")
        instruments = read_instruments(options, None)
        if len(instruments) > 1:
            names = ", ".join(one.instrument for one in instruments)
            raise InputError(f"Give the files of one instrument, not of {names}.")
        star, cadence = without_outliers(instruments[0], 1.0, FLARE_DAYS), instruments[0].cadence
        flawless = {"noise": Range(1e-30, 1e-30), "red_noise": Range(0, 0), "gaps": 0.0}
        flawless["cadence"] = cadence * MINUTES_PER_DAY
        self._systems = Physical(options.systems.model_copy(update=flawless))
        self.window, self.prior = self._systems.window, None
        side, reach = self.window.centres[0], self.window.reach
        self._places = np.arange(2 * side + 1)
        time = cadence * self._places.astype(np.float64)
        self._spline = spline_basis(time, options.knot_days, 3) if options.knot_days else None
        self._sources = {}
        for split, (low, high) in SPLITS.items():
            baseline = Baseline(star[int(low * len(star)) : int(high * len(star))], cadence)
            starts, room = baseline.starts(self._places, np.abs(self._places - side) < reach / 4)
            if not starts.size:
                raise InputError(
                    f"The {split} part of the files has no {2 * side * cadence:.1f} days with few "
                    "gaps. Give more files, or lower systems.baseline or systems.period."
                )
            self._sources[split] = baseline, starts, room

    @staticmethod
    def example_options(folder: Path) -> dict[str, Any]:
        time = np.arange(0, 200, 0.0204)
        flux = np.random.default_rng(0).normal(1 + 1e-3 * np.sin(time / 3), 2e-4)
        np.savetxt(folder / "star.txt", np.column_stack([time, flux]))
        return {"files": [folder / "star.txt"]}

    def independent_curves(self, split: str) -> int:
        """How many curves the split could make without using any sample twice."""
        *_, room = self._sources[split]
        return room // len(self.window.centres)

    def simulate(self, seed: int, indices: IntArray, *, windowed: bool) -> tuple[Curves, Truth]:
        indices = np.asarray(indices, dtype=np.int64)
        curves, truth = self._systems.simulate(seed, indices, windowed=False)
        flux, error, seen = self._noise(seed, indices)
        flux *= curves.flux.reshape(flux.shape)
        if self._spline is not None:
            place = (self._places - self.window.centres[0]) * self.window.cadence
            is_outside = np.abs(place) > OUT_OF_TRANSIT * curves.duration[:, None, None]
            flux /= _trends(flux, seen & is_outside, self._spline)
        shape = curves.flux.shape
        flux, error, seen = flux.reshape(shape), error.reshape(shape), seen.reshape(shape)
        curves = replace(curves, flux=np.where(seen, flux, 1.0), error=error, mask=~seen)
        truth = replace(truth, parameters={**truth.parameters, "noise": error.mean(axis=1)})
        return curves.cut(self.window) if windowed else curves, truth

    def _noise(self, seed: int, indices: IntArray) -> tuple[FloatArray, FloatArray, BoolArray]:
        """(curves, transits, samples) fluxes and errors, and where there are any."""
        draws = uniform(keys_of(seed, indices, Stream.GAPS), np.arange(len(self.window.centres)))
        flux, error = np.empty((2, *draws.shape, self._places.size))
        seen, splits = np.empty(flux.shape, bool), [exolab.split_of(i) for i in indices.tolist()]
        for split, (baseline, starts, _) in self._sources.items():
            own = np.array([one == split for one in splits], bool)
            chosen = starts[(draws[own] * starts.size).astype(int)]
            rows, samples = baseline.rows[np.add.outer(chosen, self._places)], baseline.samples
            flux[own], error[own], seen[own] = samples.flux[rows], samples.error[rows], rows >= 0
        return flux, error, seen


def _trends(flux: FloatArray, used: BoolArray, shapes: FloatArray) -> FloatArray:
    """The least-squares spline through the used samples along the last axis."""
    count, weights = shapes.shape[1], used.astype(np.float64)
    products = (shapes[:, :, None] * shapes[:, None, :]).reshape(len(shapes), -1)
    normal = (weights @ products).reshape(*flux.shape[:-1], count, count) + RIDGE * np.eye(count)
    coefficients = np.linalg.solve(normal, ((weights * (flux - 1)) @ shapes)[..., None])
    return np.asarray(1 + coefficients[..., 0] @ shapes.T)
