"""A run's link to its database, in a form that can be copied and pickled."""

from typing import Any, Self

from exolab.database.connection import URI_VARIABLE, Address, Database, open_database
from exolab.errors import DatabaseError


class Origin:
    """A pickle holds the database's identity, and its address only if no secret can be in it."""

    def __init__(self, database: Database) -> None:
        self._database: Database | None = database
        self._identity = database.identity
        self._address: Address | None = database.address

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        address = self._address
        harmless = address and (address.private or not {"@", "?"} & set(address.uri))
        return {**vars(self), "_database": None, "_address": address if harmless else None}

    def database(self) -> Database:
        """The open database. A pickle without an address takes this process's own."""
        if self._database is None:
            found = open_database(self._address)
            if found.identity != self._identity:
                raise DatabaseError(
                    f"This run is from another database than {found.address}. "
                    f"Set {URI_VARIABLE} as it was when the run was read."
                )
            self._database = found
        return self._database
