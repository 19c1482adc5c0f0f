"""Where and when tasks run, so that overlapping stages keep within one count of workers and one memory budget."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, Protocol

from ppdb.builders.runtime import memory
from ppdb.builders.runtime.runners import Job, Processes, T, on_processes, on_threads, result_of
from ppdb.builders.runtime.slots import Slots, Stopped

# What a worker process comes to hold between its tasks, with the tables of its languages, in megabytes.
_KEPT_PROCESS = 500


class Cluster(Protocol):
    """Other machines that run the tasks."""

    def threads(self) -> int: ...

    def run(self, jobs: Iterable[Job[T]], check_stopped: Callable[[], None]) -> Iterator[T]:
        """While it waits it calls `check_stopped`, which raises once the build has failed or been interrupted."""


class Scheduler:
    def __init__(self, workers: int, budget: memory.Budget) -> None:
        self.cluster: Cluster | None = None
        self._workers, self._budget = workers, budget
        self._slots = Slots(workers)
        self._kept: Processes | None = None

    def run(self, jobs: Iterator[Job[T]], threads: bool, megabytes: int, most: int | None) -> Generator[T, None, None]:
        """Yield the results in order. One job holds `megabytes`, and no more than `most` run here at once."""
        jobs = self._until_stopped(jobs)
        if self.cluster:
            yield from self.cluster.run(jobs, self._slots.check)
            return
        first = list(islice(jobs, most or self._workers))
        jobs = chain(first, jobs)
        kept = None if threads else self._kept
        if not threads and not kept:
            megabytes += memory.PROCESS
        at_once = min(len(first), self._budget.tasks(megabytes))
        in_turn = partial(self._in_turn, megabytes, self._room())
        # A lone job is not worth starting a process for.
        if kept and first and (len(first) > 1 or kept.started):
            yield from on_threads((partial(in_turn, partial(kept.run, job)) for job in jobs), at_once, kept.kill)
        elif at_once <= 1:
            yield from map(in_turn, jobs)
        elif threads:
            yield from on_threads((partial(in_turn, job) for job in jobs), at_once)
        else:
            yield from on_processes(jobs, at_once, in_turn)

    def call(self, job: Job[T]) -> T:
        return next(self.cluster.run([job], self._slots.check)) if self.cluster else job()

    def slot(self, megabytes: int) -> AbstractContextManager[None]:
        """Hold this around heavy work that is no task."""
        return self._slots.holding(megabytes, self._room())

    def _room(self) -> int:
        return self._budget.spare() - (self._kept.started * _KEPT_PROCESS if self._kept else 0)

    def _in_turn(self, megabytes: int, room: int, job: Job[T]) -> T:
        with self._slots.holding(megabytes, room):
            return job()

    def _until_stopped(self, jobs: Iterable[Job[T]]) -> Iterator[Job[T]]:
        for job in jobs:
            self._slots.check()
            yield job

    @contextmanager
    def keeping_workers(self) -> Iterator[None]:
        """The stages in this block share their worker processes, if those leave half of the memory to the tasks."""
        if self._workers == 1 or 2 * self._workers * _KEPT_PROCESS > self._budget.spare() + _KEPT_PROCESS:
            yield
            return
        self._kept = Processes()
        try:
            yield
        finally:
            self._kept.close()
            self._kept = None

    def dismiss_workers(self) -> None:
        """Free the memory of the kept processes, between stages. New ones start when they are needed."""
        if self._kept:
            self._kept.close()
            self._kept = Processes()

    def together(self, steps: Sequence[Callable[[], Any]]) -> list[Any]:
        """If a step fails, or the build is interrupted, the others stop at their next task.

        The first step runs on the calling thread, where an interrupt reaches it at once, so it is the one to download.
        """
        if len(steps) < 2 or self._workers == 1 and not self.cluster:
            return [step() for step in steps]
        with memory.collecting_seldom(), ThreadPoolExecutor(len(steps) - 1) as pool:
            others: list[Future[Any]] = []
            try:
                others += (pool.submit(self._or_stop, step) for step in steps[1:])
                results = [steps[0](), *map(result_of, others)]
            except Stopped:
                wait(others)
                causes = (other.exception() for other in others)
                raise next((one for one in causes if one and not isinstance(one, Stopped)), Stopped()) from None
            except BaseException:
                self._stop()
                raise
        return results

    def _or_stop(self, step: Callable[[], T]) -> T:
        try:
            return step()
        except BaseException:
            self._stop()
            raise

    def _stop(self) -> None:
        self._slots.stop()
        if kept := self._kept:
            kept.kill()
