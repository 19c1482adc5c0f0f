"""Reading users' files, plain or compressed, and writing files so that they appear whole."""

import bz2
import codecs
import gzip
import hashlib
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ppdb.errors import InputError, summary

StrPath = str | os.PathLike[str]
STDIN = "-"
MAX_LINE = 1 << 22
COMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

_UNPACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
_UNDECODED = re.compile("[\udc80-\udcff]")
_ENCODING_REMEDY = "convert it to UTF-8, or name its encoding with --encoding (such as cp932, euc-jp, cp1252)"


def label(path: StrPath) -> str:
    """How messages name a file."""
    return "standard input" if path == STDIN else os.fspath(path)


@contextmanager
def open_bytes(path: StrPath) -> Iterator[io.BufferedReader]:
    """Open a file or standard input, undoing gzip, bzip2 or xz whatever the file is called."""
    try:
        with ExitStack() as stack:
            stream: Any = sys.stdin.buffer if path == STDIN else stack.enter_context(open(path, "rb"))
            if not hasattr(stream, "peek"):
                stream = io.BufferedReader(stream)
            for magic, unpack in _UNPACKERS.items():
                if re.match(magic, stream.peek(8)):
                    stream = stack.enter_context(io.BufferedReader(unpack(stream), 1 << 16))
                    break
            yield stream
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"cannot read {label(path)}: {summary(error)}; check the path") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{label(path)} is damaged ({summary(error)}); copy or download it again") from None


def sha256(path: StrPath) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_lines(path: StrPath, encoding: str | None = None) -> Iterator[str]:
    """Yield lines without their ends.

    Only the file's own line end counts. A stray CR, U+2028 or form feed stays inside its line, since
    splitting there would shift one side of a corpus against the other.
    """
    with open_bytes(path) as stream:
        head = stream.peek(1 << 12)
        encoding = _encoding(path, head, encoding)
        newline = "\r" if head.count(b"\r") > 1 and b"\n" not in head else "\n"
        text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline)
        number = 0
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
                if len(line) >= MAX_LINE:
                    raise InputError(
                        f"{label(path)}, line {number}: over {MAX_LINE:,} characters; give one item a line"
                    )
                if not line.isascii() and _UNDECODED.search(line):
                    raise _undecodable(path, number, encoding)
                yield line.rstrip("\r\n").lstrip("\ufeff")
        except UnicodeError:
            raise _undecodable(path, number + 1, encoding) from None
        finally:
            if not stream.closed:
                text.detach()


def _encoding(path: StrPath, head: bytes, given: str | None) -> str:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if given is None and head.count(0) > 2 + len(head) // 20:
        raise InputError(f"{label(path)} is binary, or UTF-16 without a byte order mark; {_ENCODING_REMEDY}")
    try:
        "a".encode(given or "utf-8")
    except LookupError:
        raise InputError(f"unknown encoding {given!r}; try utf-8, cp932, euc-jp or cp1252") from None
    return given or "utf-8"


def _undecodable(path: StrPath, number: int, encoding: str) -> InputError:
    return InputError(f"{label(path)}, line {number}: not valid {encoding.upper()}; {_ENCODING_REMEDY}")


def read_in_step(*paths: StrPath, encoding: str | None = None) -> Iterator[tuple[str, ...]]:
    """Yield line n of every file together; unequal line counts are an error that gives them all."""
    rows = zip_longest(*(read_lines(path, encoding) for path in paths))
    for done, row in enumerate(rows):
        if None in row:
            counts = [done + (line is not None) for line in row]
            for rest in rows:
                counts = [count + (line is not None) for count, line in zip(counts, rest)]
            sizes = ", ".join(f"{label(path)} has {count}" for path, count in zip(paths, counts))
            raise InputError(f"unequal line counts: {sizes}; line n of each file must belong together")
        yield row


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path beside `path`, and rename it into place if the block ends well."""
    scratch = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        yield scratch
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
