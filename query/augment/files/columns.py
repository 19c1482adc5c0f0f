"""Which of a table's rows are its header, and which column holds its text."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from ppdb.errors import InputError
from ppdb.io.files import label
from ppdb.query.augment.files.conll import are_tags
from ppdb.query.augment.files.records import Request, Warn, find_name

TEXT_HEADINGS = {"text", "sentence", "sentence1", "utterance"}
# A header may have a title above it, of at most this many rows.
_TITLE_ROWS = 5
# The heading of a column of offsets, or a cell of JSON that has some.
_OFFSETS = re.compile(r"""(?i)^ *(answer_start|start_(char|offset)) *$|["'](answer_)?start["']: *\[?\d""")


class Columns(NamedTuple):
    """`head` counts the rows, blank ones aside, that are passed through. `column` counts from 0."""

    head: int
    column: int
    width: int


def find_columns(request: Request, rows: Sequence[Sequence[str]], warn: Warn) -> Columns:
    """`rows` are a table's first that aren't blank. A `--field` that names a heading implies a header."""
    field = request.field
    is_named = bool(field and not field.isdecimal())
    head = 0
    if request.header or is_named:
        head = _header_row(rows, field if is_named else None) + 1
    headings = rows[head - 1] if head else []
    if not head and any(cell.strip().lower() in TEXT_HEADINGS for cell in rows[0]):
        warn(f"{label(request.path)} seems to have a header, which is rewritten like any row; give --header")
    _check_labels(request, rows, warn)
    width = len(headings or rows[_header_row(rows, None)])
    if not field:
        return Columns(head, _default_column(request, headings, rows[head:], warn), width)
    column = find_name(headings, field)
    if column is None and field.isdecimal() and len(field) < 9 and int(field):
        column = int(field) - 1
    if column is None:
        known = ", ".join(repr(heading[:30]) for heading in headings[:10])
        remedy = f"give a position from 1, or one of {known}" if known else "give a position from 1"
        raise InputError(f"{label(request.path)} has no column {field!r}; {remedy}")
    return Columns(head, column, width)


def _header_row(rows: Sequence[Sequence[str]], heading: str | None) -> int:
    """The first row that isn't a title, which fills only its first cell."""
    for place, row in enumerate(rows[: _TITLE_ROWS + 1]):
        if any(row[1:]) or heading and find_name(row, heading) is not None:
            return place
    return 0


def _check_labels(request: Request, rows: Sequence[Sequence[str]], warn: Warn) -> None:
    """A table's cells are rewritten one by one, which is wrong for a table of tokens, and moves no offsets."""
    name = label(request.path)
    columns = list(zip_longest(*rows[1:], fillvalue=""))
    if not request.style and any(are_tags(cells) and "O" in cells and set(cells) != {"O"} for cells in columns):
        raise InputError(f"{name} is a table of tagged tokens; convert it to CoNLL, with a blank line after a sentence")
    if any(_OFFSETS.search(cell) for row in rows for cell in row):
        warn(f"{name} seems to hold offsets, which move only in JSON; convert it if they point into the rewritten text")


def _default_column(request: Request, headings: Sequence[str], rows: Sequence[Sequence[str]], warn: Warn) -> int:
    """The first column of prose. If column 1 holds labels or ids, a heading may say where the text is."""
    columns = list(zip_longest(*rows, fillvalue=""))
    worded = [n for n, cells in enumerate(columns) if any(map(str.isalpha, "".join(cells)))]
    sentences = [n for n in worded if any(map(_is_sentence, columns[n]))]
    # A script with no spaces may give no other sign.
    maybe_sentences = [n for n in worded if n in sentences or not "".join(columns[n]).isascii()]
    column = (sentences or maybe_sentences or worded or [0])[0]
    if column == 0:
        return 0
    for n, heading in enumerate(headings):
        if heading.strip().lower() in TEXT_HEADINGS:
            return n
    if len(maybe_sentences) > 1:
        name = label(request.path)
        warn(f"column {column + 1} of {name} is rewritten, but another may be prose too; choose one with --field")
    return column


def _is_sentence(cell: str) -> bool:
    return " " in cell.strip() or cell.strip().endswith(tuple("!?。！？"))
