"""Labelled light curves, each made on demand from a seed and its index."""

import abc
import math

import numpy as np

from exolab import Curves, FloatArray, InputError, IntArray, Truth, Window
from exolab_transit.model.bodies import PARAMETER_NAMES, transit_duration
from exolab_transit.model.flux import light_curves
from exolab_transit.simulate.paper import (
    GeneralPrior,
    NoiseSubsetsPrior,
    PaperPrior,
    RadiusSubsetsPrior,
)
from exolab_transit.simulate.physical import MINUTES_PER_DAY, PhysicalPrior
from exolab_transit.simulate.priors import PPM, SystemPrior
from exolab_transit.simulate.randomness import Stream, add_normal, correlate, keys_of, uniform

_PAPER_CADENCE = 29.4 / MINUTES_PER_DAY
_PAPER_TRANSITS = 4
_PAPER_SAMPLES_PER_SIDE = 1224
_MOST_SAMPLES = 5_000_000
_T0, _PERIOD = PARAMETER_NAMES.index("planet_t0"), PARAMETER_NAMES.index("planet_period")


def _unit(seed: int, indices: IntArray, stream: Stream, count: int) -> FloatArray:
    return uniform(keys_of(seed, indices, stream), np.arange(count))


def _window(cadence: float, transits: int, side: int, reach: int) -> Window:
    length = 2 * side + 1
    centres = tuple(range(side, transits * length, length))
    return Window(cadence=cadence, sample_count=transits * length, centres=centres, reach=reach)


class _Simulator[PriorT: SystemPrior](abc.ABC):
    """Curves of equally long stretches, one around each transit.

    `exposure` is the days over which each flux is a mean, which its curves state too.
    """

    def __init__(self, prior: PriorT, window: Window, exposure: float) -> None:
        self.prior, self.window, self.exposure = prior, window, exposure

    def simulate(self, seed: int, indices: IntArray, *, windowed: bool) -> tuple[Curves, Truth]:
        """One curve for each of the (m,) indices, which follows from the seed and that index alone.

        The truth holds the 14 `PARAMETER_NAMES`, with NaN for an absent moon's, and `noise`, the
        standard deviation of one flux.
        """
        indices = np.asarray(indices, dtype=np.int64)
        samples = self.window.indices if windowed else np.arange(self.window.sample_count)
        # Of the curves 2j and 2j + 1, a coin picks the one with the moon.
        has_moon = (_unit(seed, indices // 2, Stream.LABEL, 1)[:, 0] < 0.5) == (indices % 2 == 0)
        planets = self.prior.planets(_unit(seed, indices, Stream.PLANET, 7))
        moons = self.prior.moons(planets, _unit(seed, indices, Stream.MOON, 7))
        noise = self.prior.noise_levels(_unit(seed, indices, Stream.LEVELS, 1)[:, 0])
        time = self._times(planets, samples)
        flux = light_curves(time, np.hstack([planets, moons * has_moon[:, None]]), self.exposure)
        add_normal(keys_of(seed, indices, Stream.WHITE_NOISE), samples, noise, flux)
        flaws = self._spoil(seed, indices, planets, samples, flux)
        curves = Curves.from_arrays(
            time,
            flux,
            noise[:, None],
            period=planets[:, _PERIOD],
            epoch=planets[:, _T0],
            duration=transit_duration(planets),
            exposure=self.exposure,
            sample_count=self.window.sample_count,
        )
        values = (*planets.T, *np.where(has_moon, moons.T, np.nan))
        parameters = {**dict(zip(PARAMETER_NAMES, values, strict=True)), "noise": noise, **flaws}
        return curves, Truth(has_moon=has_moon, parameters=parameters)

    def _places(self, samples: IntArray) -> tuple[IntArray, IntArray]:
        """Each sample's transit, and its distance in samples from that transit's centre."""
        side = self.window.centres[0]
        transit, place = np.divmod(samples, 2 * side + 1)
        return transit, place - side

    @abc.abstractmethod
    def _times(self, planets: FloatArray, samples: IntArray) -> FloatArray:
        """(n,) times for all curves, or (m, n)."""

    def _spoil(
        self, seed: int, indices: IntArray, planets: FloatArray, samples: IntArray, flux: FloatArray
    ) -> dict[str, FloatArray]:
        """Add any flaws beyond white noise to `flux`, and give their true parameters."""
        return {}


class _PaperSimulator(_Simulator[SystemPrior]):
    """Four transits of 2,449 samples at 29.4 minutes. Each is an instant's flux, in white noise."""

    def __init__(self, options: SystemPrior) -> None:
        reach = math.ceil(options.signal_reach() / _PAPER_CADENCE)
        if reach > _PAPER_SAMPLES_PER_SIDE:
            raise InputError("These orbits allow transits longer than the 50 days around each.")
        window = _window(_PAPER_CADENCE, _PAPER_TRANSITS, _PAPER_SAMPLES_PER_SIDE, reach)
        super().__init__(options, window, exposure=0.0)
        self._fixed_planet = options.fixed_planet

    def _times(self, planets: FloatArray, samples: IntArray) -> FloatArray:
        transit, place = self._places(samples)
        period = self._fixed_planet.period if self._fixed_planet else planets[:, _PERIOD, None]
        return transit * period + place * self.window.cadence


class Paper1(_PaperSimulator):
    """Set 1 of Alshehhi et al. 2020: one planet, while the moon's radius and the noise vary."""

    Options = PaperPrior


class Paper2(_PaperSimulator):
    """Their set 2: ten moon radii at 100 ppm."""

    Options = RadiusSubsetsPrior


class Paper3(_PaperSimulator):
    """Their set 3: an Earth-sized moon at ten noise levels."""

    Options = NoiseSubsetsPrior


class PaperGeneral(_PaperSimulator):
    """Their Table 7: the planet, the moon and the noise all vary."""

    Options = GeneralPrior


class Physical(_Simulator[PhysicalPrior]):
    """The simulator `physical`, built as `Physical(PhysicalPrior(...))`.

    A curve is `transits` equally long stretches of one grid of times, each centred on the sample
    nearest to a mid-transit. Its flux is the model's mean over each cadence, plus white noise and
    any red noise, of covariance σ² exp(−|Δt| / `red_timescale`). Gaps take whole stretches of
    `gap_length` days. Of the curves 2j and 2j + 1, one has a moon.
    """

    Options = PhysicalPrior

    def __init__(self, options: PhysicalPrior) -> None:
        cadence = options.cadence / MINUTES_PER_DAY
        # Half a sample for the exposure, and half because mid-transit falls between samples.
        reach = math.ceil(options.signal_reach() / cadence + 1)
        side = reach + round(options.baseline / cadence)
        if options.transits > 1 and (2 * side + 2) * cadence > options.period.low:
            raise InputError(
                f"The {2 * side * cadence:.1f} days around each transit would overlap at a period "
                f"of {options.period.low:g}. Lower baseline, or narrow the range of period."
            )
        if options.gaps and not round(options.gap_length / cadence):
            raise InputError(
                f"A gap_length of {options.gap_length:g} days would lose no sample of "
                f"{cadence:.4f} days. Raise it, or lower cadence."
            )
        window = _window(cadence, options.transits, side, reach)
        if window.sample_count > _MOST_SAMPLES:
            raise InputError(
                f"Each curve would have {window.sample_count:,} samples, and the limit is "
                f"{_MOST_SAMPLES:,}. Lower transits or baseline, or raise cadence."
            )
        super().__init__(options, window, exposure=cadence)

    def _times(self, planets: FloatArray, samples: IntArray) -> FloatArray:
        transit, place = self._places(samples)
        middles = planets[:, _T0, None] + planets[:, _PERIOD, None] * np.arange(self.prior.transits)
        time = np.rint(middles / self.window.cadence).take(transit, axis=1)
        time += place
        time *= self.window.cadence
        return time

    def _spoil(
        self, seed: int, indices: IntArray, planets: FloatArray, samples: IntArray, flux: FloatArray
    ) -> dict[str, FloatArray]:
        _, for_red_noise, for_gaps = _unit(seed, indices, Stream.LEVELS, 3).T
        if self.prior.gaps:
            length = round(self.prior.gap_length / self.window.cadence)
            stretch = (samples + (for_gaps[:, None] * length).astype(np.int64)) // length
            flux[uniform(keys_of(seed, indices, Stream.GAPS), stretch) < self.prior.gaps] = np.nan
        if not self.prior.red_noise.high:
            return {}
        sigma, every = (
            self.prior.red_noise.uniform(for_red_noise) * PPM,
            np.arange(self.window.sample_count),
        )
        red = np.zeros((len(indices), len(every)))
        add_normal(keys_of(seed, indices, Stream.RED_NOISE), every, sigma, red)
        correlate(self._times(planets, every), self.prior.red_timescale, red)
        flux += red[:, samples]
        return {"red_noise": sigma}
