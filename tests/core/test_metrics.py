"""A metric's values and direction, and its points after a resume."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from driving import cli, until

import exolab
from exolab.records.store.directions import evident_direction
from exolab.records.store.importing import read_archive
from exolab.testing import MemoryLogger


@pytest.mark.parametrize(
    ("direction", "names"),
    [
        (
            "min",
            "loss trainLoss val_losses val/loss loss/train MSE false_alarm_rate fpr perplexity",
        ),
        ("max", "accuracy validation_accuracy val-acc top5_accuracy test.f1 AUC"),
        (None, "time_to_error false_alarm_margin terror neg_mse -loss 1-accuracy delta_chi2 time"),
        (None, "accuracy_drop accuracy_loss loss_scale learning_rate score 1/loss"),
    ],
)
def test_only_a_clear_name_gives_a_direction(direction, names):
    assert {name: evident_direction(name) for name in names.split()} == dict.fromkeys(
        names.split(), direction
    )


def test_a_declared_direction_decides_and_an_unclear_one_is_asked_for(database, script):
    code = """
        for value in (2, 1, 3):
            log.metric("loss", value, best="max" if value == 2 else None)
            log.metric("a.margin", value, best="min" if options.x == 1 else None)
    """
    declared, unclear = (exolab.run("probe", script(code) | {"x": x}) for x in (1, 2))
    assert [one["best"] for one in declared.metrics.values()] == [3, 1]
    assert unclear.metrics["a.margin"] == {"last": 3, "best": None, "min": 1, "max": 3, "count": 3}
    best = "metrics.a.margin.best"
    for asked in ({"where": f"not {best} > 2"}, {"sort": f"-{best}"}, {"columns": [best]}):
        with pytest.raises(exolab.InputError, match=r"Run 2 .* metrics\.a\.margin\.min or"):
            exolab.history(**asked)
    among = exolab.history(f"config.x == 1 and {best} < 2", sort=best, columns=[best])
    assert among[best].tolist() == [1]
    assert len(exolab.history("metrics.a.margin.min == 1")) == 2
    assert ".max" in cli("runs", "delete", "--where", f"{best} != 1", "--yes", status=2).err
    assert "a.margin" in cli("runs", "compare", 1, 2).out


def test_a_run_stored_with_a_guessed_direction_keeps_its_best(database):
    read_archive(database, Path(__file__).with_name("format-1.zip"))
    best = "metrics.odd.one.best"
    assert evident_direction("odd.one") is None
    found = exolab.history(f"{best} > 1", sort=best, columns=["id", best])
    assert found.to_dict("records") == [{"id": 1, best: 2.0**70}]


def test_one_number_is_a_metric_in_any_container(database, script):
    code = """
        import numpy as np, pandas as pd
        for value in (np.array([1.5]), np.full((1, 1, 1), 2, "int8"), np.array(3.5)):
            log.metric("m", value)
        log.metric("m", pd.DataFrame([[4]]), np.array([7]))
    """
    series = exolab.run("probe", script(code)).metric("m")
    assert series.to_dict() == {0: 1.5, 1: 2, 2: 3.5, 7: 4}
    log = MemoryLogger(Path())
    for value in (pd.Series([1.0]), np.ma.masked_array([5.0], mask=True)):
        log.metric("m", value)
    assert log.metrics["m"][0] == 1
    assert math.isnan(log.metrics["m"][1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"value": np.zeros((2, 1))}, r"one number, not an array of shape \(2, 1\)"),
        ({"value": np.zeros(0)}, "one number"),
        ({"value": None}, "real number, not None"),
        ({"value": "high"}, "real number, not 'high'"),
        ({"value": np.complex128(1j)}, "real number"),
        ({"value": 1, "step": 0.5}, "whole number, not 0.5"),
        ({"value": 1, "best": "lowest"}, "'min' or 'max'"),
        ({"value": 1, "best": "max"}, "was 'min'"),
    ],
)
def test_a_bad_point_names_its_metric(arguments, message):
    log = MemoryLogger(Path())
    log.metric("mine", 0, best="min")
    with pytest.raises((TypeError, ValueError), match=f"'mine' .*{message}"):
        log.metric("mine", **arguments)


# It is broken off at the `stop`th of the places between two things that it does.
TRAINING = """
    import os, signal, time
    from pathlib import Path

    def place():
        stops = [int(one) for one in Path("stops").read_text().split()]
        if stops:
            left = [stops[0] - 1] * bool(stops[0]) + stops[1:]
            Path("stops").write_text(" ".join(map(str, left)))
            if stops[0] == 0:
                if options.extra["how"] == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                raise {"interrupt": KeyboardInterrupt, "fail": RuntimeError}[options.extra["how"]]

    def save():
        if (epoch + 1) % options.extra["every"] == 0:
            state.write_text(str(epoch + 1))
        place()

    log.metric("loss", 9)
    log.metric("size", 7, best="min")
    state = log.checkpoints / "epoch"
    for epoch in range(int(state.read_text()) if state.exists() else 0, 8):
        for batch in range(2):
            log.metric("batch", epoch + batch / 2)
        if options.extra["saves_first"]:
            save()
        log.metric("loss", 1 / (epoch + 1))
        log.metric("rate", 0.1)
        log.metric("clock", time.time())
        log.metric("stepped", epoch, 10 * epoch)
        place()
        if not options.extra["saves_first"]:
            save()
"""


def resumed_to_its_end(options, stops):
    Path("stops").write_text(" ".join(map(str, stops)))
    run_id = exolab.run("probe", options, queue=True).id
    for _ in stops:
        with pytest.raises((KeyboardInterrupt, exolab.RunFailed)):
            exolab.resume(run_id)
    return exolab.resume(run_id)


def points_of(run):
    series = {name: list(run.metric(name).items()) for name in run.metrics}
    series["clock"] = [step for step, _ in series["clock"]]
    return series, run.metrics | {"clock": None}


@pytest.mark.parametrize(
    ("how", "every", "saves_first", "stops"),
    [
        ("fail", 1, False, [[0], [1], [2], [6], [7], [15], [4, 0, 3]]),
        ("interrupt", 3, False, [[3], [5], [8], [10], [14], [8, 2, 4]]),
        ("fail", 1, True, [[3], [7], [15], [5, 3]]),
        ("interrupt", 3, True, [[11], [13], [15]]),
    ],
)
def test_a_resumed_run_has_the_points_of_an_unbroken_one(
    database, script, how, every, saves_first, stops
):
    options = script(TRAINING) | {"extra": {"how": how, "every": every, "saves_first": saves_first}}
    unbroken = points_of(resumed_to_its_end(options, []))
    for some in stops:
        assert points_of(resumed_to_its_end(options, some)) == unbroken, some


def test_a_killed_run_loses_no_point_that_its_checkpoint_covers(database, script, tmp_path):
    options = script(TRAINING) | {"extra": {"how": "kill", "every": 3, "saves_first": False}}
    unbroken = points_of(resumed_to_its_end(options, []))
    Path("stops").write_text("9")
    cli("runs", "resume", exolab.run("probe", options, queue=True).id, status=-9)
    until(lambda: exolab.get_run(2).status == "DIED")
    assert points_of(exolab.resume(2)) == unbroken
    assert not any((tmp_path / "home" / "checkpoints").iterdir())
