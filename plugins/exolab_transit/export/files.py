"""Writing a data set to a file, one batch at a time."""

import shutil
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from exolab import Curves, Dataset, InputError, Truth
from exolab.spreadsheet import print_csv

_PROBED_CURVES = 4
_CSV_BYTES_PER_SAMPLE = 200


def _per_curve(curves: Curves, truth: Truth) -> dict[str, Any]:
    ephemeris = {"period": curves.period, "epoch": curves.epoch, "duration": curves.duration}
    exposure = np.full(len(curves), curves.exposure)
    ours = {"has_moon": truth.has_moon, **ephemeris, "exposure": exposure}
    taken = {*ours, "curve", "time", "flux", "error"}
    true = {f"true_{name}" if name in taken else name: v for name, v in truth.parameters.items()}
    return {**ours, **true}


def _flux(curves: Curves) -> Any:
    return np.where(curves.mask, np.nan, curves.flux) if curves.mask.any() else curves.flux


def _require_room(path: Path, size: int) -> None:
    free = shutil.disk_usage(path.parent).free
    if size > free and not path.exists():
        raise InputError(
            f"These curves need at least {size / 1e6:,.0f} MB, and {path.parent} has "
            f"{free / 1e6:,.0f} MB free. Lower --count, or add --windowed."
        )


def write_csv(dataset: Dataset, path: Path) -> None:
    """A row for each sample, which also holds its curve's label and parameters."""
    _require_room(path, len(dataset) * dataset.length * _CSV_BYTES_PER_SAMPLE)
    with path.open("w", encoding="utf-8", newline="") as file:
        print_csv(
            file, ["curve", "time", "flux", "error", *_per_curve(*dataset.take(range(1)))], []
        )
        for number, (samples, facts) in enumerate(_each_curve(dataset)):
            ending = ",".join(str(int(v) if isinstance(v, bool) else v) for v in facts)
            file.writelines(f"{number},{t},{f},{e},{ending}\r\n" for t, f, e in samples)


def _each_curve(dataset: Dataset) -> Iterator[tuple[Iterator[Any], list[Any]]]:
    for curves, truth in dataset.batches():
        columns, facts = (curves.time, _flux(curves), curves.error), _per_curve(curves, truth)
        for row in range(len(curves)):
            samples = zip(*(column[row].tolist() for column in columns), strict=True)
            yield samples, [values[row].item() for values in facts.values()]


def _constant(curves: Curves, first_time: Any) -> set[str]:
    """The arrays that repeat themselves: times from curve to curve, errors along each curve."""
    repeats = {"time": curves.time == first_time, "error": curves.error == curves.error[:, :1]}
    return {name for name, equal in repeats.items() if equal.all()}


def write_npz(dataset: Dataset, path: Path) -> None:
    """`time` is (n) if all curves share it, and `error` (m, 1) if each curve has just one."""
    probe, _ = replace(dataset, size=_PROBED_CURVES).take(range(_PROBED_CURVES))
    constant = _constant(probe, probe.time[0])
    _require_room(path, len(dataset) * dataset.length * 8 * (3 - len(constant)))
    if not _try_npz(dataset, path, constant):
        _try_npz(dataset, path, ())


def _try_npz(dataset: Dataset, path: Path, constant: Collection[str]) -> bool:
    """False means that one of the `constant` arrays turned out to vary."""
    first_time = dataset.take(range(1))[0].time[0]
    with ExitStack() as stack:
        archive = stack.enter_context(zipfile.ZipFile(path, "w"))
        # A ZIP file takes one member at a time, so all but the flux wait in nameless files.
        waiting: dict[str, IO[bytes]] = {}
        with archive.open("flux.npy", "w", force_zip64=True) as flux_file:
            for number, (curves, truth) in enumerate(dataset.batches()):
                if not _constant(curves, first_time).issuperset(constant):
                    return False
                arrays = _per_curve(curves, truth)
                arrays["error"] = curves.error[:, :1] if "error" in constant else curves.error
                if "time" not in constant:
                    arrays["time"] = curves.time
                total = None if number else len(dataset)
                _append(flux_file, _flux(curves), total)
                for name, array in arrays.items():
                    if name not in waiting:
                        waiting[name] = stack.enter_context(TemporaryFile(dir=path.parent))
                    _append(waiting[name], array, total)
        if "time" in constant:
            with archive.open("time.npy", "w") as member:
                np.save(member, first_time)
        for name, file in waiting.items():
            file.seek(0)
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                shutil.copyfileobj(file, member)
    return True


def _append(file: IO[bytes], rows: Any, total: int | None) -> None:
    """Write rows of an NPY file. The first ones come with the `total` number, for its header."""
    if total is not None:
        header = {
            "descr": rows.dtype.str,
            "fortran_order": False,
            "shape": (total, *rows.shape[1:]),
        }
        np.lib.format.write_array_header_1_0(file, header)
    file.write(np.ascontiguousarray(rows).view(np.uint8).ravel().data)


WRITERS: dict[str, Callable[[Dataset, Path], None]] = {".npz": write_npz, ".csv": write_csv}
