"""The `ppdb` command: its subcommands, loaded on demand, and its exit codes."""

import functools
import io
import os
import signal
import sys
import threading
import warnings
from importlib import import_module
from typing import Any, NoReturn

import click

from ppdb.cli.paths import guarded
from ppdb.errors import Error, summary
from ppdb.io.arrivals import Pipe, is_live
from ppdb.io.files import STDIN
from ppdb.text import CONTROLS
from ppdb.version import VERSION

# Each command's module.
_COMMANDS = {
    "build": "build",
    "corpora": "corpora",
    "fetch": "fetch",
    "amend": "amend",
    "clean": "build",
    "query": "lookup",
    "substitute": "substitute",
    "validate": "validate",
    "explain": "validate",
    "serve": "serve",
    "info": "inspect",
    "verify": "inspect",
    "align": "align",
    "phrases": "align",
    "sapphire": "sapphire",
    "augment": "augment",
    "import": "exchange",
    "export": "exchange",
    "eval": "evaluate",
}
_AFTERWARDS = {
    "build": "; no database was changed, and the same command goes on from here",
    "amend": "; no database was changed, so run it again",
    "fetch": "; no database was changed, so run it again",
    "import": "; no database was changed, so run it again",
}
_HIDDEN = {code: space for code, space in CONTROLS.items() if chr(code) not in "\t\n"}
_signals: list[int] = []


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                super().invoke(ctx)
            sys.stdout.flush()
        except (Exception, KeyboardInterrupt) as error:
            # A library that is interrupted may raise an error of its own instead.
            if isinstance(error, KeyboardInterrupt) or _signals:
                _stop(f"interrupted{_AFTERWARDS.get(ctx.invoked_subcommand or '', '')}", 130)
            if isinstance(error, OSError):
                _drop_output()
            if not isinstance(error, BrokenPipeError):
                _stop(f"error: {_explained(error)}", 2)


@functools.cache
def _load(name: str) -> click.Command:
    return guarded(getattr(import_module(f"ppdb.cli.{_COMMANDS[name]}"), f"{name}_command"))


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    from ppdb.cli.output import note

    note(f"warning: {message}")


def _explained(error: BaseException) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'output'}: {summary(error)}; check the path and the disk space"
    if isinstance(error, MemoryError):
        return "out of memory; try a smaller input, or fewer --workers"
    if isinstance(error, Error):
        return str(error)
    raise error


def _drop_output() -> None:
    """Python would complain again when it flushes on the way out."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _interrupt(number: int, frame: object) -> NoReturn:
    _signals.append(number)
    raise KeyboardInterrupt


def _swallowed(event: Any) -> None:
    """Python drops an interrupt that lands in a destructor or a callback from C, so it is sent again."""
    if event.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, signal.raise_signal, _signals[:1] or [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(event)


class _Terminal(io.TextIOWrapper):
    """Shows a space for each control character but tab and newline, whichever command writes it."""

    def write(self, text: str) -> int:
        return super().write(text.translate(_HIDDEN))


def _stop(message: str, code: int) -> NoReturn:
    from ppdb.cli.output import note

    note(message)
    sys.exit(code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(VERSION, prog_name="ppdb")
def ppdb_command() -> None:
    """Build a paraphrase database from parallel text, and query it.

    Exit status 0 is success, 1 a miss or a failed check, 2 an error.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal gets what it can show. Files and pipes always get UTF-8.
            own = stream.isatty() and stream.encoding != "ascii"
            stream.reconfigure(encoding=None if own else "utf-8", errors="backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.isatty():
        sys.stdout = _Terminal(sys.stdout.buffer, sys.stdout.encoding, sys.stdout.errors, line_buffering=True)
    if is_live(STDIN) and not sys.stdin.isatty():
        sys.stdin = io.TextIOWrapper(io.BufferedReader(Pipe(sys.stdin.fileno(), closefd=False)), sys.stdin.encoding)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    sys.unraisablehook = _swallowed
    ppdb_command(prog_name="ppdb")
