"""Reading experiment files."""

import os
from pathlib import Path
from typing import Any

from exolab.arguments import require
from exolab.config.allowance import Allowance
from exolab.config.experiment import Experiment, as_grid, as_list
from exolab.config.overrides import apply_overrides
from exolab.config.spelling import lowered, respelled, with_keys
from exolab.config.yaml_text import MAX_CHARACTERS
from exolab.errors import InputError
from exolab.registry import registry

FILE_KEYS = ("description", "tags", "extends", "sweep", "scales")
MAX_FILES = 100


def find_experiment(name_or_file: str | Path) -> Experiment:
    """An installed experiment by its name, or a YAML file."""
    wanted = 'a name or a YAML file, with any settings after it: "classify", {"seed": 3}'
    require("The experiment", name_or_file, str | os.PathLike, wanted)
    return _Reader().read(name_or_file, Path())


class _Reader:
    """Counts the files that one experiment draws on, so that a circle of them ends."""

    def __init__(self) -> None:
        self._files = 0
        self._allowance = Allowance.of_a_sweep("The experiment, with the files that it names,")

    def read(self, name_or_file: str | Path, folder: Path) -> Experiment:
        path = _locate(name_or_file, folder)
        self._files += 1
        if self._files > MAX_FILES:
            raise InputError(f"{path}: over {MAX_FILES} experiments name each other. In a circle?")
        text = _text_of(path)
        content = self._allowance.parse(text, str(path))
        if not isinstance(content, dict):
            raise InputError(f"{path} should hold keys and values, such as `task: classify`.")
        content = lowered(content)
        own = {key: content.pop(key, None) for key in FILE_KEYS}
        base = self.read(str(own["extends"]), path.parent) if own["extends"] else None
        sweep = as_list(own["sweep"] or [])
        parts = [self.read(item, path.parent) for item in sweep if isinstance(item, str)]
        grids = [as_grid(item, self._allowance) for item in sweep if not isinstance(item, str)]
        if (parts and not grids and content) or (base and base.parts):
            raise InputError(
                f"{path}: the experiments that a sweep names keep their own settings. "
                "Give overrides for all of them on the command line."
            )
        return Experiment(
            name=path.stem,
            path=path,
            text=text,
            description=str(own["description"] or "").strip(),
            tags=[str(tag) for tag in as_list(own["tags"] or [])],
            settings=apply_overrides(base.settings if base else {}, content),
            grids=base.grids if base and not sweep else grids,
            parts=parts,
            scales=_scales(path, base.scales if base else {}, own["scales"] or {}),
        )


def _locate(name_or_file: str | Path, folder: Path) -> Path:
    given = Path(os.path.expanduser(name_or_file))  # noqa: PTH111 (leaves an unknown ~user)
    is_name = str(name_or_file) in registry().names("experiment")
    if is_name or not (given.suffix or len(given.parts) > 1 or (folder / given).is_file()):
        name = respelled(str(name_or_file), registry().names("experiment"))
        installed: Path = registry().find("experiment", name)[1]
        return installed
    return (folder / given).absolute()


def _text_of(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"Cannot read the experiment {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"The experiment {path} is not UTF-8 text.") from None


def _scales(path: Path, inherited: dict[str, Any], own: Any) -> dict[str, Any]:
    if not (isinstance(own, dict) and all(isinstance(scale, dict) for scale in own.values())):
        raise InputError(f"{path}: `scales` maps names to settings, such as `small: {{seed: 1}}`.")
    scales = {name: lowered(scale) for name, scale in with_keys(own, str.lower).items()}
    for scale in scales.values():
        if isinstance(scale.get("sweep"), dict):
            scale["sweep"] = lowered(scale["sweep"])
    return apply_overrides(inherited, scales)
