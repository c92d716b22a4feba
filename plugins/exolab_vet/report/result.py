"""What a run stores of a vetting: its figures, and its reasons in words."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from exolab_transit import EARTH_RADIUS
from exolab_vet.report.summary import size
from exolab_vet.settings import SETTINGS
from exolab_vet.significance.comparison import Comparison
from exolab_vet.significance.verdict import CANDIDATE
from exolab_vet.significance.vetting import Vetting

PRECISION = 0.3, 0.04
"""Of ln B, absolute and relative. It is only reported and decides nothing."""
TIMING_GAIN = 20.0
"""The gain in χ² of free times, beyond what noise gives them, that counts as timing shifts."""


def result_of(vetting: Vetting) -> dict[str, Any]:
    """Plain values for JSON, as docs/vetting.md lists them. Times are in the epoch's system."""
    fits, controls, recovery = vetting.fits, vetting.controls, vetting.recovery
    best, evidence = fits.best, fits.strict.bayes_factor(*PRECISION)
    count = len(controls.statistics)
    line, covariance = fits.free_times.linear_ephemeris()
    limit = recovery and recovery.limit
    earths = (vetting.star_radius or 0) / EARTH_RADIUS
    lengths = {
        "planet": best.planet_alone.radius,
        "planet_with_moon": best.planet.radius,
        "moon": best.moon.radius,
        "moon_a": best.moon.a,
        **({"radius_limit": limit} if limit else {}),
    }
    curve = np.transpose([recovery.radii, recovery.recovered]).tolist() if recovery else []
    return {
        "verdict": vetting.verdict,
        "reasons": list(_reasons(vetting)),
        "false_alarm_probability": controls.false_alarm_probability(fits.statistic)
        if count
        else None,
        "statistic": fits.statistic,
        "delta_bic": best.delta_bic,
        "ln_bayes_factor": evidence.ln_bayes_factor,
        "ln_bayes_factor_error": evidence.error,
        "radius_limit": limit,
        "planet": asdict(best.planet_alone),
        "moon": asdict(best.moon),
        "planet_with_moon": asdict(best.planet),
        "star_radius": vetting.star_radius,
        "earth_radii": {name: earths * value for name, value in lengths.items()}
        if earths
        else None,
        "chi2_planet": best.chi2_planet,
        "chi2_moon": best.chi2_moon,
        "chi2_free_times": float(fits.free_times.chi2.sum()),
        "samples": len(fits.strict.likelihood.samples),
        "prior_edges": fits.strict.prior_edges(),
        "ephemeris": {
            "period": line.period,
            "epoch": line.epoch,
            "covariance": None if covariance is None else covariance.tolist(),
        },
        "transits": list(_transits(fits, line)),
        "tests": [outcome._asdict() for outcome in vetting.outcomes],
        "controls": {
            "count": count,
            "independent": min(vetting.injector.noise.independent or count, count),
            "simulated": bool(vetting.injector.noise.simulated),
            "threshold": controls.threshold if np.isfinite(controls.threshold) else None,
        },
        "recovery": [{"radius": radius, "recovered": share} for radius, share in curve],
        "instruments": list(_instruments(fits)),
        "time_zero": fits.target.instruments[0].time_zero,
        "settings": asdict(SETTINGS),
    }


def _reasons(vetting: Vetting) -> Iterator[str]:
    fits, noise, count = vetting.fits, vetting.injector.noise, len(vetting.controls.statistics)
    first, *others = vetting.outcomes
    yield first.reason
    yield from (one.reason for one in others if vetting.verdict == CANDIDATE or not one.passed)
    if vetting.recovery and (limit := vetting.recovery.limit):
        moons = size(limit, vetting.star_radius)
        yield f"Nine in ten injected moons of {moons} would have beaten the controls."
    elif vetting.recovery:
        yield "These data would often miss even a moon as large as the planet."
    elif not count:
        yield "This is a first look: it has no false-alarm probability and no limit."
    times = len(fits.free_times.delays)
    gain = fits.gains.sum() - fits.delta_chi2 - times
    if gain > TIMING_GAIN + 3 * np.sqrt(2 * times) and vetting.verdict != CANDIDATE:
        yield (
            "The transit times vary. That alone sways ΔBIC and the Bayes factor toward a moon, "
            "but another planet's pull does the same."
        )
    if count and noise.simulated:
        names = (fits.target.instruments[index].instrument for index in sorted(noise.simulated))
        yield (
            f"The files ({', '.join(names)}) hold too little baseline, so simulated noise stands "
            "in for the controls. It has none of the glitches of real data."
        )
    if (independent := noise.independent) and independent < count:
        yield (
            f"The baseline has room for {independent} independent "
            f"control{'s' * (independent > 1)}. The others combine the same samples anew."
        )
    if fits.statistic > SETTINGS.least_statistic and (edges := fits.strict.prior_edges()):
        yield f"The fit sits on an edge of the prior: {' and '.join(edges)}."


def _transits(fits: Comparison, line: Any) -> Iterator[dict[str, Any]]:
    for index, timing in fits.free_times.timings.items():
        window, time = fits.free_times.windows[index], fits.free_times.midtime(index)
        yield {
            "number": window.number,
            "time": time,
            **timing._replace(delay=time - line.midtime(window.number))._asdict(),
            "share": float(fits.gains[index] / fits.gains.sum()) if fits.gains.sum() else 0.0,
            "flagged": int(window.samples.flagged.sum()),
            "instrument": window.samples.instrument,
        }


def _instruments(fits: Comparison) -> Iterator[dict[str, Any]]:
    for index, curve in enumerate(fits.target.instruments):
        noise, (u1, u2) = asdict(fits.target.noises[index]), fits.free_times.limb_darkening(index)
        yield {
            "name": curve.instrument,
            "files": len(curve.files),
            "samples": curve.sample_count,
            "dropped": curve.dropped.size,
            "u1": u1,
            "u2": u2,
            "white": noise.pop("error_scale") * float(np.median(curve.error)),
            **noise,
        }
