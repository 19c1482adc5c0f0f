"""Keeping Ctrl-C and SIGTERM out of code that cannot be left half-way."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker


@contextmanager
def held() -> Iterator[None]:
    """Put off Python's handlers until the block ends. A process started in it never gets Ctrl-C.

    Ctrl-C reaches every process of the terminal, and only the parent should answer it.
    """
    caught: list[int] = []
    try:
        with ExitStack() as undo:
            if threading.current_thread() is threading.main_thread():  # Handlers run in no other.
                for number in (signal.SIGINT, signal.SIGTERM):
                    if callable(handler := signal.getsignal(number)):
                        undo.callback(signal.signal, number, handler)
                        signal.signal(number, lambda arrived, _: caught.append(arrived))
            if sys.platform != "win32":
                # The first child would start the tracker, which unblocks signals.
                resource_tracker.ensure_running()
                mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            yield
    finally:
        if caught:
            signal.raise_signal(caught[0])


def ignore_ctrl_c() -> None:
    """For a worker on a system where `held` has no mask to hand down."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
