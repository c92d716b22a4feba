"""The way into the history, which first brings it up to date."""

from exolab.database.connection import Address, Database, open_database
from exolab.records.store.liveness import bury_silent_runs
from exolab.records.store.spool import deliver_spool


def connect_to_write(address: Address | None = None) -> Database:
    """For adding a run, which does not depend on the state of the others."""
    database = open_database(address)
    deliver_spool(database)
    return database


def connect(address: Address | None = None) -> Database:
    """The database at `address`, or else the configured one, ready to be read.

    What earlier processes left in the spool is stored, and runs that have died are marked.
    """
    database = connect_to_write(address)
    bury_silent_runs(database)
    return database
