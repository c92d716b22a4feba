"""A made-up catalogue, for the conformance checks and for benchmarks."""

from pathlib import Path

import numpy as np
import pandas as pd

from exolab_esi.formula.mass_radius import radius_from_mass


def write_example(folder: Path, planets: int = 400) -> Path:
    """Two planets for each star, with the columns of a user's own file."""
    draw = np.random.default_rng(planets)
    star = np.arange(planets) // 2
    star_mass = draw.uniform(0.2, 1.4, planets)[star]
    mass = np.exp(draw.uniform(-1, 7, planets))
    radius = radius_from_mass(mass) * draw.lognormal(0, 0.1, planets)
    table = {
        "name": [f"Star-{number} {'bc'[row % 2]}" for row, number in enumerate(star)],
        "method": "Transit",
        "radius": radius,
        "radius_error": 0.03 * radius,
        "mass": mass,
        "mass_error": 0.1 * mass,
        "semi_major_axis": np.exp(draw.uniform(-4, 1, planets)),
        "star_mass": star_mass,
        "star_luminosity": star_mass**4 * draw.lognormal(0, 0.2, planets)[star],
        "star_temperature": 5772 * star_mass**0.5,
    }
    pd.DataFrame(table).to_csv(folder / "example.csv", index=False, float_format="%.6g")
    return folder / "example.csv"
