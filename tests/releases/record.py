"""Record what a release offers and does, for test_releases.py. Run it once for each, with that release importable:

PYTHONPATH=CHECKOUT python tests/releases/record.py RELEASE FORMAT > tests/releases/RELEASE.json
"""

import base64
import gzip
import inspect
import json
import os
import pickle
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import click

import ppdb
from ppdb.cli.main import ppdb_command

HERE = Path(__file__).resolve().parent
DATABASE = "x.ppdb"
# Each command with its standard input.
PIPED = [
    ("query -k 2 --format tsv", "car\nzzz\n\n買った\n"),
    ("query --format jsonl -k 1", "car\nzzz\n"),
    ("augment --min-score 0.1 --rate 1", "He bought the car.\n\n彼は車を買った。\n"),
    ("augment - --min-score 0.1 --rate 1", "1\tThe house is big.\n0\tHe bought the car.\n"),
    ("augment --min-score 0.1 --format tsv --field 2", "1\tHe bought the car.\n"),
    ("augment --min-score 0.1 --format jsonl -n 2", '{"text": "He bought the car.", "label": 1}\n'),
    ("augment --min-score 0.1 --edits", "He bought the car.\n"),
    ("export --lang en --vocabulary -", "car\nautomobile\n"),
]
# What a release got wrong is no promise: 647e811 rewrote the column of labels, where 7b28dc5 rewrote the prose.
WRONG = {("647e811", "augment - --min-score 0.1 --rate 1")}


def unpack_database(folder, number):
    packed = HERE.parent / f"data/format-{number}.ppdb.gz"
    Path(folder, DATABASE).write_bytes(gzip.decompress(packed.read_bytes()))


def program(release):
    return HERE / f"program_{release}.py"


def python_names():
    """Each public function and method with its parameters, and each named tuple with its fields."""
    found = {}
    for name in set(dir(ppdb)) - {"__version__"}:
        thing = getattr(ppdb, name)
        members = vars(thing).items() if inspect.isclass(thing) else ()
        found[name] = list(thing._fields) if hasattr(thing, "_fields") else _parameters(thing)
        for member, value in members:
            if member == "__call__" or not member.startswith("_") and inspect.isfunction(value):
                found[f"{name}.{member}"] = _parameters(value)
    return found


def _parameters(thing):
    """One that can only be given by name begins with a star, and an optional one ends with an equals sign."""
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return []
    return [
        "*" * (one.kind == one.KEYWORD_ONLY) + one.name + "=" * (one.default is not one.empty)
        for one in inspect.signature(thing).parameters.values()
        if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)
    ]


def flags(command=ppdb_command, path="ppdb"):
    """Each command's options, and each choice of an option."""
    for option in command.params:
        for flag in (*option.opts, *option.secondary_opts) if isinstance(option, click.Option) else ():
            yield f"{path} {flag}"
            yield from (f"{path} {flag} {choice}" for choice in getattr(option.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from flags(command.get_command(context, name), f"{path} {name}")


def output_of(*words, given=""):
    command = [sys.executable, "-X", "utf8", *map(str, words)]
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def pickles(release):
    """They name the database by a relative path, so that they load in any folder that has it."""
    with patch("os.path.abspath", os.fspath):
        db = ppdb.open(DATABASE)
    objects = runpy.run_path(str(program(release)))["objects"](db)
    return base64.b64encode(pickle.dumps(objects)).decode()


def main(release, number):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        unpack_database(folder, number)
        record = {
            "format": int(number),
            "python": python_names(),
            "flags": " | ".join(sorted(flags())),
            "printed": output_of(program(release), DATABASE).splitlines(),
            "pickles": pickles(release),
            "piped": [
                [words, given, output_of("-m", "ppdb", *words.split(), "--db", DATABASE, given=given)]
                for words, given in PIPED
                if (release, words) not in WRONG
            ],
        }
    record["python"] = {name: " ".join(parts) for name, parts in sorted(record["python"].items())}
    print(json.dumps(record, ensure_ascii=False, indent=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
