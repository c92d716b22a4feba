"""Which modules a component draws on, found by reading their imports and executing none."""

import ast
import functools
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from exolab.registry import registry

# These parts of the core start, store and show runs, and compute nothing of a result.
_BOOKKEEPING = re.compile(
    r"exolab($|\.(arguments|atomic|browsing|cli|config|console|database|errors|hooks|interfaces|"
    r"locations|locks|pages|plots|progress|recording|records|redaction|registry|running|"
    r"scheduling)\b)"
)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_IMPORT_BY_NAME = re.compile(r"""import_module\(\s*["']([\w.]+)["']""")


@dataclass
class _Module:
    digest: str
    imports: set[str]
    modified: int
    loaded_as: ModuleSpec | None


class ImportGraph:
    """A module that this process has loaded is read again only once it is reloaded."""

    def __init__(self) -> None:
        self._modules: dict[str, _Module] = {}
        self._spec = functools.cache(self._find_spec)
        self._home = functools.cache(self._find_home)
        self._stub = functools.cache(self._read_stub)
        self._plugin_packages = functools.cache(_plugin_packages)

    def digests(self, names: Iterable[str]) -> dict[str, str]:
        """A hash for the modules that define `names`, and for all that those import in turn.

        Libraries are left out: only plugins and code that is being worked on count.
        """
        waiting, reached = {home for name in names if (home := self._home(name))}, set()
        while waiting:
            reached |= waiting
            waiting = {one for name in waiting for one in self._module(name).imports} - reached
        # A package's __init__ runs too, but what it imports for others is of no use to these.
        packages = {name[:end] for name in reached for end in _dots(name)}
        return {
            name: digest
            for name in sorted(reached | packages)
            if not _BOOKKEEPING.match(name) and (digest := self._module(name).digest)
        }

    def note_loaded(self) -> None:
        """Take the modules that a task has imported on its way to be those that were read."""
        for name, module in self._modules.items():
            module.loaded_as = module.loaded_as or _loaded_as(name)

    def _module(self, name: str) -> _Module:
        known, loaded_as = self._modules.get(name), _loaded_as(name)
        if known and known.loaded_as is loaded_as and loaded_as:
            return known
        spec = self._spec(name)
        if not (spec and spec.origin and Path(spec.origin).is_file()):
            return _Module("", set(), 0, loaded_as)
        file = Path(spec.origin)
        modified = file.stat().st_mtime_ns
        if known and known.modified != modified:  # and may import a file that is new
            self._spec.cache_clear()
            self._home.cache_clear()
        if not known or known.modified != modified:
            known = _Module(*self._read(file, spec.parent or ""), modified, loaded_as)
        known.loaded_as = loaded_as
        self._modules[name] = known
        return known

    def _read(self, file: Path, package: str) -> tuple[str, set[str]]:
        content = file.read_bytes()
        text = content.decode(errors="replace")
        used = _IMPORT_BY_NAME.findall(text)
        for alias, target in _imports(content, package):
            used.append(target.removesuffix(".*"))
            if alias == "*":
                used += self._stub(used[-1]).values()
            elif self._stub(target):
                used += [f"{target}.{one}" for one in re.findall(rf"{alias}\.(\w+)", text)]
        homes = {home for one in used if (home := self._home(one))}
        return hashlib.sha256(content).hexdigest()[:8], homes

    def _find_home(self, name: str) -> str | None:
        """The module that a dotted name is, or lies in."""
        package, _, last = name.rpartition(".")
        if self._spec(name):
            return None if _BOOKKEEPING.match(name) else name
        if not package:
            return None
        source = self._stub(package).get(last, name)
        return self._home(package if source == name else source)

    def _read_stub(self, name: str) -> dict[str, str]:
        """Where each name comes from that a package imports only on first use."""
        spec = self._spec(name)
        if not (spec and spec.origin and spec.submodule_search_locations):
            return {}
        stub = Path(spec.origin).with_suffix(".pyi")
        return dict(_imports(stub.read_bytes(), name)) if stub.is_file() else {}

    def _find_spec(self, name: str) -> ModuleSpec | None:
        package, _, last = name.rpartition(".")
        if not package:
            return _own_top_level(name, self._plugin_packages())
        parent = self._spec(package)
        if not (parent and parent.submodule_search_locations):
            return None
        # By its last part alone, since the finder wants the parent of a namespace imported.
        found = PathFinder.find_spec(last, list(parent.submodule_search_locations))
        if found:
            found.name = name
            if found.origin is None:
                folders = (Path(one, last) for one in parent.submodule_search_locations)
                found.submodule_search_locations = list(map(str, folders))
        return found


def _loaded_as(name: str) -> ModuleSpec | None:
    """Each import or reload of a module makes a new one."""
    return getattr(sys.modules.get(name), "__spec__", None)


def _dots(name: str) -> list[int]:
    return [match.start() for match in re.finditer(r"\.", name)]


def _imports(source: bytes, package: str) -> Iterator[tuple[str, str]]:
    """(local name, dotted name) for each import, those inside functions too."""
    try:
        statements: list[ast.AST] = [ast.parse(source)]
    except SyntaxError, ValueError:  # a compiled module, or a file that is being edited
        return
    for node in statements:
        if isinstance(node, ast.Import):
            yield from ((one.asname or one.name, one.name) for one in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [package.rsplit(".", node.level - 1)[0]] if node.level else []
            for one in node.names:
                yield one.asname or one.name, ".".join(filter(None, [*base, node.module, one.name]))
        else:
            statements += [inner for block in _BLOCKS for inner in getattr(node, block, ())]


def _own_top_level(name: str, plugin_packages: set[str]) -> ModuleSpec | None:
    """None for the standard library, and for an installed library that offers no plugin."""
    try:
        spec = None if name in sys.stdlib_module_names else find_spec(name)
    except ValueError, ImportError:
        return None
    if spec is None or name in plugin_packages:
        return spec
    folder = Path(next(iter(spec.submodule_search_locations or [spec.origin or ""]))).parent
    if {"site-packages", "dist-packages"} & set(folder.parts):
        return None
    return None if any(folder.glob(f"{name}-*.dist-info")) else spec


def _plugin_packages() -> set[str]:
    """The top-level names of all that the plugins' distributions installed."""
    plugins = registry().plugins
    modules = [plugin.module for plugin in plugins]
    modules += [component.target for plugin in plugins for component in plugin.components]
    for name in {plugin.distribution for plugin in plugins}:
        for installed in distributions(name=name):
            modules += (installed.read_text("RECORD") or "").splitlines()
    return {re.split(r"[./:,]", module, maxsplit=1)[0] for module in modules}
