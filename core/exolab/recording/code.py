"""The code that a run's components use: recording it, and noticing that it has changed."""

import functools
import hashlib
import sys
from pathlib import Path

from exolab.config.plan import Plan
from exolab.database.connection import Document
from exolab.recording.imports import ImportGraph
from exolab.records.store.code import code_stages, module_digests, modules_text
from exolab.registry import registry

_LOADED = ImportGraph()
"""The code as this process has it, whatever has happened to the files since."""


def code_fields(plan: Plan) -> Document:
    """The fields of a run that this process executes."""
    modules = [__name__, *(choice.component.__module__ for choice in plan.choices)]
    packages = sorted({module.partition(".")[0] for module in modules})
    return {
        "code": {package: _loaded_package_digest(package) for package in packages},
        "modules": modules_text(_LOADED.digests(_targets(plan))),
    }


def note_loaded_code() -> None:
    """Call after a task, so that a later edit of what it imported is not taken as loaded."""
    _LOADED.note_loaded()


class CurrentCode:
    """The files as they are now, which is how a new worker loads them."""

    def __init__(self) -> None:
        self._digests = functools.cache(ImportGraph().digests)
        self._package_digest = functools.cache(_package_digest)

    def changed_since(self, run: Document, plan: Plan) -> set[str]:
        """The modules or packages, of those that `plan` uses, that the run had in another form."""
        now = self._digests(_targets(plan))
        changed: set[str] = set()
        for stage in code_stages(run):
            if "modules" in stage:
                changed |= {name for name, _ in module_digests(stage).items() ^ now.items()}
                continue
            # Such a run has hashes only of the whole packages in which its components lie.
            then = stage.get("code", {})
            for package in {module.partition(".")[0] for module in now}:
                if package not in then:
                    changed.add(f"perhaps {package}")
                elif then[package] != self._package_digest(package):
                    changed.add(package)
        return changed


def _targets(plan: Plan) -> tuple[str, ...]:
    components = (registry().find(choice.kind, choice.name)[1] for choice in plan.choices)
    return tuple(component.target.replace(":", ".") for component in components)


def _package_digest(package: str) -> str:
    """Changes with any edit of the package, which its version does not."""
    module = sys.modules.get(package)
    folders = getattr(module, "__path__", ())
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*.py"))
    paths = paths or [Path(getattr(module, "__file__", None) or "")]
    sources = (path.read_bytes() for path in paths if path.is_file())
    return hashlib.sha256(b"".join(sources)).hexdigest()[:12]


_loaded_package_digest = functools.cache(_package_digest)
