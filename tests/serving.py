"""A server on loopback that stands in for the NASA archive and for PHL."""

import socket
import struct
import threading
import uuid
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from exolab import downloads

RESET = None


def response(body=b"", *, status="200 OK", header=None):
    header = header or f"Content-Length: {len(body)}"
    return f"HTTP/1.1 {status}\r\n{header}\r\n\r\n".encode() + body


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.queries.append(parse_qs(urlsplit(self.path).query))
        reply = self.server.first.pop(0) if self.server.first else self.server.response
        if reply is RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
            return
        with suppress(ConnectionError):
            self.wfile.write(reply)
        if self.server.stalls:
            self.server.closing.wait()


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/{uuid.uuid4().hex}/table.csv"
        self.queries, self.closing = [], threading.Event()
        self.first = []
        """Responses or RESET, each given once, before the standing answer."""

    def answer(self, body, *, stalls=False, **how):
        self.response = response(body, **how)
        self.stalls = stalls


@contextmanager
def archive_server(monkeypatch):
    """Both addresses point at the server, and the cache is in the current folder.

    Retries in this process do not wait. For another process, send `Retry-After: 0`.
    """
    with Server() as server:
        monkeypatch.setenv("EXOLAB_NASA_URL", server.url)
        monkeypatch.setenv("EXOLAB_PHL_URL", server.url)
        monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))
        monkeypatch.setattr(downloads, "FIRST_WAIT_SECONDS", 0)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
