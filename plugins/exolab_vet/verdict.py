"""The tests that a moon must pass, and the verdict that follows from them."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from exolab import FloatArray
from exolab_search import MOON_PARAMETERS, DeltaBic, JointSearch, Visit
from exolab_vet.controls import FALSE_ALARMS, LEAST_EVIDENCE, Controls
from exolab_vet.free_times import FreeTimes
from exolab_vet.noise import splines
from exolab_vet.target import Target

CANDIDATE, INCONCLUSIVE, NO_MOON = VERDICTS = ("candidate", "inconclusive", "no moon")
UNREMARKABLE = 0.05
"""A target whose false-alarm probability is above this looks like its controls."""
EPHEMERIS_PARAMETERS = 2
KEPT_GAIN, LEAST_GAIN = 1 / 3, 16.0
"""The share of its gain in χ², and the gain, that a moon must keep under other trends."""
FREE_DEPTH = 0.05
"""Much more would let the free depths stand for the planet, and the planet for the moon."""
MOST_MIRRORED = 0.9


@dataclass(frozen=True)
class Outcome:
    test: str
    passed: bool
    reason: str


@dataclass(frozen=True)
class Examination:
    target: Target
    rival: FreeTimes

    @classmethod
    def of(cls, target: Target, seed: int) -> Self:
        rival = target.fit(target.windows, seed)
        if (refitted := target.with_noise_beside_a_moon(rival)) is not target:
            return cls(refitted, refitted.fit(refitted.windows, seed))
        return cls(target, rival)

    @cached_property
    def search(self) -> JointSearch:
        """Both models with one strict period."""
        rival = self.rival
        return JointSearch(rival.visits, rival.ephemeris, rival.prior, rival.seed)

    @cached_property
    def fit(self) -> DeltaBic:
        return self.search.delta_bic(sum(one.sample_count for one in self.target.instruments))

    @cached_property
    def chi2_planet(self) -> FloatArray:
        """Of each window."""
        return np.array([one.chi2(one.model(self.fit.planet_alone)) for one in self.rival.visits])

    @cached_property
    def chi2_moon(self) -> FloatArray:
        planet, moon = self.fit.planet, self.fit.moon
        return np.array([one.chi2(one.model(planet, moon)) for one in self.rival.visits])

    @property
    def lead(self) -> float:
        """In χ², of the best moon over the lone planet with free times."""
        return float(self.rival.chi2.sum() - self.chi2_moon.sum())

    def outcomes(self, controls: Controls) -> list[Outcome]:
        """The costly tests run only on a target that beats its controls."""
        first = self._against_controls(controls)
        if not first.passed:
            return [first]
        return [
            first,
            self._against_free_times(),
            self._with_free_depths(),
            self._without_strongest_transit(controls),
            self._with_other_trends(),
            self._against_bumps(),
        ]

    def verdict(self, controls: Controls, outcomes: list[Outcome]) -> str:
        statistic = self.rival.statistic
        if all(outcome.passed for outcome in outcomes):
            return CANDIDATE
        is_usual = controls.false_alarm_probability(statistic) > UNREMARKABLE
        is_faint = statistic <= LEAST_EVIDENCE
        return NO_MOON if is_faint or (is_usual and controls.matching(statistic)) else INCONCLUSIVE

    def _against_controls(self, controls: Controls) -> Outcome:
        statistic, count = self.rival.statistic, controls.statistics.size
        reason = (
            f"With every transit's time free, the evidence for a moon's dips is {statistic:.1f}."
        )
        if count:
            reason += (
                f" The planet alone, injected at other times, gave as much in "
                f"{controls.matching(statistic)} of {count} controls."
            )
        if statistic <= LEAST_EVIDENCE:
            reason += f" A candidate needs more than {LEAST_EVIDENCE:g}."
        elif np.isinf(controls.threshold) and not controls.matching(statistic):
            reason += f" It takes {round(1 / FALSE_ALARMS) - 1} controls or more to judge that."
        return Outcome("controls", statistic > controls.threshold, reason)

    def _against_free_times(self) -> Outcome:
        times = len({self.rival.windows[one.window].number for one in self.rival.timings})
        extra = MOON_PARAMETERS - max(times - EPHEMERIS_PARAMETERS, 0)
        # A free parameter gains 1 from noise; the moon's, being searched for, gain more.
        lead, needed = self.lead, extra + MOON_PARAMETERS
        return Outcome(
            "free transit times",
            lead > needed,
            f"The moon fits {'better' if lead > 0 else 'worse'} than a lone planet whose transits "
            f"come when they like, by {abs(lead):.0f} in χ². It "
            + (f"must lead by {needed}." if needed > 0 else f"may trail by {-needed}."),
        )

    def _with_free_depths(self) -> Outcome:
        depths = np.array([timing.depth for timing in self.rival.timings])
        scatter = max(FREE_DEPTH, float(depths.std() / depths.mean()))
        windows = [replace(window, depth_scatter=scatter) for window in self.rival.windows]
        statistic = replace(self.rival, windows=windows).statistic
        return Outcome(
            "free depths",
            statistic > LEAST_EVIDENCE,
            f"With every transit's depth free, as stray light and spots make it, the evidence is "
            f"{statistic:.1f}. It must stay above {LEAST_EVIDENCE:g}.",
        )

    def _without_strongest_transit(self, controls: Controls) -> Outcome:
        rival, test = self.rival, "without the strongest transit"
        gains: Counter[int] = Counter()
        for window, gain in zip(rival.windows, rival.chi2 - self.chi2_moon, strict=True):
            gains[window.number] += gain
        [(strongest, _)] = gains.most_common(1)
        if all(rival.windows[one.window].number == strongest for one in rival.timings):
            return Outcome(test, False, "One transit alone cannot tell a moon from a glitch.")
        pairs = zip(rival.windows, rival.aligned, strict=True)
        rest = rival.search_of([visit for window, visit in pairs if window.number != strongest])
        statistic, needed = rest.glance(), max(controls.bar(UNREMARKABLE), 1.0)
        time = rival.ephemeris.epoch + strongest * rival.ephemeris.period
        return Outcome(
            test,
            statistic > needed,
            f"Without the transit at {time:.2f}, the evidence is {statistic:.1f}. It must stay "
            f"above {needed:.1f}.",
        )

    def _with_other_trends(self) -> Outcome:
        rival, noises = self.rival, self.target.noises
        assert noises is not None
        plain = [
            replace(one, correlations=noises[one.instrument].shapes(one.stretch, slow=False)).visit(
                splines, rival.ephemeris.duration
            )
            for one in rival.windows
        ]
        other = replace(rival, plain=plain)
        fit = self.search.refitted(other.visits)
        # Timing shifts survive any trend, so only the gain over free times counts.
        gain = float(other.chi2.sum()) - fit.chi2_moon
        needed = max(KEPT_GAIN * self.lead, LEAST_GAIN - len(rival.shifts) + EPHEMERIS_PARAMETERS)
        return Outcome(
            "other trends",
            gain > needed,
            f"With splines for the trends, the moon's lead in χ² goes from {self.lead:.0f} to "
            f"{gain:.0f}. It must stay above {needed:.0f}.",
        )

    def _against_bumps(self) -> Outcome:
        rival = self.rival
        mirrored = [
            Visit(
                replace(one.samples, flux=2 * one.model(rival.planet) - one.samples.flux),
                one.whitening,
            )
            for one in rival.aligned
        ]
        statistic = rival.search_of(mirrored).glance()
        most = min(rival.statistic - LEAST_EVIDENCE, MOST_MIRRORED * rival.statistic)
        return Outcome(
            "dips, not bumps",
            statistic < most,
            f"With the residuals turned upside down, which spoils a moon but not spots or noise, "
            f"the evidence is {statistic:.1f}. It must fall below {most:.1f}.",
        )
