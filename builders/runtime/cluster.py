"""Running tasks on a Dask cluster whose workers all see the work folder."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path

from distributed import Client, Future, KilledWorker
from distributed.comm import CommClosedError

from ppdb.builders.runtime.runners import Job, T, in_order
from ppdb.builders.runtime.workspace import code_digest
from ppdb.errors import Error, ResourceError, summary

_CONNECT_SECONDS = 10
# How often a wait for a task looks at whether the build was stopped, and whether there is a worker.
_POLL_SECONDS = 0.5
# These log a lost connection with tracebacks. Dask gives each a level of its own, so a parent's is not enough.
_LOGGERS = ("distributed", "distributed.client", "tornado.application")


class DaskCluster:
    def __init__(self, client: Client, say: Callable[[str], None]) -> None:
        self.client = client
        self._say = say
        self._address = client.scheduler.address
        self._had_workers = True
        self._lock = threading.Lock()

    def threads(self) -> int:
        return max(1, self._worker_threads())

    def _worker_threads(self) -> int:
        with self._explaining_failures():
            if self.client.status != "running":
                raise CommClosedError  # Asking would first try to connect for `_CONNECT_SECONDS`.
            return sum(self.client.nthreads().values())

    def run(self, jobs: Iterable[Job[T]], check_stopped: Callable[[], None]) -> Iterator[T]:
        """The scheduler gives a dead worker's tasks to another."""
        with self._explaining_failures():
            for future in in_order(lambda job: self.client.submit(job, pure=False), jobs, lambda: 3 * self.threads()):
                self._wait_for(future, check_stopped)
                yield future.result()

    def _wait_for(self, future: Future, check_stopped: Callable[[], None]) -> None:
        """An interrupt reaches only the main thread, so the stages on other threads have to look for it."""
        while True:
            with suppress(TimeoutError):
                future.exception(timeout=_POLL_SECONDS)
                return
            check_stopped()
            self._has_workers()

    def wait_for_worker(self) -> None:
        while not self._has_workers():
            time.sleep(_POLL_SECONDS)

    def _has_workers(self) -> bool:
        """Says so when the last one has gone, once for all the stages that wait."""
        with self._lock:
            has_workers = self._worker_threads() > 0
            if self._had_workers and not has_workers:
                self._say(f"waiting for a worker; start one with: dask worker {self._address}")
            self._had_workers = has_workers
            return has_workers

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise ResourceError(
                "a task killed several Dask workers, probably for lack of memory; give each 2 GB a thread and run again"
            ) from None
        except Exception as error:
            # A client that has lost its scheduler raises errors of many kinds.
            is_lost = self.client.status != "running" or isinstance(error, CancelledError | CommClosedError)
            if not is_lost or isinstance(error, Error):
                raise
            raise ResourceError("the Dask scheduler went away; start it and run again to go on") from None


@contextmanager
def connect(address: str, root: Path, say: Callable[[str], None]) -> Iterator[DaskCluster]:
    """`address` may also be a scheduler file."""
    for name in _LOGGERS:
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        where = {"scheduler_file" if os.path.isfile(address) else "address": address}
        client = Client(**where, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise ResourceError(
            f"cannot reach a Dask scheduler at {address} ({summary(error)}); start one with: dask scheduler"
        ) from None
    with client:
        cluster = DaskCluster(client, say)
        cluster.wait_for_worker()
        _check_workers(client, root)
        yield cluster


def _check_workers(client: Client, root: Path) -> None:
    probe = root / f".probe.{os.urandom(4).hex()}.tmp"
    probe.touch()
    try:
        answers = client.run(_inspect, probe, on_error="return")
    except Exception as error:  # A worker without ppdb fails in unpickling, with any kind of error.
        answers = {"of this scheduler": error}
    finally:
        probe.unlink()
    for worker, answer in answers.items():
        if answer == (False, code_digest()):
            raise ResourceError(f"the worker {worker} can't see {root}; give a --work-dir that every machine mounts")
        if answer != (True, code_digest()):
            raise ResourceError(f"the worker {worker} has another ppdb or none; install the same one everywhere")


def _inspect(probe: Path) -> tuple[bool, str]:
    return probe.exists(), code_digest()
