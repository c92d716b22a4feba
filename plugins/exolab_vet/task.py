"""The `vet` task."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pydantic
from threadpoolctl import threadpool_limits

import exolab
from exolab.units import held_in
from exolab_search import Prior
from exolab_transit import Planet, light_curve
from exolab_vet.figures import transits_figure
from exolab_vet.instruments import observe
from exolab_vet.matching import matched
from exolab_vet.options import Files, KnownPlanet
from exolab_vet.posterior import store_posterior
from exolab_vet.report import report
from exolab_vet.vetting import Effort, Vetting


class Vet:
    class Options(Files, KnownPlanet):
        target: str = pydantic.Field(default="", max_length=300)
        """What the report calls the target."""
        star_radius: Annotated[float | None, held_in("solRad")] = pydantic.Field(
            default=None, ge=0.005, le=200
        )
        """In solar radii. Unless given, that in a FITS header."""
        controls: int = pydantic.Field(default=200, ge=0, le=100_000)
        """A candidate takes 99 or more. 0 gives a first look."""
        injections: int = pydantic.Field(default=30, ge=0, le=10_000)
        """Moons of each size, for the radius limit. With 0 the controls may stop early."""
        prior: Prior = Prior()
        """The ranges that the fits search."""
        posterior: bool = False
        """Also sample the planet and the moon with emcee."""
        max_steps: int = pydantic.Field(default=20_000, ge=500)
        """After this many the sampling stops, converged or not."""

    # The matrices are small: threads only slow them, and would change how their sums round.
    @threadpool_limits.wrap(1, "blas")  # type: ignore[untyped-decorator]
    def __init__(self, options: Options) -> None:
        self.options = options
        self.observations = observe(options, options)
        self.target = matched(self.observations.instruments, options, options.prior)

    @staticmethod
    def example_options(folder: Path) -> dict[str, Any]:
        planet = Planet(radius=0.1, a=100, b=0.2, t0=0, period=100, q1=0.4, q2=0.3)
        time = np.add.outer([0, 100], np.arange(-1, 1, 0.02)).ravel()
        flux = np.random.default_rng(0).normal(light_curve(time, planet), 3e-4)
        np.savetxt(folder / "curve.txt", np.column_stack([time, flux]))
        ephemeris = {"period": 100, "epoch": 0, "duration_hours": 8.3}
        return {"files": [folder / "curve.txt"], **ephemeris, "controls": 2}

    @threadpool_limits.wrap(1, "blas")  # type: ignore[untyped-decorator]
    def run(self, *, seed: int, log: exolab.Logger) -> dict[str, Any]:
        options, observations = self.options, self.observations
        effort = Effort(
            controls=options.controls,
            injections=options.injections,
            seed=seed,
            progress=log.progress,
        )
        vetting = Vetting.of(self.target, options.star_radius or observations.star_radius, effort)
        result = vetting.result()
        result["time_zero"] = observations.time_zero
        for index, statistic in enumerate(vetting.controls.statistics.tolist()):
            log.metric("control", statistic, index, best="max")
        if options.posterior:
            search, progress = vetting.examination.search, partial(log.progress, "Posterior")
            result["posterior"] = store_posterior(
                search.posterior(options.max_steps, progress), log
            )
            if problems := result["posterior"]["problems"]:
                result["reasons"].append(" ".join(["The posterior has not converged.", *problems]))
        transits = transits_figure(vetting.examination)
        log.artifact("transits.png", transits)
        page = report(vetting, result, transits, options.target, options.files)
        log.artifact("report.html", page.encode())
        return result
