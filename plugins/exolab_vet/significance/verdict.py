"""The tests that a moon must pass, and the verdict that follows from them.

A test is a function from the target's fits and its controls to whether it passed, and why. To add
one, write it here and name it in `TESTS`. Its thresholds belong in `settings.py`.
"""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from exolab_vet.fit.trends import spline
from exolab_vet.settings import SETTINGS
from exolab_vet.significance.comparison import Comparison
from exolab_vet.significance.controls import Controls

CANDIDATE, INCONCLUSIVE, NO_MOON = VERDICTS = ("candidate", "inconclusive", "no moon")
EPHEMERIS_PARAMETERS = 2


class Outcome(NamedTuple):
    """One test's name and result, with a sentence that gives its figures."""

    test: str
    passed: bool
    reason: str


def against_controls(fits: Comparison, controls: Controls) -> tuple[bool, str]:
    """The star's own noise must rarely give as high a statistic."""
    statistic, count = fits.statistic, len(controls.statistics)
    reason = f"With every transit's time free, the evidence for a moon's dips is {statistic:.1f}."
    if count:
        reason += (
            f" The planet alone, injected at other times, gave as much in "
            f"{controls.matching(statistic)} of {count} controls."
        )
    if statistic <= SETTINGS.least_statistic:
        reason += f" A candidate needs more than {SETTINGS.least_statistic:g}."
    elif np.isinf(controls.threshold) and not controls.matching(statistic):
        needed = round(1 / SETTINGS.candidate_probability) - 1
        reason += f" It takes {needed} controls or more to judge that."
    return statistic > controls.threshold, reason


def against_free_times(fits: Comparison, _: Controls) -> tuple[bool, str]:
    """A moon must explain the transit times too, or something else moves the planet.

    A free parameter gains 1 in χ² from noise, and the moon's, being searched for, gain about 2.
    """
    times = len({fits.free_times.windows[index].number for index in fits.free_times.timings})
    gain, needed = fits.delta_chi2, SETTINGS.moon_delta_chi2 - max(times - EPHEMERIS_PARAMETERS, 0)
    return gain > needed, (
        f"The moon fits {'better' if gain > 0 else 'worse'} than a lone planet whose transits "
        f"come when they like, by {abs(gain):.0f} in χ². It "
        + (f"must lead by {needed}." if needed > 0 else f"may trail by {-needed}.")
    )


def with_free_depths(fits: Comparison, _: Controls) -> tuple[bool, str]:
    """A close moon deepens some transits more than others, and so do stray light and spots."""
    depths = np.array([timing.depth for timing in fits.free_times.timings.values()])
    scatter = max(SETTINGS.free_depth_scatter, float(depths.std() / depths.mean()))
    windows = [replace(window, depth_scatter=scatter) for window in fits.free_times.windows]
    statistic = fits.statistic_of(replace(fits.free_times, windows=windows).search)
    return statistic > SETTINGS.least_statistic, (
        f"With every transit's depth free, as stray light and spots make it, the evidence is "
        f"{statistic:.1f}. It must stay above {SETTINGS.least_statistic:g}."
    )


def without_strongest_transit(fits: Comparison, controls: Controls) -> tuple[bool, str]:
    """A moon is there at every transit, and a glitch at one."""
    free, gains = fits.free_times, Counter[int]()
    for window, gain in zip(free.windows, free.chi2 - fits.chi2_moon, strict=True):
        gains[window.number] += gain
    [(strongest, _)] = gains.most_common(1)
    if all(free.windows[index].number == strongest for index in free.timings):
        return False, "One transit alone cannot tell a moon from a glitch."
    others = [visit for visit in free.aligned if visit.number != strongest]
    statistic = fits.statistic_of(free.search.on(others))
    usual = controls.threshold_at(SETTINGS.noise_probability)
    needed = max(usual, SETTINGS.least_remaining_statistic)
    return statistic > needed, (
        f"Without the transit at {free.ephemeris.midtime(strongest):.2f}, the evidence is "
        f"{statistic:.1f}. It must stay above {needed:.1f}."
    )


def with_other_trends(fits: Comparison, _: Controls) -> tuple[bool, str]:
    """Splines take the place of the polynomials and of the slow oscillator."""
    noises = [replace(noise, slow_sigma=0.0) for noise in fits.target.noises]
    splined = replace(fits.target, noises=noises).windows(spline)
    pairs = zip(fits.free_times.windows, splined, strict=True)
    other = replace(fits.free_times, windows=[replace(a, whitening=b.whitening) for a, b in pairs])
    # Timing shifts survive any trend, so only the gain over free times counts.
    gain = float(other.chi2.sum()) - fits.strict.refitted(other.visits).chi2_moon
    least = SETTINGS.least_delta_chi2 - len(other.delays) + EPHEMERIS_PARAMETERS
    needed = max(SETTINGS.kept_share * fits.delta_chi2, least)
    return gain > needed, (
        f"With splines for the trends, the moon's lead in χ² goes from {fits.delta_chi2:.0f} to "
        f"{gain:.0f}. It must stay above {needed:.0f}."
    )


def against_inverted_residuals(fits: Comparison, _: Controls) -> tuple[bool, str]:
    """A moon only takes light away, while spots and noise go both ways."""
    own, statistic = (
        fits.statistic,
        float(fits.bank.statistics(-fits.free_times.residuals[None])[0]),
    )
    most = min(own - SETTINGS.least_statistic, SETTINGS.inverted_share * own)
    return statistic < most, (
        f"With the residuals turned upside down, which spoils a moon but not spots or noise, "
        f"the evidence is {statistic:.1f}. It must fall below {most:.1f}."
    )


TESTS = {
    "free transit times": against_free_times,
    "free depths": with_free_depths,
    "without the strongest transit": without_strongest_transit,
    "other trends": with_other_trends,
    "dips, not bumps": against_inverted_residuals,
}
"""These are costly, and run only on a target that beats its controls."""


def judge(fits: Comparison, controls: Controls) -> tuple[str, list[Outcome]]:
    """One of `VERDICTS`, and the outcome of each test that was run.

    A candidate passes all. A target whose statistic is faint, or usual among its controls, has no
    moon that these data show. Anything else is inconclusive.
    """
    outcomes = [Outcome("controls", *against_controls(fits, controls))]
    if outcomes[0].passed:
        outcomes += [Outcome(name, *test(fits, controls)) for name, test in TESTS.items()]
    if all(outcome.passed for outcome in outcomes):
        return CANDIDATE, outcomes
    is_usual = controls.false_alarm_probability(fits.statistic) > SETTINGS.noise_probability
    is_noise = is_usual and controls.matching(fits.statistic)
    is_faint = fits.statistic <= SETTINGS.least_statistic
    return NO_MOON if is_faint or is_noise else INCONCLUSIVE, outcomes
