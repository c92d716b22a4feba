"""A stored classifier gets the very curves that its run scored, and nothing invented."""

import io
import json
import subprocess
import sys
import tracemalloc
import zipfile
from dataclasses import replace
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest
from astropy.time import Time

import exolab
from exolab import Curves, InputError
from exolab.classify.model import ClassifierModel
from exolab.classify.sampling import Sampling
from exolab.testing import ToySimulator
from exolab_transit import jit
from exolab_transit.export.files import write_npz

PARTS = ("time", "flux", "error", "mask", "exposure", "period", "epoch", "duration", "sample_count")
PPM = u.Unit(1e-6)


class Reader:
    """A classifier that keeps the numbers that it reads."""

    def __init__(self, *names, read=lambda values: np.asarray(values, float)):
        self.names, self.read = names, read

    def score(self, curves):
        rebuilt = replace(curves[:], flux=curves.flux + 0)
        self.seen = {name: self.read(getattr(rebuilt, name)) for name in self.names}
        return np.full(len(curves), 0.5)

    def require_seen(self, curves):
        for name in self.names:
            np.testing.assert_allclose(self.seen[name], getattr(curves, name), 1e-12, 1e-9, name)


class Ragged(ToySimulator):
    """Uneven times, levels far from 1, no errors and no period."""

    def simulate(self, seed, indices, *, windowed):
        curves, truth = super().simulate(seed, indices, windowed=False)
        time = curves.time + 0.005 * np.sin(np.arange(244))
        curves = Curves.from_arrays(time, 0.8 * curves.flux, 0, period=np.nan, epoch=0, duration=9)
        return curves.cut(self.window) if windowed else curves, truth


def model_of(classifier, simulator=None, windowed=True):
    sampling = Sampling.of(simulator or ToySimulator(), 0, windowed=windowed)
    return ClassifierModel(classifier=classifier, choice=None, preprocessor=None, sampling=sampling)


def some(simulator=None, windowed=False):
    return exolab.Dataset(simulator or ToySimulator(), 0, "test", 6, windowed).take(range(6))[0]


def built(name, **options):
    if name == "injected":
        time = np.arange(0, 200, 0.0204)
        time = time[time % 7 > 0.4]
        flux = np.random.default_rng(0).normal(1 + 1e-3 * np.sin(time / 3), 2e-4)
        np.savetxt("star.txt", np.column_stack([time, flux]))
        options = {"files": ["star.txt"]}
    return Ragged() if name == "ragged" else exolab.build("simulator", name, **options)


@pytest.mark.parametrize(("windowed", "cut"), [(True, False), (True, True), (False, False)])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("paper-1", {}),
        ("paper-general", {"planet_radius": 0.9}),
        ("physical", {"gaps": 0.2, "red_noise": 50}),
        ("physical", {"transits": 1}),
        ("injected", {}),
        ("ragged", {}),
    ],
)
def test_a_simulated_file_gives_the_curves_of_the_run(name, options, windowed, cut):
    simulator, reader = built(name, **options), Reader(*PARTS)
    write_npz(exolab.Dataset(simulator, 0, "test", 6, cut), Path("test.npz"))
    model_of(reader, simulator, windowed).predict_file("test.npz")
    reader.require_seen(some(simulator, windowed))


def test_an_injected_curve_states_its_exposure_and_needs_its_ephemeris():
    simulator = built("injected")
    curves = some(simulator)
    assert curves.exposure == pytest.approx(0.0204)
    with pytest.raises(InputError, match="Give `period`, `epoch`, `duration` beside"):
        model_of(Reader("epoch"), simulator).predict(curves.time, curves.flux)


@pytest.mark.parametrize("stored_earlier", [False, True])
@pytest.mark.parametrize(
    ("name", "needed"),
    [("paper-1", ()), ("paper-general", ("duration",)), ("physical", PARTS[5:8])],
)
def test_only_what_is_read_and_does_not_follow_from_the_times_is_asked_for(
    name, needed, stored_earlier
):
    simulator = built(name)
    curves, model = some(simulator), model_of(None, simulator)
    if stored_earlier:
        model = replace(model, sampling=replace(model.sampling, offsets=None), simulator=name)
    for part in ("flux", "exposure", "period", "epoch", "duration"):
        model = replace(model, classifier=Reader(part))
        if part in needed:
            with pytest.raises(InputError, match=f"needs each curve's {part}"):
                model.predict(curves.time, curves.flux)
        else:
            model.predict(curves.time, curves.flux)
            model.classifier.require_seen(curves.cut(simulator.window))


def test_an_earlier_model_finds_its_simulator_in_the_runs_config(database, tmp_path):
    exolab.load(exolab.run("toy").id).save(tmp_path)
    description = json.loads((tmp_path / "classify.json").read_text())
    del description["sampling"]["offsets"], description["sampling"]["limits"]
    (tmp_path / "classify.json").write_text(json.dumps(description))
    reader, curves = Reader("duration"), some()
    with pytest.raises(InputError, match="duration"):
        replace(ClassifierModel.load(tmp_path), classifier=reader).predict(curves.time, curves.flux)
    (tmp_path / "exolab-config.json").write_text('{"simulator": "toy"}')
    replace(ClassifierModel.load(tmp_path), classifier=reader).predict(curves.time, curves.flux)
    reader.require_seen(curves)


@jit
def first(values):
    return values[0]


@pytest.mark.parametrize(
    "read",
    [
        first,
        np.nan_to_num,
        lambda epoch: epoch.mean(),
        lambda epoch: np.ones((6, 3)) - epoch[:, None],
        lambda epoch: [int(one) for one in epoch],
        lambda epoch: epoch[0] > 0,
    ],
)
def test_every_way_to_read_a_missing_part_asks_for_it(read):
    simulator = built("physical")
    curves = some(simulator)
    with pytest.raises(InputError, match="needs each curve's epoch"):
        model_of(Reader("epoch", read=read), simulator).predict(curves.time, curves.flux)


@pytest.mark.parametrize(
    ("name", "value"), [("epoch", 2454833), ("epoch", np.nan), ("period", 0), ("duration", 7.2)]
)
def test_an_implausible_ephemeris_stops_only_the_models_that_read_it(name, value):
    curves = some()
    assert len(model_of(Reader("flux")).predict(curves.time, curves.flux, **{name: value})) == 6
    with pytest.raises(InputError, match=f"{name} should"):
        model_of(Reader(name)).predict(curves.time, curves.flux, **{name: value})


def test_units_are_converted():
    curves, reader = some(), Reader(*PARTS)
    arrays = (24 * curves.time * u.hour, 100 * curves.flux * u.percent, 200 * PPM)
    ephemeris = {"period": 2400 * u.hour, "epoch": 0 * u.s, "duration": 432 * u.min}
    model = model_of(reader, windowed=False)
    model.predict(*arrays, **ephemeris, exposure=0 * u.min)
    reader.require_seen(curves)
    reader.require_seen(Curves.from_arrays(*arrays, **ephemeris))
    model.predict(list(arrays[0]), list(arrays[1]), arrays[2], period=[2400 * u.hour] * 6)
    reader.require_seen(curves)
    dates = Time(2454833, curves.time[0], format="jd")
    for call in (model.predict, Curves.from_arrays):
        with pytest.raises(InputError, match="epoch must be a date"):
            call(dates, curves.flux, **ephemeris)
        with pytest.raises(InputError, match="flux is in electron / s"):
            call(curves.time, curves.flux * u.electron / u.s, **ephemeris)
    model.predict(dates, curves.flux, epoch=dates[30])
    assert reader.seen["epoch"].tolist() == [2454833] * 6


def test_samples_that_are_masked_or_not_finite_are_gaps():
    curves, reader = some(), Reader("time", "error", "mask", "epoch", "period")
    time, flux, error = curves.time.copy(), np.ma.array(curves.flux), curves.error.copy()
    time[0, [0, 30]], flux[1, 5], error[2, 7] = np.inf, np.ma.masked, np.nan
    model_of(reader, windowed=False).predict(time, flux, error)
    assert np.argwhere(reader.seen["mask"]).tolist() == [[0, 0], [0, 30], [1, 5], [2, 7]]
    reader.require_seen(replace(curves, mask=reader.seen["mask"]))


def test_a_curve_without_noise_needs_no_error():
    model, time = model_of(Reader()), some().time[0]
    assert model.predict(time, np.ones(244)).tolist() == [0.5]
    with pytest.raises(InputError, match="error should be positive"):
        model.predict(time, np.ones(244), 0)


def write_flux(shape, chunks, method=zipfile.ZIP_DEFLATED, by_columns=False):
    header = io.BytesIO()
    description = {"descr": "|i1", "fortran_order": by_columns, "shape": shape}
    np.lib.format.write_array_header_1_0(header, description)
    np.savez("big.npz", time=some().time[0])
    with (
        zipfile.ZipFile("big.npz", "a", method, compresslevel=1) as archive,
        archive.open("flux.npy", "w") as member,
    ):
        member.writelines([header.getvalue() if shape else b"", *chunks])


@pytest.mark.parametrize(
    ("problem", "arguments"),
    [
        ("expand to 65,880,244 numbers", ((270_000, 244), [b"\1" * 244_000] * 270)),
        ("claims the shape", ((10**9, 244), [b"\1" * 244])),
        ("a header claims", ((), [b"\x93NUMPY\2\0\xff\xff\xff\xff"])),
        ("not compressed as NumPy", ((1, 244), [b"\1" * 244], zipfile.ZIP_BZIP2)),
        ("row by row", ((270_000, 244), [b"\1" * 244_000] * 270, zipfile.ZIP_STORED, True)),
    ],
)
def test_what_expands_too_far_is_refused_unread(problem, arguments):
    write_flux(*arguments)
    model = model_of(Reader())
    tracemalloc.start()
    with pytest.raises(InputError, match=problem):
        model.predict_file("big.npz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    Path("big.npz").unlink()
    assert peak < 1e6


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_what_is_within_the_limits_but_not_the_memory_is_refused():
    write_flux((260_000, 244), [b"\1" * 244_000] * 260, by_columns=True)
    code = """if True:
        import pathlib, psutil, resource
        from exolab.classify.npz import open_arrays
        resource.setrlimit(resource.RLIMIT_AS, [psutil.Process().memory_info().vms + 2**24] * 2)
        with open_arrays(pathlib.Path("big.npz"), ["flux"], []) as arrays:
            arrays["flux"][:1]
    """
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "InputError: big.npz is too large for the free memory" in printed


def test_a_vast_broadcast_is_refused():
    with pytest.raises(InputError, match="too large"):
        model_of(Reader()).predict(some().time[0], np.broadcast_to(1.0, (10**10, 244)))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_files_are_read_in_batches(monkeypatch, save, order):
    monkeypatch.setattr("exolab.classify.model.SAMPLES_PER_BATCH", 4 * 244)
    curves, reader = some(), Reader(*PARTS)
    arrays = {name: np.array(getattr(curves, name), ">f8", order=order) for name in PARTS}
    save("curves.npz", **arrays)
    assert len(model_of(reader, windowed=False).predict_file("curves.npz")["score"]) == 6
    reader.require_seen(curves[4:])


def test_a_changed_byte_is_noticed():
    curves = some()
    np.savez("curves.npz", flux=curves.flux, time=curves.time[0])
    content = bytearray(Path("curves.npz").read_bytes())
    content[content.index(curves.flux[3, 0].tobytes())] ^= 1
    Path("curves.npz").write_bytes(content)
    with pytest.raises(InputError, match="CRC"):
        model_of(Reader()).predict_file("curves.npz")
