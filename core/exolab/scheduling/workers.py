"""Where queued runs are executed: local processes, or the workers of a Dask scheduler."""

import os
import queue
import signal
import warnings
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, Protocol

from exolab.arguments import require, whole_number
from exolab.console import results_only, say
from exolab.database.connection import URI_VARIABLE, Address, Database
from exolab.errors import DatabaseError, ExolabError, InputError
from exolab.progress import HIDE_VARIABLE
from exolab.records.store.access import connect
from exolab.registry import install_command

IDLE_SECONDS = 30
SCHEDULER_SECONDS = 10
GROWTH_BEFORE_A_FRESH_PROCESS = 2_000_000_000
_THREAD_LIMITS = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS",
)  # fmt: skip


def work_on(address: Address, run_id: int, dispatcher: str) -> str:
    """What every worker does with a run. Returns why it is not stored, if it is not."""
    from exolab.recording.execution import execute_queued
    from exolab.scheduling.surroundings import around_a_task

    with around_a_task():
        outcome = execute_queued(connect(address), run_id, dispatcher)
    return outcome.not_stored if outcome else ""


class Workers(Protocol):
    """The processes to which a dispatcher hands runs."""

    def capacity(self) -> int:
        """How many runs they can take at once."""

    def submit(self, *job: Any) -> Future[str]:
        """Have one of them call `work_on(*job)`."""

    def check(self, database: Database) -> None:
        """Make sure that they reach this database, which also delivers their spools."""

    def close(self) -> None: ...


class LocalWorkers:
    """Each process is a pool of its own, so that one that crashes takes no other with it."""

    def __init__(self, jobs: int) -> None:
        import loky

        warnings.filterwarnings("ignore", "A worker (stopped|was restarted)", module="loky")
        cores = loky.cpu_count()
        threads = max(1, cores // jobs)
        self._environment = {HIDE_VARIABLE: "1"} if jobs > 1 else {}
        for name in _THREAD_LIMITS if jobs > 1 else ():
            asked = os.environ.get(name, "")
            self._environment[name] = str(
                min(threads, int(asked) or threads) if asked.isdecimal() else threads
            )
        self._jobs = jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._busy: set[int] = set()
        self._closing = False

    def capacity(self) -> int:
        return self._jobs

    def submit(self, *job: Any) -> Future[str]:
        return self._threads.submit(self._execute, *job)

    def _execute(self, *job: Any) -> str:
        import loky

        try:
            process = self._idle.get_nowait()
        except queue.Empty:
            process = loky.ProcessPoolExecutor(
                1, timeout=IDLE_SECONDS, env=self._environment, initializer=_prepare_process
            )
        pid = process.submit(os.getpid).result()
        self._busy.add(pid)
        try:
            answer = "" if self._closing else process.submit(_work_quietly, *job).result()
        except BaseException:
            process.shutdown()
            raise
        finally:
            self._busy.discard(pid)
        self._idle.put(process)
        return answer

    def check(self, database: Database) -> None:
        """They share this process's machine and spool."""

    def close(self) -> None:
        """Interrupt the runs that are under way, and wait until they are stored."""
        self._closing = True
        for pid in list(self._busy):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
        self._threads.shutdown()
        while not self._idle.empty():
            self._idle.get().shutdown()


def _prepare_process() -> None:
    from loky import process_executor

    # Between runs, that is: a run installs its own handler.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # loky replaces a process that has grown by 300 MB, which importing one framework does.
    process_executor._MAX_MEMORY_LEAK_SIZE = GROWTH_BEFORE_A_FRESH_PROCESS


def _work_quietly(*job: Any) -> str:
    with results_only():
        return work_on(*job)


class DaskWorkers:
    """The workers of the scheduler at an address, which may come and go."""

    def __init__(self, scheduler: str) -> None:
        if find_spec("distributed") is None:
            raise InputError(f"A scheduler needs Dask: {install_command('exolab', 'cluster')}")
        from distributed import Client

        try:
            self._client: Any = Client(scheduler, timeout=SCHEDULER_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ExolabError(f"No Dask scheduler answers at {scheduler}: {error}") from None
        self._executor = self._client.get_executor(pure=False)

    def capacity(self) -> int:
        # One more than there are workers, so that an adaptive cluster sees a reason to grow.
        return len(self._client.nthreads()) + 1

    def submit(self, *job: Any) -> Future[str]:
        future: Future[str] = self._executor.submit(work_on, *job)
        return future

    def check(self, database: Database) -> None:
        if not self._client.nthreads():
            say("Waiting for the scheduler's first worker.")
            self._client.submit(int, pure=False).result()
        answers = self._client.run(_identify, Address(database.address.uri), on_error="return")
        for worker, answer in answers.items():
            if answer != database.identity:
                cause = answer if isinstance(answer, Exception) else "It sees another database."
                raise DatabaseError(
                    f"The worker {worker} cannot use the database. {cause}\nWorkers need exolab "
                    f"installed, and a server that they all reach: set {URI_VARIABLE}. The private "
                    "database serves only its owner on this machine."
                )

    def close(self) -> None:
        """Runs that are under way finish on their workers."""
        self._client.close()


def _identify(address: Address) -> str:
    return connect(address).identity


def open_workers(jobs: int, scheduler: str | None) -> Workers:
    """The workers of the Dask scheduler if there is one, and otherwise `jobs` local processes."""
    require("scheduler", scheduler, str | None, "an address, such as cluster.scheduler_address")
    jobs = whole_number("jobs", jobs)
    if jobs < 1:
        raise InputError(f"The number of jobs should be 1 or more, not {jobs}.")
    if scheduler and jobs > 1:
        raise InputError("Give a number of jobs or a scheduler, not both.")
    return DaskWorkers(scheduler) if scheduler else LocalWorkers(jobs)
