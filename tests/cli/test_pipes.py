"""A program writes a line to a command, and waits for the answer with the pipe still open."""

import codecs
import fcntl
import gzip
import json
import os
import select
import signal
import subprocess
import sys
import termios
import threading
import time
from contextlib import contextmanager

import pytest

from tests.samples import write_lines

PPDB = [sys.executable, "-m", "ppdb"]
PATIENCE = 60


@contextmanager
def started(*words):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*PPDB, *map(str, words)], bufsize=0, **pipes) as child:
        try:
            yield child
        finally:
            child.kill()


def ask(child, data):
    child.stdin.write(data)
    assert select.select([child.stdout], [], [], PATIENCE)[0], "no answer"
    return child.stdout.readline().decode()


@pytest.fixture
def sapphire(tmp_path):
    """It batches its lines as `substitute` and `validate` do, and needs no model."""
    vectors = write_lines(tmp_path / "x.vec", ["a 1 0", "b 0 1"])
    return "sapphire", "--tokenized", "--vectors", vectors, "--preset", "paper", "--format", "links"


def test_each_line_is_answered_and_ctrl_c_ends_the_wait(sapphire):
    with started(*sapphire) as child:
        assert ask(child, b"a\tb a\n") == "0-1\n"
        assert ask(child, b"no pair\n") == "\n"
        assert ask(child, b"b a\ta\nan unfinished line") == "1-0\n"
        child.send_signal(signal.SIGINT)
        assert child.wait(PATIENCE) == 130
        assert child.stderr.read().decode().splitlines()[1:] == ["interrupted"]


def test_a_reader_that_leaves_ends_the_command_quietly(sapphire):
    with started(*sapphire) as child:
        assert ask(child, b"a\ta\n") == "0-0\n"
        child.stdout.close()
        child.stdin.write(b"a\ta\n")
        assert (child.wait(PATIENCE), child.stderr.read()) == (0, b"")


@pytest.mark.parametrize(
    "data", [codecs.BOM_UTF16_LE + "car\n".encode("utf-16-le"), gzip.compress(b"car\n")], ids=["UTF-16", "gzip"]
)
def test_a_stream_whose_first_byte_comes_alone_is_recognised(built, data):
    with started("query", "--db", built, "--format", "tsv") as child:
        child.stdin.write(data[:1])
        while any(fcntl.ioctl(child.stdin, termios.FIONREAD, bytes(4))) and child.poll() is None:
            time.sleep(0.01)
        assert child.communicate(data[1:], PATIENCE)[0].startswith(b"car\tautomobile")


def test_query_can_give_exactly_one_record_a_line(built):
    with started("query", "--db", built, "--format", "jsonl", "--one-line") as child:
        lines = [b"zzz\n", b"creepy\n", b"\n", b"x" * 20_000 + b"\n"]
        miss, hit, blank, bad = (json.loads(ask(child, line)) for line in lines)
    assert miss == {"phrase": "zzz", "lang": "en", "paraphrases": []} and blank["paraphrases"] == []
    assert {one["paraphrase"] for one in hit["paraphrases"]} == {"weird", "spooky"}
    assert "over 10,000 characters" in bad["error"]


@pytest.mark.parametrize("style", ["table", "tsv"])
def test_the_other_formats_have_one_line_too(run, built, style):
    lines = run("query", "--db", built, "--format", style, "--one-line", input="zzz\ncreepy\n\n").stdout.splitlines()
    assert [lines[0], lines[2:]] == ["zzz", [""]] and "weird" in lines[1] and "spooky" in lines[1]


@pytest.fixture
def fifo(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    return tmp_path / "fifo"


def test_plentiful_input_fills_its_batches(fifo, monkeypatch):
    from ppdb.io import arrivals
    from ppdb.io.lines import read_lines

    # A busy machine may not run the reading thread within the usual wait.
    monkeypatch.setattr(arrivals, "_FIRST_WAIT", PATIENCE)
    monkeypatch.setattr(arrivals, "_LATER_WAIT", PATIENCE)
    lines = list(map(str, range(25_000)))
    threading.Thread(target=write_lines, args=(fifo, lines)).start()
    batches = list(arrivals.arriving_batches(read_lines(fifo), fifo, 1000, len))
    assert batches == [lines[start : start + 1000] for start in range(0, len(lines), 1000)]


def test_the_lines_before_an_undecodable_one_are_answered(run, sapphire):
    result = run(*sapphire, input=b"a\ta\n\xff\n")
    assert (result.exit_code, result.stdout) == (2, "0-0\n") and "line 2: not valid UTF-8" in result.stderr
