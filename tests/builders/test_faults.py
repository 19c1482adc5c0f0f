"""Whatever stops a build, the database that was there stays whole, and the message says what to do."""

import os
import resource
import signal
import subprocess
import sys

import psutil
import pytest

import ppdb
from ppdb.builders.publish.claim import claiming
from tests.processes import build_command, pausing_at, wait_for, wait_for_pause
from tests.samples import write_lines


@pytest.fixture
def previous(tmp_path, built):
    """Afterwards the database is as it was, and nothing lies beside it."""
    (tmp_path / "x.ppdb").write_bytes(built.read_bytes())
    yield tmp_path / "x.ppdb"
    assert (tmp_path / "x.ppdb").read_bytes() == built.read_bytes()
    assert not list(tmp_path.glob(".*"))


def start(tmp_path, corpus, workers=1, **options):
    words = build_command(tmp_path, corpus, "--force", "--workers", str(workers))
    return subprocess.Popen(words, stderr=subprocess.PIPE, text=True, start_new_session=True, **options)


def ending(process):
    notes = process.communicate(timeout=120)[1]
    assert "Traceback" not in notes, notes
    return process.returncode, notes.splitlines()[-1]


@pytest.mark.parametrize(
    "number, workers, moment", [(signal.SIGINT, 2, "tokenise-*/part-*"), (signal.SIGTERM, 1, "graph-*/keyed/0")]
)
def test_a_signal(tmp_path, corpus, previous, number, workers, moment):
    build = start(tmp_path, corpus, workers, env=pausing_at(moment))
    go_on = wait_for_pause(tmp_path, moment, build)
    os.killpg(build.pid, number)
    # The paused stage may be on a thread that the build waits for.
    go_on()
    assert ending(build) == (130, "interrupted; no database was changed, and the same command goes on from here")


def test_a_worker_killed_for_memory(tmp_path, corpus, previous):
    build = start(tmp_path, corpus, workers=2, env=pausing_at("tokenise-*/part-*"))
    go_on = wait_for_pause(tmp_path, "tokenise-*/part-*", build)
    for worker in psutil.Process(build.pid).children():
        worker.kill()
    go_on()
    code, message = ending(build)
    assert code == 2 and "--memory" in message


@pytest.mark.parametrize("limit, place", [(2000, "work"), (70_000, "x.ppdb")])
def test_a_full_disk(tmp_path, corpus, previous, limit, place):
    """A limit on a file's size makes a write fail as a full disk does."""
    if place == "x.ppdb":
        assert (
            subprocess.run(build_command(tmp_path, corpus, "--db", tmp_path / "first", "--workers=1")).returncode == 0
        )
    build = start(tmp_path, corpus, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    code, message = ending(build)
    assert code == 2 and "free some disk space" in message and str(tmp_path / place) in message


def test_two_builds_or_imports_aimed_at_one_file(tmp_path, corpus, previous, refused):
    pairs = write_lines(tmp_path / "pairs.tsv", ["en\tcar\tauto\t0.5"])
    with claiming(previous):
        for words in (["build", "--lang", "ja", *corpus, "--method", "statistical"], ["import", pairs]):
            assert "another build is writing" in refused(*words, "--db", previous, "--force")


def test_what_a_killed_writer_left_is_cleared(tmp_path):
    script = "import ppdb, sys; ppdb.import_file('-', sys.argv[1])"
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "x.ppdb"], stdin=subprocess.PIPE) as first:
        first.stdin.write(b"en\tcar\tauto\t0.5\n" * 20_000)
        first.stdin.flush()
        wait_for(lambda: any(tmp_path.glob(".x.ppdb.*.tmp")), first)
        first.kill()
    ppdb.import_file(write_lines(tmp_path / "pairs", ["en\tcar\tauto\t0.5"]), tmp_path / "x.ppdb")
    assert {file.name for file in tmp_path.iterdir()} == {"pairs", "x.ppdb"}
