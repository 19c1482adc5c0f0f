"""The `ppdb` command: its subcommands, loaded on demand, and its exit codes."""

import io
import os
import signal
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from ppdb.errors import Error, summary
from ppdb.version import VERSION

# Each command's module.
_COMMANDS = {
    "build": "build",
    "clean": "build",
    "query": "lookup",
    "validate": "validate",
    "explain": "validate",
    "info": "lookup",
    "align": "align",
    "phrases": "align",
    "sapphire": "sapphire",
    "augment": "augment",
    "import": "exchange",
    "export": "exchange",
    "eval": "evaluate",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return getattr(import_module(f"ppdb.cli.{_COMMANDS[cmd_name]}"), f"{cmd_name}_command")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except Error as error:
            _stop(f"error: {error}", 2)
        except BrokenPipeError:
            # Python would complain again when it flushes on the way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            _stop(f"error: {error.filename or 'output'}: {summary(error)}; check the path and the disk space", 2)
        except MemoryError:
            _stop("error: out of memory; try a smaller input, or fewer --workers", 2)
        except KeyboardInterrupt:
            again = "; no database was changed, and the same command goes on from here" * (
                ctx.invoked_subcommand == "build"
            )
            _stop(f"interrupted{again}", 130)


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
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    ppdb_command(prog_name="ppdb")
