import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from driving import cli

import exolab
from exolab_transit import EARTH_RADIUS, light_curve
from exolab_vet import vet
from exolab_vet.significance.controls import Controls
from exolab_vet.significance.radius_limit import Recovery

ENOUGH = {"controls": 99, "injections": 0}


def judged(sky, flux, time=None, **options):
    path = sky.write(sky.time if time is None else time, flux)
    return vet(path, **sky.ephemeris | options).result


def failed(result):
    return [test["test"] for test in result["tests"] if not test["passed"]]


def test_a_moon_is_a_candidate_and_its_report_stands_alone(database, sky, browser):
    sky.write(sky.time, sky.flux(moon=sky.moon), name="<i>star.txt")
    more = ["--controls", 99, "--star-radius", 1.1, "--time-system", "bkjd", "--report", "r.html"]
    run = cli("vet", "<i>star.txt", *sky.arguments, *more, "--json").json
    result = run["result"]
    assert (result["verdict"], result["false_alarm_probability"]) == ("candidate", 0.01)
    assert [test["passed"] for test in result["tests"]] == [True] * 6
    assert result["delta_bic"] < -100
    assert result["ln_bayes_factor"] > 50
    earths = 1.1 * sky.moon.radius / EARTH_RADIUS
    assert result["earth_radii"]["moon"] == pytest.approx(earths, rel=0.1)
    assert sum(transit["share"] for transit in result["transits"]) == pytest.approx(1)
    assert not result["controls"]["simulated"]
    assert result["settings"]["candidate_probability"] == 0.01
    assert Path("r.html").read_bytes() == exolab.get_run(run["id"]).artifact("report.html")

    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(Path("r.html").resolve().as_uri())
    assert page.inner_text("h1") == "<i>star.txt: candidate"
    assert "The next transit is at BJD 246" in page.inner_text("body")
    assert page.evaluate("[...document.images].map(one => one.naturalWidth > 0)") == [True, True]
    assert [url for url in requests if not url.startswith(("data:", "file:"))] == []


def test_a_lone_planet_on_a_spotted_star_gets_a_radius_limit(database, sky):
    result = judged(sky, sky.flux(), controls=99, injections=10)
    assert result["verdict"] == "no moon"
    assert result["false_alarm_probability"] > 0.05
    assert result["delta_bic"] > 0
    assert result["planet"]["radius"] == pytest.approx(sky.planet.radius, rel=0.03)
    assert 0.01 < result["radius_limit"] < 0.06
    assert result["instruments"][0]["white"] == pytest.approx(sky.noise, rel=0.1)
    assert 5 < result["controls"]["independent"] < 15


def test_timing_shifts_are_measured_and_make_no_candidate(database, sky):
    delays = (0, 0.012, -0.005)
    result = judged(sky, sky.flux(delays=delays), controls=20)
    assert result["verdict"] == "no moon"
    assert result["delta_bic"] < 0
    assert any("transit times vary" in reason for reason in result["reasons"])
    times = [transit["time"] for transit in result["transits"]]
    assert times == pytest.approx(np.add([210, 250, 290], delays), abs=1.5e-3)


def test_a_dip_beside_one_transit_is_no_candidate_and_a_sibling_masks_it(database, sky):
    sibling = replace(sky.planet, radius=0.04, t0=250.45, period=77.0, a=90)
    flux = sky.flux() * light_curve(sky.time, sibling, exposure=0.0204)
    result = judged(sky, flux, **ENOUGH)
    assert result["verdict"] == "inconclusive"
    assert "without the strongest transit" in failed(result)
    known = {"period": 77, "epoch": 250.45, "duration_hours": 6.6}
    assert judged(sky, flux, controls=0, siblings=[known])["verdict"] == "no moon"


def test_depths_that_differ_by_stray_light_make_no_candidate(database, sky):
    dilution = np.take([1.05, 1.0, 0.95], np.rint((sky.time - 210) / 40).astype(int))
    flux = sky.flux(radius=1e-6) + dilution * (sky.flux() - sky.flux(radius=1e-6))
    result = judged(sky, flux, **ENOUGH)
    assert result["verdict"] == "inconclusive"
    assert "free depths" in failed(result)


def test_controls_stop_once_ten_match_unless_a_limit_is_wanted(database, sky):
    result = judged(sky, sky.flux(), **ENOUGH)
    count = result["controls"]["count"]
    assert count < 99
    assert result["false_alarm_probability"] == 11 / (count + 1)


def test_a_moon_is_no_candidate_without_enough_controls(database, sky):
    result = judged(sky, sky.flux(moon=sky.moon), controls=5)
    assert result["verdict"] == "inconclusive"
    assert "99 controls or more" in result["reasons"][0]


def test_a_flare_and_short_gaps_change_nothing(database, sky):
    flux, since = sky.flux(), sky.time - 250.3
    flux += np.where(since > 0, 0.01 * np.exp(-np.abs(since) / 0.02), 0)
    flux[np.abs(sky.time - 289.7) < 0.04] = np.nan
    result = judged(sky, flux, controls=0)
    assert result["verdict"] == "no moon"
    assert result["instruments"][0]["dropped"] >= 3


def test_simulated_noise_stands_in_for_cutouts_that_lie_mostly_in_transit(database, sky):
    time = np.add.outer([210, 250, 290], np.arange(-0.2, 0.2, 0.005)).ravel()
    result = judged(sky, sky.flux(time, exposure=0.005), time, controls=4)
    assert result["planet"]["radius"] == pytest.approx(sky.planet.radius, rel=0.05)
    assert result["controls"]["simulated"]
    assert any("simulated noise stands in" in reason for reason in result["reasons"])


def test_each_instrument_has_its_own_level_exposure_and_darkening(database, sky):
    early, late = sky.time[sky.time < 270], np.arange(289, 291, 0.003)
    files = [
        sky.write(early, 4e4 * sky.flux(early)),
        sky.write(late, sky.flux(late, exposure=0.003, q1=0.02) - 1, name="infrared.txt"),
    ]
    result = vet(*files, **sky.ephemeris, controls=0).result
    assert result["verdict"] == "no moon"
    optical, infrared = (one["u1"] + one["u2"] for one in result["instruments"])
    assert optical - infrared == pytest.approx(0.4**0.5 - 0.02**0.5, abs=0.25)


def test_the_same_seed_gives_the_same_result(database, sky):
    first, second = (judged(sky, sky.flux(), controls=4) for _ in range(2))
    # The last digits of ln B vary between calls.
    for name in ("ln_bayes_factor", "ln_bayes_factor_error"):
        assert first.pop(name) == pytest.approx(second.pop(name), rel=1e-9)
    assert first == second


def test_a_short_chain_is_stored_and_says_that_it_has_not_converged(database, sky):
    path = sky.write(sky.time, sky.flux(moon=sky.moon))
    run = vet(path, **sky.ephemeris, controls=0, posterior=True, max_steps=500)
    assert not run.result["posterior"]["converged"]
    assert "Raise max_steps" in run.result["reasons"][-1]
    assert run.artifact("corner.png").startswith(b"\x89PNG")
    radii = np.load(io.BytesIO(run.artifact("posterior.npz")))["moon_radius"]
    assert np.median(radii) == pytest.approx(sky.moon.radius, rel=0.15)


def test_the_threshold_leaves_one_control_in_a_hundred_and_counts_the_target():
    controls = Controls(list(range(200)))
    assert controls.threshold == 198
    assert controls.false_alarm_probability(198.5) == 2 / 201
    assert Controls([0.0] * 200).threshold == 3
    assert Controls([0.0] * 98).threshold == np.inf


def test_the_limit_lies_where_nine_in_ten_are_recovered():
    radii = np.array([0.01, 0.02, 0.08])
    assert Recovery(radii, np.array([0.1, 0.8, 1.0])).limit == pytest.approx(0.04)
    assert Recovery(radii, np.array([0.1, 0.9, 0.7])).limit is None
