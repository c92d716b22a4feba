"""A small process that sends heartbeats for its parent's runs, and reports the parent's death.

A thread would not do: native code can hold the interpreter for minutes, and a thread dies with
its process.
"""

import functools
import json
import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from contextlib import suppress

POLL_SECONDS = 0.25


@functools.cache
def watch(uri: str, process: int, interval: float) -> str:
    """Start the watcher of this process, once. Returns the name to put in its runs' claims."""
    owner = uuid.uuid4().hex
    watcher = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    assert watcher.stdin is not None
    # Through a pipe, because other users can read a command line and the URI may hold a password.
    with watcher.stdin as pipe:
        pipe.write(json.dumps([uri, owner, process, interval]).encode())
    threading.Thread(target=watcher.wait, daemon=True).start()
    return owner


def _report(uri: str, owner: str, *, alive: bool) -> None:
    from exolab.database.connection import Address, Database
    from exolab.records.store.liveness import mark_dead
    from exolab.records.store.schema import Status

    with suppress(Exception):
        database = Database(Address(uri))
        if alive:
            ours = {"status": Status.RUNNING, "claim.owner": owner}
            database.runs.update_many(ours, {"$currentDate": {"heartbeat": True}})
        else:
            mark_dead(database, {"claim.owner": owner})


def _main() -> None:
    # A cluster signals every process of a job, and this one must outlast its parent.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    uri, owner, parent, interval = json.load(sys.stdin)
    last = time.monotonic()
    while os.getppid() == parent:
        time.sleep(POLL_SECONDS)
        if time.monotonic() - last > interval:
            _report(uri, owner, alive=True)
            last = time.monotonic()
    _report(uri, owner, alive=False)


if __name__ == "__main__":
    _main()
