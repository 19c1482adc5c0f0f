"""Rewriting one cell of each row, and leaving every other character of the table as it is."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from ppdb.io.arrivals import arriving
from ppdb.io.files import StrPath
from ppdb.io.lines import sample
from ppdb.io.quoting import QUOTED, quote, unquote
from ppdb.io.tables import split_rows
from ppdb.io.text_forms import SAMPLE_LINES, SEPARATORS, TSV
from ppdb.query.augment.editing import Passage, Rewritten, Span
from ppdb.query.augment.files.columns import find_columns
from ppdb.query.augment.files.records import Example, Record, Request, Warn, fixed_example, without_end

_PADDED_QUOTED = re.compile(rf" *({QUOTED.pattern}) *")


class _Row(NamedTuple):
    """`written` is as the file has it, and `cells` is what was read from it."""

    number: int
    written: str
    cells: list[str]

    @property
    def is_blank(self) -> bool:
        return not "".join(self.cells).strip()


def table_records(request: Request, lines: Iterable[str], form: str, warn: Warn) -> Iterator[Record]:
    """`lines` have their ends."""
    separator = SEPARATORS[form]
    rest = arriving(_rows(lines, separator, request.path), request.path)
    first = sample(rest, SAMPLE_LINES, lambda row: len(row.written))
    filled = [row for row in first if not row.is_blank]
    columns = find_columns(request, [row.cells for row in filled] or [[""]], warn)
    last_of_head = filled[columns.head - 1].number if filled and columns.head else 0
    for row in chain(first, rest):
        if row.number <= last_of_head:
            yield Record(row.written + "\n")
        elif row.is_blank:
            yield Record(examples=[fixed_example(row.number, "", row.written + "\n")])
        elif form != TSV and filled and any(row.cells[columns.width :]):
            # A comma that should have been quoted would put another field in the text's place.
            raise request.error(
                row.number,
                f"{len(row.cells)} columns where the first row has {columns.width}; "
                f"quote the cells that hold {separator!r}, or give --format text",
            )
        elif columns.column >= len(row.cells):
            raise request.error(row.number, f"it has no column {columns.column + 1}; check --format and --field")
        else:
            yield Record(examples=[_example(row, separator, columns.column)])


def _rows(lines: Iterable[str], separator: str, path: StrPath) -> Iterator[_Row]:
    unclaimed: deque[str] = deque()

    def remembered() -> Iterator[str]:
        for line in lines:
            unclaimed.append(line)
            # A line may hold an LF if the file's lines end in CR. Without it, each LF in a cell marks a new line.
            yield without_end(line).replace("\n", " ")

    for number, cells in split_rows(arriving(remembered(), path), separator, path):
        count = 1 + sum(cell.count("\n") for cell in cells)
        written = "".join([unclaimed.popleft() for _ in range(count)])
        yield _Row(number, without_end(written), cells)


def _example(row: _Row, separator: str, column: int) -> Example:
    start, end = list(_cell_spans(row, separator))[column]
    is_quoted = end - start > len(row.cells[column])
    original = unquote(row.written[start:end]) if is_quoted else row.written[start:end]

    def written(rewrite: Rewritten) -> str:
        text = rewrite.text
        if text == original:
            return row.written + "\n"
        needs_quotes = separator in text or separator != "\t" and text.lstrip(" ").startswith('"')
        return row.written[:start] + (quote(text) if is_quoted or needs_quotes else text) + row.written[end:] + "\n"

    return Example(row.number, Passage(original), written)


def _cell_spans(row: _Row, separator: str) -> Iterator[Span]:
    """Where each cell is written, with its quotes but not the spaces around them."""
    start = 0
    for cell in row.cells:
        end = start + len(cell)
        is_bare = row.written[start:end] == cell and row.written[end : end + 1] in ("", separator)
        quoted = None if is_bare else _PADDED_QUOTED.match(row.written, start)
        yield quoted.span(1) if quoted else (start, end)
        start = (quoted.end() if quoted else end) + len(separator)
