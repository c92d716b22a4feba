"""The paper's Figure 2."""

from typing import Any

import numpy as np
import pydantic

import exolab
from exolab import plots

FIGURE = "transits.png"


class ExampleTransits:
    class Options(exolab.Options):
        examples: tuple[tuple[float, float], ...] = pydantic.Field(
            ((4.75, 100), (1, 400)), min_length=1
        )
        """For each panel, the moon's radius in Earth radii and the noise in ppm."""

    def __init__(self, options: Options) -> None:
        self._examples = options.examples
        self._simulators = [
            exolab.build("simulator", "paper-1", moon_radius=radius, noise=noise)
            for radius, noise in options.examples
        ]

    def run(self, *, seed: int, log: exolab.Logger) -> dict[str, Any]:
        contrasts = []
        with plots.figure(9, 3.3) as figure:
            panels = figure.subplots(1, len(self._examples), sharey=True, squeeze=False)[0]
            for axes, simulator, (radius, noise) in zip(
                panels, self._simulators, self._examples, strict=True
            ):
                curves, truth = exolab.Dataset(simulator, seed, "test", 2).take(range(2))
                first = curves.at(np.arange(2 * simulator.window.reach + 1))
                alone, with_moon = first.flux[np.argsort(truth.has_moon)]
                axes.plot(24 * first.time[0], alone, c=plots.BLUE, label="planet alone")
                axes.plot(24 * first.time[0], with_moon, c=plots.RED, label="with a moon")
                axes.set(title=f"{radius:g} Earth radii, {noise:g} ppm", xlabel="hours")
                contrasts.append(1e6 * float(np.abs(alone - with_moon).max()))
            panels[0].set_ylabel("flux")
            panels[0].legend(loc="lower left")
            log.artifact(FIGURE, plots.png(figure))
        return {"largest_difference_ppm": contrasts}
