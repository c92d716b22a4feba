"""Run a benchmark: python benchmarks/run.py NAME [--tiny] [arguments]. No NAME lists them.

A benchmark is a module in this folder with a typed function `main`, whose parameters are its
arguments, and a dict `TINY` of those that make it end within seconds. Its docstring's first line
describes it. `NEEDS_DATA = True` marks one that reads real files from EXOLAB_TEST_DATA.
"""

import ast
import importlib
import inspect
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import typer
from scratch import scratch_home


@dataclass(frozen=True)
class Benchmark:
    name: str
    summary: str
    needs_data: bool

    def run(self, arguments: list[str], tiny: bool) -> None:
        module = importlib.import_module(self.name)
        inspect.signature(module.main).bind(**module.TINY)
        app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
        app.command(help=module.__doc__)(module.main)
        app(arguments, prog_name=f"run.py {self.name}", default_map=module.TINY if tiny else None)


def find_benchmarks() -> dict[str, Benchmark]:
    """Modules are read, not imported: an import would change what another benchmark measures."""
    found = {}
    for path in sorted(Path(__file__).parent.glob("*.py")):
        tree = ast.parse(path.read_bytes())
        names = {
            node.id
            for node in ast.walk(tree)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        if "TINY" in names:
            summary = (ast.get_docstring(tree) or "").partition("\n")[0]
            found[path.stem] = Benchmark(path.stem, summary, "NEEDS_DATA" in names)
    return found


def dispatch(arguments: list[str]) -> None:
    benchmarks = find_benchmarks()
    name, *rest = [argument for argument in arguments if argument != "--tiny"] or ["--help"]
    if name in ("-h", "--help"):
        print(__doc__.partition("\n")[0], end="\n\n")
        for one in benchmarks.values():
            print(f"{one.name:22}{one.summary}")
        return
    if name not in benchmarks:
        sys.exit(f"There is no benchmark '{name}'. There are: {', '.join(benchmarks)}.")
    if benchmarks[name].needs_data and not os.environ.get("EXOLAB_TEST_DATA"):
        sys.exit(f"{name} reads real files. Set EXOLAB_TEST_DATA to their folder.")
    if "--tiny" in arguments:
        with scratch_home():
            benchmarks[name].run(rest, tiny=True)
    else:
        benchmarks[name].run(rest, tiny=False)


if __name__ == "__main__":
    dispatch(sys.argv[1:])
