"""Four detectors on the same moons in Kepler-1513's real noise, from stored runs."""

from vet_stars import KEPLER_1513_B, KEPLER_1513_FILES

import exolab

TINY = {"only": [3], "test_curves": 4, "baseline_curves": 4}
NEEDS_DATA = True
SIMULATOR = {"name": "injected", "files": KEPLER_1513_FILES, "siblings": [KEPLER_1513_B]}
RED_NOISE = {"trend": 1, "red_noise": 80, "red_timescale": 0.3}
METHODS = [
    {"classifier": "moonnet", "classifier.epochs": 4, "baseline": "delta-bic"},
    {"classifier": "tv-cnn", "classifier.epochs": 2, "validation_curves": 1000},
    {"baseline": {"name": "bayes-factor", "precision": 1}},
    {"baseline": {"name": "bayes-factor", "precision": 1, **RED_NOISE}},
]


def describe(result):
    keys = ("sensitivity", "specificity", "accuracy", "sensitivity_at_1_percent")
    rates = " / ".join(f"{100 * result[key]:.1f}" for key in keys)
    return f"{result['curves']} curves: {rates}, ROC area {result['roc']['area']:.2f}"


def main(
    only: list[int] | None = None, test_curves: int = 4000, baseline_curves: int = 200
) -> None:
    test = {
        "simulator": [SIMULATOR],
        "test_curves": test_curves,
        "baseline_curves": baseline_curves,
    }
    for method in [METHODS[index] for index in only] if only else METHODS:
        [run] = exolab.sweep("classify", test | method)
        print(f"{method}, {run.seconds:.0f} s\n    {describe(run.result)}", flush=True)
        if "baseline" in run.result:
            print(f"    baseline, {describe(run.result['baseline'])}")
            print(f"    {run.result['on_the_same_curves']}")
