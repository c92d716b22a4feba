"""Downloads with retries, limits on time and size, and a cache of whole, checked files."""

import hashlib
import http.client
import re
import ssl
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

from exolab.console import as_text, say
from exolab.errors import ExolabError, InputError
from exolab.locations import cache_folder

MAX_AGE = timedelta(days=1)
MAX_BYTES = 100_000_000
SILENCE_SECONDS = 60.0
TOTAL_SECONDS = 300.0
"""For all attempts and the waits between them."""
ATTEMPTS = 5
FIRST_WAIT_SECONDS = 1.0
"""Each further wait is twice as long, unless the server says how long to wait."""

_BUSY = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS, *range(500, 600)} - {
    HTTPStatus.NOT_IMPLEMENTED,
    HTTPStatus.HTTP_VERSION_NOT_SUPPORTED,
}
_DROPPED = (ConnectionResetError, ConnectionAbortedError, BrokenPipeError, ssl.SSLEOFError)


class DownloadError(ExolabError):
    """The server did not give the file."""


class _TransientError(DownloadError):
    """A failure that may well be gone at the next attempt."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def download(url: str, check: Callable[[Path], object], *, refresh: bool = False) -> Path:
    """A local copy of the text file at `url`, which is at most a day old.

    `check` raises InputError for a file that is not what was asked for. A copy is named after its
    content and never changes, so a stored run's path keeps its meaning.

    A busy server, a dropped connection and a file that is cut off are tried again, with growing
    waits. Any other failure, and the last of those, is a DownloadError.
    """
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise InputError(f"'{url:.100}' is no http or https address.")
    server = address.netloc.rpartition("@")[2]
    folder = cache_folder("downloads") / _digest(url.encode())
    cached = _newest_copy(folder)
    if cached and not refresh and abs(datetime.now(UTC) - _downloaded_at(cached)) < MAX_AGE:
        say(f"Using what was downloaded from {server} at {as_text(_downloaded_at(cached))}.")
        return cached
    say(f"Downloading from {server} …")
    try:
        return _keep(_fetch_patiently(url), check, folder, Path(address.path).suffix or ".csv")
    except DownloadError as error:
        message = f"The download from {server} failed: {error}"
        if cached:
            message += f"\nThe copy of {as_text(_downloaded_at(cached))} is still at {cached}"
        raise DownloadError(message) from None


def _newest_copy(folder: Path) -> Path | None:
    """A copy that was damaged or edited since no longer fits its name."""
    copies = sorted(filter(Path.is_file, folder.glob("*")), key=_downloaded_at, reverse=True)
    return next((copy for copy in copies if copy.stem == _digest(copy.read_bytes())), None)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _downloaded_at(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _fetch_patiently(url: str) -> bytes:
    import tenacity

    back_off = tenacity.wait_exponential(FIRST_WAIT_SECONDS) + tenacity.wait_random(
        max=FIRST_WAIT_SECONDS / 2
    )

    def failure(state: tenacity.RetryCallState) -> _TransientError:
        error = state.outcome and state.outcome.exception()
        assert isinstance(error, _TransientError)
        return error

    def wait(state: tenacity.RetryCallState) -> float:
        asked = failure(state).retry_after
        return back_off(state) if asked is None else asked

    def announce(state: tenacity.RetryCallState) -> None:
        say(f"That failed: {failure(state)} Trying again in {state.upcoming_sleep:.0f} s.")

    def give_up(state: tenacity.RetryCallState) -> bytes:
        if state.attempt_number < ATTEMPTS and (asked := failure(state).retry_after):
            raise DownloadError(f"{failure(state)} It asks for a wait of {asked:,.0f} s.")
        raise DownloadError(f"{failure(state)} That was attempt {state.attempt_number}.")

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(_TransientError),
        wait=wait,
        stop=tenacity.stop_after_attempt(ATTEMPTS) | tenacity.stop_before_delay(TOTAL_SECONDS),
        before_sleep=announce,
        retry_error_callback=give_up,
    )
    return retrying(_fetch, url, time.monotonic() + TOTAL_SECONDS)


def _fetch(url: str, deadline: float) -> bytes:
    request = urllib.request.Request(url, headers={"User-Agent": "exolab"})
    try:
        with urllib.request.urlopen(request, timeout=SILENCE_SECONDS) as response:
            return _read(response, deadline)
    except urllib.error.HTTPError as error:
        error.close()
        message = f"it answered {error.code} {error.reason}."
        if error.code in _BUSY:
            retry_after = _seconds_to_wait(error.headers.get("Retry-After", ""))
            raise _TransientError(message, retry_after) from None
        raise DownloadError(message) from None
    except http.client.IncompleteRead:
        raise _TransientError("the file was cut off.") from None
    except (OSError, http.client.HTTPException) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        kind = _TransientError if isinstance(cause, _DROPPED) else DownloadError
        raise kind(f"{cause}.") from None


def _seconds_to_wait(retry_after: str) -> float | None:
    """The header holds either seconds or a date."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError, OverflowError:
        return None


def _read(response: http.client.HTTPResponse, deadline: float) -> bytes:
    content = bytearray()
    marks_its_end = response.chunked or response.length is not None
    while piece := response.read1(2**20):
        content += piece
        if len(content) + (response.length or 0) > MAX_BYTES:
            raise DownloadError(f"the file is larger than the limit of {MAX_BYTES // 10**6} MB.")
        if time.monotonic() > deadline:
            raise DownloadError(f"timed out after {TOTAL_SECONDS:g} s.")
    if response.length or not (marks_its_end or content.endswith(b"\n")):
        raise _TransientError("the file was cut off.")
    return bytes(content)


def _keep(content: bytes, check: Callable[[Path], object], folder: Path, suffix: str) -> Path:
    if content.lstrip().startswith((b"<", b"{", b"[")):
        raise DownloadError(f"it sent an error page: {_gist(content)}")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, _digest(content) + suffix)
        draft.write_bytes(content)
        try:
            check(draft)
        except InputError as error:
            raise DownloadError(str(error).replace(str(draft), "its answer")) from None
        folder.mkdir(exist_ok=True)
        return draft.replace(folder / draft.name)


def _gist(page: bytes) -> str:
    """The start of a page's text, without its markup."""
    text = re.sub(r"<[^<>]*>", " ", page[:10_000].decode(errors="replace"))
    return f"{' '.join(text.split()):.200}"
