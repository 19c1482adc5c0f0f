"""Who runs a stage's tasks: this process, its threads, or child processes. cluster.py adds Dask."""

import operator
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from typing import Any, TypeVar

from ppdb.builders.runtime import memory
from ppdb.builders.runtime.slots import Stopped
from ppdb.errors import ResourceError

T = TypeVar("T")
Job = Callable[[], T]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def in_order(submit: Callable[[Job[T]], Any], jobs: Iterable[Job[T]], ahead: Callable[[], int]) -> Iterator[Any]:
    """Yield the jobs' futures, with only `ahead()` of them handed out at a time."""
    waiting: deque[Any] = deque()
    for job in jobs:
        waiting.append(submit(job))
        if len(waiting) >= ahead():
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()


def result_of(future: "Future[T]") -> T:
    """A signal that comes just as a wait begins is not handled until the wait ends, so no wait is long."""
    while not future.done():
        with suppress(TimeoutError):
            future.exception(timeout=0.5)
    return future.result()


def on_threads(jobs: Iterable[Job[T]], workers: int, stop: Callable[[], None] = lambda: None) -> Iterator[T]:
    """Unless every result is taken, `stop` is called, and then the jobs that are running are waited for."""
    pool = ThreadPoolExecutor(workers)
    try:
        yield from map(result_of, in_order(pool.submit, jobs, lambda: 2 * workers + 1))
    except BaseException:
        stop()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


class Processes:
    """A child process for each job that runs at once, with a pipe each way. Each takes a second or two to start.

    The pools of multiprocessing and loky share semaphores with their workers, and an interrupt at the wrong moment
    leaks those or crashes the pool's thread. Here nothing is shared, so stopping is killing. Interrupts reach only
    the main thread, which neither starts a child nor talks to one.
    """

    def __init__(self) -> None:
        self._children: list[Any] = []
        self._idle: list[Any] = []
        self._lock = threading.Lock()
        self._is_killed = False

    @property
    def started(self) -> int:
        return len(self._children)

    def run(self, job: Job[T]) -> T:
        child = self._take()
        try:
            child.stdin.write(pickle.dumps(job))
            child.stdin.flush()
            result, error = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            if self._is_killed:
                raise Stopped from None
            raise ResourceError(
                "a worker died, probably for lack of memory; run again with a lower --memory or fewer --workers "
                "to go on"
            ) from None
        self._idle.append(child)
        if error:
            raise error
        return result

    def _take(self) -> Any:
        with self._lock:
            if self._is_killed:
                raise Stopped
            if self._idle:
                return self._idle.pop()
            self._children.append(_start_child())
            return self._children[-1]

    def kill(self) -> None:
        with self._lock:
            self._is_killed = True
            for child in self._children:
                child.kill()

    def close(self) -> None:
        """No job may be running."""
        self.kill()
        for child in self._children:
            with suppress(OSError):  # A job may have been half sent.
                child.stdin.close()
            child.stdout.close()
            child.wait()


def on_processes(jobs: Iterable[Job[T]], workers: int, in_turn: Callable[[Job[T]], T] = operator.call) -> Iterator[T]:
    """On processes of their own. `in_turn` is given each job, and calls it when it may start."""
    with closing(Processes()) as own:
        yield from on_threads((partial(in_turn, partial(own.run, job)) for job in jobs), workers, own.kill)


def _start_child() -> "subprocess.Popen[bytes]":
    """It has a process group of its own: Ctrl-C goes to the terminal's, and only the parent should answer."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def serve() -> None:
    """A child's life: answer each job with its result and its error, until the parent is gone."""
    answers = open(os.dup(1), "wb")  # noqa: SIM115
    # Whatever a library prints must stay out of the answers.
    os.dup2(2, 1)
    with memory.collecting_seldom(), suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            answers.write(pickle.dumps(_answer(pickle.load(sys.stdin.buffer))))
            answers.flush()
    os._exit(0)


def _answer(job: Job[T]) -> tuple[T | None, Exception | None]:
    try:
        return job(), None
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return None, error
