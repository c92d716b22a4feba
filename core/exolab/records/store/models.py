"""Stored models: a ZIP file of what the model saved, and of the name of the task that reads it."""

import json
import tempfile
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exolab.errors import ExolabError, InputError
from exolab.records.store.formats import up_to_date
from exolab.records.store.run import Run
from exolab.records.store.schema import FORMAT, MODEL_ARTIFACT
from exolab.records.store.zips import DAMAGE, check_expansion, expanded_size, open_zip
from exolab.registry import registry

if TYPE_CHECKING:
    from exolab.interfaces import Model

_MANIFEST = "exolab-model.json"
ALWAYS_ALLOWED_BYTES = 300_000_000


def pack_model(model: Model, task: str, target: Path) -> None:
    """Write what `model.save` makes to the ZIP file `target`, for `task` to load."""
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(target, "w") as archive:
        model.save(Path(scratch))
        archive.writestr(_MANIFEST, json.dumps({"exolab_format": FORMAT, "task": task}))
        for path in sorted(Path(scratch).rglob("*")):
            archive.write(path, path.relative_to(scratch))


def load_model(run: Run) -> Any:
    """The model of a run, as its task's `load_model` builds it.

    Only installed components are built, by name. Nothing in the file is executed.
    """
    if MODEL_ARTIFACT not in run.artifacts:
        raise InputError(f"Run {run.id} ({run.experiment}, {run.status}) stored no model.")
    with tempfile.TemporaryDirectory() as scratch:
        packed, folder = Path(scratch, MODEL_ARTIFACT), Path(scratch, "model")
        run.download(MODEL_ARTIFACT, packed)
        subject = f"The model of run {run.id}"
        try:
            _unpack(packed, folder, subject)
            manifest = json.loads((folder / _MANIFEST).read_text())
            manifest = up_to_date("model", manifest, subject, folder)
            # For a model that was stored without all that its task needs to know of its training.
            (folder / "exolab-config.json").write_text(json.dumps(run.config))
            return registry().load("task", manifest["task"]).load_model(folder)
        except ExolabError:
            raise
        except (*DAMAGE, OSError, ValueError, MemoryError) as error:
            raise ExolabError(f"{subject} cannot be read: {error}") from error


def _unpack(packed: Path, folder: Path, subject: str) -> None:
    with open_zip(packed, subject, ALWAYS_ALLOWED_BYTES) as archive:
        archive.extractall(folder)
    # Weights often lie in ZIP files of their own, such as NPZ.
    expanded = sum(expanded_size(path) for path in folder.rglob("*") if path.is_file())
    check_expansion(packed, expanded, subject, ALWAYS_ALLOWED_BYTES)
