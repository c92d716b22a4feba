"""The verdicts on real planets through the command line, and how long they take."""

import json
import subprocess
import sys
import time

import pandas as pd
from vet_stars import (
    DATA,
    KEPLER_90,
    KEPLER_90_FILES,
    KEPLER_1513_B,
    KEPLER_1513_FILES,
    KEPLER_1625_B,
    WASP_126_B,
)

TINY = {"only": ["kepler-90-g"], "controls": 0}
NEEDS_DATA = True


def flags(planet, siblings=()):
    given = zip(("--period", "--epoch", "--duration"), planet.values(), strict=True)
    masks = [f"--sibling={','.join(map(str, one.values()))}" for one in siblings]
    return [*(f"{flag}={value}" for flag, value in given), *masks]


def kepler_90(letter):
    siblings = [planet for other, planet in KEPLER_90.items() if other != letter]
    return [*KEPLER_90_FILES, *flags(KEPLER_90[letter], siblings)]


KEPLER_1513 = [*KEPLER_1513_FILES, *flags(KEPLER_1513_B), "--star-radius=0.95"]
HUBBLE = [DATA / "kepler1625" / name for name in ("AVG_SAP.dat", "white.dat")]
TARGETS = {
    "first-look": [*KEPLER_1513, "--controls=0"],
    "kepler-1513": KEPLER_1513,
    "wasp-126": [*DATA.glob("formats/tess*.fits"), *flags(WASP_126_B)],
    "kepler-90-g": kepler_90("g"),
    "kepler-90-h": kepler_90("h"),
    "kepler-1625": [*HUBBLE, *flags(KEPLER_1625_B), "--star-radius=1.73"],
}


def minutes_from_published(transits):
    path = DATA / "kepler1513" / "kepler1513_ttvs_final.csv"
    published = pd.read_csv(path, index_col="epochs")["times"]
    return {
        one["number"]: round(1440 * float(one["time"] - published[one["number"]]), 1)
        for one in transits
        if one["number"] in published
    }


def main(only: list[str] | None = None, controls: int | None = None) -> None:
    for name in only or TARGETS:
        start = time.perf_counter()
        command = [sys.executable, "-m", "exolab", "vet", *TARGETS[name], "--json"]
        command += [] if controls is None else [f"--controls={controls}"]
        run = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        result, seconds = run["result"], time.perf_counter() - start
        print(f"{name}: {result['verdict']} in {seconds:.1f} s, run {run['id']}")
        keys = ("statistic", "false_alarm_probability", "delta_bic", "ln_bayes_factor")
        for key in (*keys, "controls", "earth_radii"):
            print(f"    {key}: {result[key]}", flush=True)
        if name == "kepler-1513":
            print(f"    minutes from the published: {minutes_from_published(result['transits'])}")
