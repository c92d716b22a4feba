"""What a file's header says about its star."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

HEADER_KEYS = ("OBJECT", "KEPLERID", "TICID", "GAIADR3", "RA_OBJ", "DEC_OBJ", "PMTOTAL", "RADIUS")
_CATALOGUE_KEYS = {"KIC": "KEPLERID", "EPIC": "KEPLERID", "TIC": "TICID", "GAIA DR3": "GAIADR3"}
_SAME_POSITION = 2.0
"""In arcseconds. The input catalogues of Kepler, K2 and TESS agree to well within this."""
_YEARS_BETWEEN_CATALOGUES = 20


@dataclass(frozen=True, kw_only=True)
class Star:
    """The star of a light curve. What its file does not say is empty or None.

    It serves to refuse files of two stars, and to give sizes in Earth radii.
    """

    name: str = ""
    identifiers: Mapping[str, int] = field(default_factory=dict)
    """Its number in each catalogue, by the header's key."""
    position: tuple[float, float] | None = None
    """Right ascension and declination in degrees."""
    proper_motion: float = 0.0
    """In arcseconds a year."""
    radius: float | None = None
    """In solar radii."""

    @classmethod
    def of_header(cls, header: Mapping[str, Any], mission: str) -> Self:
        name = str(header.get("OBJECT") or "")
        numbers = {key: str(header.get(key)).strip() for key in _CATALOGUE_KEYS.values()}
        if named := re.fullmatch(rf"({'|'.join(_CATALOGUE_KEYS)})\W*(\d+)", name.strip().upper()):
            numbers[_CATALOGUE_KEYS[named[1]]] = named[2]
        ra, dec, motion, radius = (number_in(header, key) for key in HEADER_KEYS[-4:])
        return cls(
            name=name,
            identifiers={key: int(n) for key, n in numbers.items() if n.isdecimal() and int(n)},
            position=None if ra is None or dec is None or ra == dec == 0 else (ra, dec),
            proper_motion=(motion or 0) / (1000 if mission == "TESS" else 1),
            radius=radius,
        )

    def differs_from(self, other: Star, is_one_mission: bool) -> bool:
        """A catalogue that lists both decides, or else their positions, or else their names."""
        if shared := self.identifiers.keys() & other.identifiers.keys():
            return any(self.identifiers[key] != other.identifiers[key] for key in shared)
        if not (self.position and other.position):
            return is_one_mission and len({self.name, other.name} - {""}) > 1
        (ra, dec), (other_ra, other_dec) = self.position, other.position
        east = math.remainder(ra - other_ra, 360) * math.cos(math.radians(dec))
        moved = _YEARS_BETWEEN_CATALOGUES * max(self.proper_motion, other.proper_motion)
        return 3600 * math.hypot(east, dec - other_dec) > _SAME_POSITION + moved


def number_in(header: Mapping[str, Any], key: str) -> float | None:
    """A header's value, if it is a finite number."""
    value = header.get(key)
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None
