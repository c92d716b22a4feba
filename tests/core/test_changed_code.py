"""Sweeps and groups when a plugin is edited between runs."""

import importlib
import sys
from pathlib import Path

import pytest
from conftest import LAB
from driving import cli

import exolab
from exolab.recording.imports import ImportGraph
from exolab.recording.provenance import environment
from exolab.records.views.comparison import compare
from exolab.records.views.grouping import group_runs
from exolab.registry import registry

TASK = """
import exolab

class Scale:
    class Options(exolab.Options):
        x: int = 1

    def __init__(self, options):
        self.options = options

    def run(self, *, seed, log):
        from . import helper

        if self.options.x < 0 and not (log.checkpoints / "mark").exists():
            (log.checkpoints / "mark").touch()
            raise KeyboardInterrupt
        return {"y": self.options.x * helper.FACTOR}
"""
HOOKS = """
import exolab

@exolab.hookimpl
def exolab_components():
    return [exolab.Component("task", "scale", "edited.task:Scale")]
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture
def edit(database, tmp_path, monkeypatch):
    """Installs a plugin, and gives the function that changes the factor in its helper module."""
    environment(tmp_path)  # is remembered, and later tests expect it without this plugin
    write(
        {
            "edited-1.dist-info/METADATA": "Name: edited\nVersion: 1\n",
            "edited-1.dist-info/entry_points.txt": "[exolab]\nedited = edited.hooks\n",
            "edited/__init__.py": "",
            "edited/hooks.py": HOOKS,
            "edited/task.py": TASK,
            "edited/helper.py": "FACTOR = 2\n",
            "scale.yaml": "task: scale\n",
        }
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", f"{LAB}:{tmp_path}")
    monkeypatch.setattr("exolab.recording.code._LOADED", ImportGraph())
    registry.cache_clear()

    def change(factor):
        write({"edited/helper.py": f"FACTOR = {factor}\n"})
        importlib.reload(importlib.import_module("edited.helper"))

    yield change
    registry.cache_clear()
    for name in [name for name in sys.modules if name.startswith("edited")]:
        del sys.modules[name]


def sweep(xs, **options):
    """Worked on in this process, which is quicker than starting another."""
    runs = exolab.sweep("scale.yaml", {"x": xs}, queue=True, name="mine", **options)
    runs = [exolab.resume(run.id) if run.status == "QUEUED" else run for run in runs]
    return {run.id: run.result["y"] for run in runs}


def test_a_sweep_goes_on_after_a_change_only_when_told_how(edit, database):
    assert sweep([1, 2]) == {1: 2, 2: 4}
    write({"edited/unused.py": "FACTOR = 0\n", "edited/hooks.py": HOOKS + "# edited\n"})
    assert sweep([1, 2]) == {1: 2, 2: 4}
    edit(10)
    with pytest.raises(exolab.InputError, match=r"2 of this sweep's 3 runs.*: edited\.helper\.\n"):
        sweep([1, 2, 3])
    assert database.runs.count_documents({}) == 2
    assert len(exolab.find_sweep("scale.yaml", {"x": [1, 2, 3]})[0]) == 2
    assert sweep([1, 2, 3], changed_code="keep") == {1: 2, 2: 4, 3: 30}
    with pytest.raises(exolab.InputError, match=r"edited\.helper"):
        exolab.find_sweep("scale.yaml", {"x": [1, 2, 3]})
    found, _ = exolab.find_sweep("scale.yaml", {"x": [1, 2, 3]}, changed_code="redo")
    assert [run.id for run in found] == [3]
    command = ["sweep", "scale.yaml", "x=1..3", "--name", "mine", "--changed-code", "redo"]
    assert [run["result"]["y"] for run in cli(*command, "--json").json] == [10, 20, 30]
    assert sweep([1, 2, 3]) == {4: 10, 5: 20, 3: 30}
    assert (exolab.get_run(1).result, exolab.get_run(1).sweeps) == ({"y": 2}, [])


def test_a_checkpoint_of_old_code_is_a_change_and_a_queued_run_is_none(edit):
    with pytest.raises(KeyboardInterrupt):
        sweep([-1, 1])
    edit(10)
    assert sweep([1]) == {2: 10}
    with pytest.raises(exolab.InputError, match="such as run 1"):
        sweep([-1, 1])
    assert sweep([-1, 1], changed_code="keep") == {1: -10, 2: 10}
    with pytest.raises(exolab.InputError, match="such as run 1"):
        sweep([-1, 1])


def test_groups_keep_other_code_apart_or_name_it(edit):
    exolab.run("scale.yaml", {"seed": 0})
    write({"edited/unused.py": ""})
    exolab.run("scale.yaml", {"seed": 1})
    edit(10)
    exolab.run("scale.yaml", {"seed": 1})
    runs = [exolab.get_run(run_id) for run_id in (1, 2, 3)]
    old, new = group_runs(runs, (), ["result.y"])
    assert (old["runs"], new["runs"], new["values"]["result.y"]["mean"]) == ([1, 2], [3], 10)
    assert new["group"]["code"] == "version 2 of edited.helper"
    [pooled] = group_runs(runs, ["config.x"], [])
    assert (pooled["runs"], pooled["mixed"]) == ([1, 3], ["edited.helper"])
    assert "modules.edited.helper" in compare(runs)["environment"]


def test_a_run_records_the_code_that_is_loaded_and_not_the_file(edit):
    exolab.run("scale.yaml")
    write({"edited/helper.py": "FACTOR = 10\n"})
    assert exolab.run("scale.yaml", {"x": 2}).result == {"y": 4}
    with pytest.raises(exolab.InputError, match=r"edited\.helper"):
        sweep([2])


def test_runs_with_hashes_of_whole_packages_only(edit, database):
    sweep([1])
    database.runs.update_many({}, {"$unset": {"modules": 1}, "$set": {"code.exolab": "earlier"}})
    database.runs.update_many({}, {"$set": {"code.edited": "earlier"}})
    with pytest.raises(exolab.InputError, match=r"run 1: edited\.\n"):
        sweep([1])
    assert sweep([1], changed_code="redo") == {2: 2}


def test_imports_are_followed_through_plugins_and_not_into_libraries(tmp_path, monkeypatch):
    write(
        {
            "tree/__init__.py": "from . import aside\n",
            "tree/aside.py": "",
            "tree/bare/deep.py": "import flat as f, numpy, json\nfrom ..star import *\n",
            "tree/star.py": "import exolab as lab\nlab.run, lab.scatter\n",
            "tree/top.py": "def f():\n    try:\n        from tree.bare import deep\n    finally: 1",
            "flat.py": "import importlib\nimportlib.import_module('named')\n",
            "named.py": "from exolab_transit import Range\n",
        }
    )
    monkeypatch.syspath_prepend(tmp_path)
    found = set(ImportGraph().digests(["tree.top.f"]))
    own = {"tree", "tree.top", "tree.bare.deep", "tree.star", "flat", "named"}
    assert {name for name in found if not name.startswith("exolab")} == own
    assert {"exolab.curves", exolab_module_of("Range")} < found
    assert not {"exolab.running", exolab_module_of("light_curve")} & found


def exolab_module_of(name):
    return getattr(importlib.import_module("exolab_transit"), name).__module__
