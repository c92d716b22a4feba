"""What stored runs say about the code that produced them."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping

from exolab.database.connection import Document

CODE_FIELDS = ("code", "modules", "checkpoint_code")
LISTED_MODULES = 8


def modules_text(digests: Mapping[str, str]) -> str:
    """One text, which a long list of runs decodes far faster than a mapping."""
    return " ".join(f"{name}={digest}" for name, digest in digests.items())


def module_digests(stage: Document) -> Mapping[str, str]:
    """The hash of each module of a run or of one of its stages. Empty if it recorded none."""
    return _parsed(stage.get("modules", ""))


@functools.lru_cache(maxsize=256)
def _parsed(text: str) -> dict[str, str]:
    return dict(entry.rsplit("=", 1) for entry in text.split())


def code_stages(run: Document) -> list[Document]:
    """The code behind the checkpoints that a run resumed from, and then its own."""
    own: Document = {name: run[name] for name in ("code", "modules") if name in run}
    return [*(stage for stage in run.get("checkpoint_code", []) if stage != own), own]


def code_versions(runs: Iterable[Document]) -> list[dict[str, set[str]]]:
    """For each run, the hashes that it had of each module or package.

    A run has two of a module that was edited before it resumed. Whole packages count too
    if any of the runs recorded nothing finer.
    """
    stages = [code_stages(run) for run in runs]
    every = [stage for own in stages for stage in own]
    coarse = any("modules" not in stage for stage in every)
    packages = {name for stage in every for name in stage.get("code", {}) if coarse}
    versions = []
    for own in stages:
        found = defaultdict(set)
        for stage in own:
            digests = {k: v for k, v in module_digests(stage).items() if k not in packages}
            digests |= stage.get("code", {}) if coarse else {}
            for name, digest in digests.items():
                found[name].add(digest)
        versions.append(dict(found))
    return versions


def differing_code(runs: Iterable[Document]) -> list[str]:
    """The modules or packages that these runs used in more than one form."""
    forms: dict[str, set[str]] = defaultdict(set)
    distinct = {repr(code_stages(run)): run for run in runs}
    for version in code_versions(distinct.values()):
        for name, digests in version.items():
            forms[name] |= digests
    return sorted(name for name, digests in forms.items() if len(digests) > 1)


def named(modules: Iterable[str]) -> str:
    """A list for a message, with the user's own modules before those of the core."""
    names = sorted(modules, key=lambda name: (name.partition(".")[0] == "exolab", name))
    rest = len(names) - LISTED_MODULES
    return ", ".join(names[:LISTED_MODULES]) + (f" and {rest} more" if rest > 0 else "")
