"""Worker processes stop at once and in silence, wherever an interrupt lands."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from ppdb.builders.runtime.runners import on_processes

PRELUDE = """
import os, psutil, random, signal, sys, threading, time
from functools import partial
from ppdb.builders.runtime.runners import on_processes
one_quick_job_first = (partial(time.sleep, 600 * bool(n)) for n in range(50))
children = psutil.Process().children
"""


def output(script):
    words = [sys.executable, "-W", "error", "-c", PRELUDE + script]
    done = subprocess.run(words, capture_output=True, text=True, timeout=120, start_new_session=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_stopping_with_jobs_waiting():
    script = """
results = on_processes(one_quick_job_first, 2)
next(results), results.close()
print(children())"""
    assert output(script) == "[]"


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_while_a_job_is_handed_over(name):
    script = f"""
def once_the_pool_has_noted_the_job(frame, event, function):
    if event == "c_return" and function.__name__ == "put":
        sys.setprofile(None)
        signal.raise_signal(signal.{name})

signal.signal(signal.{name}, signal.default_int_handler)
results = on_processes(one_quick_job_first, 2)
next(results)
sys.setprofile(once_the_pool_has_noted_the_job)
try:
    next(results)
except KeyboardInterrupt:
    print(children())"""
    assert output(script) == "[]"


def test_a_signal_while_the_workers_start_or_work():
    script = """
signal.signal(signal.SIGALRM, signal.default_int_handler)
for step in range(1, 21):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.005 * step)
        list(on_processes([partial(time.sleep, 600)] * 9, 2))
    except KeyboardInterrupt:
        print(len(children()), end="")"""
    assert output(script) == "0" * 20


def test_ctrl_c_reaches_only_the_parent():
    script = """
def jobs():
    yield partial(time.sleep, 0.2)
    while not children():
        time.sleep(0.001)
    os.killpg(0, signal.SIGINT)
    yield partial(abs, -2)

signal.signal(signal.SIGINT, lambda *_: None)
print(list(on_processes(jobs(), 2)))"""
    assert output(script) == "[None, 2]"


def test_a_thread_may_start_the_workers():
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(list, on_processes([partial(abs, -1), partial(abs, -2)], 2)).result() == [1, 2]


def test_what_a_job_prints_or_raises_does_not_break_the_pipe():
    results = on_processes([partial(os.write, 1, b"noise"), partial(int, "x")], 1)
    assert next(results) == 5
    with pytest.raises(ValueError, match="invalid literal"):
        next(results)


def test_a_signal_that_does_not_end_the_wait():
    """One that another thread receives wakes no one, like one that comes just before the wait."""
    script = """
def signal_this_thread():
    time.sleep(0.5)
    signal.pthread_kill(threading.get_ident(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=signal_this_thread).start()
try:
    list(on_processes([partial(time.sleep, 600)] * 9, 2))
except KeyboardInterrupt:
    print(children())"""
    assert output(script) == "[]"
