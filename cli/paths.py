"""The types of the parameters that name files, and the guard that runs before every command."""

import functools
from collections.abc import Iterator
from typing import Any

import click

from ppdb.outputs import Output, check_apart, check_output


class PathType(click.types.StringParamType):
    """Says what a command does with a path. The value stays the text that was typed."""

    def __init__(self, name: str) -> None:
        self.name = name

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
        return click.Path().shell_complete(ctx, param, incomplete)


INPUT = PathType("input")
OUTPUT = PathType("output")
# An output that may replace a database. The code that writes it decides whether it does.
NEW_DATABASE = PathType("database")
# A folder of ppdb's own files.
WORK_FOLDER = PathType("folder")


def guarded(command: click.Command) -> click.Command:
    """Make the command, and any subcommand, refuse to write over an input or to write one file twice."""
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            guarded(subcommand)
    elif callback := command.callback:

        @functools.wraps(callback)
        def checked(**values: Any) -> Any:
            _check(command.params, values)
            return callback(**values)

        command.callback = checked
    return command


def _check(parameters: list[click.Parameter], values: dict[str, Any]) -> None:
    inputs = []
    outputs = []
    for parameter in parameters:
        flag = max(parameter.opts, key=len)
        for path in _paths(values.get(parameter.name or "")):
            if parameter.type is INPUT:
                inputs.append(path)
            elif parameter.type is NEW_DATABASE:
                outputs.append(Output(path, flag))
            elif parameter.type is OUTPUT and path != "-":
                check_output(path, flag)
                outputs.append(Output(path, flag))
    check_apart(outputs, inputs)


def _paths(value: object) -> Iterator[str]:
    """A repeatable option gives a tuple, and one that also takes two values gives a tuple of tuples."""
    if isinstance(value, tuple):
        for part in value:
            yield from _paths(part)
    elif isinstance(value, str) and value:
        yield value
