"""Every output of every command, as click lists them, is kept apart from every input and every other output."""

import itertools
import subprocess
import sys

import click
import pytest

from ppdb.cli import paths
from ppdb.cli.main import ppdb_command
from tests.samples import write_lines

# The parameters that take free text. Any other must have a type, and one that names a file has one of `paths`.
NOT_PATHS = {
    *("words", "pair", "phrase", "paraphrase", "sentences", "context", "credit", "licence"),
    *("lang", "languages", "pivot", "pivots", "encoding", "device", "memory", "neural_pairs", "columns", "field"),
    *("url", "sha256", "scheduler", "host"),
}
OUTPUTS = (paths.OUTPUT, paths.NEW_DATABASE)


def commands(group=ppdb_command, above=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*above, name))
        else:
            yield (*above, name), command


def command_line(name, command, given):
    """Give the parameters in `given` their paths, and a word to each other one that is required."""
    words = list(name)
    for parameter in command.params:
        if parameter in given or parameter.required:
            flag = parameter.opts[:1] if isinstance(parameter, click.Option) else []
            words += flag + [given.get(parameter, "en")] * max(parameter.nargs, 1)
    return words


def cases(*kinds):
    """Each command with each choice of different parameters, one of each kind."""
    for name, command in commands():
        for chosen in itertools.permutations(command.params, len(kinds)):
            if all(parameter.type in kind for parameter, kind in zip(chosen, kinds)):
                yield pytest.param(name, command, chosen, id="-".join([*name, *(one.name for one in chosen)]))


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_lines(tmp_path / "kept.txt", ["car"])
    yield path
    assert path.read_text() == "car\n"


def test_every_path_is_declared_an_input_or_an_output():
    undeclared = [
        (*name, parameter.name)
        for name, command in commands()
        for parameter in command.params
        if isinstance(parameter.type, (click.Path, click.File))
        or (parameter.type is click.STRING and parameter.name not in NOT_PATHS)
    ]
    assert undeclared == []


@pytest.mark.parametrize("name, command, chosen", list(cases(OUTPUTS, [paths.INPUT])))
def test_an_output_that_is_an_input(refused, kept, name, command, chosen):
    output, source = chosen
    assert "is also an input" in refused(*command_line(name, command, {output: kept, source: kept.name}))


@pytest.mark.parametrize("name, command, chosen", list(cases(OUTPUTS, OUTPUTS)))
def test_two_outputs_with_one_name(refused, kept, name, command, chosen):
    assert "both name" in refused(*command_line(name, command, dict(zip(chosen, ["new", "./new"]))))


def ppdb(*words, **streams):
    command = [sys.executable, "-m", "ppdb", *map(str, words)]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=60, **streams)


@pytest.mark.parametrize("name, command, chosen", list(cases(OUTPUTS)))
def test_an_output_that_is_on_standard_input(kept, name, command, chosen):
    with open(kept) as stream:
        result = ppdb(*command_line(name, command, {chosen[0]: kept}), stdin=stream)
    assert result.returncode == 2 and "is also an input" in result.stderr


@pytest.mark.parametrize("name, command, chosen", list(cases([paths.INPUT])))
def test_standard_output_appended_to_an_input(kept, capsys, monkeypatch, name, command, chosen):
    with open(kept, "a") as stream, monkeypatch.context() as patch, pytest.raises(SystemExit, match="2"):
        patch.setattr(sys, "stdout", stream)
        ppdb_command(list(map(str, command_line(name, command, {chosen[0]: kept}))))
    assert "both an input and standard output" in capsys.readouterr().err
