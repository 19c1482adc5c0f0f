"""The one guard on every file that a command writes: it replaces no input, no database and no other output."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ppdb import catalog
from ppdb.errors import InputError, cannot_write
from ppdb.io.files import STDIN, StrPath, replacing
from ppdb.store import pages


class Output(NamedTuple):
    path: StrPath
    # The option that gave it.
    flag: str


def check_apart(outputs: list[Output], inputs: Sequence[StrPath]) -> None:
    """Refuse an output that is an input or another output. Standard input and standard output count too."""
    inputs = [*inputs, STDIN]
    files = [output for output in outputs if not _is_device(Path(os.path.expanduser(output.path)))]
    for number, (path, flag) in enumerate(files):
        file = Path(os.path.expanduser(path)).resolve()
        _check_no_input(file, Output(path, flag), inputs)
        for earlier in files[:number]:
            if _is_same(file, earlier.path):
                raise InputError(f"{earlier.flag} and {flag} both name {path}; give each a file of its own")
    _check_standard_output(files, inputs)


def _check_no_input(file: Path, output: Output, inputs: Iterable[StrPath | None]) -> None:
    if any(_is_same(file, other) for other in inputs if other):
        raise InputError(f"{output.path} is also an input, so it is left alone; give another {output.flag}")


def _check_standard_output(outputs: list[Output], inputs: Sequence[StrPath]) -> None:
    try:
        redirected = os.fstat(sys.stdout.fileno())
    except (OSError, ValueError, AttributeError):
        return
    if not stat.S_ISREG(redirected.st_mode):
        return
    for path in [*inputs, *filter(None, [catalog.configured_path()]), *catalog.databases()]:
        if _is_file(path, redirected):
            state = "it is left alone" if redirected.st_size else "the shell's > has already emptied it"
            name = "the file on standard input" if path == STDIN else path
            raise InputError(f"{name} is both an input and standard output, and {state}; redirect to another file")
    for path, flag in outputs:
        # /dev/stdout and /dev/fd/1 ask for standard output on purpose.
        if _is_file(path, redirected) and not os.fspath(path).startswith("/dev/"):
            raise InputError(f"{flag} and standard output both name {path}; give each a file of its own")


def check_output(path: StrPath, flag: str, inputs: Iterable[StrPath | None] = ()) -> Path:
    """Refuse a bad place before any work is done, and return the file that it names. `flag` is the path's option."""
    file = Path(os.path.expanduser(path))
    if _is_device(file):
        return file
    file = file.resolve()
    if _is_database(file):
        raise InputError(f"{path} is a database, so it is left alone; give another {flag}")
    _check_no_input(file, Output(path, flag), inputs)
    if file.is_dir() or not file.parent.is_dir() or not os.access(file.parent, os.W_OK):
        raise InputError(f"cannot write {path}; give {flag} the name of a file, in a folder that you can write to")
    return file


@contextmanager
def writing(path: StrPath, flag: str) -> Iterator[Path]:
    """Where to write an output so that it appears whole. A device or a pipe is written directly."""
    file = check_output(path, flag)
    if _is_device(file):
        yield file
        return
    try:
        with replacing(file) as scratch:
            yield scratch
    except OSError as error:
        raise cannot_write(path, error, flag) from None


def _is_device(file: Path) -> bool:
    return file.exists() and not file.is_file() and not file.is_dir()


def _is_database(file: Path) -> bool:
    """Of any format, and damaged or not."""
    try:
        with open(file, "rb") as stream:
            head = stream.read(64)
            stream.seek(max(file.stat().st_size - len(pages.MARK), 0))
            return pages.is_lmdb(head) or stream.read() == pages.MARK
    except OSError:
        return False


def _is_same(file: Path, other: StrPath) -> bool:
    """By any name: a link, another case on macOS or Windows, or a redirection of standard input."""
    try:
        return _is_file(other, file.stat())
    except OSError:
        return other != STDIN and str(file) == os.path.realpath(os.path.expanduser(other))


def _is_file(path: StrPath, file: os.stat_result) -> bool:
    try:
        return os.path.samestat(file, os.fstat(0) if path == STDIN else os.stat(os.path.expanduser(path)))
    except OSError:
        return False
