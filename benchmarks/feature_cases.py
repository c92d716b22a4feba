"""What `features.py` times. As a program, it writes the inputs into the working folder."""

import json
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    size: int
    unit: str
    command: str
    call: str
    imports: str = ""


def classify(size, unit, settings):
    """`settings` are overrides, in which {n} is the size."""
    pairs = f"{settings} seed={{seed}}"
    items = (pair.split("=") for pair in pairs.split())
    call = ", ".join(
        f"({key!r}, {value if value[0] in '{0123456789' else repr(value)})" for key, value in items
    )
    return Feature(size, unit, f"run classify {pairs}", f"exolab.run('classify', dict([{call}]))")


FEATURES = {
    "simulate": Feature(
        2000,
        "curves",
        "simulate physical seed={seed} -n {n} --windowed -o curves.npz",
        "exolab.build('simulator', 'physical').simulate({seed}, np.arange({n}), windowed=True)",
    ),
    "moonnet": classify(1, "epoch", "classifier=moonnet classifier.epochs={n} test_curves=2000"),
    "tv-cnn": classify(
        640,
        "training curves",
        "classifier=tv-cnn classifier.epochs=1 train_curves={n} validation_curves=200 "
        "test_curves=200",
    ),
    "predict": Feature(
        200,
        "curves",
        "predict 1 curves-{n}.npz --json",
        "file = np.load('curves-{n}.npz'); exolab.load(1).predict(file['time'], file['flux'])",
    ),
    "delta-bic": classify(2, "curves", "baseline=delta-bic test_curves={n}"),
    "bayes-factor": classify(
        2, "curves", "simulator=physical baseline=bayes-factor test_curves={n}"
    ),
    "vet": Feature(
        100,
        "days, first look",
        "vet star-{n}.csv --period 40 --epoch 10 --duration 6.5 --controls 0 --seed {seed}",
        "vet('star-{n}.csv', period=40, epoch=10, duration_hours=6.5, controls=0, seed={seed})",
        "from exolab_vet import vet",
    ),
    "esi": Feature(
        5000,
        "planets",
        "esi planets-{n}.csv --output ranking.csv",
        "rank('planets-{n}.csv')",
        "from exolab_esi import rank",
    ),
    "sweep": Feature(
        10,
        "runs",
        "sweep classify baseline=boxcar test_curves={seed}00 --repeats {n}",
        "exolab.sweep('classify', dict(baseline='boxcar', test_curves={seed}00), repeats={n})",
    ),
    "runs list": Feature(
        50, "runs", "runs list --limit {n}", "exolab.history('config.seed >= 0', limit={n})"
    ),
}


def prepare(sizes):
    """The inputs of the features that `sizes` names, at that size and at ten times it."""
    import numpy as np
    import pandas as pd

    import exolab
    from exolab_transit import Planet, light_curve

    random = np.random.default_rng(2027)
    if "predict" in sizes:
        settings = {"classifier": "moonnet", "classifier.epochs": 1, "test_curves": 100}
        exolab.run("classify", settings)
    if "runs list" in sizes:
        settings = {"baseline": "boxcar", "test_curves": 2}
        exolab.sweep("classify", settings, repeats=10 * sizes["runs list"])
    planet = Planet(radius=0.1, a=50, b=0.3, t0=10, period=40, q1=0.4, q2=0.3)
    for factor in (1, 10):
        if count := factor * sizes.get("predict", 0):
            simulator = exolab.build("simulator", "paper-1")
            curves, _ = simulator.simulate(9, range(count), windowed=False)
            np.savez(f"curves-{count}.npz", time=curves.time[0], flux=curves.flux)
        # These are drawn for any choice of features, so that each always gets the same numbers.
        days = factor * sizes.get("vet", FEATURES["vet"].size)
        time = np.arange(0, days, 0.0204)
        flux = light_curve(time, planet, exposure=0.0204) * (1 + 2e-3 * np.sin(time))
        star = {"time": time, "flux": random.normal(flux, 2e-4)}
        pd.DataFrame(star).to_csv(f"star-{days}.csv", index=False)
        count = factor * sizes.get("esi", FEATURES["esi"].size)
        radius, flux = random.lognormal([[1], [3]], 1, (2, count))
        planets = {"name": [f"planet {n}" for n in range(count)], "radius": radius, "flux": flux}
        pd.DataFrame(planets).to_csv(f"planets-{count}.csv", index=False)


if __name__ == "__main__":
    prepare(json.loads(sys.argv[1]))
