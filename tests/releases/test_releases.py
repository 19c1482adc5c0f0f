"""A program that was written against a release keeps working. record.py made each JSON file with that release."""

import base64
import json
import pickle
import pickletools
import runpy

import pytest

import ppdb
from tests.releases import record

RELEASES = sorted(file.stem for file in record.HERE.glob("*.json"))


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def then(release, tmp_path, monkeypatch):
    """What the release did. Its database is in the current folder."""
    recorded = json.loads((record.HERE / f"{release}.json").read_text("utf-8"))
    record.unpack_database(tmp_path, recorded["format"])
    monkeypatch.chdir(tmp_path)
    return recorded


@pytest.fixture
def program(release):
    return runpy.run_path(str(record.program(release)))


def test_every_function_takes_what_it_took(then):
    now = record.python_names()
    for name, listed in then["python"].items():
        had, has = listed.split(), now[name]
        in_order = [one for one in had if not one.startswith("*")]
        assert [one.strip("=") for one in has[: len(in_order)]] == [one.strip("=") for one in in_order], name
        assert {one.strip("*=") for one in had} <= {one.strip("*=") for one in has}, name
        if not hasattr(getattr(ppdb, name, None), "_fields"):
            required = [{one.strip("*") for one in side if not one.endswith("=")} for side in (has, had)]
            assert required[0] <= required[1], name


def test_every_flag_and_choice_is_still_there(then):
    assert set(then["flags"].split(" | ")) - set(record.flags()) == set()


def test_its_program_prints_what_it_printed(release, then):
    assert record.output_of(record.program(release), record.DATABASE).splitlines() == then["printed"]


def test_its_pickles_load_and_work(then, program, capsys):
    program["use"](pickle.loads(base64.b64decode(then["pickles"])))
    printed = capsys.readouterr().out.splitlines()
    assert printed and printed == then["printed"][: len(printed)]


def test_a_new_pickle_names_only_public_paths(then, program, capsys):
    pickled = pickle.dumps(program["objects"](ppdb.open(record.DATABASE)), protocol=3)
    named = {argument for code, argument, _ in pickletools.genops(pickled) if code.name == "GLOBAL"}
    assert "ppdb Augmenter" in named and not [name for name in named if name.startswith("ppdb.")]
    program["use"](pickle.loads(pickled))
    printed = capsys.readouterr().out.splitlines()
    assert printed == then["printed"][: len(printed)]


def test_every_public_class_goes_by_its_public_name():
    classes = [thing for name in dir(ppdb) if isinstance(thing := getattr(ppdb, name), type)]
    assert classes and [one for one in classes if one.__module__ != "ppdb"] == []


def test_piped_input_gives_what_it_gave(then, run):
    for words, given, expected in then["piped"]:
        result = run(*words.split(), "--db", record.DATABASE, input=given)
        assert result.exit_code == 0, words
        if words.startswith("query --format jsonl"):
            # A record may gain fields.
            rows = [list(map(json.loads, text.splitlines())) for text in (expected, result.stdout)]
            assert all(old.items() <= new.items() for old, new in zip(*rows, strict=True))
        else:
            assert result.stdout == expected, words
