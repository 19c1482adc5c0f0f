"""The rows of a TSV, CSV or `a ||| b` file."""

import csv
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ppdb.errors import InputError
from ppdb.io import quoting
from ppdb.io.files import StrPath, label
from ppdb.io.lines import MAX_LINE, read_lines, sample

MAX_FIELDS = 10_000
# fast_align's separator.
BARS = "|||"
_BLOCK_LINES = 1000
_HEAD_LINES = 100


def read_rows(path: StrPath, encoding: str | None = None, separator: str = "\t") -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. A TSV's quotes are text, unless they are as a spreadsheet writes them."""
    return split_rows(read_lines(path, encoding), separator, path)


def too_wide(path: StrPath, number: int) -> InputError:
    return InputError(f"{label(path)}, line {number}: over {MAX_FIELDS:,} fields; give one item a line")


def split_rows(lines: Iterable[str], separator: str, path: StrPath) -> Iterator[tuple[int, list[str]]]:
    """`read_rows`, for lines that are already being read. Errors name `path`."""
    if separator == BARS:
        rows = _bar_rows(lines)
    elif separator == "\t":
        rows = _tsv_rows(iter(lines), path)
    else:
        rows = _csv_rows(quoting.without_padding(lines, separator), separator, path)
    return _not_too_wide(rows, path)


def split_lines(lines: Iterable[str], separator: str, path: StrPath, start: int) -> Iterator[tuple[int, list[str]]]:
    """The same from the line `start` of an `a ||| b` file, or of a TSV of which `wraps_cells` is false."""
    return _not_too_wide(_bar_rows(lines, start) if separator == BARS else _tab_rows(lines, start, False), path)


def wraps_cells(path: StrPath, encoding: str | None) -> bool:
    """Whether a TSV's quotes are a spreadsheet's, so that a row may take several lines."""
    answers = (block.are_wrapped for block in _tsv_blocks(read_lines(path, encoding)))
    return next((answer for answer in answers if answer is not None), False)


def _not_too_wide(rows: Iterable[tuple[int, list[str]]], path: StrPath) -> Iterator[tuple[int, list[str]]]:
    for number, row in rows:
        if len(row) > MAX_FIELDS:
            raise too_wide(path, number)
        yield number, row


def _bar_rows(lines: Iterable[str], start: int = 1) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines, start):
        yield number, [cell.strip(" ") for cell in line.split(BARS, MAX_FIELDS)]


def _csv_rows(lines: Iterable[str], separator: str, path: StrPath, start: int = 1) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    reader = csv.reader((line.replace("\r", " ") + "\n" for line in lines), delimiter=separator, strict=True)
    number = start
    try:
        for row in reader:
            yield number, row or [""]
            number = start + reader.line_num
    except csv.Error as error:
        raise InputError(f"{label(path)}, line {number}: bad quoting ({error}); mend its quotes") from None


class _Block(NamedTuple):
    """Some lines of a TSV, from the line `start`."""

    lines: list[str]
    start: int
    # Whether the file's quotes wrap cells; None until that is known.
    are_wrapped: bool | None
    # These lines have quotes, and none is stray.
    can_be_wrapped: bool


def _tsv_rows(lines: Iterator[str], path: StrPath) -> Iterator[tuple[int, list[str]]]:
    for block in _tsv_blocks(lines):
        if block.are_wrapped and block.can_be_wrapped:
            yield from _csv_rows(block.lines, "\t", path, block.start)
        else:
            yield from _tab_rows(block.lines, block.start, bool(block.are_wrapped))


def _tab_rows(lines: Iterable[str], start: int, are_wrapped: bool) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines, start):
        cells = line.split("\t", MAX_FIELDS)
        if '"' in line:
            cells = list(map(quoting.unquote, cells)) if are_wrapped else quoting.unquote_evident(cells)
        yield number, cells


def _tsv_blocks(lines: Iterator[str]) -> Iterator[_Block]:
    """A long file's first quote may come anywhere, so each block is looked at until one settles what they mean."""
    start = 1
    are_wrapped: bool | None = None
    while block := sample(lines, _BLOCK_LINES):
        quotes = sum(line.count('"') for line in block)
        can_be_wrapped = False
        if quotes and start == 1 and quoting.wraps_every_cell(block[:_HEAD_LINES]):
            are_wrapped = True
        if quotes and are_wrapped is not False:
            # Only a quote that opens a cell is worth waiting for more lines.
            if quotes % 2 and not quoting.has_stray_quote([*block, '"']):
                block += sample(_rest_of_cell(lines), _BLOCK_LINES)
            can_be_wrapped = not quoting.has_stray_quote(block)
            if are_wrapped is None and not can_be_wrapped:
                are_wrapped = False
            elif are_wrapped is None and quoting.shows_wrapping(block):
                are_wrapped = True
        yield _Block(block, start, are_wrapped, can_be_wrapped)
        start += len(block)


def _rest_of_cell(lines: Iterator[str]) -> Iterator[str]:
    """The lines up to the one that closes an open quote."""
    for line in lines:
        yield line
        if line.count('"') % 2:
            return


def packaged_rows(package: str, name: str) -> list[list[str]]:
    """The rows of a TSV that ships with ppdb, without its comments."""
    from importlib.resources import files

    lines = (files(package) / name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]
