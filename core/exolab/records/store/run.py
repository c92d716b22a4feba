"""One stored run, as people and programs see it."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from exolab.arguments import require, whole_number
from exolab.atomic import replacing
from exolab.database.connection import Database, Document
from exolab.errors import InputError, suggestion
from exolab.records.store.files import open_file
from exolab.records.store.formats import up_to_date
from exolab.records.store.origin import Origin
from exolab.records.store.series import read_series
from exolab.records.store.values import restored, storable

if TYPE_CHECKING:
    import pandas as pd

# What a list of runs leaves in the database, because it is bulky.
DETAILS = ("captured_out", "fail_trace", "attempts", "experiment.dependencies", "info")


@dataclass(frozen=True, kw_only=True)
class Run:
    """A stored run, as it was when it was read. `exolab.get_run(run.id)` reads it anew.

    Metric series and files stay in the database until `metric`, `artifact` or `download` asks for
    them. A run can be pickled, and then reads those from the same database.
    """

    id: int
    """Counts up in each database, and is never given twice."""
    experiment: str
    """The experiment's name, or that of its file without the suffix."""
    status: str
    """QUEUED, RUNNING, COMPLETED, FAILED, INTERRUPTED or DIED."""
    config: dict[str, Any]
    """The task, the seed and all options, with every default filled in and secrets hidden."""
    result: Any
    """What the task returned, as plain numbers, text, lists and mappings. None until then."""
    tags: list[str] = field(repr=False)
    notes: str = field(repr=False)
    sweeps: list[str] = field(repr=False)
    """The names of the sweeps that made or use the run."""
    start_time: datetime | None = field(repr=False)
    """Of the latest attempt, as is `stop_time`. Each has a time zone, and is None until then."""
    stop_time: datetime | None = field(repr=False)
    seconds: float | None = field(repr=False)
    """The wall time of all attempts together."""
    metrics: dict[str, dict[str, float]] = field(repr=False)
    """The `last`, `best`, `min`, `max` and `count` of each series."""
    artifacts: list[str] = field(repr=False)
    """The names of the files that the task stored."""
    host: dict[str, Any] = field(repr=False)
    """The machine: its name, processor, system and Python."""
    commit: str | None = field(repr=False)
    """The git commit of the experiment's folder, if that lies in a repository."""
    document: Document = field(repr=False, compare=False)
    """The document as MongoDB holds it, in Sacred's schema."""
    origin: Origin = field(repr=False, compare=False)

    @classmethod
    def from_document(cls, database: Database, document: Document) -> Self:
        """The run of a stored document, in any format up to today's."""
        document = up_to_date("run", document, f"Run {document['_id']}")
        experiment = document["experiment"]
        repositories = experiment.get("repositories")
        return cls(
            id=document["_id"],
            experiment=experiment["name"],
            status=str(document["status"]),
            config=restored(document["config"]),
            result=restored(document.get("result")),
            tags=document.get("tags", []),
            notes=document.get("notes", ""),
            sweeps=document.get("sweeps", []),
            start_time=document.get("start_time"),
            stop_time=document.get("stop_time"),
            seconds=document.get("seconds"),
            metrics=restored(document.get("metric_summary", {})),
            artifacts=[artifact["name"] for artifact in document.get("artifacts", [])],
            host=document.get("host", {}),
            commit=repositories[0]["commit"] if repositories else None,
            document=document,
            origin=Origin(database),
        )

    @property
    def database(self) -> Database:
        """Where the run lies. After unpickling, the first use connects."""
        return self.origin.database()

    @property
    def traceback(self) -> str:
        """The error that ended the latest attempt, or an empty text."""
        return "".join(self.document.get("fail_trace") or [])

    @property
    def output(self) -> str:
        """What the run printed."""
        return str(self.document.get("captured_out") or "")

    @property
    def versions(self) -> dict[str, str]:
        """The version of every package that was installed, by its name."""
        pins = (pin.partition("==") for pin in self.document["experiment"].get("dependencies", []))
        return {name: version for name, _, version in pins}

    def summary(self) -> Document:
        """What `runs list --json` gives."""
        names = [one.name for one in fields(self) if one.compare]
        return {name: getattr(self, name) for name in names}

    def details(self) -> Document:
        """What `runs show --json` gives."""
        return {
            **self.summary(),
            "plugins": restored(self.document.get("plugins", {})),
            "versions": self.versions,
            "inputs": [
                {key: entry[key] for key in ("option", "path", "sha256")}
                for entry in self.document.get("inputs", [])
            ],
            "attempts": self.document.get("attempts", []),
            "traceback": self.traceback,
            "output": self.output,
        }

    def metric(self, name: str) -> pd.Series[float]:
        """Every value that was logged under `name`, indexed by step. `metrics` has the names."""
        import pandas as pd

        require("The metric's name", name, str, "text")
        series = read_series(self.database, self.id, name).get(name)
        if series is None:
            raise InputError(
                f"Run {self.id} has no metric '{name}'. {suggestion(name, self.metrics)}"
            )
        return pd.Series(series.values, index=pd.Index(series.steps, name="step"), name=name)

    def files(self) -> dict[str, Any]:
        """The GridFS ids of the artifacts, and of the stored sources and inputs, by name."""
        sources = self.document["experiment"].get("sources", [])
        inputs = [entry for entry in self.document.get("inputs", []) if entry["file_id"]]
        return {
            **{f"sources/{name}": file_id for name, file_id in sources},
            **{f"inputs/{e['option']}/{Path(e['path']).name}": e["file_id"] for e in inputs},
            **{entry["name"]: entry["file_id"] for entry in self.document.get("artifacts", [])},
        }

    def artifact(self, name: str) -> bytes:
        """The content of a file that the run stored.

        `name` is one of `artifacts`, or a source or input as `files` names it.
        """
        return bytes(self._open(name).read())

    def download(self, name: str, target: str | Path) -> None:
        """Write the file `name` to `target`, without holding it in memory.

        Missing folders are made. An existing file is replaced, and only by a whole copy.
        """
        require("The target", target, str | os.PathLike, "the path of a file")
        target = Path(target)
        with self._open(name) as source:
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as draft, draft.open("wb") as copy:
                shutil.copyfileobj(source, copy)

    def _open(self, name: str) -> Any:
        require("The artifact's name", name, str, "text")
        files = self.files()
        if name not in files:
            raise InputError(f"Run {self.id} has no artifact '{name}'. {suggestion(name, files)}")
        return open_file(self.database, files[name])


def fetch_runs(database: Database, run_ids: Iterable[int]) -> list[Run]:
    """The runs in the order asked for. An unknown id is an error."""
    number = "a whole number, as in `run.id` and `exolab runs list`"
    wanted = list(dict.fromkeys(whole_number("A run's id", one, number) for one in run_ids))
    found = {run["_id"]: run for run in database.runs.find({"_id": {"$in": storable(wanted)}})}
    if missing := [str(run_id) for run_id in wanted if run_id not in found]:
        raise InputError(f"There is no run {', '.join(missing)}. See `exolab runs list`.")
    return [Run.from_document(database, found[run_id]) for run_id in wanted]


def fetch_run(database: Database, run_id: int) -> Run:
    """The run with this id. An unknown id raises `InputError`."""
    return fetch_runs(database, [run_id])[0]
