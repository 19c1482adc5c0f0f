"""Running a build in another process, and catching it at a chosen moment."""

import sys
import time

from ppdb.builders.workspace import MARKER

SMALL_SHARDS = (
    "from ppdb.builders import bitext; from ppdb.builders.rank import pivot; from ppdb.cli.main import main;"
    "bitext.SHARD_PAIRS, pivot.SHARD_PHRASES = 100, 30; main()"
)


def build_command(folder, corpus, *options):
    settings = ["--lang", "ja", "--method", "statistical", "--db", folder / "x.ppdb", "--work-dir", folder / "work"]
    return [sys.executable, "-c", SMALL_SHARDS, "build", *corpus, *settings, *options]


def wait_for(condition, process):
    deadline = time.monotonic() + 200
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.002)


def exists(folder, pattern):
    def check():
        try:
            return any(folder.glob(pattern))
        except FileNotFoundError:  # The build deletes folders as it goes.
            return False

    return check


def reached(work, moment):
    """A stage's scratch files can come and go between two looks, so the stage's end counts too."""
    there, past = exists(work, moment), exists(work, f"{moment.split('/')[0]}/{MARKER}")
    return lambda: there() or past()
