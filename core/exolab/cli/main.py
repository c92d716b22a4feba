"""The `exolab` program. A command's module is imported only when that command is called."""

import atexit
import gc
import io
import pkgutil
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from exolab.console import say
from exolab.errors import ExolabError
from exolab.hooks import Command

CORE_COMMANDS = {
    command.name: command
    for command in (
        Command("run", "exolab.cli.run:run", "Run an experiment and store it."),
        Command("sweep", "exolab.cli.run:sweep", "Run an experiment for each point of a grid."),
        Command("work", "exolab.cli.run:work", "Execute the runs that are queued."),
        Command("runs", "exolab.cli.runs:app", "Find, compare, report and move stored runs."),
        Command("predict", "exolab.cli.predict:predict", "Apply a stored model to a file."),
        Command("experiments", "exolab.cli.plugins:experiments", "List the installed experiments."),
        Command("plugins", "exolab.cli.plugins:app", "List, start and check plugins."),
        Command("db", "exolab.cli.db:app", "Show or stop the database."),
    )
}


def _complain(message: str) -> None:
    from exolab.redaction import redact

    say(redact(message))


class LazyGroup(TyperGroup):
    """Lists the commands from their summaries, and imports only the one that is called."""

    def list_commands(self, ctx: Any) -> list[str]:
        from exolab.registry import registry

        commands = [command for plugin in registry().plugins for command in plugin.commands]
        for command in (*CORE_COMMANDS.values(), *commands):
            self.commands.setdefault(command.name, TyperCommand(command.name, help=command.summary))
        return list(self.commands)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name = args[0]
        if name in CORE_COMMANDS:
            target = pkgutil.resolve_name(CORE_COMMANDS[name].target)
        else:
            from exolab.registry import registry

            self.list_commands(ctx)
            if name not in self.commands:
                for failure in registry().failures():
                    _complain(failure)
                return super().resolve_command(ctx, args)
            target = registry().load("command", name)
        holder = typer.Typer(add_completion=False, rich_markup_mode=None)
        if isinstance(target, typer.Typer):
            holder.add_typer(target, name=name)
        else:
            holder.command(name)(target)
        return name, typer.main.get_group(holder).commands[name], args[1:]


app = typer.Typer(
    cls=LazyGroup,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"exolab {version('exolab')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """An experiment registry for exoplanet machine learning. Try `exolab run quickstart`."""


def main() -> None:
    """Run the command line. An expected error becomes one message without secrets, and a status."""
    # A framework's import makes many lasting objects, which the collector would keep visiting.
    gc.set_threshold(50_000)
    # triton, which torch imports, prints a report of leaks unless its objects are collected.
    atexit.register(lambda: None if "triton" in sys.modules else gc.freeze())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="exolab")
    except Exception as error:
        if isinstance(error, ExolabError):
            message, status = str(error), error.exit_status
        elif isinstance(error, OSError):
            cause = error.strerror or error
            message = f"{error.filename}: {cause}" if error.filename else str(cause)
            status = 2 if isinstance(error, FileNotFoundError | IsADirectoryError) else 1
        elif type(error).__module__.startswith(("pymongo", "gridfs")):
            from exolab.database.connection import configured_address

            message, status = configured_address().explain(error), 1
        else:
            raise
        _complain(f"Error: {message}")
        sys.exit(status)
