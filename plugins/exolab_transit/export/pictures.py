"""A plot and an animation of one simulated system."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from matplotlib.animation import PillowWriter
from matplotlib.patches import Circle

from exolab import Curves, FloatArray, InputError, Truth, plots, transit_number
from exolab_transit.model.bodies import PARAMETER_NAMES, Moon, Planet, from_parameters
from exolab_transit.model.flux import light_curve, sky_positions

_MOST_TRANSITS = 4
_FRAMES, _FRAMES_PER_SECOND = 60, 15
_HOURS, _PPM = 24, 1e6
_TIME_LABEL = "Hours from mid-transit"


@dataclass(frozen=True)
class Observed:
    """One curve, and the system that made it."""

    curve: Curves
    planet: Planet
    moon: Moon
    title: str

    @classmethod
    def of(cls, curve: Curves, truth: Truth, title: str) -> Self:
        """From a record of one curve, and the truth about it."""
        if missing := [name for name in PARAMETER_NAMES if name not in truth.parameters]:
            raise InputError(f"This simulator does not give {missing[0]}, which a picture needs.")
        row = np.nan_to_num([truth.parameters[name][0] for name in PARAMETER_NAMES])
        planet, moon = from_parameters(row)
        orbit = f"a moon of {moon.radius:.3g} stellar radii on a {moon.period:.3g}-day orbit"
        return cls(curve, planet, moon, f"{title}: {orbit if moon.radius else 'no moon'}")

    def shadows(self, time: FloatArray) -> tuple[FloatArray, FloatArray]:
        """In ppm: the change in flux due to the planet, and what the moon adds to that."""
        bodies = (replace(self.moon, radius=0.0), self.moon)
        alone, both = (light_curve(time, self.planet, m, self.curve.exposure) for m in bodies)
        return (alone - 1) * _PPM, (both - alone) * _PPM

    def middles(self) -> FloatArray:
        """The times of the first few mid-transits that the curve covers, in days."""
        orbits = transit_number(self.curve.time[0], self.planet.period, self.planet.t0)
        return np.asarray(self.planet.t0 + self.planet.period * np.unique(orbits)[:_MOST_TRANSITS])

    def span(self, middles: FloatArray) -> FloatArray:
        """Times from mid-transit that cover both bodies' passages, with a margin."""
        planet = self.planet
        widest = (1 + planet.radius + self.moon.radius + self.moon.a) / planet.a
        offsets = np.linspace(-1, 1, 2001) * min(widest, 1) * planet.period / 4
        dark = (light_curve(middles[:, None] + offsets, planet, self.moon) < 1).any(axis=0)
        begin, end = offsets[dark if dark.sum() > 1 else slice(None)][[0, -1]]
        margin = (end - begin) * 0.15 + self.curve.exposure
        return np.linspace(begin - margin, end + margin, 600)

    def samples(self, middle: float, offsets: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The times in the span, and their change in flux in ppm."""
        time, flux, _ = self.curve.observed()
        shown = (time >= middle + offsets[0]) & (time <= middle + offsets[-1])
        return time[shown], (flux[shown] - 1) * _PPM


def plot(system: Observed, path: Path) -> None:
    """The first transits, and below each what remains without the planet's own shadow."""
    middles = system.middles()
    offsets = system.span(middles)
    dots: dict[str, Any] = {"color": plots.GREY, "marker": ".", "markersize": 3, "linestyle": ""}
    with plots.figure(max(2.5 * len(middles) + 0.5, 6), 5) as figure:
        grid = figure.subplots(2, len(middles), sharex=True, sharey="row", squeeze=False)
        for number, (middle, (upper, lower)) in enumerate(zip(middles, grid.T, strict=True), 1):
            time, change = system.samples(middle, offsets)
            planet, moon = system.shadows(middle + offsets)
            upper.plot((time - middle) * _HOURS, change, label="samples", **dots)
            upper.plot(offsets * _HOURS, planet, color=plots.BLUE, label="planet")
            upper.plot(offsets * _HOURS, moon, color=plots.ORANGE, label="moon")
            upper.plot(offsets * _HOURS, planet + moon, color=plots.BLACK, lw=0.7, label="both")
            upper.set_title(f"Transit {number}")
            lower.plot((time - middle) * _HOURS, change - system.shadows(time)[0], **dots)
            lower.plot(offsets * _HOURS, moon, color=plots.ORANGE)
            lower.set_xlabel(_TIME_LABEL)
        grid[0, 0].set_ylabel("Change in flux (ppm)")
        grid[1, 0].set_ylabel("Without the planet (ppm)")
        figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
        figure.suptitle(system.title)
        figure.savefig(path, dpi=130)


def _draw_star(axes: Any, planet: Planet) -> None:
    x, y = np.meshgrid(*[np.linspace(-1, 1, 200)] * 2)
    depth = 1 - np.sqrt(np.maximum(1 - x**2 - y**2, 0))
    u1, u2 = planet.limb_darkening
    darkening = u1 * depth + u2 * depth**2
    image = axes.imshow(darkening, extent=(-1, 1, -1, 1), cmap="YlOrBr", vmin=-0.1, vmax=1.4)
    image.set_clip_path(Circle((0, 0), 1, transform=axes.transData))
    axes.set(xlim=(-2.6, 2.6), ylim=(-1.25, 1.25))
    axes.set_axis_off()


def animate(system: Observed, path: Path) -> None:
    """The first transit on the sky, above its light curve."""
    middle = system.middles()[:1]
    offsets = system.span(middle)
    positions = sky_positions(middle + offsets, system.planet, system.moon)
    change = np.sum(system.shadows(middle + offsets), axis=0)
    time, observed = system.samples(middle[0], offsets)
    with plots.figure(6, 5) as figure:
        sky, graph = figure.subplots(2, height_ratios=(3, 2))
        _draw_star(sky, system.planet)
        planet = sky.add_patch(Circle((0, 0), system.planet.radius, color=plots.BLUE, lw=0))
        # The outline keeps a moon visible that is smaller than a pixel.
        moon = sky.add_patch(Circle((0, 0), system.moon.radius, color=plots.BLACK, lw=1))
        moon.set_visible(system.moon.radius > 0)
        graph.plot((time - middle) * _HOURS, observed, ".", color=plots.GREY, markersize=3)
        (line,) = graph.plot(offsets * _HOURS, change, color=plots.BLACK)
        graph.set(xlabel=_TIME_LABEL, ylabel="Change in flux (ppm)")
        figure.suptitle(system.title, fontsize=9)
        figure.draw_without_rendering()
        figure.set_layout_engine(None)
        writer = PillowWriter(fps=_FRAMES_PER_SECOND)
        with writer.saving(figure, path, dpi=90):
            for step in np.linspace(0, len(offsets) - 1, _FRAMES).astype(int):
                planet.center, moon.center = positions[:2, step], positions[2:, step]
                line.set_data(offsets[: step + 1] * _HOURS, change[: step + 1])
                writer.grab_frame()
