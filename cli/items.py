"""Commands that answer their arguments, or else each line of standard input."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from ppdb.cli.output import note
from ppdb.errors import InputError
from ppdb.io.arrivals import arriving_batches
from ppdb.io.files import STDIN
from ppdb.io.lines import SURROGATE, read_lines

T = TypeVar("T")
_BATCH_LINES = 256


def answer_lines(
    arguments: Sequence[str], encoding: str | None, answer: Callable[[list[list[str]]], Iterable[T]]
) -> Iterator[T | None]:
    """Yield `answer`'s result for each item. A line that can't be answered gives None and a warning."""
    if arguments:
        yield from answer([list(map(checked_argument, arguments))])
        return
    if sys.stdin and sys.stdin.isatty():
        note("type one item a line, with tabs between its parts; Ctrl-D ends")
    lines = enumerate(read_lines(STDIN, encoding), 1)
    for batch in arriving_batches(lines, STDIN, _BATCH_LINES, lambda item: len(item[1])):
        yield from _answer_or_halve(batch, answer)
        sys.stdout.flush()


def _answer_or_halve(
    lines: list[tuple[int, str]], answer: Callable[[list[list[str]]], Iterable[T]]
) -> Sequence[T | None]:
    """Halving finds the bad lines of a batch, while the others are still answered together."""
    try:
        return list(answer([line.split("\t") for _, line in lines]))
    except InputError as error:
        if len(lines) > 1:
            middle = len(lines) // 2
            return [*_answer_or_halve(lines[:middle], answer), *_answer_or_halve(lines[middle:], answer)]
        number, line = lines[0]
        if line.strip():
            note(f"warning: standard input, line {number}: {error}")
        return [None]


def checked_argument(text: str) -> str:
    """In the C locale, Python may be told to take arguments as ASCII, though they are UTF-8."""
    try:
        return os.fsencode(text).decode() if SURROGATE.search(text) else text
    except UnicodeError:
        raise InputError(
            "an argument is not valid text in this locale; use a UTF-8 terminal, or pipe it in with --encoding"
        ) from None
