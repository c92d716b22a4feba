"""The detectors' headline figures, from stored runs. Runs that are missing are made first."""

from typing import Annotated

import typer

import exolab

TINY = {"parts": ["paper-1"], "curves": 4}
IDEAL = {"baseline": "ideal", "test_curves": 40_000}
VARIED = {"simulator": ["paper-general", "physical"], "test_curves": 10_000}
SWEEPS = {
    "limit": [
        IDEAL,
        {**IDEAL, "simulator": "paper-2", "simulator.moon_radius": [0.25, 0.75]},
        {**IDEAL, "simulator": "paper-3", "simulator.noise": [175, 275, 325, 375, 475]},
    ],
    "paper-1": [
        {"baseline": ["ideal", "boxcar"]},
        {
            "simulator": "paper-3",
            "simulator.noise": 375,
            "classifier": "moonnet",
            "baseline": "ideal",
        },
        {"classifier": "moonnet"},
    ],
    "tv-cnn": [{"classifier": "tv-cnn"}],
    "varied": [
        {**VARIED, "classifier": "moonnet", "classifier.epochs": 8, "baseline": "bayes-factor"},
        {**VARIED, "classifier": "tv-cnn", "classifier.epochs": 4},
    ],
}


def describe(run):
    config, result = run.config, run.result
    method = (config["classifier"] or config["baseline"])["name"]
    fixed = {k: v for k, v in config["simulator"].items() if k in ("noise", "moon_radius")}
    rates = " / ".join(f"{100 * result[k]:.1f}" for k in ("sensitivity", "specificity", "accuracy"))
    line = f"{config['simulator']['name']} {fixed} {method}: {rates}, {run.seconds:.0f} s"
    if scoring := run.metrics.get("seconds_to_score"):
        line += f", trained in {run.metrics['seconds_to_train']['last']:.0f} s"
        line += f", scores {result['curves'] / scoring['last']:,.0f} curves/s"
    return "\n    ".join([line, *map(str, result.get("on_the_same_curves", []))])


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=", ".join(SWEEPS))] = None,
    curves: Annotated[int | None, typer.Option(help="In place of each set's size.")] = None,
) -> None:
    if unknown := set(parts or ()) - set(SWEEPS):
        raise typer.BadParameter(f"{', '.join(unknown)} is none of {', '.join(SWEEPS)}.")
    sizes = {f"{split}_curves": curves for split in ("train", "validation", "test") if curves}
    for part in parts or SWEEPS:
        for grid in SWEEPS[part]:
            print(*map(describe, exolab.sweep("classify", grid | sizes)), sep="\n", flush=True)
