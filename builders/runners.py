"""Who runs a stage's tasks: this process, its threads, or child processes. cluster.py adds Dask."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from typing import Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor

from ppdb.builders import signals
from ppdb.errors import ResourceError

T = TypeVar("T")
Job = Callable[[], T]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# A worker whose parent was killed leaves after this many idle seconds.
_IDLE_SECONDS = 10


def in_order(submit: Callable[[Job[T]], Any], jobs: Iterable[Job[T]], ahead: Callable[[], int]) -> Iterator[T]:
    """Yield the jobs' results, with only `ahead()` of them handed out at a time."""
    waiting: deque[Any] = deque()
    for job in jobs:
        waiting.append(submit(job))
        if len(waiting) >= ahead():
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def on_threads(jobs: Iterable[Job[T]], workers: int) -> Iterator[T]:
    pool = ThreadPoolExecutor(workers)
    try:
        yield from in_order(pool.submit, jobs, lambda: 2 * workers)
    finally:
        pool.shutdown(cancel_futures=True)


def on_processes(jobs: Iterable[Job[T]], workers: int) -> Iterator[T]:
    """The processes end with the stage, so that the next one has their memory."""
    with signals.held():
        pool = ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS, initializer=signals.ignore_ctrl_c, env=_ONE_THREAD)
    latest: deque[Any] = deque(maxlen=1)

    def submit(job: Job[T]) -> Any:
        # An interrupt here would leave the pool with a job, or half a worker, that we know nothing of.
        with signals.held():
            latest.append(pool.submit(job))
        return latest[0]

    try:
        yield from in_order(submit, jobs, lambda: 2 * workers + 1)
    except BrokenExecutor:
        raise ResourceError(
            "a worker died, probably for lack of memory; run again with a lower --memory or fewer --workers to go on"
        ) from None
    finally:
        # loky's thread crashes if it is stopped before it has queued every job. Its queue has room for them all.
        while latest and not (latest[0].running() or latest[0].done()):
            time.sleep(0.001)
        with signals.held():
            pool.shutdown(kill_workers=True)
