"""What a plugin tells exolab about itself.

A plugin is a module named in the `exolab` entry-point group. It describes its parts by import
path, so that listing them imports none of their code.
"""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Literal, get_args

import pluggy

hookspec = pluggy.HookspecMarker("exolab")
hookimpl = pluggy.HookimplMarker("exolab")

Kind = Literal["simulator", "classifier", "loss", "baseline", "preprocessor", "regressor", "task"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Component:
    """A class that implements the interface `kind`, found at `target` ("module:Class").

    Configs choose it by `name`, which no other installed component of its kind may have.
    `summary` is its line in `exolab plugins list`. Its module is imported only when it is used.
    """

    kind: Kind
    name: str
    target: str
    summary: str = ""
    _: KW_ONLY
    requires: tuple[str, ...] = ()
    """Optional modules that it cannot run without."""
    extra: str = ""
    """The extra of the plugin's distribution that installs them."""


@dataclass(frozen=True)
class Command:
    """The subcommand `exolab NAME`: a typer function or app at `target` ("module:name").

    `summary` is its line in `exolab --help`. An `InputError` that it raises is shown as one
    message with the exit status 2, and any other `ExolabError` with 1.
    """

    name: str
    target: str
    summary: str = ""


@hookspec
def exolab_components() -> Iterable[Component]:
    """The plugin's simulators, classifiers, losses, baselines, preprocessors, regressors, tasks."""
    return ()


@hookspec
def exolab_commands() -> Iterable[Command]:
    """The plugin's subcommands."""
    return ()


@hookspec
def exolab_experiments() -> Iterable[Path]:
    """The plugin's YAML files. Each is an experiment named after its file."""
    return ()
