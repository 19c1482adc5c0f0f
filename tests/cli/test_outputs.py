"""No output replaces an input or a database, and a file gets the format that its name says."""

import gzip
import json
import os
import shutil
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

import ppdb
from ppdb.store import writer
from tests.samples import write_corpus, write_lines


@pytest.mark.parametrize(
    "command",
    [
        "explain car automobile --db DB --html DB",
        "export --db DB -o DB",
        "export --db DB --vocabulary WORDS -o WORDS",
        "export --db DB --vocabulary WORDS -o LINK",
        "align WORDS OTHER --html OTHER",
        "align OTHER OTHER --train WORDS OTHER --html WORDS",
        "align WORDS OTHER --html DB",
        "sapphire a b --vectors WORDS --html WORDS",
        "build --lang ja WORDS OTHER --method statistical --dropped LINK",
        "build --lang ja WORDS OTHER --method statistical --dry-run --dropped DB",
    ],
)
def test_an_input_or_a_database_is_left_alone(tmp_path, built, refused, command):
    files = {name: write_lines(tmp_path / name, ["car 1 0"]) for name in ("WORDS", "OTHER")}
    files |= {"DB": shutil.copy(built, tmp_path / "x.ppdb"), "LINK": tmp_path / "link"}
    os.link(files["WORDS"], files["LINK"])
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert "left alone" in refused(*(files.get(word, word) for word in command.split()))
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_so_is_a_file_on_standard_input(tmp_path):
    pairs, vectors = write_lines(tmp_path / "pairs", ["a\ta"]), write_lines(tmp_path / "vec", ["a 1 0"])
    with open(pairs) as stream:
        words = [sys.executable, "-m", "ppdb", "sapphire", "--vectors", vectors, "--html", pairs]
        assert subprocess.run(words, stdin=stream, capture_output=True).returncode == 2
    assert pairs.read_text() == "a\ta\n"


def test_so_is_a_database_of_a_later_release(tmp_path, db, monkeypatch):
    monkeypatch.setattr(writer, "FORMAT", 99)
    writer.write_store(tmp_path / "later", {}, {})
    with pytest.raises(ppdb.InputError, match="is a database"):
        ppdb.export(db, tmp_path / "later")


def test_the_name_says_the_format_unless_one_is_given(tmp_path, built, run):
    for name, *flags in (["a.parquet"], ["a.JSONL.gz"], ["a.txt"], ["b.jsonl", "--format", "tsv"]):
        assert run("export", "--db", built, "-o", tmp_path / name, *flags).exit_code == 0
    rows = [json.loads(line) for line in gzip.decompress((tmp_path / "a.JSONL.gz").read_bytes()).splitlines()]
    assert pq.read_table(tmp_path / "a.parquet").to_pylist() == rows
    assert (tmp_path / "a.txt").read_bytes() == (tmp_path / "b.jsonl").read_bytes()
    assert (tmp_path / "a.txt").read_text("utf-8").count("\t") == 3 * len(rows)


def redirected(*words, **streams):
    command = [sys.executable, "-m", "ppdb", *words]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=60, **streams)


def test_substitute_keeps_the_file_on_its_standard_input(tmp_path, built):
    text = write_lines(tmp_path / "in.txt", [""])
    with open(text) as stream:
        assert redirected("substitute", "--db", built, "--html", text, stdin=stream).returncode == 2
    assert text.read_text() == "\n"


def test_a_redirection_that_emptied_the_input_is_an_error(tmp_path, built):
    words = write_lines(tmp_path / "words", ["car"])
    with open(words) as source, open(words, "w") as sink:
        result = redirected("query", "--db", built, stdin=source, stdout=sink)
    assert result.returncode == 2 and "already emptied" in result.stderr


def test_a_redirection_onto_the_default_database(tmp_path, built, monkeypatch):
    monkeypatch.setenv("PPDB_PATH", str(shutil.copy(built, tmp_path / "x.ppdb")))
    with open(tmp_path / "x.ppdb", "a") as sink:
        assert redirected("query", "car", stdout=sink).returncode == 2
    assert (tmp_path / "x.ppdb").read_bytes() == built.read_bytes()


def test_an_output_is_standard_output_only_on_purpose(tmp_path, built):
    with open(tmp_path / "out", "w") as sink:
        clash = redirected("explain", "car", "automobile", "--db", built, "--html", tmp_path / "out", stdout=sink)
        assert clash.returncode == 2 and "both name" in clash.stderr
        assert redirected("export", "--db", built, "-o", "/dev/stdout", stdout=sink).returncode == 0
    assert "car\tautomobile" in (tmp_path / "out").read_text("utf-8")


def test_no_dropped_sentence_is_a_formula(tmp_path, run):
    corpus = write_corpus(tmp_path, [("本です。", "It is a book."), ("", "=SUM(A1)")])
    run("build", "--lang", "ja", *corpus, "--method", "statistical", "--dry-run", "--dropped", tmp_path / "dropped")
    assert (tmp_path / "dropped").read_text("utf-8").endswith("\t'=SUM(A1)\n")
