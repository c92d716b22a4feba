"""Whether an ephemeris matches the light curve and, if not, what is wrong with it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exolab import FloatArray, InputError
from exolab_search import Ephemeris, NoTransitError, Prior
from exolab_vet.free_times import FreeTimes, catalogue_planet
from exolab_vet.instruments import Instrument
from exolab_vet.options import KnownPlanet
from exolab_vet.target import Target

DETECTED = 50.0
"""The gain in χ² that makes a transit, besides 2 for each window's free time."""
DURATION_FACTOR = 2.5
PLAIN, ABSENT = 10.0, 0.3
"""A transit is missing if it should have this signal-to-noise, and has under this share of it."""
MOST_ABSENT = 0.05
MISTAKEN_UNITS = (24, 1 / 60, 1 / 24)


def matched(instruments: Sequence[Instrument], planet: KnownPlanet, prior: Prior) -> Target:
    try:
        target, fit = _detected(instruments, planet, 1, prior)
    except NoTransitError as error:
        raise _explained(error, instruments, planet, prior) from None
    _require_transits_in_every_file(target, fit)
    return target


def _detected(
    instruments: Sequence[Instrument], planet: KnownPlanet, factor: float, prior: Prior
) -> tuple[Target, FreeTimes]:
    hours = factor * planet.duration_hours
    try:
        ephemeris = Ephemeris(period=planet.period, epoch=planet.epoch, duration=hours / 24)
    except InputError:
        raise NoTransitError(
            f"A transit of {hours:g} hours cannot repeat every {planet.period:g} days."
        ) from None
    target = Target.prepare(instruments, ephemeris, prior)
    fit = target.fit(target.windows, 0)
    if _rise(fit, ephemeris) > max(fit.detection, DETECTED) ** 0.5:
        raise InputError("The flux rises at this ephemeris. If it is in magnitudes, give flux.")
    if fit.detection < DETECTED + 2 * len(fit.windows) or not fit.timings:
        raise NoTransitError("There is no transit at this ephemeris.")
    if not 1 / DURATION_FACTOR < fit.duration / ephemeris.duration < DURATION_FACTOR:
        raise NoTransitError(
            f"The dips at this ephemeris last about {24 * fit.duration:.3g} hours, not {hours:g}."
        )
    return target, fit


def _rise(fit: FreeTimes, given: Ephemeris) -> float:
    """The signal-to-noise of a transit turned upside down."""
    planet = catalogue_planet(given)
    bump = np.concatenate([one.whitening(1 - one.model(planet)) for one in fit.plain])
    flux = np.concatenate([one.whitening(one.samples.flux - 1) for one in fit.plain])
    return _signal_to_noise(bump, flux)


def _signal_to_noise(shape: FloatArray, white: FloatArray) -> float:
    return float(shape @ white) / max(float(np.linalg.norm(shape)), 1.0)


def _explained(
    error: NoTransitError, instruments: Sequence[Instrument], planet: KnownPlanet, prior: Prior
) -> InputError:
    for factor in MISTAKEN_UNITS:
        try:
            hours = 24 * _detected(instruments, planet, factor, prior)[1].duration
        except InputError:
            continue
        return InputError(
            f"The transits last about {hours:.3g} hours, but the duration is "
            f"{planet.duration_hours:g}. Give it in hours."
        )
    first = min(one.stretch.samples.time[0] for one in instruments)
    last = max(one.stretch.samples.time[-1] for one in instruments)
    return InputError(
        f"{error} Check the period (days), the duration (hours), and that the epoch is in the "
        f"file's time system: the samples run from {first:.2f} to {last:.2f}."
    )


def _require_transits_in_every_file(target: Target, fit: FreeTimes) -> None:
    ephemeris, by_file = fit.ephemeris, defaultdict(list)
    punctual = replace(fit.planet, t0=ephemeris.epoch, period=ephemeris.period)
    for window, visit in zip(fit.windows, fit.plain, strict=True):
        middle = ephemeris.epoch + window.number * ephemeris.period
        halves = np.histogram((visit.samples.time - middle) / ephemeris.duration, [-0.4, 0, 0.4])[0]
        expected = float(np.linalg.norm(visit.whitening(visit.model(punctual) - 1)))
        if expected > PLAIN and halves.all():
            dip = visit.whitening(visit.model(fit.planet_of(window.number, fit.planet)) - 1)
            found = _signal_to_noise(dip, visit.whitening(visit.samples.flux - 1))
            path = target.instruments[window.instrument].file_at(middle)
            by_file[path].append((middle, found < ABSENT * expected))
    for path, transits in by_file.items():
        absent = [middle for middle, is_absent in transits if is_absent]
        if len(absent) >= MOST_ABSENT * len(transits):
            raise InputError(
                f"{path} shows no transit near {absent[0]:.2f}, though there are others. Check "
                "the period, and that all files are of one star and in the time system given."
            )
