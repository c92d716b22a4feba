import gzip
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from astropy import units
from astropy.io import fits
from astropy.table import Table
from astropy.time import Time
from astropy.utils.masked import Masked

import exolab
from exolab_vet import read_light_curve, vet
from exolab_vet.api import config_of
from exolab_vet.io.instruments import read_instruments
from exolab_vet.io.options import Files, KnownPlanet

BKJD = 2454833


def observed(sky, *files, epoch=210, **options):
    planet = KnownPlanet(**sky.ephemeris | {"epoch": epoch})
    [instrument] = read_instruments(Files(files=files, **options), planet)
    return instrument


def kepler_file(name, time, flux, quality=0, star="KIC 1", **header):
    columns = {"TIME": time, "PDCSAP_FLUX": flux, "PDCSAP_FLUX_ERR": np.full(time.size, 8.0)}
    table = fits.table_to_hdu(Table({**columns, "SAP_QUALITY": quality + np.zeros(time.size, int)}))
    table.header.update(BJDREFI=BKJD, BJDREFF=0.0, TIMEDEL=1.0)
    primary = fits.PrimaryHDU(header=fits.Header({"TELESCOP": "Kepler", "OBJECT": star} | header))
    fits.HDUList([primary, table]).writeto(name)
    return Path(name)


@pytest.mark.parametrize(
    ("scale", "shift", "options"),
    [(1, -1, {}), (5e4, 0, {}), (1e6, -1e6, {"flux_unit": "ppm"}), (1e-14, 0, {})],
)
def test_flux_in_any_unit(sky, scale, shift, options):
    clean = observed(sky, sky.write(sky.time, sky.flux()))
    other = observed(sky, sky.write(sky.time, sky.flux() * scale + shift), **options)
    assert other.flux == pytest.approx(clean.flux, abs=2e-6)
    assert other.error == pytest.approx(clean.error, rel=1e-3)


def test_a_file_that_joins_quarters_of_other_levels_and_cadences(sky):
    early, late = sky.time[sky.time < 270], np.arange(288, 292, 0.002)
    early = early[np.abs(early - 230) > 1]
    counts = [np.where(early < 230, 1e4, 1.3e4) * sky.flux(early), 9e3 * sky.flux(late)]
    counts[0][[7, 8]] = 0
    path = sky.write(np.append(early, late), np.concatenate(counts))
    slow, fast = read_instruments(Files(files=[path]), KnownPlanet(**sky.ephemeris))
    assert slow.flux == pytest.approx(np.delete(sky.flux(early), [7, 8]), abs=3e-3)
    exposures = [one.exposure for one in (slow, fast)]
    assert exposures == pytest.approx([0.0204, 0.002])


@pytest.mark.parametrize("factor", [0.25, 1e6])
def test_understated_errors_and_those_in_another_unit_are_rescaled(sky, factor):
    path = sky.write(sky.time, sky.flux(), np.full(sky.time.size, sky.noise * factor))
    assert np.median(observed(sky, path).error) == pytest.approx(sky.noise, rel=0.1)


def test_a_spreadsheet_with_shuffled_repeated_and_empty_rows(sky):
    frame = pd.DataFrame({"Flux": sky.flux(), "BJD - 2,454,833": sky.time})
    holes = pd.DataFrame({"Flux": [np.nan, 1.0], "BJD - 2,454,833": [201.0001, np.nan]})
    text = pd.concat([frame, frame[:9], holes]).sample(frac=1, random_state=0)
    Path("a.csv").write_text("My star\n\n" + text.to_csv(sep=";", decimal=",", index=False))
    curve = read_light_curve("a.csv")
    assert np.array_equal(curve.time, sky.time)
    assert curve.flux == pytest.approx(sky.flux(), abs=1e-12)
    assert curve.time_zero == BKJD


def test_an_ipac_table(sky):
    Table({"TIME": sky.time + BKJD, "PDCSAP_FLUX": sky.flux()}).write("a.tbl", format="ipac")
    assert read_light_curve("a.tbl").flux == pytest.approx(sky.flux())


def test_bad_flags_drop_a_sample_and_others_mark_it(sky):
    quality = np.zeros(sky.time.size, int)
    quality[[5, 6, 7]] = 1, 128, 1024
    path = kepler_file("a.fits", sky.time, 4e4 * sky.flux(), quality)
    binary = {"time": sky.time, "flux": sky.flux(), "sap_quality": [f"{q:b}" for q in quality]}
    pd.DataFrame(binary).to_csv("a.csv", index=False)
    for curve in map(read_light_curve, (path, "a.csv")):
        assert curve.dropped == pytest.approx(sky.time[[5]])
        assert curve.time[curve.flagged] == pytest.approx(sky.time[[6, 7]])
        assert curve.time[1:][np.diff(curve.segments) > 0] == pytest.approx(sky.time[[7]])


def test_the_exposure_comes_from_the_sampling_and_the_epoch_may_be_a_full_date(sky):
    path = kepler_file("a.fits", sky.time, 4e4 * sky.flux())
    assert observed(sky, path).exposure == pytest.approx(0.0204)
    assert observed(sky, path).time == pytest.approx(sky.time)
    assert observed(sky, path, epoch=BKJD + 210).time - BKJD == pytest.approx(sky.time)


def test_an_object_like_lightkurves_in_full_dates_gives_the_files_result(database, sky):
    is_lost = np.arange(sky.time.size) % 50 == 0
    curve = SimpleNamespace(
        time=Time(BKJD, sky.time, format="jd", scale="tdb"),
        flux=Masked(sky.flux() * units.electron / units.s, mask=is_lost),
        meta={"RADIUS": 1.3},
    )
    result = vet(curve, **sky.ephemeris | {"epoch": BKJD + 210}, controls=0).result
    path = sky.write(sky.time[~is_lost], sky.flux()[~is_lost])
    plain = vet(path, **sky.ephemeris, controls=0).result
    assert result["star_radius"] == 1.3
    assert result["chi2_planet"] == pytest.approx(plain["chi2_planet"], abs=0.5)
    assert result["transits"][0]["time"] - BKJD == pytest.approx(plain["transits"][0]["time"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"epoch": 225}, "no transit at this ephemeris"),
        ({"period": 20}, "shows no transit near 230"),
        ({"duration_hours": 6.5 / 24}, "Give it in hours"),
        ({"duration_hours": 6.5 * 60}, "Give it in hours"),
        ({"epoch": BKJD + 210}, "Give --time-system"),
        ({"time_system": "utc"}, "should be bjd, bkjd"),
        ({"exposure_minutes": [1, 2]}, "given 2 times for 1 files"),
        ({"exposure_minutes": 1765}, "exposure cannot be 1765"),
        ({"siblings": [{"period": 40, "epoch": 250, "duration_hours": 6}]}, "the planet itself"),
        ({"period": None}, "Give --period"),
    ],
)
def test_a_wrong_ephemeris_is_named_and_stores_no_run(database, sky, change, message):
    with pytest.raises(exolab.InputError, match=message):
        vet(sky.write(sky.time, sky.flux()), **sky.ephemeris | change)
    assert database.runs.count_documents({}) == 0


def test_magnitudes_are_refused(database, sky):
    with pytest.raises(exolab.InputError, match="in magnitudes"):
        vet(sky.write(sky.time, -2.5 * np.log10(sky.flux())), **sky.ephemeris)


def test_data_frames_in_a_list(sky):
    frame = pd.DataFrame({"time": sky.time, "flux": sky.flux()})
    files = config_of([[frame[:900], frame[900:]]], sky.ephemeris)["files"]
    assert np.array_equal(read_light_curve(files[1]).flux, sky.flux()[900:])


def test_files_that_do_not_belong_together(database, sky):
    early, late = sky.time[sky.time < 270], np.arange(289.6, 290.4, 0.003)
    first = kepler_file("a.fits", early, 4e4 * sky.flux(early))
    blank = sky.flux(late, radius=1e-4)
    cases = {
        "Give the files of one star": kepler_file("b.fits", late, blank, star="KIC 2"),
        "cover the same times": kepler_file("c.fits", early, 4e4 * sky.flux(early)),
        "shows no transit near 290": sky.write(late + BKJD, blank, name="d.txt"),
        "Give --time-system": sky.write(late, blank, name="e.txt"),
    }
    for message, second in cases.items():
        with pytest.raises(exolab.InputError, match=message):
            vet(first, second, **sky.ephemeris)


def test_files_that_cannot_be_read(sky):
    whole = kepler_file("a.fits", sky.time, sky.flux()).read_bytes()
    Path("cut.fits").write_bytes(whole[: len(whole) // 2])
    Path("page.fits").write_text("<html>Not found</html>")
    cases = {
        "cut.fits": "cut off",
        "page.fits": "damaged",
        sky.write(sky.time, np.nan * sky.time, name="nan.txt", header="time flux"): "no unflagged",
        sky.write(sky.time, 1e6 * (sky.flux() - 1), name="ppm.txt"): "Give --flux-unit",
        sky.write(sky.time, 100 * (sky.flux(radius=0.01) - 1), name="pc.txt"): "Give --flux-unit",
        sky.write(sky.time, sky.flux(), sky.time > 210, name="flags.txt"): "flags, not errors",
        sky.write(sky.time + BKJD, sky.flux(), name="bjd.txt"): "Give --epoch-system",
    }
    for name, message in cases.items():
        with pytest.raises(exolab.InputError, match=message):
            observed(sky, name)


def test_one_infinite_time_is_a_gap(sky):
    time = np.where(np.arange(sky.time.size) == 9, np.inf, sky.time)
    text = sky.write(time, sky.flux(), header="bkjd flux")
    for curve in map(read_light_curve, (text, kepler_file("a.fits", time, sky.flux()))):
        assert (curve.time_zero, curve.time.size) == (BKJD, time.size - 1)


@pytest.mark.parametrize(
    ("first", "second", "is_one"),
    [
        ({"KEPLERID": 1}, {"OBJECT": "KIC 2", "DEC_OBJ": 40 + 0.5 / 3600}, False),
        ({"TICID": 7}, {"OBJECT": "TOI-5", "TICID": "8"}, False),
        ({}, {"OBJECT": "Kepler-5", "KEPLERID": 1, "DEC_OBJ": 40.01}, True),
        ({}, {"OBJECT": "TIC 9", "DEC_OBJ": 40 + 5 / 3600}, False),
        ({}, {"OBJECT": "TIC 9", "DEC_OBJ": 40 + 0.5 / 3600}, True),
        ({"PMTOTAL": 0.4}, {"OBJECT": "TIC 9", "DEC_OBJ": 40 + 5 / 3600}, True),
    ],
)
def test_identifiers_tell_stars_apart_and_else_positions(sky, first, second, is_one):
    early, late, place = sky.time[:2000], sky.time[2000:], {"RA_OBJ": 0.0, "DEC_OBJ": 40.0}
    files = [
        kepler_file("a.fits", early, sky.flux(early), **place | first),
        kepler_file("b.fits", late, sky.flux(late), **place | second),
    ]
    if is_one:
        assert len(observed(sky, *files)) == sky.time.size
    else:
        with pytest.raises(exolab.InputError, match="files of one star"):
            observed(sky, *files)


def in_memory(time, flux):
    dates = pd.to_datetime(time + BKJD, unit="D", origin="julian")
    hours = pd.Index(24 * time, name="Time (h)")
    return {
        "frame with a time index": (pd.DataFrame({"flux": flux}, pd.Index(time, name="time")), 0),
        "series": (pd.Series(flux, time), 0),
        "frame with dates": (pd.DataFrame({"Flux": flux}, dates.tz_localize("UTC")), BKJD),
        "frame in hours": (pd.DataFrame({"PDCSAP_FLUX": flux}, hours), 0),
        "hours twice": (Table({"time (h)": 24 * time * units.h, "flux": flux}), 0),
        "masked": (Table({"time": time, "flux": np.ma.array(flux, mask=False)}), 0),
        "table in seconds": (Table({"time": 86400 * time * units.s, "flux": flux}), 0),
        "quantities": (SimpleNamespace(time=24 * time * units.h, flux=flux * units.one), 0),
    }


def test_objects_with_a_time_index_or_units(sky):
    for name, (curve, zero) in in_memory(sky.time, sky.flux()).items():
        read = read_light_curve(*config_of([curve], sky.ephemeris)["files"])
        assert read.time - zero == pytest.approx(sky.time, abs=1e-7), name
        assert np.array_equal(read.flux, sky.flux()), name


def test_options_with_units(sky):
    given = {
        "period": 960 * units.h,
        "epoch": Time(BKJD, 210, format="jd", scale="tdb"),
        "duration_hours": 390 * units.min,
        "exposure_minutes": 1200 * units.s,
        "star_radius": 695_700 * units.km,
    }
    settings = config_of([sky.write(sky.time, sky.flux(), header="bkjd flux")], given)
    options = exolab.build("task", "vet", **settings).options
    found = [getattr(options, key) for key in given]
    assert np.hstack(found) == pytest.approx([40, BKJD + 210, 6.5, 20, 1], rel=1e-9)


def test_a_fits_file_with_astropys_two_part_times(sky):
    Table({"time": Time(BKJD, sky.time, format="jd"), "flux": sky.flux()}).write("a.fits")
    curve = read_light_curve("a.fits")
    assert curve.time_zero == 0
    assert curve.time - BKJD == pytest.approx(sky.time, abs=1e-8)


def test_letters_as_quality_flags(sky):
    flags = np.full(sky.time.size, "G")
    flags[[5, 6]] = "X", "C"
    frame = pd.DataFrame({"time": sky.time, "flux": sky.flux(), "quality": flags})
    frame.to_csv("a.csv", index=False)
    Table.from_pandas(frame).write("a.fits")
    for path in ("a.csv", "a.fits", *config_of([frame], sky.ephemeris)["files"]):
        curve = read_light_curve(path)
        assert curve.dropped == pytest.approx(sky.time[[5]])
        assert curve.time[curve.flagged] == pytest.approx(sky.time[[6]])


def test_a_compressed_fits_file_counts_at_its_expanded_size(sky):
    whole = kepler_file("a.fits", sky.time, sky.flux()).read_bytes()
    Path("a.fits.gz").write_bytes(gzip.compress(whole))
    assert np.array_equal(read_light_curve("a.fits.gz").flux, sky.flux())
    Path("b.fits.gz").write_bytes(gzip.compress(whole) + gzip.compress(bytes(10**7)) * 400)
    with pytest.raises(exolab.InputError, match="limit of 300 MB"):
        read_light_curve("b.fits.gz")
    Path("c.fits.gz").write_bytes(gzip.compress(whole)[:-5000])
    with pytest.raises(exolab.InputError, match="cut off"):
        read_light_curve("c.fits.gz")


@pytest.mark.parametrize("unit", ["ks", "ms", "yr"])
def test_a_fits_files_times_in_any_unit(sky, unit):
    Table({"time": (sky.time * units.day).to(unit), "flux": sky.flux()}).write("a.fits")
    curve = read_light_curve("a.fits")
    assert (curve.time, curve.time_zero) == (pytest.approx(sky.time), None)


def test_a_time_column_named_with_its_offset(sky):
    path = sky.write(sky.time, sky.flux(), header="time-2457000 flux")
    assert read_light_curve(path).time_zero == 2457000


def test_text_in_a_frames_flux_is_named(sky):
    with pytest.raises(exolab.InputError, match="flux should be an array of numbers"):
        vet(pd.DataFrame({"time": [1, 2], "flux": ["low", "high"]}), **sky.ephemeris)
