"""Targets by name, and lists of them."""

from pathlib import Path

import pandas as pd
import pytest
from driving import cli
from serving import archive_server

import exolab
from exolab_vet import vet
from exolab_vet.survey.targets import read_targets

SYSTEM = """\
pl_name,hostname,tran_flag,pl_orbper,pl_tranmid,pl_trandur,st_rad
Test-1 b,Test-1,1,40,2455043,6.5,1.1
Test-1 c,Test-1,1,77,2455083.45,6.6,1.1
Test-1 d,Test-1,0,500,,,1.1
"""


def test_a_name_gives_the_ephemeris_and_the_siblings(database, sky, monkeypatch):
    path = sky.write(sky.time, sky.flux(), header="bkjd flux")
    with archive_server(monkeypatch) as server:
        server.answer(SYSTEM.encode())
        run = vet(path, planet="test-1b", controls=0)
    assert "lower(pl_name) = 'test-1 b'" in server.queries[0]["query"][0]
    assert (run.config["target"], run.config["star_radius"]) == ("Test-1 b", 1.1)
    assert run.config["siblings"] == [{"period": 77, "epoch": 2455083.45, "duration_hours": 6.6}]
    assert run.result["transits"][0]["time"] == pytest.approx(2455043, abs=2e-3)


@pytest.mark.parametrize(
    ("name", "message"),
    [("Test-1 e", "Did you mean 'Test-1"), ("Test-1 d", "Give --epoch and --duration")],
)
def test_a_saved_export_that_lacks_something(name, message):
    Path("system.csv").write_text(SYSTEM)
    with pytest.raises(exolab.InputError, match=message):
        vet("curve.txt", planet=name, catalogue="system.csv")


def test_a_list_is_ranked_and_a_bad_row_stops_no_other(database, sky):
    sky.write(sky.time, sky.flux(), name="lone.txt")
    flux, is_early = sky.flux(moon=sky.moon), sky.time < 270
    sky.write(sky.time[is_early], flux[is_early], name="moon-1.txt")
    sky.write(sky.time[~is_early] + 54833, flux[~is_early], name="moon-2.txt")
    Path("list.csv").write_text(
        "Name;Files;Period;Epoch;Duration;Time system;Epoch system\n"
        "lost;nothing.txt;40;210;6,5;;\nlone;lon*.txt;40;210;6,5;;\n"
        "=moon;moon-1.txt;40;210;6,5;bkjd;bkjd\n=moon;moon-2.txt;;;;rjd;\n"
    )
    command = ["vet", "--targets", "list.csv", "--controls", 0, "--output", "ranked.csv", "--json"]
    rows = cli(*command, status=2).json
    assert [(row["name"], row["verdict"]) for row in rows] == [
        ("=moon", "inconclusive"),
        ("lone", "no moon"),
        ("lost", "refused"),
    ]
    assert pd.read_csv("ranked.csv")["name"].tolist() == ["'=moon", "lone", "lost"]
    assert database.runs.count_documents({}) == 2


def test_a_report_never_overwrites_an_input(sky):
    sky.write(sky.time, sky.flux())
    error = cli("vet", "curve.txt", *sky.arguments, "--report", "curve.txt", status=2).err
    assert "would be overwritten" in error


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("name,files,period,epoch,duration,star_radius,siblings", "40,210,6"),
        ("Target,File,Period (d),T0,Duration [hours],Stellar radius (R_sun),sibling", "40,210,6"),
        ("name,path,period_days,epoch (days),duration_d,stellar_radius,Siblings", "40,210,0.25"),
        ("name,path,period (h),epoch,transit duration (min),r_star,sibling", "960,210,360"),
    ],
)
def test_plain_variants_of_a_lists_columns_are_understood(header, cells):
    Path("list.csv").write_text(f'{header}\nb,a.txt,{cells},1.1,"7,1,2"\n')
    row = {"files": "a.txt", "period": 40, "epoch": 210, "duration_hours": 6, "star_radius": 1.1}
    assert read_targets(Path("list.csv")) == {"b": [row | {"siblings": "7,1,2"}]}


def test_the_epochs_system_may_stand_in_its_column_name():
    Path("list.csv").write_text(",name,files,Epoch (BKJD)\n0,b,a.txt,210\n")
    assert read_targets(Path("list.csv"))["b"][0]["epoch_system"] == 2454833


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("sibblings", "'sibblings', is unknown. Did you mean 'siblings'"),
        ("colour", "'colour', is unknown. Choose from"),
        ("period_err", "'period' cannot be in 'err'"),
        ("star_radius (km)", "cannot be in 'km'"),
        ("path", "two columns for files"),
    ],
)
def test_any_other_column_is_refused(column, message):
    Path("list.csv").write_text(f"name,files,{column}\nb,a.txt,1\n")
    with pytest.raises(exolab.InputError, match=message):
        read_targets(Path("list.csv"))


def test_an_archive_that_fails_for_one_target_stops_no_other(database, sky, monkeypatch):
    sky.write(sky.time, sky.flux())
    Path("list.csv").write_text(
        "files,planet,period,epoch,duration\ncurve.txt,Test-1 b,,,\ncurve.txt,,40,210,6.5\n"
    )
    kernels = exolab.cache_folder("kernels")
    with archive_server(monkeypatch) as server:
        exolab.cache_folder("").joinpath("kernels").symlink_to(kernels)
        server.answer(b"", status="403 Forbidden")
        rows = cli("vet", "--targets", "list.csv", "--controls", 0, "--json", status=1).json
    assert [row["verdict"] for row in rows] == ["no moon", "failed"]
    assert "403" in rows[1]["reason"]
