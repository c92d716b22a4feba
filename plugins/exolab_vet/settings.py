"""Every threshold that decides a verdict."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The thresholds of vetting. Each run stores them as `result["settings"]`.

    They are no options: a verdict would mean little if they could be moved to suit one star.
    docs/method.md has the equations in which they stand.
    """

    sibling_mask: float = 1.0
    """Durations on each side of a sibling's mid-transit, which leaves room for timing shifts."""
    outlier_sigma: float = 5.0
    """The standard deviations from the running median at which a sample is left out."""
    trend_spans: tuple[float, float] = (1.5, 3.0)
    """The durations that a segment must span for its trend to get a slope, and a curvature."""
    knot_spacing: float = 3.0
    """In durations, of the splines that stand in for those polynomials."""
    depth_scatter: float = 0.005
    """The share by which stray light may change a transit's depth in the main instrument."""
    depth_scatter_elsewhere: float = 0.05
    """The same in any other instrument."""
    darkening_scatter: float = 0.3
    """How far another instrument's limb darkening may differ, as a share of its whole range."""
    farthest_delay: float = 2.5
    """In durations: how far from the ephemeris a transit is looked for."""
    usual_delay: float = 0.03
    """In durations: the scale of a heavy-tailed prior that keeps faint transits off the noise."""
    delay_scatter: float = 0.05
    """In durations: how far a transit may move, to first order, from where it was fitted."""
    worst_timing_error: float = 0.25
    """Of the duration for a mid-time, and of a depth for itself. A worse one is no measurement."""
    transit_delta_chi2: float = 50.0
    """The gain in χ² that makes a transiting planet, besides 2 for each free time."""
    fewest_baseline_windows: int = 8
    """With room for fewer beside the transits, the noise of the controls is simulated."""

    least_statistic: float = 3.0
    """No lower statistic makes a candidate, however quiet the controls."""
    candidate_probability: float = 0.01
    """The highest false-alarm probability of a candidate."""
    noise_probability: float = 0.05
    """A target whose false-alarm probability is above this looks like its controls."""
    moon_delta_chi2: int = 14
    """By which a moon must beat free times, less 1 for each beyond two: 2 for each parameter."""
    free_depth_scatter: float = 0.05
    """Much more would let the free depths stand for the planet, and the planet for the moon."""
    least_remaining_statistic: float = 1.0
    """Without the strongest transit."""
    kept_share: float = 1 / 3
    """The share of its gain in χ² that a moon must keep under other trends."""
    least_delta_chi2: float = 16.0
    """The gain that it must keep, less 1 for each free time beyond two."""
    inverted_share: float = 0.9
    """The most that the inverted residuals may reach of the target's statistic."""
    completeness: float = 0.9
    """The share of injected moons that must be recovered at the radius limit."""


SETTINGS = Settings()
