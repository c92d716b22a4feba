"""The simplest detector: is more light lost around the transits than the planet explains?"""

import functools

import numpy as np

import exolab
from exolab import Context, Curves, Judgement
from exolab_transit import Planet, SystemPrior, light_curve


class Boxcar:
    """The weighted mean of the light lost beyond the planet's, over its standard error.

    With weights w = 1 / σ², the statistic is Σ w (model − flux) / √Σ w, which is a unit Gaussian
    without a moon. Where the planet is not known, only samples outside its own transits count.
    """

    class Options(exolab.Options):
        threshold: float = 2.0
        """In standard deviations."""

    def __init__(self, options: Options) -> None:
        self._threshold = options.threshold

    def judge(self, curve: Curves, context: Context) -> Judgement:
        if curve.flux.shape[1] == context.window.sample_count:
            curve = curve.cut(context.window)
        time, flux, error = curve.observed()
        if isinstance(context.prior, SystemPrior) and (planet := _fixed_planet(context.prior)):
            lost = light_curve(time, planet, exposure=curve.exposure) - flux
        else:
            distance = np.abs(exolab.fold(time, curve.period, curve.epoch))
            beside = distance > (curve.duration + curve.exposure) / 2
            lost, error = 1 - flux[beside], error[beside]
        weight = error**-2.0
        statistic = float(lost @ weight / np.sqrt(weight.sum())) if lost.size else 0.0
        return Judgement(has_moon=statistic > self._threshold, statistic=statistic)


@functools.lru_cache(maxsize=1)
def _fixed_planet(prior: SystemPrior) -> Planet | None:
    return prior.fixed_planet
