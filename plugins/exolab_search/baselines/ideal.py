"""The optimal detector for simulators whose planet is fixed. No method can score higher."""

import math
from typing import Annotated

import numpy as np
import pydantic
from scipy.stats import qmc

import exolab
from exolab import Context, Curves, FloatArray, InputError, Judgement
from exolab_transit import Planet, SystemPrior, light_curve, light_curves, to_parameters


class Ideal:
    """The likelihood ratio, averaged over the simulator's own moons, with the noise known.

    For the residuals r of the known planet, the weights w = 1 / σ² and each moon's signal s, the
    statistic is ln ⟨exp(Σ w s r − Σ w s² / 2)⟩. No test has more power (Neyman & Pearson 1933).
    """

    example_simulator = "paper-1"

    class Options(exolab.Options):
        log2_moons: Annotated[int, pydantic.Field(ge=6, le=16)] = 11
        """The average runs over 2 to this power of moons, evenly spread over the prior."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._time = np.empty(0)

    def accept(self, context: Context) -> tuple[SystemPrior, Planet]:
        prior = context.prior
        if not isinstance(prior, SystemPrior) or (planet := prior.fixed_planet) is None:
            raise InputError(
                "The baseline 'ideal' needs a simulator with one fixed planet, such as paper-1, "
                "paper-2 or paper-3. Where the planet varies, use bayes-factor."
            )
        return prior, planet

    def judge(self, curve: Curves, context: Context) -> Judgement:
        if curve.flux.shape[1] == context.window.sample_count:
            curve = curve.cut(context.window)
        if not np.array_equal(curve.time[0], self._time):
            self._prepare(curve.time[0], curve.exposure, context)
        weight = np.where(curve.mask[0], 0, curve.error[0] ** -2.0)
        matches = self._signals @ (weight * (curve.flux[0] - self._planet_flux)).astype(np.float32)
        uniform = weight.min() == weight.max()
        powers = self._powers * weight[0] if uniform else self._signals**2 @ weight
        ln_ratios = matches - powers / 2
        best = ln_ratios.max()
        statistic = float(best + math.log(np.exp(ln_ratios - best).mean()))
        return Judgement(has_moon=statistic > 0, statistic=statistic)

    def _prepare(self, time: FloatArray, exposure: float, context: Context) -> None:
        prior, planet = self.accept(context)
        unit = qmc.Sobol(7, seed=0).random_base2(self._options.log2_moons)
        planets = np.tile(to_parameters(planet)[:7], (len(unit), 1))
        systems = np.hstack([planets, prior.moons(planets, np.asarray(unit, dtype=np.float64))])
        self._time, self._planet_flux = time, light_curve(time, planet, exposure=exposure)
        signals = light_curves(time, systems, exposure) - self._planet_flux
        self._signals, self._powers = signals.astype(np.float32), np.sum(signals**2, axis=1)
