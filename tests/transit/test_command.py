import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import typer
from numpy.testing import assert_array_equal
from PIL import Image
from typer.testing import CliRunner

import exolab
from exolab.testing import ToySimulator
from exolab_transit.command import simulate
from exolab_transit.export import files, pictures

app = typer.Typer()
app.command()(simulate)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("exolab.dataset.SAMPLES_PER_BATCH", 20_000)
    return tmp_path


def run(line):
    result = CliRunner().invoke(app, [*line.split(), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def expected(name, count, *, seed=0, windowed=False, **options):
    simulator = exolab.build("simulator", name, **options)
    return exolab.Dataset(simulator, seed, "test", count, windowed).take(range(count))


def test_the_program_writes_shared_times_once():
    line = "simulate paper-1 noise=[50,60] seed=3 -n 5 -o set.npz --json"
    report = json.loads(subprocess.check_output([sys.executable, "-m", "exolab", *line.split()]))
    assert report["simulator"] == {"name": "paper-1", "noise": [50, 60], "moon_radius": [0.25, 5]}
    assert report["exposure"] == 0
    curves, _ = expected("paper-1", 5, seed=3, noise=[50, 60])
    with np.load("set.npz") as arrays:
        assert [arrays[key].shape for key in ("time", "error")] == [(9796,), (5, 1)]
        assert_array_equal(arrays["time"], curves.time[0])
        assert_array_equal(arrays["flux"], curves.flux)


@pytest.mark.parametrize("count", [1, 25])
def test_npz_holds_the_curves_and_their_truth(count):
    run(f"simulator=physical simulator.gaps=0.1 --seed 2 -n {count} -o set.npz")
    curves, truth = expected("physical", count, seed=2, gaps=0.1)
    with np.load("set.npz") as arrays:
        assert_array_equal(arrays["flux"], np.where(curves.mask, np.nan, curves.flux))
        assert_array_equal(arrays["error"], curves.error[:, :1])
        assert_array_equal(arrays["has_moon"], truth.has_moon, strict=True)
        for name in ("time", "period", "epoch", "duration"):
            assert_array_equal(arrays[name], getattr(curves, name), strict=True)
        for name, values in truth.parameters.items():
            assert_array_equal(arrays[name], values, strict=True)


def test_csv_holds_every_digit():
    run("paper-2 moon_radius=2 -n 70 --windowed -o set.csv")
    curves, truth = expected("paper-2", 70, windowed=True, moon_radius=2)
    table = np.genfromtxt("set.csv", delimiter=",", names=True)
    for name in ("time", "flux", "error"):
        assert_array_equal(table[name], getattr(curves, name).ravel())
    assert_array_equal(table["curve"], np.repeat(np.arange(70), 324))
    assert_array_equal(table["has_moon"][::324], truth.has_moon)
    assert_array_equal(table["moon_phase"][::324], truth.parameters["moon_phase"])


class Drifting:
    """A simulator whose later curves have times of their own."""

    def __init__(self):
        self.inner = exolab.build("simulator", "paper-1")
        self.window = self.inner.window

    def simulate(self, seed, indices, *, windowed):
        curves, truth = self.inner.simulate(seed, indices, windowed=windowed)
        return replace(curves, time=curves.time + (indices[:, None] > 6)), truth


def test_times_that_differ_only_later_are_all_kept(folder):
    dataset = exolab.Dataset(Drifting(), 0, "test", 9, windowed=False)
    files.write_npz(dataset, folder / "set.npz")
    with np.load("set.npz") as arrays:
        assert_array_equal(arrays["time"], dataset.take(range(9))[0].time)


def test_a_simulator_without_orbits_can_be_written_but_not_drawn(folder):
    dataset = exolab.Dataset(ToySimulator(), 0, "test", 6, windowed=False)
    files.write_npz(dataset, folder / "toy.npz")
    with np.load("toy.npz") as arrays:
        assert_array_equal(arrays["flux"], dataset.take(range(6))[0].flux)
    with pytest.raises(exolab.InputError, match="a picture needs"):
        pictures.Observed.of(*dataset.take(range(1)), "toy")


@pytest.mark.parametrize("name", ["set.npz", "set.csv"])
def test_an_interrupted_command_leaves_the_old_file(folder, monkeypatch, name):
    def fail_midway(dataset):
        yield dataset.take(range(1))
        raise OSError("the disk is full")

    (folder / name).write_text("old")
    monkeypatch.setattr(exolab.Dataset, "batches", fail_midway)
    with pytest.raises(OSError, match="disk is full"):
        run(f"paper-1 -o {name}")
    assert {path.name: path.read_text() for path in folder.iterdir()} == {name: "old"}


def test_plot_and_animation(monkeypatch):
    monkeypatch.setattr(pictures, "_FRAMES", 5)
    report = run("physical transits=2 --plot one.png --gif one.gif")
    assert report["drawn"]["has_moon"]
    with Image.open("one.png") as plot, Image.open("one.gif") as animation:
        assert (plot.format, animation.n_frames) == ("PNG", 5)
    assert not run(f"paper-1 --plot other.svg --curve {1 - report['drawn']['curve']}")["drawn"][
        "has_moon"
    ]


def test_the_shadows_of_planet_and_moon_add_up_to_the_curve():
    curves, truth = expected("physical", 1, noise=0.001)
    system = pictures.Observed.of(curves, truth, "")
    planet, moon = system.shadows(curves.time[0])
    assert planet.min() < moon.min() < 0
    assert np.abs(planet + moon - (curves.flux[0] - 1) * 1e6).max() < 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("paper-1", "Say what to make"),
        ("paper-1 -o set.txt", "ends in .npz or .csv"),
        ("paper-1 --gif one.mp4", "ends in .gif"),
        ("paper-1 -o missing/set.npz --plot one.png", "no folder"),
        ("physcal -o set.npz", "Did you mean 'physical'"),
        ("noise=5 -o set.npz", "Name a simulator"),
        ("paper-1 nois=5 -o set.npz", "Did you mean 'noise'"),
        ("paper-1 seed=-1 -o set.npz", "seed: should be"),
        ("paper-1 -n 1000000000 -o set.npz", "MB free"),
    ],
)
def test_bad_usage_is_explained_and_writes_nothing(folder, line, message):
    with pytest.raises(exolab.InputError, match=message):
        run(line)
    assert not list(folder.iterdir())
