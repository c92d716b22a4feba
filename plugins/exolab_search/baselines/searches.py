"""The two searches as baselines. A curve whose transits all fall in gaps shows no moon."""

import numpy as np
import pydantic

import exolab
from exolab import Context, Curves, FloatArray, Judgement
from exolab_search.evidence.bic import bic_penalty
from exolab_search.joint import PRECISION
from exolab_search.model.ephemeris import NoTransitError
from exolab_search.model.noise import Noise
from exolab_search.model.prior import Prior
from exolab_search.single import SearchArguments, bayes_factor, delta_bic


class SearchOptions(exolab.Options):
    """The prior and the noise model, which is white unless given."""

    prior: Prior = pydantic.Field(default_factory=Prior)
    trend: pydantic.NonNegativeInt | None = None
    """The degree of a free polynomial around each transit."""
    red_noise: pydantic.NonNegativeFloat = 0.0
    """The standard deviation of correlated noise in ppm."""
    red_timescale: pydantic.PositiveFloat = 0.5
    """The days over which its correlation falls by a factor of e."""

    def covariance(self, lag: FloatArray) -> FloatArray:
        """σ² exp(−lag / τ), of an Ornstein–Uhlenbeck process."""
        return (1e-6 * self.red_noise) ** 2 * np.exp(-lag / self.red_timescale)

    def arguments(self, curve: Curves, context: Context) -> SearchArguments:
        """What a search needs besides the samples of this one curve."""
        return SearchArguments(
            period=float(curve.period[0]),
            epoch=float(curve.epoch[0]),
            duration=float(curve.duration[0]),
            exposure=curve.exposure,
            seed=context.seed,
            prior=self.prior,
            noise=Noise(trend=self.trend, covariance=self.covariance if self.red_noise else None),
        )


class DeltaBicBaseline:
    """A moon where ΔBIC is negative, as in Rodenbeck et al. 2018. The statistic is −ΔBIC.

    The penalty counts the samples that the curve had before any cut to windows.
    """

    default_curves = 200
    Options = SearchOptions

    def __init__(self, options: SearchOptions) -> None:
        self.options = options

    def judge(self, curve: Curves, context: Context) -> Judgement:
        arguments = self.options.arguments(curve, context)
        try:
            fit = delta_bic(*curve.observed(), **arguments, sample_count=curve.sample_count)
        except NoTransitError:
            return Judgement(has_moon=False, statistic=-bic_penalty(curve.sample_count))
        details = {name: getattr(fit, name) for name in ("delta_bic", "chi2_planet", "chi2_moon")}
        details["moon_radius"] = fit.moon.radius
        return Judgement(has_moon=fit.delta_bic < 0, statistic=-fit.delta_bic, details=details)


class BayesFactorBaseline:
    """A moon where ln B, the statistic, exceeds the threshold.

    For curves drawn from the prior, no statistic finds more moons at any rate of false alarms
    (Neyman & Pearson 1933).
    """

    default_curves = 300

    class Options(SearchOptions):
        threshold: float = 0.0
        """0 picks the likelier model at even odds."""
        precision: pydantic.PositiveFloat = PRECISION
        """The sampling error of ln B at which a search stops."""

    def __init__(self, options: Options) -> None:
        self.options = options

    def judge(self, curve: Curves, context: Context) -> Judgement:
        arguments = self.options.arguments(curve, context)
        try:
            found = bayes_factor(*curve.observed(), **arguments, precision=self.options.precision)
        except NoTransitError:
            return Judgement(has_moon=False, statistic=0.0)
        value = found.ln_bayes_factor
        details = {"ln_bayes_factor": value, "error": found.error}
        return Judgement(has_moon=value > self.options.threshold, statistic=value, details=details)
