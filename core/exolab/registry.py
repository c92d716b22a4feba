"""Finding the installed plugins, and their parts by name."""

import functools
import pkgutil
import shlex
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pluggy

from exolab import hooks
from exolab.errors import InputError, suggestion
from exolab.hooks import KINDS, Command, Component


@dataclass
class Plugin:
    name: str
    distribution: str
    version: str
    module: str
    error: str | None = None
    components: list[Component] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    experiments: list[Path] = field(default_factory=list)


def _load(entry: EntryPoint) -> Plugin:
    distribution, version = _identity(entry)
    plugin = Plugin(entry.name, distribution, version, entry.module)
    # A manager for each plugin, so that a hook that raises is charged to its own plugin.
    manager = pluggy.PluginManager("exolab")
    manager.add_hookspecs(hooks)
    try:
        manager.register(entry.load(), entry.name)
        manager.check_pending()
        components = _collect(manager.hook.exolab_components, Component)
        commands = _collect(manager.hook.exolab_commands, Command)
        experiments = _collect(manager.hook.exolab_experiments, Path)
        for component in components:
            if component.kind not in KINDS:
                raise TypeError(
                    f"'{component.kind}' is no kind of component. "
                    + suggestion(component.kind, KINDS)
                )
    except (Exception, SystemExit) as error:
        plugin.error = f"{type(error).__name__}: {error}"
    else:
        plugin.components, plugin.commands, plugin.experiments = components, commands, experiments
    return plugin


def _identity(entry: EntryPoint) -> tuple[str, str]:
    assert entry.dist is not None
    metadata = entry.dist.metadata
    return metadata["Name"], metadata["Version"]


def _collect(hook: pluggy.HookCaller, expected: type) -> list[Any]:
    parts = [part for answer in hook() for part in answer]
    for part in parts:
        if not isinstance(part, expected):
            raise TypeError(f"{hook.name} gave {part!r}, which is no {expected.__name__}")
    return parts


class Registry:
    """The parts of all plugins. Commands and experiments are looked up as kinds of their own."""

    def __init__(self, plugins: list[Plugin]) -> None:
        self.plugins = plugins
        self._parts: dict[tuple[str, str], list[tuple[Plugin, Any]]] = defaultdict(list)
        for plugin in plugins:
            for component in plugin.components:
                self._parts[component.kind, component.name].append((plugin, component))
            for command in plugin.commands:
                self._parts["command", command.name].append((plugin, command))
            for path in plugin.experiments:
                self._parts["experiment", path.stem].append((plugin, path))

    def names(self, kind: str) -> list[str]:
        return sorted(name for part_kind, name in self._parts if part_kind == kind)

    def find(self, kind: str, name: str) -> tuple[Plugin, Any]:
        """The one plugin that offers this part, and the part as it registered it."""
        offers = self._parts.get((kind, name))
        if not offers:
            lines = [f"There is no {kind} named '{name}'. {suggestion(name, self.names(kind))}"]
            raise InputError("\n".join(lines + self.failures()))
        if len(offers) > 1:
            raise InputError(self._conflict(kind, name))
        return offers[0]

    def load(self, kind: str, name: str) -> Any:
        """Import the class of a component, or the function of a command."""
        plugin, part = self.find(kind, name)
        if isinstance(part, Component) and (advice := install_advice(plugin, part)):
            raise InputError(f"The {kind} '{name}' {advice}")
        try:
            return pkgutil.resolve_name(part.target)
        except Exception as error:
            raise InputError(
                f"The {kind} '{name}' of plugin '{plugin.name}' cannot be imported: "
                f"{type(error).__name__}: {error}"
            ) from error

    def failures(self) -> list[str]:
        return [f"Plugin '{p.name}' failed to load: {p.error}" for p in self.plugins if p.error]

    def conflicts(self) -> list[str]:
        return [self._conflict(*key) for key, offers in self._parts.items() if len(offers) > 1]

    def _conflict(self, kind: str, name: str) -> str:
        rivals = " and ".join(f"'{p.name}' ({p.distribution})" for p, _ in self._parts[kind, name])
        return f"The {kind} '{name}' is offered by plugins {rivals}. Rename or uninstall one."


def install_advice(plugin: Plugin, component: Component) -> str | None:
    """How to get the modules that a component lacks, if it lacks any."""
    missing = [module for module in component.requires if find_spec(module) is None]
    if not missing:
        return None
    needs = f"needs {' and '.join(missing)}"
    if not component.extra:
        return f"{needs}, which is not installed."
    return f"{needs}: {install_command(plugin.distribution, component.extra)}"


def install_command(distribution: str, extra: str) -> str:
    """With this very Python, whose pip has the distribution and so fetches only the extra."""
    return f'{shlex.quote(sys.executable)} -m pip install "{distribution}[{extra}]"'


@functools.cache
def registry() -> Registry:
    entries = sorted(entry_points(group="exolab"), key=lambda entry: entry.name)
    return Registry([_load(entry) for entry in entries])
