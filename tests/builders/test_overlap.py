"""Stages that run side by side share the workers, and stop together."""

import os
import subprocess
import sys
import threading
import time
from functools import partial

import pytest

from ppdb.builders.runtime.workspace import Workspace


def test_steps_overlap_within_the_count_of_workers(tmp_path):
    space, running, most = Workspace(tmp_path, 3, memory_mb=20_000), [], []
    both_started = threading.Barrier(2, timeout=60)

    def task(name):
        running.append(name)
        most.append(len(running))
        time.sleep(0.02)
        running.remove(name)
        return name

    def step(name):
        both_started.wait()
        return list(space.map("", task, [(name,)] * 10, threads=True))

    assert space.each(step, "ab") == [["a"] * 10, ["b"] * 10] and max(most) == 3


@pytest.mark.parametrize("failing", [0, 1])
@pytest.mark.parametrize("threads", [True, False])
def test_a_failure_stops_the_other_steps_and_is_the_one_reported(tmp_path, failing, threads):
    space = Workspace(tmp_path, 2, memory_mb=20_000)
    endless = iter(lambda: (0.01,), None)
    steps = [lambda: list(space.map("", time.sleep, endless, threads))]
    steps.insert(failing, lambda: time.sleep(0.1) or int("x"))
    with pytest.raises(ValueError, match="invalid literal"), space.scheduler.keeping_workers():
        space.together(*steps)


def test_a_stage_that_two_steps_need_runs_once(tmp_path):
    space, runs = Workspace(tmp_path, 2), []
    stage = partial(space.stage, "shared", None, lambda folder: time.sleep(0.1) or runs.append(folder))
    first, second = space.together(stage, stage)
    assert runs == [first.folder] == [second.folder]


def test_workers_that_start_together_compile_a_kernel_once(tmp_path):
    script = """
import numpy, sys
from ppdb.builders.runtime.hashes import places_of
print(flush=True), input()
places_of(numpy.ones(1, numpy.uint64), numpy.zeros(1, numpy.uint64))
print(places_of.stats.cache_misses.total())"""
    pipes = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "env": {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)},
    }
    workers = [subprocess.Popen([sys.executable, "-c", script], **pipes) for _ in range(2)]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.write(b"\n")
        worker.stdin.flush()
    assert sorted(int(worker.communicate()[0]) for worker in workers) == [0, 1]
