"""Vetting from Python."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import exolab
from exolab import InputError
from exolab_vet.io.archive import look_up
from exolab_vet.io.options import FOR_EACH_FILE, KnownPlanet

_EPHEMERIS = tuple(KnownPlanet.model_fields)


def vet(*sources: Any, tags: Sequence[str] = (), **options: Any) -> exolab.Run:
    """Search one star's light curves for a moon, and return the stored run.

    `run.result` holds the `verdict` with its `reasons` and `false_alarm_probability`, and
    `run.artifact("report.html")` is the report. Bad input raises `InputError` and stores nothing.

    Args:
        sources: Files, data frames, astropy tables, lightkurve objects, or collections of them.
            Give the flux as it comes, not detrended, and with all the baseline that you have.
        tags: Labels for the run.
        period, epoch, duration_hours: The planet's days, a mid-transit, and hours from first to
            last contact. Or `planet`, a name in the NASA archive or in a saved `catalogue`.
        controls: How often the planet alone is injected. 0 gives a first look.
        options: The rest of the task's, which `exolab plugins show vet` lists.
    """
    return exolab.run("vet", config_of(sources, options), tags=tags)


def config_of(sources: Sequence[Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """A run's config, in which a planet's name has become its ephemeris."""
    given = {key: value for key, value in options.items() if value is not None}
    planet, catalogue = given.pop("planet", None), given.pop("catalogue", None)
    if catalogue and not planet:
        raise InputError("--catalogue needs --planet NAME.")
    for key in FOR_EACH_FILE:
        if key in given and np.ndim(np.array(given[key], dtype=object)) == 0:
            given[key] = [given[key]]
    known = look_up(planet, catalogue and Path(catalogue)) if planet else {}
    siblings = [*known.get("siblings", []), *given.get("siblings", [])]
    config = {"files": _files(sources), **known, **given, "siblings": siblings}
    if missing := [key.removesuffix("_hours") for key in _EPHEMERIS if key not in config]:
        wanted = " and ".join(f"--{key}" for key in missing)
        lack = f"{catalogue or 'The archive'} has no {' or '.join(missing)} for {planet}."
        raise InputError(
            f"{lack} Give {wanted}." if planet else f"Give {wanted}, or --planet NAME."
        )
    return config


def parse_sibling(text: str) -> dict[str, float]:
    """The options of a known planet, from "PERIOD,EPOCH,HOURS"."""
    try:
        return dict(zip(_EPHEMERIS, map(float, text.split(",")), strict=True))
    except ValueError:
        raise InputError(f"A sibling is PERIOD,EPOCH,HOURS, not '{text:.60}'.") from None


def _files(source: Any) -> list[Path]:
    if isinstance(source, str | os.PathLike):
        return [Path(source)]
    if isinstance(source, Sequence | Iterator) or hasattr(source, "stitch"):
        return [file for member in source for file in _files(member)]
    from exolab_vet.io.objects import saved

    return [saved(source)]
