"""The private MongoDB server of one `EXOLAB_HOME`.

It listens only on a unix socket, in a folder that only its owner can enter.
"""

import functools
import hashlib
import json
import os
import re
import shutil
import signal
import socket
import stat
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote, unquote

from exolab.database.program import SERIES, WAY_OUT, mongod_program
from exolab.database.room import Room
from exolab.errors import DatabaseError
from exolab.locations import home_folder
from exolab.locks import locked, try_lock

START_SECONDS = 120
STOP_SECONDS = 60
OTHER_SERVER_SECONDS = 15
LEAST_FREE_BYTES = 20_000_000
# A socket's path may have 103 bytes on macOS, and mongod reads a comma as a separator.
_FIT_FOR_A_SOCKET = re.compile(r"[\w./-]{1,90}", re.ASCII)
_EXIT_CAUSES = {
    -signal.SIGILL: "This processor lacks instructions that MongoDB needs (AVX on x86-64).",
    62: f"Its data files were written by another series of MongoDB than {SERIES}.",
}


class PrivateServer:
    """The server of the current `EXOLAB_HOME`. Making this object starts nothing."""

    def __init__(self) -> None:
        self.folder = home_folder("mongodb")
        if stat.S_IMODE(self.folder.stat().st_mode) != 0o700:
            self.folder.chmod(0o700)
        self.log = self.folder / "mongod.log"
        self.room = Room(self.folder)
        self._control = self.folder / "control.lock"
        self.socket = _short_path(self.folder) / "m.sock"

    @property
    def uri(self) -> str:
        return f"mongodb://{quote(str(self.socket), safe='')}/exolab"

    def answers(self) -> bool:
        """Whether anything listens on the socket."""
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            return probe.connect_ex(str(self.socket)) == 0

    def pid(self) -> int | None:
        """The server's process, if it runs on this machine."""
        import psutil

        try:
            pid = int((self.folder / "data" / "mongod.lock").read_text())
            process = psutil.Process(pid)
            ours = process.name() == "mongod" and Path(process.cwd()).samefile(self.folder)
        except OSError, ValueError, psutil.Error:
            return None
        return pid if ours else None

    def lack_of_room(self) -> str:
        """What to say if a full disk is why the server has ended."""
        if shutil.disk_usage(self.folder).free >= LEAST_FREE_BYTES:
            return ""
        return f"The disk of {self.folder} is full. With room there, the stored runs open again."

    def start(self) -> None:
        """Make sure that the server runs."""
        if self.answers():
            self.room.balance()
            return
        with locked(self._control), (self.folder / "running.lock").open("w") as running:
            # A second mongod would replace the socket of the first and leave it unreachable.
            if not _wait(lambda: self.answers() or try_lock(running), OTHER_SERVER_SECONDS):
                raise DatabaseError(
                    f"A MongoDB server is using {self.folder} but does not answer here. If it "
                    "runs on this machine, run `exolab db stop` and try again. If the folder is "
                    f"shared between machines, they need one common server. {WAY_OUT}"
                )
            if not self.answers():
                program = mongod_program()
                with self.room.whole_reserve():
                    self._launch(program, running)

    def stop(self) -> bool:
        """Shut the server down cleanly. False if it was not running."""
        with locked(self._control), (self.folder / "running.lock").open("w") as running:
            pid = self.pid()
            if pid is None:
                return False
            os.kill(pid, signal.SIGTERM)
            if not _wait(lambda: try_lock(running), STOP_SECONDS):
                raise DatabaseError(f"MongoDB (process {pid}) has not stopped. See {self.log}.")
            return True

    def _launch(self, program: Path, running: IO[str]) -> None:
        """The server inherits the lock on `running`, and so holds it for as long as it lives."""
        (self.folder / "data").mkdir(exist_ok=True)
        command = [
            str(program),
            *("--dbpath", "data", "--bind_ip", str(self.socket), "--nounixsocket", "--quiet"),
            *("--wiredTigerCacheSizeGB", "1"),
            *("--wiredTigerEngineConfigString", "log=(file_max=10MB,prealloc=false)"),
            *("--setParameter", "diagnosticDataCollectionEnabled=false"),
        ]
        with self.log.open("w") as log:
            server = subprocess.Popen(
                command,
                cwd=self.folder,
                # On Linux 6.19 and later, mongod refuses to start with this set to 0.
                env={**os.environ, "GLIBC_TUNABLES": "glibc.pthread.rseq=1"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[running.fileno()],
                start_new_session=True,
            )
        threading.Thread(target=server.wait, daemon=True).start()
        _wait(lambda: server.returncode is not None or self.answers(), START_SECONDS)
        if not self.answers():
            server.terminate()
            cause = self.lack_of_room() or (
                f"{self._cause(server.returncode)}\nIts log is {self.log}. If that is on a network "
                f"file system, point EXOLAB_HOME at a local disk. {WAY_OUT}"
            )
            raise DatabaseError(f"The private MongoDB did not start. {cause}")

    def _cause(self, exit_status: int | None) -> str:
        if exit_status in _EXIT_CAUSES:
            return _EXIT_CAUSES[exit_status]
        for line in self.log.read_text(errors="replace").splitlines():
            try:
                entry = json.loads(line)
            except ValueError:
                return line
            if entry["s"] in ("E", "F"):
                details = entry.get("attr", {})
                error = details.get("error", "")
                error = error.get("errmsg", "") if isinstance(error, dict) else error
                return f"{entry['msg']}: {details.get('message') or error}"
        return "It gave no reason."


@functools.cache
def room_of(uri: str) -> Room | None:
    """That of the private server with this URI. Workers know the server by nothing else."""
    found = re.fullmatch(r"mongodb://(%2F[^/@]*)%2Fm\.sock/exolab", uri)
    return Room(Path(unquote(found[1])).resolve()) if found else None


def _short_path(folder: Path) -> Path:
    """The folder itself, or a link to it if its path cannot hold a socket."""
    if _FIT_FOR_A_SOCKET.fullmatch(str(folder)):
        return folder
    links = Path(f"/tmp/exolab-{os.getuid()}")
    links.mkdir(mode=0o700, exist_ok=True)
    found = links.lstat()
    if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
        raise DatabaseError(
            f"{links} is open to other users. Remove it, or choose a shorter EXOLAB_HOME."
        )
    link = links / hashlib.sha256(os.fsencode(folder)).hexdigest()[:20]
    with suppress(FileExistsError):
        link.symlink_to(folder)
    return link


def _wait(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
