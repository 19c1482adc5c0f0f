"""`ppdb augment` answers what has arrived on a pipe that stays open."""

import select
import subprocess
import sys

import pytest

PATIENCE = 30


@pytest.mark.parametrize(
    "flags, line",
    [
        ([], "The car.\n"),
        (["--format", "text"], "The car.\n"),
        ([], '{"text": "The car."}\n'),
        ([], '12" disc\tThe car.\n'),
        (["--format", "csv"], '1,"The car, then."\n'),
        ([], "The O\ncar O\n\n"),
    ],
)
def test_each_example_is_answered_before_the_next_comes(built, flags, line):
    field = ["--field", "2"] if "\t" in line else []
    command = [sys.executable, "-m", "ppdb", "augment", "--db", str(built), *flags, *field]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as child:
        try:
            for _ in range(2):
                child.stdin.write(line.encode())
                for expected in line.replace("car", "automobile").splitlines():
                    assert select.select([child.stdout], [], [], PATIENCE)[0], "no answer"
                    assert child.stdout.readline().decode().rstrip("\r\n") == expected
        finally:
            child.kill()
