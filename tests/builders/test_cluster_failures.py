"""A build on a Dask cluster of one worker, on loopback, whose worker or scheduler is killed."""

import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from tests.processes import build_command, pausing_at, wait_for

# This stage runs beside the main thread, where an interrupt doesn't reach it.
MOMENT = "number-*/*"


class Cluster:
    def __init__(self, folder, corpus, stack):
        self.folder, self.stack = folder, stack
        file = folder / "scheduler.json"
        common = ["--scheduler-file", file, "--host", "127.0.0.1"]
        common += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.scheduler = self.start([sys.executable, "-m", "dask", "scheduler", "--port", "0", *common])
        wait_for(file.exists, self.scheduler)
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", folder]
        self.worker = self.start([sys.executable, "-m", "dask", "worker", *options, *common])
        with open(folder / "notes", "w") as notes:
            self.build = self.start(build_command(folder, corpus, "--scheduler", file), notes, pausing_at(MOMENT))

    def start(self, words, stderr=subprocess.DEVNULL, env=None):
        process = self.stack.enter_context(subprocess.Popen(words, stderr=stderr, env=env))
        self.stack.callback(process.kill)
        return process

    def kill_in_mid_build(self, process):
        """Returns what gives the build's messages from then on."""
        paused = self.folder / "paused"
        wait_for(paused.exists, self.build)
        before = len((self.folder / "notes").read_text())
        process.kill()
        process.wait()
        paused.unlink()
        return lambda: (self.folder / "notes").read_text()[before:]


@pytest.fixture
def cluster(tmp_path, corpus):
    with ExitStack() as stack:
        yield Cluster(tmp_path, corpus, stack)


def test_a_build_without_workers_says_that_it_waits_and_stops_at_once(cluster):
    notes = cluster.kill_in_mid_build(cluster.worker)
    deadline = time.monotonic() + 15
    wait_for(lambda: "waiting" in notes() or time.monotonic() > deadline, cluster.build)
    cluster.build.send_signal(signal.SIGINT)
    assert cluster.build.wait(15) == 130
    assert notes().count("waiting for a worker; start one with: dask worker tcp://127.0.0.1:") == 1


def test_a_dead_scheduler_is_one_line(cluster):
    notes = cluster.kill_in_mid_build(cluster.scheduler)
    assert cluster.build.wait(60) == 2
    assert notes() == "error: the Dask scheduler went away; start it and run again to go on\n"
