"""An experiment, and the runs that it describes."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exolab.config.overrides import MAX_SWEEP_RUNS, alternatives, apply_overrides
from exolab.config.spelling import lowered, respelled
from exolab.errors import InputError, suggestion

Grid = Mapping[str, Sequence[Any]]
Settings = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Experiment:
    name: str
    path: Path
    text: str
    description: str
    tags: list[str]
    settings: Settings
    grids: list[Grid]
    """Its own sweep is the union of these grids and of the sweeps of `parts`."""
    parts: list[Experiment]
    scales: dict[str, Settings]
    """Named sets of overrides, of which the key `scale` picks one. Each may hold a `sweep`."""

    def configure(self, overrides: Mapping[str, Any]) -> Settings:
        """The settings of a single run."""
        points = [point for _, point in self.expand({k: [v] for k, v in overrides.items()})]
        if any(point != points[0] for point in points[1:]):
            raise InputError(
                f"'{self.name}' holds a sweep of {len(points)} runs. Use `exolab sweep`, "
                "or give each swept key one value."
            )
        return points[0]

    def expand(self, grid: Grid) -> list[tuple[Experiment, Settings]]:
        """The settings of each run, with the experiment they are from. `grid` has the last word."""
        blocks = list(self._blocks(grid))
        size = sum(math.prod(map(len, one.values())) for _, _, one in blocks)
        if size > MAX_SWEEP_RUNS:
            raise InputError(f"The sweep has {size:,} runs; the limit is {MAX_SWEEP_RUNS:,}.")
        return [
            (source, apply_overrides(settings, dict(zip(one, values, strict=True))))
            for source, settings, one in blocks
            for values in itertools.product(*one.values())
        ]

    def _blocks(self, grid: Grid) -> Iterator[tuple[Experiment, Settings, Grid]]:
        for part in self.parts:
            yield from part._blocks(grid)
        settings, given = dict(self.settings), lowered(grid)
        names = given.pop("scale", [settings.get("scale")]) if self.scales else [None]
        if self.scales:
            settings.pop("scale", None)
        for name, own in itertools.product(names, self.grids or ([] if self.parts else [{}])):
            scale = dict(self._scale(name))
            scaled_grid = {**own, **as_grid(scale.pop("sweep", None) or {}), **given}
            yield self, apply_overrides(settings, scale), scaled_grid

    def _scale(self, name: Any) -> Settings:
        name = respelled(str(name), self.scales)
        if self.scales and name not in self.scales:
            raise InputError(f"scale: '{name}' is unknown. {suggestion(name, self.scales)}")
        return self.scales.get(name, {})


def as_grid(spelled: Any) -> Grid:
    """Lists of alternatives from lists, ranges, single values, or text such as "0..4"."""
    if not isinstance(spelled, Mapping):
        raise InputError("A sweep maps keys to lists, such as `seed: [0, 1, 2]`.")
    grid = {
        key: alternatives(key, values) if isinstance(values, str) else as_list(values)
        for key, values in lowered(spelled).items()
    }
    if empty := [key for key, values in grid.items() if not values]:
        raise InputError(f"{empty[0]}: a sweep needs at least one value.")
    return grid


def as_list(value: Any) -> list[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, list | tuple | range) else [value]
