"""The one reader of users' text: its encoding, its line ends, and the limit on a line's length."""

import codecs
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any, TypeVar

from ppdb.errors import InputError
from ppdb.io.arrivals import Arrivals, limited
from ppdb.io.files import STDIN, StrPath, label, open_bytes

T = TypeVar("T")
MAX_LINE = 1 << 22
SURROGATE = re.compile("[\ud800-\udfff]")

# Characters that `read_line_batches` takes at once, and the most that it holds.
_CHUNK, _MOST_HELD = 1 << 20, 1 << 25
_KANA = re.compile("[\u3041-\u30fa]")
# A LibreOffice thesaurus names its encoding on the line above its first headword.
_THESAURUS_ENCODING = re.compile(rb"(?i:microsoft-)?((?i:ISO|KOI|CP|WINDOWS)[\w-]+) *\r?\n[^|\n]*\|\d+ *\r?\n")
_ANY_ENCODING = "convert it to UTF-8, or name its encoding with --encoding (such as cp932, euc-jp, cp1252)"


@contextmanager
def open_text(path: StrPath, encoding: str | None = None) -> Iterator[io.TextIOWrapper]:
    """Bytes that can't be decoded become surrogates, for `check_decoded` to find.

    Only the file's own line end counts. A stray CR, U+2028 or form feed stays inside its line, since
    splitting there would shift one side of a corpus against the other.
    """
    with _text_and_line_end(path, encoding) as (text, _):
        yield text


@contextmanager
def _text_and_line_end(path: StrPath, encoding: str | None) -> Iterator[tuple[io.TextIOWrapper, str]]:
    if path == STDIN and sys.stdin and sys.stdin.isatty() and sys.stdin.encoding != "ascii":
        encoding = encoding or sys.stdin.encoding
    with open_bytes(path) as stream:
        head = stream.peek(1 << 12)
        encoding = _encoding(path, head, encoding)
        start = head.decode("latin-1" if encoding != "utf-16" else encoding, "ignore")
        end = "\r" if _ends_by_cr(start) else "\n"
        text = io.TextIOWrapper(stream, encoding, "surrogateescape", end)
        try:
            yield text, end
        finally:
            if not stream.closed:
                text.detach()


def _ends_by_cr(start: str) -> bool:
    return start.count("\r") > 1 and "\n" not in start


def read_lines(path: StrPath, encoding: str | None = None, *, keep_ends: bool = False) -> Iterator[str]:
    """Yield lines, by default without their ends."""
    with open_text(path, encoding) as text:
        number = 0
        try:
            # There is room for the longest line, a byte order mark and a CRLF.
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 3), ""), 1):
                if len(line) > MAX_LINE and _length(line) > MAX_LINE:
                    raise too_long(path, number)
                if not line.isascii():
                    check_decoded(line, path, number, text.encoding)
                line = line.lstrip("\ufeff")
                yield line if keep_ends else line.rstrip("\r\n")
        except UnicodeError:
            raise undecodable(path, number + 1, text.encoding) from None


class NotPlain(Exception):
    """The text can't be taken in batches from here on. `read_lines` reads it, or says what is wrong with it."""


def read_line_batches(path: StrPath, encoding: str | None, size: int) -> Iterator[list[str]]:
    """Lists of `size` lines, at no cost in Python for each line. `trimmed` makes them what `read_lines` yields."""
    with _text_and_line_end(path, encoding) as (text, end):
        lines: list[str] = []
        unfinished = ""
        while chunk := _checked_chunk(text):
            lines += (unfinished + chunk).split(end)
            unfinished = lines.pop()
            while len(lines) >= size:
                yield lines[:size]
                del lines[:size]
            if len(unfinished) > _CHUNK or sum(map(len, lines)) > _MOST_HELD:
                raise NotPlain
        if unfinished:
            lines.append(unfinished)
        if lines:
            yield lines


def _checked_chunk(text: io.TextIOWrapper) -> str:
    try:
        chunk = text.read(_CHUNK)
        # This fails on the surrogates that stand for bad bytes, and is quicker than a search for them.
        chunk.encode()
    except UnicodeError:
        raise NotPlain from None
    return chunk


def trimmed(lines: Iterable[str]) -> list[str]:
    return [line.lstrip("\ufeff").rstrip("\r\n") for line in lines]


def _length(line: str) -> int:
    return len(line.removeprefix("\ufeff").removesuffix("\n").removesuffix("\r"))


def _encoding(path: StrPath, head: bytes, given: str | None) -> str:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if head.startswith(codecs.BOM_UTF8):
        return "utf-8"
    if given is None and head.count(0) > 2 + len(head) // 20:
        raise InputError(f"{label(path)} is binary, or UTF-16 without a byte order mark; {_ANY_ENCODING}")
    if given is None and (named := _THESAURUS_ENCODING.match(head)):
        given = named[1].decode()
    try:
        "a".encode(given or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {given!r}; try utf-8, cp932, euc-jp or cp1252") from None
    # Files called Shift_JIS are nearly always Windows's superset of it.
    return "cp932" if codecs.lookup(given or "utf-8").name == "shift_jis" else given or "utf-8"


def check_decoded(text: str, path: StrPath, number: int, encoding: str) -> None:
    """`text` begins on the line `number`."""
    if found := SURROGATE.search(text):
        raw = text.encode("utf-8", "surrogateescape") if encoding == "utf-8" else b""
        raise undecodable(path, number + text.count("\n", 0, found.start()), encoding, raw)


def undecodable(path: StrPath, number: int, encoding: str, raw: bytes = b"") -> InputError:
    remedy = _ANY_ENCODING
    for name, codec in (("Shift_JIS", "cp932"), ("EUC-JP", "euc-jp")):
        if _KANA.search(guess := raw.decode(codec, "replace")) and "\ufffd" not in guess[1:-1]:
            remedy = f"it looks like {name}, so give --encoding {codec}"
    return InputError(f"{label(path)}, line {number}: not valid {encoding.upper()}; {remedy}")


def too_long(path: StrPath, number: int) -> InputError:
    return InputError(f"{label(path)}, line {number}: over {MAX_LINE:,} characters; give one item a line")


def sample(items: Iterable[T], count: int, size: Callable[[Any], int] = len) -> list[T]:
    """The first `count` items, or fewer if they are very long. Of `arriving` items, only those that have arrived."""
    if isinstance(items, Arrivals):
        return items.take(count, size)
    return list(limited(items, count, size))


def read_in_step(*paths: StrPath, encoding: str | None = None) -> Iterator[tuple[str, ...]]:
    """Yield line n of every file together; unequal line counts are an error that gives them all."""
    if paths.count(STDIN) > 1:
        raise InputError("only one file can come from standard input; give the others by name")
    rows = zip_longest(*(read_lines(path, encoding) for path in paths))
    for done, row in enumerate(rows):
        if None in row:
            counts = [done + (line is not None) for line in row]
            for rest in rows:
                counts = [count + (line is not None) for count, line in zip(counts, rest)]
            sizes = ", ".join(f"{label(path)} has {count}" for path, count in zip(paths, counts))
            raise InputError(f"unequal line counts: {sizes}; line n of each file must belong together")
        yield row
