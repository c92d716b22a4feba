import os
import time
from email.utils import formatdate
from pathlib import Path
from types import SimpleNamespace

import pytest
from serving import RESET, archive_server, response

import exolab
from exolab import downloads, nasa

TABLE = b"pl_name,pl_orbper\nAlpha b,3.5\nBeta c,40.25\n"
COLUMNS = ["pl_name", "pl_orbper"]
VOTABLE = (
    b'<?xml version="1.0"?>\n<VOTABLE><RESOURCE type="results">\n'
    b'<INFO name="QUERY_STATUS" value="ERROR">no such column</INFO></RESOURCE></VOTABLE>\n'
)


@pytest.fixture
def server(monkeypatch):
    with archive_server(monkeypatch) as running:
        running.answer(TABLE)
        yield running


def cached_files():
    return [path for path in Path("cache").rglob("*") if path.is_file()]


def test_a_copy_serves_for_a_day_and_says_so(server, capsys):
    first = nasa.query(COLUMNS)
    assert first.read_bytes() == TABLE
    assert server.queries == [
        {"query": ["select pl_name,pl_orbper from pscomppars"], "format": ["csv"]}
    ]
    assert nasa.query(COLUMNS) == first
    assert len(server.queries) == 1
    assert "Using what was downloaded" in capsys.readouterr().err

    server.answer(TABLE + b"Gamma d,7.5\n")
    os.utime(first, (0, 0))
    assert b"Gamma" in nasa.query(COLUMNS).read_bytes()
    assert first.read_bytes() == TABLE
    nasa.query(COLUMNS, refresh=True)
    assert len(server.queries) == 3


@pytest.mark.parametrize(
    ("body", "how", "message"),
    [
        (VOTABLE, {}, "error page: no such column"),
        (b'{"status": "error", "msg": "busy"}', {}, "error page.*busy"),
        (b"<html><body>Down for maintenance</body></html>", {}, "Down for maintenance"),
        (b"ERROR\nThe service is busy\n", {}, "its answer has no header"),
        (b"", {}, "its answer has no header"),
        (TABLE + b"ERROR: lost the database\n", {}, "line 4"),
        (TABLE, {"status": "503 Busy"}, "503 Busy"),
        (TABLE, {"header": "Content-Length: 999"}, "cut off"),
        (b"99\r\n" + TABLE, {"header": "Transfer-Encoding: chunked"}, "cut off"),
        (TABLE[:-2], {"header": "Connection: close"}, "cut off"),
        (TABLE, {"header": "Content-Length: 999", "stalls": True}, "timed out"),
        (TABLE, {"header": "Content-Length: 999000000"}, "limit of 100 MB"),
    ],
)
def test_a_bad_answer_is_explained_and_never_cached(server, monkeypatch, body, how, message):
    monkeypatch.setattr(downloads, "SILENCE_SECONDS", 1)
    server.answer(body, **how)
    with pytest.raises(downloads.DownloadError, match=message):
        nasa.query(COLUMNS)
    assert not cached_files()
    server.answer(TABLE)
    assert nasa.query(COLUMNS).read_bytes() == TABLE


@pytest.fixture
def waits(server, monkeypatch):
    """The real back-off, noted down and not slept through."""
    noted = []
    monkeypatch.setattr(downloads, "FIRST_WAIT_SECONDS", 1)
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=noted.append))
    return noted


@pytest.mark.parametrize(
    "failure",
    [
        *(response(status=f"{code} Busy") for code in (408, 429, 500, 502, 503, 504)),
        response(status="503 Busy", header="Retry-After: soon"),
        response(TABLE, header="Content-Length: 999"),
        response(b"99\r\n" + TABLE, header="Transfer-Encoding: chunked"),
        b"",
        RESET,
    ],
)
def test_what_may_pass_is_tried_again(server, failure):
    server.first = [failure, failure]
    assert nasa.query(COLUMNS).read_bytes() == TABLE
    assert len(server.queries) == 3


@pytest.mark.parametrize(
    "status", ["400 Bad", "403 Forbidden", "404 Not Found", "501 No", "200 OK"]
)
def test_what_is_final_is_asked_once(server, status):
    server.answer(VOTABLE, status=status)
    with pytest.raises(downloads.DownloadError):
        nasa.query(COLUMNS)
    assert len(server.queries) == 1


def test_the_waits_double_and_end(server, waits):
    server.answer(b"", status="503 Busy")
    with pytest.raises(downloads.DownloadError, match=r"503 Busy\. That was attempt 5"):
        nasa.query(COLUMNS)
    assert list(map(int, waits)) == [1, 2, 4, 8]


def test_the_server_may_say_how_long_to_wait(server, waits):
    asked = ["17", formatdate(time.time() + 100, usegmt=True), "3600"]
    server.first = [response(status="429 Slow", header=f"Retry-After: {one}") for one in asked]
    with pytest.raises(downloads.DownloadError, match="asks for a wait of 3,600 s"):
        nasa.query(COLUMNS)
    assert waits == [17, pytest.approx(100, abs=30)]


def test_a_slow_trickle_ends(server, monkeypatch):
    monkeypatch.setattr(downloads, "TOTAL_SECONDS", 0)
    with pytest.raises(downloads.DownloadError, match="timed out after"):
        nasa.query(COLUMNS)


def test_an_old_copy_is_offered_but_not_used(server):
    old = nasa.query(COLUMNS)
    os.utime(old, (0, 0))
    server.answer(VOTABLE)
    with pytest.raises(downloads.DownloadError, match=f"still at {old}"):
        nasa.query(COLUMNS)
    assert old.read_bytes() == TABLE


def test_a_damaged_copy_is_replaced(server):
    nasa.query(COLUMNS).write_bytes(TABLE[:30])
    assert nasa.query(COLUMNS).read_bytes() == TABLE


def test_names_stay_text(server):
    nasa.query(COLUMNS, {"pl_name": "Teegarden's Star b & c"})
    assert server.queries[0]["query"][0].endswith("lower(pl_name) = 'teegarden''s star b & c'")
    with pytest.raises(exolab.InputError, match="no name of a column"):
        nasa.query(["pl_name from ps"])


def test_an_unknown_planet_is_bad_input(server):
    server.answer(b"pl_name,pl_orbper\n")
    with pytest.raises(exolab.InputError, match="no planet with pl_name 'Vulcan'"):
        nasa.query(COLUMNS, {"pl_name": "Vulcan"})
    assert not cached_files()


def test_only_web_addresses_are_downloaded():
    with pytest.raises(exolab.InputError, match="no http or https address"):
        downloads.download("table.csv", print)
