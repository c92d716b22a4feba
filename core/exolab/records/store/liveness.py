"""Telling runs whose process is gone from runs that are only slow."""

import os
import socket
from datetime import timedelta

from pymongo.errors import OperationFailure

from exolab.database.connection import UNAUTHORIZED, Database, Document
from exolab.records.store.schema import Status

PULSE_SECONDS = 10
SILENCE_MEANS_DEATH = timedelta(seconds=60)


def this_process() -> Document:
    """What a run's claim says of its process. The start time tells it from a reused pid."""
    import psutil

    created = psutil.Process().create_time()
    return {"host": socket.gethostname(), "pid": os.getpid(), "created": created}


def mark_dead(database: Database, which: Document) -> None:
    """Mark the running runs that match `which` as DIED, at their last heartbeat."""
    ending = [{"$set": {"status": Status.DIED, "stop_time": "$heartbeat"}}]
    database.journalled_runs.update_many({**which, "status": Status.RUNNING}, ending)


def bury_silent_runs(database: Database) -> None:
    """Mark the runs that have sent no heartbeat for a minute, by the server's own clock."""
    ours = {"status": Status.RUNNING, "claim": {"$exists": True}}
    running = list(database.runs.find(ours, {"heartbeat": 1, "claim": 1}))
    if not running:
        return
    server = database.mongo.command("hello")
    cutoff = server["localTime"].replace(tzinfo=None) - SILENCE_MEANS_DEATH
    # While the server was down nobody could reach it, so that silence proves nothing.
    if server["topologyVersion"]["processId"].generation_time.replace(tzinfo=None) > cutoff:
        return
    for run in running:
        if run["heartbeat"].replace(tzinfo=None) < cutoff and not _lives_here(run["claim"]):
            try:
                mark_dead(database, {"_id": run["_id"], "heartbeat": run["heartbeat"]})
            except OperationFailure as error:
                if error.code != UNAUTHORIZED:
                    raise


def has_ended_here(claim: Document) -> bool:
    """Its process was on this machine, and is gone."""
    return claim.get("host") == socket.gethostname() and not _lives_here(claim)


def _lives_here(claim: Document) -> bool:
    """A laptop that slept sent no heartbeats, but its processes are still there."""
    import psutil

    if claim["host"] != socket.gethostname():
        return False
    try:
        process = psutil.Process(claim["pid"])
        same = abs(process.create_time() - claim["created"]) < 2
        return bool(same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False
