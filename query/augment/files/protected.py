"""The user's phrases and patterns to protect."""

import os
import re
from collections.abc import Iterator

from ppdb.errors import InputError
from ppdb.io.files import label
from ppdb.io.lines import read_lines
from ppdb.io.tables import split_rows
from ppdb.io.text_forms import CSV, SAMPLE_LINES, SEPARATORS, TSV, named_form, text_form
from ppdb.query.augment.files import unknown
from ppdb.query.augment.protection import Protected

_TERM_HEADINGS = ("term", "phrase")


def read_protected(given: str, encoding: str | None) -> Iterator[Protected]:
    """`given` is a /pattern/, or a file with a phrase or such a pattern in each row."""
    if _is_pattern(given):
        yield _compiled(given, "--protect")
        return
    if not os.path.exists(given) and re.search(r"[\\\[(*+]", given):
        raise InputError(f"there is no file {given}; give a pattern between slashes, as in --protect '/[A-Z]+/'")
    for number, term in _terms(given, encoding):
        yield _compiled(term, f"{label(given)}, line {number}") if _is_pattern(term) else term


def _terms(path: str, encoding: str | None) -> Iterator[tuple[int, str]]:
    """Column 1, or the one headed "term" or the like. A CSV of one row is a list of them."""
    if unknown.kind_by_name(path) or unknown.suffix(path) in ("json", "jsonl", "yml", "yaml"):
        raise InputError(f"{label(path)} is not a list or a table; give --protect a file with one phrase a line")
    lines = list(read_lines(path, encoding))
    form = (text_form(path, lines[:SAMPLE_LINES]) or CSV) if named_form(path) == CSV else TSV
    rows = [(number, row) for number, row in split_rows(lines, SEPARATORS.get(form, ","), path) if "".join(row).strip()]
    if len(rows) == 1 and form != TSV:
        number, row = rows[0]
        return ((number, cell.strip()) for cell in row)
    headings = rows[0][1] if rows else []
    column = next((n for n, heading in enumerate(headings) if heading.strip().lower() in _TERM_HEADINGS), 0)
    return ((number, row[column].strip()) for number, row in rows if column < len(row))


def _is_pattern(text: str) -> bool:
    return len(text) > 2 and text[0] == text[-1] == "/"


def _compiled(text: str, where: str) -> re.Pattern[str]:
    try:
        return re.compile(text[1:-1])
    except re.error as error:
        raise InputError(
            f"{where}: {text} is not a regular expression ({error}); write it as Python's re does"
        ) from None
