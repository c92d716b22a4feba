"""One target, from its first fit to its verdict."""

import math

from exolab_vet.fit.target import Target
from exolab_vet.significance.comparison import Comparison
from exolab_vet.significance.controls import Controls, Progress
from exolab_vet.significance.injection import Injector
from exolab_vet.significance.radius_limit import Recovery
from exolab_vet.significance.verdict import INCONCLUSIVE, NO_MOON, judge


class Vetting:
    """The target's fits, its controls, its verdict and, where that is `no moon`, its radius limit.

    `controls` and `injections` are counts, the latter for each radius. `star_radius` is in solar
    radii.
    """

    def __init__(
        self,
        target: Target,
        controls: int,
        injections: int,
        star_radius: float | None,
        seed: int,
        progress: Progress,
    ) -> None:
        self.star_radius = star_radius
        self.fits = Comparison(target, seed, is_thorough=controls > 0)
        self.injector = Injector(self.fits, star_radius)
        # A radius limit needs the tail of the controls, and so all of them.
        stop_at = math.inf if injections else self.fits.statistic
        self.controls = Controls.run(self.injector, controls, progress, stop_at)
        self.verdict, self.outcomes = judge(self.fits, self.controls)
        self.recovery = None
        threshold = self.controls.threshold
        if self.verdict == NO_MOON and injections and math.isfinite(threshold):
            self.recovery = Recovery.run(self.injector, injections, progress, threshold)
            self.verdict = NO_MOON if self.recovery.limit else INCONCLUSIVE
