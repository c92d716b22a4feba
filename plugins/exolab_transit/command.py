"""`exolab simulate`."""

from collections.abc import Collection, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import exolab
from exolab import Dataset, InputError
from exolab.console import JsonFlag, flatten, print_json, print_table, results_only
from exolab_transit.export.files import WRITERS

_PLOT_SUFFIXES = (".png", ".pdf", ".svg")
_MOST_CURVES = 10**9
_SEEDS = range(2**32)
_CURVES_SEARCHED = 16


def _file(flag: str, metavar: str, purpose: str, *aliases: str) -> Any:
    return typer.Option(flag, *aliases, metavar=metavar, help=purpose)


def simulate(
    simulator: Annotated[str, typer.Argument(help="A name from `exolab plugins list`.")],
    overrides: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...")] = None,
    output: Annotated[Path | None, _file("--output", "FILE", "Write NPZ or CSV.", "-o")] = None,
    count: Annotated[
        int,
        typer.Option("--count", "-n", min=1, max=_MOST_CURVES, help="How many curves to write."),
    ] = 10,
    seed: Annotated[int, typer.Option(help="The same as seed=N.")] = 0,
    split: Annotated[
        Literal["test", "validation", "training"],
        typer.Option(help="Take the curves that a run with this seed has in this set."),
    ] = "test",
    windowed: Annotated[
        bool, typer.Option("--windowed", help="Write only the samples near the transits.")
    ] = False,
    plot: Annotated[Path | None, _file("--plot", "FILE", "Plot a curve: PNG, PDF or SVG.")] = None,
    gif: Annotated[Path | None, _file("--gif", "FILE.gif", "Animate its first transit.")] = None,
    curve: Annotated[
        int | None,
        typer.Option(
            min=0, max=_MOST_CURVES, help="The curve to draw, if not the first with a moon."
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write simulated light curves with their true parameters, or draw one.

    For example: exolab simulate physical noise=100 'moon_radius=[1,3]' -n 1000 -o curves.npz
    """
    if not (output or plot or gif):
        raise InputError("Say what to make: --output FILE.npz, --plot FILE.png or --gif FILE.gif.")
    if curve is not None and not (plot or gif):
        raise InputError("--curve chooses the curve to draw, so it needs --plot or --gif.")
    _require_suffix("--output", output, WRITERS)
    _require_suffix("--plot", plot, _PLOT_SUFFIXES)
    _require_suffix("--gif", gif, (".gif",))
    choice, seed = _choose([simulator, *(overrides or [])], seed)
    report: dict[str, Any] = {"simulator": choice.dump(), "seed": seed, "split": split}
    files = {"output": output, "plot": plot, "gif": gif}
    with results_only(), ExitStack() as stack:
        drafts = {k: stack.enter_context(exolab.replacing(v)) for k, v in files.items() if v}
        dataset = Dataset(choice.build(), seed, split, count, windowed)
        if plot or gif:
            report |= _draw(dataset, choice.name, curve, drafts)
        if output:
            WRITERS[output.suffix.lower()](dataset, drafts["output"])
            report |= {"curves": count, "samples": dataset.length, "windowed": windowed}
            report["exposure"] = dataset.take(range(1))[0].exposure
    report |= {key: str(path) for key, path in files.items() if path}
    if as_json:
        print_json(report)
    else:
        print_table(("", ""), flatten(report))


def _require_suffix(flag: str, path: Path | None, suffixes: Collection[str]) -> None:
    if path and path.suffix.lower() not in suffixes:
        raise InputError(f"{flag} takes a name that ends in {' or '.join(suffixes)}, not '{path}'.")


def _choose(words: list[str], seed: int) -> tuple[exolab.Choice[exolab.Simulator], int]:
    """The simulator and the seed. Keys may also be spelled as for `exolab run`."""
    named = [f"simulator={words[0]}", *words[1:]] if "=" not in words[0] else words
    options = exolab.parse_overrides(named)
    seed = options.pop("seed", seed)
    if type(seed) is not int or seed not in _SEEDS:
        raise InputError(f"seed: should be a whole number from 0 to {_SEEDS[-1]}, not {seed!r:.80}")
    group = options.pop("simulator", None)
    group = group if isinstance(group, Mapping) else {"name": group}
    if not group.get("name"):
        raise InputError("Name a simulator first, as in: exolab simulate paper-1 -o curves.npz")
    return exolab.Choice.parse("simulator", {**options, **group}), seed


def _draw(
    dataset: Dataset, name: str, number: int | None, drafts: Mapping[str, Path]
) -> dict[str, Any]:
    from exolab_transit.export import pictures

    if number is None:
        _, labels = replace(dataset, size=_CURVES_SEARCHED).take(range(_CURVES_SEARCHED))
        number = int(labels.has_moon.argmax())
    curve, truth = replace(dataset, size=number + 1, windowed=False).take(range(number, number + 1))
    system = pictures.Observed.of(curve, truth, f"{name}, curve {number}")
    for key, draw in (("plot", pictures.plot), ("gif", pictures.animate)):
        if key in drafts:
            draw(system, drafts[key])
    parameters = {key: float(values[0]) for key, values in truth.parameters.items()}
    return {"drawn": {"curve": number, "has_moon": bool(truth.has_moon[0]), **parameters}}
