"""`exolab db`."""

from typing import Any

import typer

from exolab.console import JsonFlag, print_json, print_table
from exolab.database.connection import configured_address
from exolab.database.private import PrivateServer
from exolab.errors import DatabaseError
from exolab.records.store.access import connect
from exolab.records.store.spool import spooled_count
from exolab.records.views.tabulation import pairs

app = typer.Typer(help="Show or stop the database.")


@app.callback(invoke_without_command=True)
def _status_by_default(context: typer.Context, as_json: JsonFlag = False) -> None:
    if context.invoked_subcommand is None:
        status(as_json)


@app.command()
def status(as_json: JsonFlag = False) -> None:
    """Show which database is in use, without starting it."""
    address = configured_address()
    facts: dict[str, Any] = {"running": False, "private": address.private, "uri": str(address)}
    failure = None
    if address.private:
        server = PrivateServer()
        facts |= {"folder": server.folder, "log": server.log, "pid": server.pid()}
    if not address.private or server.answers():
        try:
            database = connect(address)
            version = database.mongo.command("buildInfo")["version"]
            facts |= {"running": True, "version": version}
            facts["runs"] = database.runs.estimated_document_count()
        except DatabaseError as error:
            failure = error
    facts["spooled_runs"] = spooled_count()
    if as_json:
        print_json(facts)
    else:
        print_table(*pairs(facts))
    if failure:
        raise failure


@app.command()
def stop(as_json: JsonFlag = False) -> None:
    """Stop the private server. The next command that needs it starts it again."""
    stopped = PrivateServer().stop()
    if as_json:
        print_json({"stopped": stopped})
    else:
        print(f"The private MongoDB {'has stopped' if stopped else 'is not running'}.")
