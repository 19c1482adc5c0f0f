"""A Dask cluster on loopback whose workers or scheduler are killed, stopped or given up.

benchmarks/hosts.py cuts a real link.
"""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest
from distributed import LocalCluster

from ppdb.builders.runtime import cluster as dask_cluster
from ppdb.builders.runtime.ledger import Ledger
from ppdb.builders.runtime.workspace import Workspace
from ppdb.errors import ResourceError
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


@pytest.fixture
def local(tmp_path):
    """A scheduler and one worker in this process."""
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "local_directory": tmp_path}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as running:
        yield running


@pytest.fixture
def said():
    return []


@pytest.fixture
def space(tmp_path, local, said):
    (tmp_path / "work").mkdir()
    space = Workspace(tmp_path / "work", 1)
    with dask_cluster.connect(local.scheduler_address, space.scratch, said.append) as space.scheduler.cluster:
        yield space


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def give_up(local, worker):
    """As the scheduler does when a connection has timed out."""
    local.sync(local.scheduler.remove_worker, worker, stimulus_id="test", close=False)


def late_the_first_time(output, signals):
    if (signals / "started").exists():
        output.write_text("in time")
        return
    (signals / "started").touch()
    until((signals / "go on").exists)
    output.write_text("late")


@pytest.mark.parametrize("is_pruned", [False, True])
def test_a_worker_that_was_given_up_and_finishes_late_changes_no_stage(tmp_path, local, space, is_pruned):
    def work(folder):
        space.fill("", late_the_first_time, folder, [(tmp_path,)])

    with ThreadPoolExecutor(1) as thread:
        building = thread.submit(space.stage, "test", None, work)
        until((tmp_path / "started").exists)
        lost = local.workers[0]
        # Cut off, it wouldn't hear that it was given up.
        lost.periodic_callbacks["heartbeat"].stop()
        local.scale(2)
        give_up(local, lost.address)
        stage = building.result(60)
    if is_pruned:
        space.prune()
    (tmp_path / "go on").touch()
    until(lambda: not lost.active_keys)
    assert [shard.read_text() for shard in stage.shards()] == ["in time"]
    assert not Ledger(stage.folder).was_damaged
    space.prune()
    assert {file.name for file in space.root.rglob("*")} == {stage.id, "ledger", "part-000000.parquet"}


def test_a_hung_worker_that_holds_a_result_is_named_and_can_be_left(tmp_path, local, space, said, monkeypatch):
    monkeypatch.setattr(dask_cluster, "_SILENT_SECONDS", 0.5)
    monkeypatch.setattr(dask_cluster, "_POLL_SECONDS", 0.05)
    cluster, stopped = space.scheduler.cluster, threading.Event()
    local.scale(0)
    until(lambda: not local.scheduler.workers)
    words = [sys.executable, "-m", "dask", "worker", local.scheduler_address, "--host", "127.0.0.1", "--no-nanny"]
    words += ["--nthreads", "1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--local-directory", tmp_path]

    def check_stopped():
        if stopped.is_set():
            raise KeyboardInterrupt

    with ExitStack() as stack:
        thread = stack.enter_context(ThreadPoolExecutor(1))
        process = stack.enter_context(subprocess.Popen(words, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        abandoned = cluster.run([partial(abs, -1), partial(abs, -2)], check_stopped)
        awaited = cluster.run([partial(abs, -3), partial(abs, -4)], lambda: None)
        assert (next(abandoned), next(awaited)) == (1, 3)
        until(lambda: all(task.state == "memory" for task in list(local.scheduler.tasks.values())))
        (worker,) = local.scheduler.workers
        said.clear()
        process.send_signal(signal.SIGSTOP)

        waiting = thread.submit(next, abandoned)
        until(lambda: any(line.startswith(f"no answer from the worker {worker}") for line in said))
        stopped.set()
        assert isinstance(waiting.exception(10), KeyboardInterrupt)

        waiting = thread.submit(next, awaited)
        give_up(local, worker)
        until(lambda: any(line.startswith(f"Dask gave up the worker {worker}") for line in said))
        local.scale(1)
        assert waiting.result(60) == 4


def test_a_worker_that_joins_with_other_code_is_refused(local, space, monkeypatch):
    here = threading.get_ident()
    monkeypatch.setattr(dask_cluster, "code_digest", lambda: str(threading.get_ident() == here))
    with pytest.raises(ResourceError, match=f"the worker {local.workers[0].address} has another ppdb"):
        space.call(abs, -1)
    with pytest.raises(ResourceError, match="has another ppdb"):
        space.scheduler.cluster.check_workers()


def test_a_worker_that_joins_without_the_work_folder_is_refused(local, space):
    space.root.rename(space.root.with_name("unmounted"))
    with pytest.raises(ResourceError, match=f"the worker {local.workers[0].address} can't see {space.root};"):
        space.call(abs, -1)


def without_a_model():
    raise ResourceError("cannot load the model; check the network")


def test_what_a_worker_lacks_is_put_down_to_it(local, space):
    with pytest.raises(ResourceError, match=f"^on the worker {local.workers[0].address}: cannot load the model"):
        space.call(without_a_model)
