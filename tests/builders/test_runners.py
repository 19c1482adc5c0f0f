"""Worker processes stop at once and in silence, wherever an interrupt lands."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from ppdb.builders.runners import on_processes

PRELUDE = """
import multiprocessing, os, queue, signal, sys, time
from functools import partial
from ppdb.builders.runners import on_processes
one_quick_job_first = (partial(time.sleep, 600 * bool(n)) for n in range(50))
"""


def output(script):
    done = subprocess.run([sys.executable, "-c", PRELUDE + script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_stopping_with_jobs_waiting():
    script = """
results = on_processes(one_quick_job_first, 2)
next(results), results.close()
print(multiprocessing.active_children())"""
    assert output(script) == "[]"


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_while_a_job_is_handed_over(name):
    script = f"""
def once_the_pool_has_noted_the_job(frame, event, _):
    if event == "return" and frame.f_code is queue.Queue.put.__code__:
        sys.setprofile(None)
        signal.raise_signal(signal.{name})

signal.signal(signal.{name}, signal.default_int_handler)
results = on_processes(one_quick_job_first, 2)
next(results)
time.sleep(0.1)  # The pool's thread goes back to sleep.
sys.setprofile(once_the_pool_has_noted_the_job)
try:
    next(results)
except KeyboardInterrupt:
    print(multiprocessing.active_children(), signal.getsignal(signal.{name}) is signal.default_int_handler)"""
    assert output(script) == "[] True"


def test_a_worker_that_is_still_starting_leaves_ctrl_c_to_its_parent():
    script = """
def jobs():
    yield partial(abs, -1)
    first, second = multiprocessing.active_children()
    os.kill(first.pid, signal.SIGINT), os.kill(second.pid, signal.SIGINT)
    yield partial(abs, -2)

print(list(on_processes(jobs(), 2)))"""
    assert output(script) == "[1, 2]"


def test_a_thread_may_start_the_workers():
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(list, on_processes([partial(abs, -1), partial(abs, -2)], 2)).result() == [1, 2]


def test_a_signal_while_the_pool_frees_its_semaphores():
    script = """
def once_a_semaphore_is_unlinked(frame, event, function):
    if event == "c_return" and function.__name__ == "sem_unlink":
        sys.setprofile(None)
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.setprofile(once_a_semaphore_is_unlinked)
try:
    list(on_processes([partial(abs, -1)], 2))
except KeyboardInterrupt:
    print("interrupted")"""
    assert output(script) == "interrupted"
