"""The installed command among real pipes, locales and terminals."""

import os
import pty
import subprocess
import sys

import pytest

from tests.samples import write_lines

PPDB = [sys.executable, "-m", "ppdb"]
C_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def on_a_terminal(*words, typed=b"", **variables):
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    subprocess.run([*PPDB, *words], stdin=theirs, stdout=theirs, env=os.environ | variables, check=True, timeout=60)
    shown = os.read(ours, 1 << 16)
    os.close(ours), os.close(theirs)
    return shown


@pytest.mark.parametrize("words", [["export"], ["query", "car"], ["info"]])
def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not(built, words):
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run([*PPDB, *words, "--db", built], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (0, b"")
    with open("/dev/full", "w") as full:
        result = subprocess.run([*PPDB, *words, "--db", built], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2 and result.stderr.endswith("disk space\n") and "Traceback" not in result.stderr


@pytest.mark.parametrize("words, typed", [(["買った"], ""), ([], "買った\n")])
def test_the_c_locale(built, words, typed):
    command = [*PPDB, "query", *words, "--db", built]
    result = subprocess.run(command, input=typed.encode(), capture_output=True, env=os.environ | C_LOCALE)
    assert "購入した" in result.stdout.decode()


def test_a_cp932_terminal(built):
    shown = on_a_terminal("query", "--db", built, typed="買った\n\x04".encode("cp932"), PYTHONIOENCODING="cp932")
    assert "購入した".encode("cp932") in shown


def test_control_characters_do_not_reach_a_terminal(tmp_path, built):
    text = write_lines(tmp_path / "x.txt", ["She bought \x1b[2J a \x9b car."])
    shown = on_a_terminal("augment", text, "--db", built).decode()
    assert "[2J" in shown and not {"\x1b", "\x9b"} & {*shown}


def test_limits_on_queries(built, run, refused):
    assert "over 10,000 characters" in refused("query", "a\u0301" * 6000, "--db", built)
    assert "-k is out of range" in refused("query", "car", "-k", 10**30, "--db", built)
    assert "not valid text" in refused("query", "caf\udce9", "--db", built)
    result = run("query", "--db", built, "--format", "tsv", "-k", 1, input=f"{'x' * 20_000}\n\ncar\n")
    assert result.stdout.startswith("car\tautomobile") and "line 1: a phrase has over" in result.stderr


@pytest.mark.parametrize(
    "text", ["She bought a car. " * 3000, "車を買った。" * 9000, "x" * 100_000, "あ" * 100_000], ids=len
)
def test_output_stays_in_step_over_blank_and_long_lines(tmp_path, built, run, text):
    lines = ["", text, " ", "She bought a car."]
    path = write_lines(tmp_path / "x.txt", lines)
    rewritten = run("augment", path, "--db", built).stdout.split("\n")
    assert len(rewritten) == 5 and rewritten[3].startswith("She ") and rewritten[3] != lines[3]
    other = write_lines(tmp_path / "y.txt", ["a", "b", "", "She bought a car."])
    links = run("align", path, other, "--workers", 1).stdout.split("\n")
    assert len(links) == 5 and links[0] == links[2] == "" and "1-1" in links[3]
