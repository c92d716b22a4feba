"""The model's worst errors in ppm, against the tests' ring-by-ring oracle and fine averaging."""

import json
import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from exolab_transit import Moon, Planet, light_curve

TESTS = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS))

from transit import oracle, systems  # noqa: E402

TINY = {"count": 1}
EXPOSURES = (0.0, 2 / 1440, systems.LONG_CADENCE)


def error(time, planet, moon, exposure):
    if exposure:
        exact = systems.finely_averaged(time, planet, moon, exposure)
    else:
        exact = oracle.light_curve(time, planet, moon)
    return np.abs(light_curve(time, planet, moon, exposure) - exact).max() * 1e6


def reference_errors():
    for line in (TESTS / "transit" / "transit_cases.jsonl").read_text().splitlines():
        case = json.loads(line)
        planet, moon = Planet(**case["planet"]), case["moon"] and Moon(**case["moon"])
        flux = light_curve(case["time"], planet, moon, case["exposure"])
        yield case["exposure"] > 0, np.abs(flux - case["flux"]).max() * 1e6


def main(
    count: Annotated[int, typer.Option(help="Systems of each kind.")] = 500, seed: int = 2718
) -> None:
    averaged, errors = np.array(list(reference_errors())).T
    print(f"{'':18}{'instant':>10}{'2 min':>10}{'29.4 min':>10}")
    at_instants, with_exposure = errors[averaged == 0].max(), errors[averaged == 1].max()
    print(f"{'reference cases':18}{at_instants:10.4f}{with_exposure:20.4f}")
    rng = np.random.default_rng(seed)
    for kind in systems.KINDS:
        drawn = [systems.draw(rng, kind) for _ in range(count)]
        worst = [max(error(*system, exposure) for system in drawn) for exposure in EXPOSURES]
        print(f"{kind:18}" + "".join(f"{value:10.4f}" for value in worst))
