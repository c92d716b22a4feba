"""Vetting from Python."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import exolab
from exolab_vet.archive import look_up

_EPHEMERIS = ("period", "epoch", "duration_hours")
FOR_EACH_FILE = ("time_system", "instrument", "exposure_minutes")


def vet(*sources: Any, tags: Sequence[str] = (), **options: Any) -> exolab.Run:
    """Vet files, lightkurve objects or collections of either, and return the stored run.

    The options are those of the `vet` task, and `planet` and `catalogue` as in the command.
    """
    return exolab.run("vet", settings_of(sources, options), tags=tags)


def settings_of(sources: Sequence[Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """A run's config, in which a planet's name has become its ephemeris."""
    given = {key: value for key, value in options.items() if value is not None}
    planet, catalogue = given.pop("planet", None), given.pop("catalogue", None)
    if catalogue and not planet:
        raise exolab.InputError("--catalogue needs --planet NAME.")
    for key in FOR_EACH_FILE:
        if key in given and np.ndim(np.array(given[key], dtype=object)) == 0:
            given[key] = [given[key]]
    known = look_up(planet, catalogue and Path(catalogue)) if planet else {}
    siblings = [*known.get("siblings", []), *given.get("siblings", [])]
    settings = {
        "files": [file for source in sources for file in _files(source)],
        **known,
        **given,
        "siblings": siblings,
    }
    if missing := [key.removesuffix("_hours") for key in _EPHEMERIS if key not in settings]:
        wanted = " and ".join(f"--{key}" for key in missing)
        if not planet:
            raise exolab.InputError(f"Give {wanted}, or --planet NAME.")
        source = catalogue or "The archive"
        raise exolab.InputError(
            f"{source} has no {' or '.join(missing)} for {planet}. Give {wanted}."
        )
    return settings


def parse_sibling(text: str) -> dict[str, float]:
    try:
        return dict(zip(_EPHEMERIS, map(float, text.split(",")), strict=True))
    except ValueError:
        raise exolab.InputError(f"A sibling is PERIOD,EPOCH,HOURS, not '{text:.60}'.") from None


def _files(source: Any) -> list[Path]:
    if isinstance(source, str | os.PathLike):
        return [Path(source)]
    if isinstance(source, Sequence | Iterator) or hasattr(source, "stitch"):
        return [file for member in source for file in _files(member)]
    from exolab_vet.objects import saved

    return [saved(source)]
