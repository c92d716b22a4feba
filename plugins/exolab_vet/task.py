"""The `vet` task."""

import io
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

import exolab
from exolab import plots
from exolab.units import held_in
from exolab_search import Prior
from exolab_transit import Planet, light_curve
from exolab_vet.fit.detection import detect_planet
from exolab_vet.io.instruments import read_instruments
from exolab_vet.io.options import Files, KnownPlanet
from exolab_vet.report.figures import transits_figure
from exolab_vet.report.page import page_of
from exolab_vet.report.result import result_of
from exolab_vet.significance.vetting import Vetting


class Vet:
    """Search one star's light curves for a moon of one planet, and give a verdict.

    Building it reads the files and fits the planet, so that a file without its transit is refused
    before any run is stored. The run goes on from that fit.
    """

    class Options(Files, KnownPlanet):
        target: str = Field(default="", max_length=300)
        """What the report calls the target."""
        star_radius: Annotated[float, Field(ge=0.005, le=200), held_in("solRad")] | None = None
        """In solar radii. Unless given, that in a FITS header."""
        controls: int = Field(default=1000, ge=0, le=100_000)
        """A candidate takes 99 or more. 0 gives a first look."""
        injections: int = Field(default=30, ge=0, le=10_000)
        """Moons of each size, for the radius limit. With 0 the controls may stop early."""
        prior: Prior = Prior()
        """The ranges that the fits search."""
        posterior: bool = False
        """Also sample the planet and the moon with emcee."""
        max_steps: int = Field(default=20_000, ge=500)
        """After this many the sampling stops, converged or not."""

    # The matrices are small: threads only slow them, and would change how their sums round.
    @threadpool_limits.wrap(1, "blas")  # type: ignore[untyped-decorator]
    def __init__(self, options: Options) -> None:
        self.options = options
        self.target = detect_planet(read_instruments(options, options), options, options.prior)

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
        options, target = self.options, self.target
        radius = options.star_radius or target.instruments[0].star.radius
        vetting = Vetting(target, options.controls, options.injections, radius, seed, log.progress)
        result = result_of(vetting)
        for index, statistic in enumerate(vetting.controls.statistics):
            log.metric("control", statistic, index, best="max")
        if options.posterior:
            progress, samples = partial(log.progress, "Posterior"), io.BytesIO()
            found = vetting.fits.strict.posterior(options.max_steps, progress)
            np.savez_compressed(samples, **found.columns)
            log.artifact("posterior.npz", samples.getvalue())
            log.artifact("corner.png", plots.png(found.figure()))
            result["posterior"] = found.summary()
            if problems := found.convergence.problems:
                result["reasons"].append(" ".join(["The posterior has not converged.", *problems]))
        transits = transits_figure(vetting.fits)
        log.artifact("transits.png", transits)
        page = page_of(vetting, result, transits, options.target, options.files)
        log.artifact("report.html", page.encode())
        return result
