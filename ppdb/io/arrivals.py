"""Reading from a pipe or a terminal whose writer may be waiting for an answer."""

import io
import os
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from ppdb.io.files import STDIN, StrPath

T = TypeVar("T")

_MOST_CHARACTERS = 1 << 20
# Seconds that a batch waits for more after its first item. The first waits longer, since it shows the input's form.
_FIRST_WAIT, _LATER_WAIT = 0.25, 0.02
# Enough to recognise any byte order mark, compression or archive.
_START_BYTES = 512
_END_OF_READING: Any = object()


def is_live(path: StrPath) -> bool:
    """Whether reading may have to wait for a writer: a pipe, a socket or a terminal."""
    try:
        found = os.fstat(sys.stdin.fileno()) if path == STDIN else os.stat(os.path.expanduser(path))
    except (OSError, ValueError, AttributeError):
        return False
    return not stat.S_ISREG(found.st_mode)


def arriving_batches(items: Iterable[T], path: StrPath, count: int, size: Callable[[T], int]) -> Iterator[list[T]]:
    """Batches of `count` of the items that are read from `path`, or of as many as have arrived.

    `size` gives an item's characters. The items before an error are yielded before it is raised. A caller flushes its
    output after each batch.
    """
    arrivals = Arrivals(items, is_live(path))
    while batch := arrivals.take(count, size):
        yield batch


def arriving(items: Iterable[T], path: StrPath) -> Iterator[T]:
    """The items that are read from `path`, such that `ppdb.io.lines.sample` takes only those that have arrived."""
    return Arrivals(items, is_live=True) if is_live(path) else iter(items)


def limited(items: Iterable[T], count: int, size: Callable[[T], int]) -> Iterator[T]:
    """The first `count` items, or fewer if they are very long."""
    total = 0
    for item in islice(items, count):
        yield item
        total += size(item)
        if total > _MOST_CHARACTERS:
            return


class Arrivals(Iterator[T]):
    """An iterator that can give its next items without waiting long for them.

    A thread reads them, since `select` can't see what the decoder, or a parser above it, has already buffered.
    """

    def __init__(self, items: Iterable[T], is_live: bool) -> None:
        self._items = iter(items)
        self._is_live = is_live
        self._wait = _FIRST_WAIT
        self._is_reading = False
        self._read_ahead: SimpleQueue[T] = SimpleQueue()
        self._error: Exception | None = None

    def __next__(self) -> T:
        if self._is_reading:
            item = self._read_ahead.get()
            if item is not _END_OF_READING:
                return item
            self._is_reading = False
        if self._error:
            raise self._error
        return next(self._items)

    def take(self, count: int, size: Callable[[T], int]) -> list[T]:
        """Wait for one item, and add those that follow it at once. The list is empty only at the end."""
        taken = list(islice(self, 1))
        if not taken or count == 1:
            return taken
        if not self._is_reading:
            self._is_reading = True
            more = limited(self._items, count - 1, size)
            threading.Thread(target=self._read, args=(more, sys.stdin), daemon=True).start()
        deadline = time.monotonic() + self._wait
        self._wait = _LATER_WAIT
        while len(taken) < count:
            try:
                item = self._read_ahead.get(timeout=max(deadline - time.monotonic(), 0) if self._is_live else None)
            except Empty:
                return taken
            if item is _END_OF_READING:
                self._is_reading = False
                return taken
            taken.append(item)
        return taken

    def _read(self, items: Iterator[T], kept_open: object) -> None:
        """Python aborts if it closes `sys.stdin` at exit while a thread reads it, so `kept_open` holds on to it."""
        try:
            for item in items:
                self._read_ahead.put(item)
        except Exception as error:
            self._error = error
        finally:
            self._read_ahead.put(_END_OF_READING)


class Pipe(io.FileIO):
    """The first read waits for a whole line, since one look at the start decides the encoding and the compression."""

    _is_started = False

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer)
        filled = last = super().readinto(view)
        while not self._is_started and last and filled < _START_BYTES and b"\n" not in bytes(view[:filled]):
            last = super().readinto(view[filled:])
            filled += last
        self._is_started = True
        return filled
