"""The names that stored documents use. docs/history.md describes the format."""

import hashlib
from enum import StrEnum

from bson import ObjectId

FORMAT = 1
SACRED_FORMAT = "MongoObserver-0.7.0"
MODEL_ARTIFACT = "model.zip"
# A document holds 16 MB at most, and a point takes some 50 bytes.
POINTS_PER_DOCUMENT = 100_000


class Status(StrEnum):
    """The states of a run. DIED is one whose process or machine ended without a word."""

    QUEUED = "QUEUED"
    RUNNING = "RUNNING"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    INTERRUPTED = "INTERRUPTED"
    DIED = "DIED"


UNFINISHED = (Status.FAILED, Status.INTERRUPTED, Status.DIED)


def derived_id(*parts: object) -> ObjectId:
    """An id that follows from what it names, so that writing a thing twice stores it once."""
    return ObjectId(hashlib.sha256(repr(parts).encode()).digest()[:12])
