import numpy as np
import pandas as pd
import pytest

import exolab
from exolab_vet import read_light_curve, vet

KEPLER_1513 = {"period": 160.88451966, "epoch": 277.504342, "duration_hours": 10.88}
KEPLER_1625 = {"period": 287.377314, "epoch": 55181.83318, "duration_hours": 18.82}
KEPLER_90 = {
    "d": {"period": 59.7371443, "epoch": 158.95974, "duration_hours": 8.0},
    "e": {"period": 91.9401253, "epoch": 134.3, "duration_hours": 9.2},
    "g": {"period": 210.6013843, "epoch": 147.056867, "duration_hours": 11.99},
    "h": {"period": 331.5972732, "epoch": 140.498929, "duration_hours": 14.4},
}


def first_look(files, ephemeris, **options):
    result = vet(*files, **ephemeris, **options, controls=0).result
    assert result["verdict"] == "no moon"
    return result


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (["koi3678_lc_Kepler_PDC.csv", "TESS_koi3678.csv"], {"time_system": "bkjd"}),
        (["mm_kipping_kepler.dat"], {"time_system": "rjd", "epoch_system": "bkjd"}),
    ],
)
def test_kepler_1513_has_the_published_times_and_no_moon(database, real_data, names, options):
    folder = real_data / "kepler1513"
    result = first_look([folder / name for name in names], KEPLER_1513, **options)
    published = pd.read_csv(folder / "kepler1513_ttvs_final.csv", index_col="epochs")["times"]
    found = {transit["number"]: transit["time"] for transit in result["transits"]}
    whole = [0, 1, 3, 4, 5, 6, 7, 8]
    assert [found[n] for n in whole] == pytest.approx(published[whole].tolist(), abs=2 / 1440)


@pytest.mark.parametrize(("letter", "time"), [("g", 357.557), ("h", 472.119)])
def test_kepler_90(database, real_data, letter, time):
    siblings = [planet for other, planet in KEPLER_90.items() if other != letter]
    result = first_look(real_data.glob("kepler90/*.fits"), KEPLER_90[letter], siblings=siblings)
    assert [one["time"] for one in result["transits"]] == pytest.approx([time], abs=0.01)


def test_wasp_126(database, real_data):
    ephemeris = {"period": 3.28883, "epoch": 2458327.520678, "duration_hours": 3.4}
    transits = first_look(real_data.glob("formats/tess*.fits"), ephemeris)["transits"]
    assert len(transits) >= 8
    assert np.median([one["depth"] for one in transits]) == pytest.approx(6950e-6, rel=0.05)


def test_kepler_1625_alone_with_hubble_and_with_the_wrong_star(database, real_data):
    folder = real_data / "kepler1625"
    alone = vet(folder / "AVG_SAP.dat", **KEPLER_1625, controls=0).result
    assert alone["planet"]["radius"] == pytest.approx(0.059, abs=0.003)
    both = vet(folder / "AVG_SAP.dat", folder / "white.dat", **KEPLER_1625, controls=0).result
    assert both["transits"][-1]["time"] == pytest.approx(58055.556, abs=0.003)
    with pytest.raises(exolab.InputError, match="shows no transit near 58055"):
        vet(folder / "AVG_SAP.dat", *folder.glob("comparison*"), **KEPLER_1625)


def test_the_files_without_a_transit(real_data):
    export = read_light_curve(real_data / "formats" / "kepler-22.csv")
    assert (export.time.size, export.flagged.sum(), export.instrument) == (469, 51, "Kepler")
    ipac = read_light_curve(real_data / "formats" / "plot.tbl")
    assert (ipac.time.size, ipac.time_zero) == (3159, 0)
    assert np.isnan(ipac.error).all()
