import numpy as np
import pytest

import exolab
from exolab.dataset import Dataset

TIME = np.arange(0, 400, 0.0204)


def simulator(sky, flux, **options):
    path = sky.write(TIME, flux + np.random.default_rng(0).normal(0, 1e-6, TIME.size))
    return exolab.build("simulator", "injected", files=[path], **options)


def levels(injected, split):
    """The highest flux around each transit, which no transit has darkened."""
    curves, _ = Dataset(injected, 0, split, 40, False).take(range(40))
    return np.where(curves.mask, 0, curves.flux).reshape(160, -1).max(axis=1)


def test_the_splits_draw_on_stretches_of_their_own(sky):
    injected = simulator(sky, 1 + 1e-4 * TIME, knot_days=None)
    training, validation, test = (levels(injected, s) for s in ("training", "validation", "test"))
    assert training.max() < validation.min() < validation.max() < test.min()


def test_trends_and_known_planets_are_taken_out(sky):
    flux = 1 + 3e-3 * np.sin(TIME / 3) - 0.01 * (np.abs(TIME % 30 - 15) < 0.1)
    injected = simulator(sky, flux, siblings=[{"period": 30, "epoch": 15, "duration_hours": 4.8}])
    curves, truth = injected.simulate(0, np.arange(20), windowed=False)
    lone = curves[np.flatnonzero(~truth.has_moon)]
    since = lone.time - lone.epoch[:, None] + lone.period[:, None] / 2
    is_beside = np.abs(since % lone.period[:, None] - lone.period[:, None] / 2) > 0.6
    assert np.abs(lone.flux[is_beside] - 1).max() < 1e-4


def test_too_short_a_light_curve_is_refused(sky):
    with pytest.raises(exolab.InputError, match="Give more files"):
        exolab.build("simulator", "injected", files=[sky.write(TIME[:900], sky.flux(TIME[:900]))])


def test_the_result_counts_the_independent_noise(sky, database):
    injected = {"name": "injected", "files": [str(sky.write(TIME, sky.flux(TIME)))]}
    result = exolab.run(
        "toy", {"simulator": injected, "train_curves": 20, "test_curves": 400}
    ).result
    window = exolab.build("simulator", "injected", files=injected["files"]).window
    assert result["curves"] == 400
    assert result["independent_curves"] == TIME.size // 4 // window.sample_count == 2
    low, high = result["accuracy_interval"]
    assert high - low > 0.5


def test_options_that_the_files_decide_are_refused(sky):
    with pytest.raises(exolab.InputError, match=r"files decide systems\.noise"):
        simulator(sky, 1.0, systems={"noise": 50})
