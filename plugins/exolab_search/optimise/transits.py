"""Finding the transits, for the catalogue may be off."""

from collections.abc import Sequence

import numpy as np

from exolab import FloatArray, transit_number
from exolab_search.model.noise import Visit
from exolab_transit import Planet, by_name, light_curves, to_parameters


class TransitFinder:
    """A matched filter: a trial planet's dip, at each of d delays, against each of t transits.

    With the whitened dip s and the whitened flux f less 1, a dip of D times the trial planet's
    depth lowers χ² by 2 D s·f − D² |s|², and has the signal-to-noise s·f / |s|. `delays` are
    evenly spaced days after the planet's own times.
    """

    def __init__(self, visits: Sequence[Visit], planet: Planet, delays: FloatArray) -> None:
        trials = np.tile(to_parameters(planet), (delays.size, 1))
        by_name(trials)["planet_t0"] += delays
        middles = [visit.samples.time[len(visit.samples) // 2] for visit in visits]
        numbers = transit_number(middles, planet.period, planet.t0).astype(int)
        self.numbers, rows = np.unique(numbers, return_inverse=True)
        self.delays = delays
        self.matches, self.norms = np.zeros((2, self.numbers.size, delays.size))
        """(t, d): s·f and |s|², summed over the visits of each transit."""
        for row, visit in zip(rows, visits, strict=True):
            dips = light_curves(visit.samples.time, trials, visit.samples.exposure) - 1
            white = visit.whitening(dips)
            self.matches[row] += white @ visit.residuals(1)
            self.norms[row] += np.vecdot(white, white)

    def each_transit(self, depths: FloatArray, costs: FloatArray) -> tuple[dict[int, float], float]:
        """Each transit's best delay by its number, at the best of `depths`, which is given too.

        `costs` is the (d,) χ² that a prior charges for each delay.
        """

        def gains(depth: float) -> FloatArray:
            return np.asarray(2 * depth * self.matches - depth**2 * self.norms - costs)

        depth = max(depths.tolist(), key=lambda depth: gains(depth).max(axis=1).sum())
        delays = self.delays[gains(depth).argmax(axis=1)]
        return dict(zip(self.numbers.tolist(), delays.tolist(), strict=True)), depth

    def together(self, delays: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The (k,) signals-to-noise and depths of k sets of (k, t) delays, such as ephemerides."""
        nearest = np.interp(delays, self.delays, np.arange(self.delays.size)).round().astype(int)
        matches = np.take_along_axis(self.matches.T, nearest, axis=0).sum(axis=1)
        norms = np.take_along_axis(self.norms.T, nearest, axis=0).sum(axis=1) + 1e-12
        return matches / np.sqrt(norms), matches / norms
