"""The cores and the memory that the tasks of overlapping stages take turns with."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from ppdb.errors import ResourceError


class Stopped(ResourceError):
    """What a task gets when the build has already failed for another reason."""

    def __init__(self) -> None:
        super().__init__("the workers were stopped; run again to go on")


class Slots:
    """Tasks start in the order in which they asked, so that no stage starves another."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._changed = threading.Condition()
        self._waiting: deque[object] = deque()
        # The megabytes of each task that is running.
        self._running: list[int] = []
        self.is_stopped = False

    @contextmanager
    def holding(self, megabytes: int, room: int) -> Iterator[None]:
        """Wait for a core, and until this task and the running ones fit in `room` megabytes. One always runs."""
        ticket = object()

        def may_start() -> bool:
            fits = not self._running or sum(self._running) + megabytes <= room
            return self._waiting[0] is ticket and len(self._running) < self._cores and fits

        with self._changed:
            self._waiting.append(ticket)
            try:
                self._changed.wait_for(lambda: self.is_stopped or may_start())
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()
            self.check()
            self._running.append(megabytes)
        try:
            yield
        finally:
            with self._changed:
                self._running.remove(megabytes)
                self._changed.notify_all()

    def check(self) -> None:
        if self.is_stopped:
            raise Stopped

    def stop(self) -> None:
        """No more tasks start."""
        with self._changed:
            self.is_stopped = True
            self._changed.notify_all()
