import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.table import MaskedColumn
from astropy.utils.masked import Masked
from hypothesis import given, settings
from hypothesis import strategies as st

import exolab
from exolab_esi import esi, habitable_zone, rank
from exolab_esi.formula.mass_radius import radius_from_mass

POSITIVE = st.floats(1e-3, 1e3)


def test_the_formula():
    assert esi(1, 1) == 1
    assert esi(3, 1) == pytest.approx(1 - 0.5 / np.sqrt(2))
    assert esi(2, 4) == pytest.approx(1 - np.sqrt((1 / 9 + 9 / 25) / 2))


@settings(derandomize=True, max_examples=50)
@given(POSITIVE, POSITIVE)
def test_twice_and_half_the_earth_are_equally_unlike_it(radius, flux):
    assert 0 < esi(radius, flux) <= 1
    assert esi(radius, flux) == pytest.approx(esi(1 / flux, radius))


def test_zones():
    solar_system = habitable_zone([1.91, 1.5, 1, 0.43, 0.33, 0.04, np.nan], 5780)
    assert list(solar_system) == [
        "too hot", "optimistic", "conservative", "conservative", "optimistic", "too cold", "unknown"
    ]  # fmt: skip
    assert list(habitable_zone([1.15, 0.7, 9], np.nan)) == ["unknown", "conservative", "too hot"]
    assert list(habitable_zone(1.25, 5780, [0, 0.5])) == ["optimistic", "conservative"]


@pytest.mark.filterwarnings("error")
def test_no_formula_gives_a_value_outside_its_range():
    stars = [2599, 2600, 7200, 7201, 30_000, 0, -5780, np.inf]
    assert list(habitable_zone(0.7, stars)) == ["unknown", *["conservative"] * 2, *["unknown"] * 5]
    assert set(habitable_zone([0.01, 1, 1000], 10_000)) == {"unknown"}
    assert set(habitable_zone([-1, np.inf], 5780)) == {"unknown"}
    assert set(habitable_zone(1, 5780, [-0.1, 1, 1.5, np.nan])) == {"unknown"}
    assert np.isnan(esi([-1, -3, 0, np.inf, 1, 1, 1], [1, 1, 1, 1, -1, -3, np.inf])).all()
    assert esi(1, 0) == pytest.approx(1 - 0.5**0.5)
    radii = radius_from_mass(np.array([1e-5, 1, 26_599, 26_601, 166_500, 1e6]))
    np.testing.assert_allclose(radii, [np.nan, 1.008, 11.33, 11.32, 57, np.nan], rtol=0.005)


def test_a_ranking_says_why_it_gives_no_zone(ranked):
    table = ranked("name,radius,flux,teff\nCool,1,0.6,2566\nWarm,1,0.6,2700\nHot,1,0.6,9000\n")
    assert table["zone"].tolist() == ["unknown", "conservative", "unknown"]
    assert table["notes"].str.contains("outside 2600–7200 K").tolist() == [True, False, True]


def test_units_are_converted():
    assert esi(2 * 6378.1 * u.km, 4 * 1.361 * u.kW / u.m**2) == pytest.approx(esi(2, 4))
    assert esi([1] * u.R_jup, 50 * u.percent) == pytest.approx(esi(11.209, 0.5), abs=1e-5)
    assert habitable_zone(1.7e6 * u.erg / u.s / u.cm**2, 5.78 * u.kK, 50 * u.percent) == (
        "conservative"
    )
    assert esi([1 * u.R_jup, 1 * u.R_earth], 1) == pytest.approx(esi([11.209, 1], 1), abs=1e-5)
    with pytest.raises(exolab.InputError, match="radius should be numbers"):
        esi([1, None], 1)
    with pytest.raises(exolab.InputError, match="radius is in earthMass"):
        esi(1 * u.M_earth, 1)
    with pytest.raises(exolab.InputError, match="star_temperature is in solLum"):
        habitable_zone(1, 1 * u.L_sun)


@pytest.mark.parametrize(
    "radius",
    [
        np.ma.array([2, 1], mask=[False, True]),
        MaskedColumn([12756.2, 1], mask=[False, True], unit="km"),
        Masked([2, 1] * u.R_earth, mask=[False, True]),
        pd.Series([2, None], dtype="Float64"),
    ],
    ids=lambda radius: type(radius).__name__,
)
def test_what_is_masked_stays_unknown(radius):
    np.testing.assert_allclose(esi(radius, 1), [esi(2, 1), np.nan])


def test_a_column_keeps_its_rows():
    assert esi(pd.Series({"Earth": 1}), 1).to_dict() == {"Earth": 1}


@pytest.mark.parametrize(
    "text",
    [
        "name,radius,flux\nA b,2.242,4\n",
        "\ufeffMy planets;;\r\n;;\r\nName;Radius (R_earth);FLUX\r\n A b ;2,2420;4,0\r\n",
        "P_NAME,P_RADIUS,P_FLUX,P_ESI\nA\u00a0b,2.242,4,0.1\n",
        "P_NAME,P_RADIUS,P_RADIUS_EST,P_FLUX\nA b,,2.242,4\n",
        "P. Name,P. Radius (EU),P. SFlux Min (EU),P. SFlux Mean (EU)\nA b,2.242,3,    4.0\n",
        "# COLUMN pl_name: Planet Name,,\n#,,\npl_name,pl_rade,pl_insol\nA b,2.242,4\n",
        "pl_name,pl_radj,pl_orbsmax,st_lum\nA b,0.20001784,5,2\n",
        "pl_name,pl_rade,pl_orbper,st_mass,st_rad,st_teff\nA b,2.242,182.625,4,2,5772\n",
        "name,radius,semi_major_axis,eccentricity,star_luminosity\nA b,2.242,0.5,0.6,0.8\n",
        "pl_name,default_flag,pl_rade,pl_insol,st_rad\nA b,0,9,9,1\nA b,1,2.242,4,\nA b,0,7,7,1\n",
        "pl_name,pl_rade,pl_insol\nA b,9,\nA b,2.242,4\n",
        "Planet Name,Planet Radius,Stellar Flux\n,R_earth,S_earth\nA b,2.242,4\n",
        "name,radius,flux,distance\n,,,pc\nA b,2.242,4,9\nTotal,2.242,4,\nAverage:,2.242,4,\n",
        "|Planet Name|Planet Radius|mass|flux|\n A b                 2.242         4\n",
        "name,radius,flux\n,-,-\nA b,2.242,4\n",
        "id,name,radius,flux\n1,A b,2.242,4\nTOTAL,,2.242,4\n",
        "pl_name,pl_rade,pl_orbsmax,st_lum,pl_orbeccen,pl_orbeccenlim\nA b,2.242,5,2,0.9,1\n",
    ],
)
def test_every_layout_gives_the_same_score(ranked, text):
    assert ranked(text)["esi"].to_dict() == {"A b": pytest.approx(esi(2.242, 4))}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("P_NAME,P_MASS,P_FLUX\nA b,1.5,1.5\n", r"lacks these columns: radius \(P_RADIUS"),
        ("name,radius,period\nA b,1.5,1.5\n", "lacks these columns: flux"),
        ("radius,flux\n1.5,1.5\n", "lacks these columns: name"),
        ("colour,size\nred,1.5\n", "name, radius, flux"),
        ("name,radius [R_jup],flux\nA b,1.5,1.5\n", "'R_jup'. Give it in Earth radii"),
        ("name,radius,flux\n-,[Rjup],\nA b,1.5,1.5\n", "'Rjup'. Give it in Earth radii"),
        ("name,radius,flux\nTotal,1.5,1.5\n", "holds no planets"),
        ("name,radius,flux (W/m2)\nA b,1.5,1361\n", "Give it in Earth fluxes"),
        ("name,radius,flux,radius_error (%)\nA b,1.5,1.5,5\n", "radius_error is in '%'"),
        ("name,radius,flux\nA b,big,1.5\n", "line 2, column 'radius': 'big' is not a number"),
    ],
)
def test_bad_files_are_refused_with_the_cause(ranked, text, message):
    with pytest.raises(exolab.InputError, match=message):
        ranked(text)


def test_intervals_agree_with_random_draws(ranked):
    table = ranked(
        "name,radius,radius_error,flux,flux_error\n"
        "Sharp,1.5,0.015,2,0.04\nVague,1.5,0.075,2,0.1\nEarth,1,0.05,1,0.05\nBare,1.5,,2,\n"
    )
    draw = np.random.default_rng(0)
    scores = esi(draw.normal(1.5, 0.075, 10**5), draw.normal(2, 0.1, 10**5))
    ends = table.loc["Vague", ["esi_low", "esi_high"]].tolist()
    assert ends == pytest.approx(np.quantile(scores, [0.05, 0.95]), abs=0.002)
    width = table["esi_high"] - table["esi_low"]
    assert width["Sharp"] < width["Vague"] < width["Bare"]
    assert table.loc["Earth", "esi_high"] == 1
    assert table.loc["Bare", "notes"] == "errors assumed"


def test_the_stars_errors_reach_a_derived_flux(ranked):
    table = ranked(
        "pl_name,pl_rade,pl_radeerr1,pl_orbsmax,st_lum,st_lumerr1,st_lumerr2\n"
        "Sharp,1,0.01,1,0.5,0.01,-0.01\nVague,1,0.01,1,0.5,0.2,-0.2\n"
    )
    assert table.loc["Vague", "esi_low"] == pytest.approx(esi(1, 10**0.829), abs=0.005)
    assert table.loc["Sharp", "esi_low"] > 0.59


def test_the_eccentricitys_error_reaches_a_derived_flux(ranked):
    table = ranked(
        "name,radius,radius_error,semi_major_axis,semi_major_axis_error,luminosity,"
        "luminosity_error,eccentricity,eccentricity_error\nA b,1,1e-4,1,1e-4,1,1e-4,0.6,0.05\n"
    )
    ends = 0.6 + 0.05 * np.array([1.645, -1.645])
    expected = esi(1, (1 - ends**2) ** -0.5)
    assert table.loc["A b", ["esi_low", "esi_high"]].tolist() == pytest.approx(expected, abs=0.003)


def test_what_rests_on_a_limit_is_estimated(ranked):
    table = ranked(
        "pl_name,pl_rade,pl_radelim,pl_radj,pl_radjlim,pl_insol,pl_orbsmax,pl_orbsmaxlim,st_lum\n"
        "Plain,1.1,0,0.1,1,,1,0,0\nRadius,,,0.1,1,,1,0,0\n"
        "Orbit,1.1,0,,,,1,-1,0\nStated,1.1,0,,,1,1,-1,0\n"
    )
    assert set(table.index[table["basis"] == "estimated"]) == {"Radius", "Orbit"}
    assert table.loc["Orbit", "esi_low"] < table.loc["Plain", "esi_low"] - 0.2


def test_a_radius_made_from_a_measured_mass_is_estimated(ranked):
    table = ranked(
        "name,method,radius,radius_error,mass,mass_error,flux\n"
        "Filled,Transit,1.13,,1.527,0.2,1\nWith a bar,Transit,1.13,0.1,1.527,0.2,1\n"
        "Mass filled,Transit,1.13,,1.527,,1\nOff the relation,TESS transits,1.3,,1.527,0.2,1\n"
        "Timed,Transit Timing Variations,1.3,,1.527,0.2,1\n"
    )
    assert set(table.index[table["basis"] == "estimated"]) == {"Filled", "Timed"}


def test_wide_error_bars_excuse_a_measured_flux_but_not_a_computed_one(ranked):
    text = "name,radius,{},semi_major_axis,s_log_lum,s_log_lum_error_max\nA b,1,1,1,1,1\n"
    assert ranked(text.format("P_FLUX"))["flags"].tolist() == ["flux contradicts star and orbit"]
    assert ranked(text.format("flux"))["flags"].tolist() == [""]


def test_values_in_other_units_are_flagged(ranked):
    table = ranked("name,radius,flux,teff\nKilometres,6371,1,5772\nThousands,1,1,5.772\n")
    assert table["flags"].to_dict() == {
        "Thousands": "impossible star_temperature", "Kilometres": "impossible radius"
    }  # fmt: skip


def test_basis_and_order(ranked):
    table = ranked(
        "P_NAME,P_DETECTION,P_MASS,P_RADIUS,P_RADIUS_ERROR_MAX,P_RADIUS_LIMIT,P_FLUX,"
        "P_SEMI_MAJOR_AXIS,S_LUMINOSITY,P_ECCENTRICITY\n"
        "Zero,Radial Velocity,,0,,0,1,,,\n"
        "Negative,Transit,,-1,,0,1,,,\n"
        "Forged,Transit,,1,0.1,0,1,0.1,1,\n"
        "Unbound,Transit,,1.1,0.1,0,1,1,1,-0.2\n"
        "Wobble,Radial Velocity,2,1.22,,0,1,1,1,\n"
        "Seen,Transit,2,1.3,0.05,0,1,1,1,\n"
        "Limit,Transit,,1.5,,1,1,,,\n"
        ",Transit,,9,0.1,0,50,,,\n"
    )
    assert table["basis"].to_dict() == {
        "Wobble": "estimated", "Seen": "measured", "Limit": "estimated",
        "(no name, line 9)": "measured", "Forged": "measured", "Unbound": "measured",
        "Zero": "unscored", "Negative": "unscored",
    }  # fmt: skip
    assert table["rank"].dropna().tolist() == [1, 2, 3, 4]
    assert table["flags"].tolist()[4:] == [
        "flux contradicts star and orbit", "impossible eccentricity", "", "impossible radius"
    ]  # fmt: skip
    width = table["esi_high"] - table["esi_low"]
    assert width["Wobble"] > width["Seen"]


@pytest.mark.parametrize("edition", ["phl_exoplanet_catalog.csv", "hwc_PHL_dataset.csv"])
def test_phls_scores_and_zones_are_matched(catalogues, edition):
    theirs = pd.read_csv(catalogues / edition).dropna(subset="P_NAME").set_index("P_NAME")
    ours = rank(catalogues / edition).set_index("name").loc[theirs.index]
    given = theirs[["P_RADIUS", "P_FLUX"]].notna().all(axis="columns")
    assert given.sum() > 5000
    assert (ours["esi"] - theirs["P_ESI"])[given].abs().max(skipna=False) < 1e-6
    beyond = (theirs["S_TEMPERATURE"] < 2600) | (theirs["S_TEMPERATURE"] > 7200)
    assert set(ours["zone"][beyond]) == {"unknown"}
    ours, theirs = ours[~beyond], theirs[~beyond]
    assert (ours["zone"].isin(["optimistic", "conservative"]) == theirs["P_HABZONE_OPT"]).all()
    assert ((ours["zone"] == "conservative") == theirs["P_HABZONE_CON"]).all()


def test_the_top_of_phls_editions(catalogues):
    old = rank(catalogues / "phl_exoplanet_catalog.csv").set_index("name")
    assert list(old.index[:5]) == [
        "Teegarden's Star b", "TOI-700 d", "Kepler-1649 c", "TRAPPIST-1 d", "LP 890-9 c"
    ]  # fmt: skip
    assert (old["basis"][:10] == "estimated").sum() == 5
    assert old.loc["HD 160691 b", "basis"] == "unscored"
    new = rank(catalogues / "hwc_PHL_dataset.csv").set_index("name")
    assert new.index[0] == "Teegarden's Star b"
    assert "flux contradicts star and orbit" in new.loc["OGLE-2010-BLG-1180L b", "flags"]


def test_nasas_exports(catalogues):
    composite = rank(next(catalogues.glob("PSCompPars_*.csv")))
    assert len(composite) == 6061
    assert composite["esi"].count() > 5700
    papers = rank(next(catalogues.glob("PS_*.csv"))).set_index("name")
    assert len(papers) == 57
    assert papers.loc["TOI-700 d", "radius"] == 1.073
