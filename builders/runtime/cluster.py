"""Running tasks on a Dask cluster whose workers all see the work folder."""

import asyncio
import logging
import os
import threading
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker, Worker, get_worker
from distributed.comm import CommClosedError
from distributed.protocol import pickle

from ppdb.builders.runtime.runners import Job, T, in_order
from ppdb.builders.runtime.workspace import code_digest
from ppdb.errors import Error, ResourceError, summary

_CONNECT_SECONDS = 10
# How often a wait for a task looks at whether the build was stopped, and at the workers.
_POLL_SECONDS = 0.5
# A worker sends a heartbeat every half second, or every 6 s in a cluster of a thousand.
_SILENT_SECONDS = 10
# These log a lost connection with tracebacks. Dask gives each a level of its own, so a parent's is not enough.
_LOGGERS = ("distributed", "distributed.client", "tornado.application")


class DaskCluster:
    def __init__(self, client: Client, probe: Path, say: Callable[[str], None]) -> None:
        """`probe` is a file in the work folder, which every worker must see."""
        self.client = client
        self._probe, self._say = probe, say
        self._address = client.scheduler.address
        self._lock = threading.Lock()
        self._had_workers = True
        self._workers: set[str] = set()
        self._silent: set[str] = set()
        # Each worker's last heartbeat by the scheduler's clock, and when they were fetched by ours.
        self._heartbeats: dict[str, float] = {}
        self._heartbeats_time = 0.0

    def threads(self) -> int:
        return max(1, sum(self._worker_threads().values()))

    def _worker_threads(self) -> dict[str, int]:
        with self._explaining_failures():
            self._check_running()
            return self.client.nthreads()

    def _check_running(self) -> None:
        if self.client.status != "running":
            raise CommClosedError  # Asking would first try to connect for `_CONNECT_SECONDS`.

    def run(self, jobs: Iterable[Job[T]], check_stopped: Callable[[], None]) -> Iterator[T]:
        """The scheduler gives a lost worker's tasks to another, with those whose results it still held."""
        with self._explaining_failures():
            for future in in_order(self._submit, jobs, lambda: 3 * self.threads()):
                result = self._wait_for(partial(self.client.gather, future), check_stopped)
                # While we hold a future, Dask would redo its task if the worker were lost.
                future.release()
                yield result

    def _submit(self, job: Job[T]) -> Future:
        """As bytes, so that the scheduler imports no stage, and a worker none before it has been checked."""
        return self.client.submit(_run_checked, self._probe, code_digest(), pickle.dumps(job), pure=False)

    def _wait_for(self, request: Callable[[], Awaitable[Any]], check_stopped: Callable[[], None]) -> Any:
        """Make a request of the client on its event loop, since any that involves a worker may hang.

        An interrupt reaches only the main thread, so the stages on other threads have to look for it.
        """

        async def ask() -> Any:
            return await request()

        self._check_running()
        answer = asyncio.run_coroutine_threadsafe(ask(), self.client.loop.asyncio_loop)  # type: ignore[union-attr]
        try:
            wait([answer], _POLL_SECONDS)
            while not answer.done():
                check_stopped()
                wait([answer], _POLL_SECONDS)
                self._watch_workers()
            return answer.result()
        finally:
            answer.cancel()

    def check_workers(self) -> None:
        """Wait for a worker, and refuse at once any that couldn't run a task."""
        while not self._watch_workers():
            time.sleep(_POLL_SECONDS)
        request = partial(self.client.run, _check_worker, self._probe, code_digest(), on_error="return")
        with self._explaining_failures():
            answers = self._wait_for(request, lambda: None)
        for worker, error in answers.items():
            if isinstance(error, Error):
                raise error
            # A worker without ppdb fails in unpickling, with any kind of error. An OSError is a lost worker's.
            if error and not isinstance(error, OSError):
                raise _other_code(worker)

    def _watch_workers(self) -> bool:
        """Say what has become of the workers, once for all the stages that wait, and return whether there is any."""
        with self._lock, self._explaining_failures():
            workers = set(self._worker_threads())
            if lost := self._workers - workers:
                self._say(f"Dask gave up {_named(lost)}; any unfinished tasks go to other workers")
            if self._had_workers and not workers:
                self._say(f"waiting for a worker; start one with: dask worker {self._address}")
            self._workers, self._had_workers = workers, bool(workers)
            if time.monotonic() - self._heartbeats_time >= _SILENT_SECONDS:
                self._note_silent_workers()
            return bool(workers)

    def _note_silent_workers(self) -> None:
        workers = self.client.scheduler_info(n_workers=-1)["workers"]
        heartbeats = {address: worker["last_seen"] for address, worker in workers.items()}
        silent = {address for address, last in heartbeats.items() if last == self._heartbeats.get(address)}
        if new := silent - self._silent:
            self._say(f"no answer from {_named(new)}; tasks there wait for one, or until Dask's worker-ttl is up")
        self._silent, self._heartbeats, self._heartbeats_time = silent, heartbeats, time.monotonic()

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
def connect(address: str, scratch: Path, say: Callable[[str], None]) -> Iterator[DaskCluster]:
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
        scratch.mkdir(exist_ok=True)
        (scratch / "probe").touch()
        cluster = DaskCluster(client, scratch / "probe", say)
        cluster.check_workers()
        yield cluster


def _named(workers: set[str]) -> str:
    return f"the worker {min(workers)}" + (f" and {len(workers) - 1} more" if len(workers) > 1 else "")


def _other_code(worker: str) -> ResourceError:
    return ResourceError(f"the worker {worker} has another ppdb or none; install the same one everywhere")


def _check_worker(probe: Path, digest: str, dask_worker: Worker) -> None:
    """`Client.run` fills in an argument of that name."""
    if digest != code_digest():
        raise _other_code(dask_worker.address)
    if not probe.exists():
        raise ResourceError(
            f"the worker {dask_worker.address} can't see {probe.parents[1]}; "
            "give a --work-dir that every machine mounts"
        )


def _run_checked(probe: Path, digest: str, job: bytes) -> Any:
    """Workers may join at any time, so each task checks its own."""
    worker = get_worker()
    _check_worker(probe, digest, worker)
    try:
        return pickle.loads(job)()
    except ResourceError as error:
        # A model or a package may be missing on that machine alone.
        raise ResourceError(f"on the worker {worker.address}: {error}") from None
