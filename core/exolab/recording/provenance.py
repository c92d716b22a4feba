"""What a run ran on: packages, plugins, host, git commit, sources and input files."""

import functools
import io
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from exolab.config.plan import Plan
from exolab.database.connection import Database, Document
from exolab.recording.code import code_fields
from exolab.recording.host import answer_of, host_info
from exolab.records.store.files import missing_files, put_file
from exolab.records.store.schema import derived_id
from exolab.records.store.values import storable
from exolab.redaction import Redactor, is_secret_name, redact
from exolab.registry import registry

MAX_STORED_INPUT_BYTES = 100_000_000
GIT_STATUS_SECONDS = 5


def environment(folder: Path) -> Document:
    """Fields of the run's document, by dotted name. `folder` is where git is asked."""
    return {
        "host": host_info(),
        "plugins": storable(
            {p.name: f"{p.distribution}=={p.version}" for p in registry().plugins if not p.error}
        ),
        "experiment.base_dir": storable(folder),
        "experiment.dependencies": _installed_packages(),
        "experiment.repositories": _repositories(folder),
    }


def store_files(
    database: Database, plan: Plan, experiment_file: dict[str, str], redactor: Redactor
) -> Document:
    """Store the sources and inputs, once for all runs that share them, and return their fields."""
    texts = source_texts(plan, experiment_file, redactor)
    sources = {name: derived_id("source", name, text) for name, text in texts.items()}
    inputs = [
        {"option": key, "path": storable(path), "sha256": digest, "file_id": None}
        for key, (path, digest) in plan.inputs.items()
    ]
    copies = {}
    for entry, (path, digest) in zip(inputs, plan.inputs.values(), strict=True):
        named_secret = _names_a_secret(entry["option"])
        if path.stat().st_size <= MAX_STORED_INPUT_BYTES and not named_secret:
            entry["file_id"] = derived_id("input", digest)
            copies[entry["file_id"]] = path
    missing = missing_files(database, [*sources.values(), *copies])
    database.require_room(sum(copies[file_id].stat().st_size for file_id in missing & set(copies)))
    for name, file_id in sources.items():
        if file_id in missing:
            put_file(database, file_id, name, io.BytesIO(texts[name].encode()))
    for file_id in missing & set(copies):
        with copies[file_id].open("rb") as content:
            put_file(database, file_id, storable(copies[file_id].name), content)
    return {
        "experiment.sources": [list(source) for source in sources.items()],
        "inputs": inputs,
        **code_fields(plan),
    }


def source_texts(plan: Plan, experiment_file: dict[str, str], redactor: Redactor) -> dict[str, str]:
    """The experiment's file and each component's, by name, as they are stored."""
    modules = [choice.component.__module__ for choice in plan.choices]
    texts = experiment_file | {name: text for m in modules for name, text in _module_source(m)}
    return {name: redactor.source(name, text) for name, text in texts.items()}


def _names_a_secret(option: str) -> bool:
    """As `token`, `token_file` and `ssh_key.path` do."""
    words = option.replace(".", "_").split("_")
    return any(is_secret_name("_".join(words[: end + 1])) for end in range(len(words)))


def _file_of(module: str) -> Path:
    return Path(getattr(sys.modules[module], "__file__", None) or "")


@functools.cache
def _module_source(module: str) -> list[tuple[str, str]]:
    path = _file_of(module)
    if path.suffix != ".py" or not path.is_file():
        return []
    name = module.replace(".", "/") + ("/__init__.py" if path.stem == "__init__" else ".py")
    return [(name, path.read_text(encoding="utf-8", errors="replace"))]


@functools.cache
def _installed_packages() -> list[str]:
    """From the folders' names: reading each package's metadata takes a hundred times as long."""
    versions: dict[str, str] = {}
    for folder in sys.path:
        with suppress(OSError, TypeError, ValueError):
            for entry in Path(folder).glob("*.dist-info"):
                name, _, version = storable(entry.stem).rpartition("-")
                versions.setdefault(name.lower().replace("_", "-"), version)
    for plugin in registry().plugins:
        versions.setdefault(plugin.distribution.lower().replace("_", "-"), plugin.version)
    return [f"{name}=={version}" for name, version in sorted(versions.items())]


def _repositories(folder: Path) -> list[Document]:
    """Asking git takes longer than storing a run, so an answer serves until HEAD moves."""
    moment = int(time.monotonic() / GIT_STATUS_SECONDS)
    git_folder = _git(folder, moment, "rev-parse", "--absolute-git-dir")
    if not git_folder:
        return []
    heads = [Path(git_folder, "HEAD"), Path(git_folder, "logs", "HEAD")]
    state = (moment, *map(_last_change, heads))
    commit = _git(folder, state, "rev-parse", "--verify", "HEAD")
    if not commit:
        return []
    url = redact(_git(folder, state, "config", "--get", "remote.origin.url"))
    dirty = bool(_git(folder, state, "status", "--porcelain", "--untracked-files=no"))
    return [{"url": url or None, "commit": commit, "dirty": dirty}]


def _last_change(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0


@functools.lru_cache(maxsize=16)
def _git(folder: Path, state: object, *arguments: str) -> str:
    return answer_of("git", "--no-optional-locks", "-C", os.fspath(folder), *arguments)
