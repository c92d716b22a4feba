"""An experiment, and the runs that it describes."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exolab.config.allowance import MAX_SWEEP_RUNS, Allowance
from exolab.config.overrides import alternatives, apply_overrides
from exolab.config.spelling import lowered, respelled
from exolab.errors import InputError, suggestion

Grid = Mapping[str, Sequence[Any]]
Settings = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """An experiment file, with what it extends merged in. Its settings are not validated yet."""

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
        grid = {key: [value] for key, value in Allowance("The config").spend(overrides).items()}
        points = [point for _, point in self.expand(grid)]
        if any(point != points[0] for point in points[1:]):
            raise InputError(
                f"'{self.name}' holds a sweep of {len(points)} runs. Use `exolab sweep`, "
                "or give each swept key one value."
            )
        return points[0]

    def expand(self, *grids: Grid, repeats: int = 1) -> list[tuple[Experiment, Settings]]:
        """The settings of each run, with the experiment they are from. `grids` have the last word.

        All is counted before anything is built, with each run standing for `repeats`.
        """
        blocks, runs, size = [], 0, Allowance.of_a_sweep()
        for block in (block for grid in grids for block in self._blocks(lowered(grid), size)):
            _, settings, grid = block
            count = _combinations(grid.values(), repeats)
            if (runs := runs + count) > MAX_SWEEP_RUNS:
                raise InputError(
                    f"The sweep has {runs:,} runs or more; the limit is {MAX_SWEEP_RUNS:,}."
                )
            size.spend([settings, list(grid)], count)
            for values in grid.values():
                size.spend(values, count // len(values))
            blocks.append(block)
        return [
            (source, apply_overrides(settings, dict(zip(grid, values, strict=True))))
            for source, settings, grid in blocks
            for values in itertools.product(*grid.values())
        ]

    def _blocks(self, grid: Grid, size: Allowance) -> Iterator[tuple[Experiment, Settings, Grid]]:
        for part in self.parts:
            yield from part._blocks(grid, size)
        settings, given = dict(self.settings), dict(grid)
        names = given.pop("scale", [settings.get("scale")]) if self.scales else [None]
        if self.scales:
            settings.pop("scale", None)
        own_grids = self.grids or ([] if self.parts else [{}])
        for name in names if own_grids else ():
            scale = dict(self._scale(name))
            swept = as_grid(scale.pop("sweep", None) or {}, size)
            scaled = apply_overrides(settings, scale)
            for own in own_grids:
                yield self, scaled, {**own, **swept, **given}

    def _scale(self, name: Any) -> Settings:
        name = str(name) if str(name) in self.scales else respelled(str(name), self.scales)
        if self.scales and name not in self.scales:
            raise InputError(f"scale: '{name:.80}' is unknown. {suggestion(name, self.scales)}")
        return self.scales.get(name, {})


def _combinations(alternatives: Iterable[Sequence[Any]], count: int) -> int:
    """Counting stops once it is past the limit."""
    for values in alternatives:
        count *= len(values) if count <= MAX_SWEEP_RUNS else 1
    return count


def as_grid(spelled: Any, allowance: Allowance) -> Grid:
    """Alternatives from lists, ranges, arrays, single values, or text such as "0..4"."""
    if not isinstance(spelled, Mapping):
        raise InputError("A sweep maps keys to lists, such as `seed: [0, 1, 2]`.")
    grid: dict[str, Sequence[Any]] = {}
    for key, values in spelled.items():
        if isinstance(values, range):
            grid[key] = values[: MAX_SWEEP_RUNS + 1]
        elif isinstance(values, str):
            grid[key] = alternatives(key, values, allowance)
        else:
            grid[key] = as_list(allowance.spend(values))
        if not grid[key]:
            raise InputError(f"{key}: a sweep needs at least one value.")
    return lowered(grid)


def as_list(value: Any) -> list[Any]:
    """The items of a list, tuple or array, or else a list of the one value."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, list | tuple) else [value]
