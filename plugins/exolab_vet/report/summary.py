"""A stored result in words and tables, for the terminal and the report alike."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

import exolab
from exolab.console import print_table, printable
from exolab.units import UNIX_EPOCH
from exolab_transit import EARTH_RADIUS, MINUTES_PER_DAY

Result = Mapping[str, Any]
Table = tuple[list[str], list[list[Any]]]

MOST_PRINTED_TRANSITS = 20


def print_summary(run: exolab.Run) -> None:
    """The verdict of a `vet` run, for the terminal."""
    result = run.result
    print(printable(f"{run.config['target'] or 'Verdict'}: {result['verdict']}"))
    for reason in result["reasons"]:
        print(printable(f"- {reason}"))
    print_table(*evidence_table(result), title="Evidence")
    print_table(*fit_table(result), title="Best fits")
    if len(result["transits"]) <= MOST_PRINTED_TRANSITS:
        print_table(*transit_table(result), title="Transits")
    print(f"\n{next_transit(result)}")


def size(radius: float, star_radius: float | None) -> str:
    """A radius in stellar radii as text, also in Earth radii if the star's is known, in Suns."""
    earths = f" ({radius * star_radius / EARTH_RADIUS:.3g} Earth radii)" if star_radius else ""
    return f"{radius:.3g} stellar radii{earths}"


def evidence_table(result: Result) -> Table:
    """The statistics that the result has."""
    limit = result["radius_limit"]
    evidence = f"{result['ln_bayes_factor']:.1f} ± {result['ln_bayes_factor_error']:.1f}"
    rows = [
        ["Evidence for dips, with free transit times", f"{result['statistic']:.1f}"],
        ["Its false-alarm probability", result["false_alarm_probability"]],
        ["ΔBIC, with a strict period (negative favours a moon)", f"{result['delta_bic']:.1f}"],
        ["ln Bayes factor, with a strict period", evidence],
        ["Radius limit", limit and size(limit, result["star_radius"])],
    ]
    return ["", ""], [row for row in rows if row[1] is not None]


def fit_table(result: Result) -> Table:
    """The parameters of both best fits, side by side."""
    alone, both, moon = result["planet"], result["planet_with_moon"], result["moon"]
    names = ("radius", "a", "b", "t0", "period", "q1", "q2")
    rows = [[name, alone[name], both[name], moon.get(name)] for name in names]
    rows[1][1:3] = f"{alone['a']:.4g}", f"{both['a']:.4g}"
    rows += [[name, None, None, moon[name]] for name in ("phase", "mass_ratio", "inclination")]
    if earths := result["earth_radii"]:
        sizes = (earths[name] for name in ("planet", "planet_with_moon", "moon"))
        rows.insert(1, ["radius (Earths)", *sizes])
        rows.insert(3, ["a (Earth radii)", None, None, f"{earths['moon_a']:.0f}"])
    rows.append(["χ²", f"{result['chi2_planet']:.1f}", f"{result['chi2_moon']:.1f}", None])
    return ["", "planet alone", "planet with a moon", "that moon"], rows


def transit_table(result: Result, *more: str) -> Table:
    """A row for each measured transit, with any further keys of it as columns."""
    rows = [
        [
            transit["number"],
            f"{transit['time']:.5f}",
            f"{MINUTES_PER_DAY * transit['delay']:+z.1f} ± "
            f"{MINUTES_PER_DAY * transit['time_error']:.1f}",
            f"{1e6 * transit['depth']:.0f} ± {1e6 * transit['depth_error']:.0f}",
            f"{transit['share']:z.0%}",
            *(transit[key] for key in more),
        ]
        for transit in result["transits"]
    ]
    return ["number", "mid-time", "late (minutes)", "depth (ppm)", "share of Δχ²", *more], rows


def instrument_table(result: Result) -> Table:
    """Each instrument's limb darkening and fitted noise."""
    rows = [
        [
            *(one[key] for key in ("name", "samples", "dropped")),
            f"{one['u1']:.2f}, {one['u2']:.2f}",
            f"{1e6 * one['white']:.0f} ppm",
            f"{1e6 * one['fast_sigma']:.0f} ppm over {one['fast_period']:.2g} days",
            f"{1e6 * one['slow_sigma']:.0f} ppm over {one['slow_period']:.2g} days",
        ]
        for one in result["instruments"]
    ]
    return ["", "samples", "left out", "u1, u2", "white noise", "fast noise", "slow noise"], rows


def next_transit(result: Result) -> str:
    """After today if the time system is known, and else after the last one observed."""
    line, zero = result["ephemeris"], result["time_zero"]
    number = result["transits"][-1]["number"] + 1
    if zero is not None:
        today = datetime.now(UTC).timestamp() / 86400 + UNIX_EPOCH - zero
        number = int((today - line["epoch"]) // line["period"]) + 1
    time = line["epoch"] + number * line["period"]
    error = ", by the given period"
    if line["covariance"]:
        (period, both), (_, epoch) = line["covariance"]
        variance = number**2 * period + 2 * number * both + epoch
        error = f" ± {MINUTES_PER_DAY * variance**0.5:.1f} minutes"
    if zero is None:
        return f"The transit after the last is at {time:.4f}{error}. --time-system gives dates."
    date = datetime.fromtimestamp(0, UTC) + timedelta(days=time + zero - UNIX_EPOCH)
    return (
        f"The next transit is at BJD {time + zero:.4f}{error}: {date:%Y-%m-%d %H:%M} at the solar "
        "system's barycentre."
    )
