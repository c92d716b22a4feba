"""Whether an ephemeris matches the light curve and, if not, what is wrong with it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from exolab import InputError
from exolab_search import Ephemeris, NoTransitError, Prior, TransitFinder
from exolab_transit import to_parameters, transit_duration
from exolab_vet.fit.target import Target
from exolab_vet.io.light_curve import LightCurve
from exolab_vet.io.options import KnownPlanet
from exolab_vet.settings import SETTINGS

DURATION_FACTOR = 2.5
"""Dips that are longer or shorter than the catalogue's by more than this are something else."""
PLAIN, ABSENT = 10.0, 0.3
"""A transit is missing if it should have this signal-to-noise, and has under this share of it."""
MOST_ABSENT = 0.05
"""The share of a file's transits that glitches may spoil."""
MISTAKEN_UNITS = (24, 1 / 60, 1 / 24)


def detect_planet(instruments: Sequence[LightCurve], planet: KnownPlanet, prior: Prior) -> Target:
    """The target with its planet fitted, once every file shows the transits that it should.

    Otherwise an `InputError` names the likeliest mistake, for a moon would be fitted to any.
    """
    try:
        target, _ = _detected(instruments, planet, planet.duration_hours, prior)
    except NoTransitError as error:
        raise InputError(_likeliest_mistake(error, instruments, planet, prior)) from None
    _require_transits_in_every_file(target)
    return target


def _likeliest_mistake(
    error: NoTransitError, instruments: Sequence[LightCurve], planet: KnownPlanet, prior: Prior
) -> str:
    given, time = planet.duration_hours, np.concatenate([curve.time for curve in instruments])
    for factor in MISTAKEN_UNITS:
        with suppress(InputError):
            _, hours = _detected(instruments, planet, factor * given, prior)
            return f"The duration is about {hours:.3g} hours, not {given:g}. Give it in hours."
    return (
        f"{error} Check the period (days), the duration (hours), and that the epoch is in the "
        f"file's time system: the samples run from {time.min():.2f} to {time.max():.2f}."
    )


def _detected(
    instruments: Sequence[LightCurve], planet: KnownPlanet, hours: float, prior: Prior
) -> tuple[Target, float]:
    """With the hours that its transits last."""
    try:
        ephemeris = Ephemeris(period=planet.period, epoch=planet.epoch, duration=hours / 24)
    except InputError:
        message = f"A transit of {hours:g} hours cannot repeat every {planet.period:g} days."
        raise NoTransitError(message) from None
    target = Target.prepare(instruments, ephemeris, prior)
    fit, least = target.free_times, SETTINGS.transit_delta_chi2
    on_time = TransitFinder(fit.windows, ephemeris.trial_planet(), np.zeros(1))
    rise = -on_time.matches.sum() / max(np.sqrt(on_time.norms.sum()), 1)
    if rise > max(fit.transit_delta_chi2, least) ** 0.5:
        raise InputError("The flux rises at this ephemeris. If it is in magnitudes, give flux.")
    if fit.transit_delta_chi2 < least + 2 * len(fit.windows) or not fit.timings:
        raise NoTransitError("There is no transit at this ephemeris.")
    found = 24 * float(transit_duration(to_parameters(fit.planet)))
    if not 1 / DURATION_FACTOR < found / hours < DURATION_FACTOR:
        raise NoTransitError(f"The dips at this ephemeris last {found:.3g} hours, not {hours:g}.")
    return target, found


def _require_transits_in_every_file(target: Target) -> None:
    fit, ephemeris, by_file = target.free_times, target.ephemeris, defaultdict(list)
    on_time = replace(fit.planet, t0=ephemeris.epoch, period=ephemeris.period)
    for window in fit.windows:
        middle = ephemeris.midtime(window.number)
        phases = (window.samples.time - middle) / ephemeris.duration
        halves, _ = np.histogram(phases, [-0.4, 0, 0.4])
        expected = np.linalg.norm(window.whitening(window.model(on_time) - 1))
        if expected > PLAIN and halves.all():
            dip = window.whitening(window.delayed(fit.planet) - 1)
            found = dip @ window.residuals(1) / max(np.linalg.norm(dip), 1)
            by_file[window.samples.path(middle)].append((middle, found < ABSENT * expected))
    for path, transits in by_file.items():
        absent = [middle for middle, is_absent in transits if is_absent]
        if len(absent) >= MOST_ABSENT * len(transits):
            raise InputError(
                f"{path} shows no transit near {absent[0]:.2f}, though there are others. Check "
                "the period, and that all files are of one star and in the time system given."
            )
