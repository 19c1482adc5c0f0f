"""Adding a line to a user's list, or taking one out. Its encoding, its form and its other lines stay."""

import codecs
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ppdb.errors import InputError, cannot_write
from ppdb.io import solr_rules
from ppdb.io.exchange import MYTHES, SOLR, to_cell
from ppdb.io.files import StrPath, label, open_bytes, open_raw, replacing
from ppdb.io.lines import SURROGATE, open_text, read_lines
from ppdb.io.list_reader import ListReader
from ppdb.io.list_rules import Rule, tidy
from ppdb.io.quoting import quote
from ppdb.io.tables import split_rows
from ppdb.text import fold

# UTF-32's come first, since one begins as UTF-16's does.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_NEEDS_QUOTES = re.compile('^#|[",;]|=>')


class _Text(NamedTuple):
    """`lines` have their ends, and `mark` is the byte order mark."""

    lines: list[str]
    encoding: str
    mark: bytes


def append_line(path: StrPath, phrases: Sequence[str], encoding: str | None = None) -> bool:
    """Add a line with a pair, a group or one phrase, making the file if need be. False if it has that line already."""
    phrases = list(map(tidy, phrases))
    if not phrases or not all(phrases) or SURROGATE.search("".join(phrases)):
        raise InputError("a phrase is empty or is not text; give each some words")
    text = _read(path, encoding)
    reader, rules = _parsed(path, text.lines)
    if any(_says(rule, phrases) for rule in rules):
        return False
    end = next((found[0] for line in text.lines if (found := re.search(r"\r?\n|\r$", line))), os.linesep)
    lines = [*text.lines[:-1], *(line.rstrip("\r\n") + end for line in text.lines[-1:])]
    for line in _spellings(reader, phrases, bool(rules)):
        # A new line may change how the whole file is recognised, as one that looks like a header does.
        _, after = _parsed(path, [*lines, line])
        if after and after[:-1] == rules and _says(after[-1], phrases):
            _write(path, text._replace(lines=[*lines, line + end]))
            return True
    raise InputError(f"{label(path)} would be misread with {phrases[0][:40]!r} as a new line; add it in an editor")


def remove_line(path: StrPath, phrases: Sequence[str], encoding: str | None = None) -> bool:
    """Remove every line that has just these phrases. False if there is none: a larger group stays as it is."""
    text = _read(path, encoding)
    reader, rules = _parsed(path, text.lines)
    unwanted = {rule.line for rule in rules if _says(rule, phrases)}
    if unwanted:
        gone = {number for start in unwanted for number in _row_lines(path, text.lines, start, reader.separator)}
        _write(path, text._replace(lines=[line for number, line in enumerate(text.lines, 1) if number not in gone]))
    return bool(unwanted)


def _says(rule: Rule, phrases: Sequence[str]) -> bool:
    if set(map(fold, rule.texts())) != set(map(fold, phrases)):
        return False
    return fold(phrases[0]) in map(fold, rule.phrases)


def _spellings(reader: ListReader, phrases: list[str], has_rules: bool) -> Iterator[str]:
    """Ways to write the line, the most like the file's own first."""
    cells = list(map(to_cell, reader.columns.cells(phrases)))
    quoted = reader.separator.join(quote(cell) if _NEEDS_QUOTES.search(cell) else cell for cell in cells)
    if reader.separator != "\t":
        yield quoted
        return
    if len(phrases) > 1 and not (reader.form == SOLR and has_rules):
        yield "\t".join(cells)
        yield quoted
    yield solr_rules.group_line(phrases)
    yield quote(solr_rules.group_line(phrases))


def _row_lines(path: StrPath, lines: list[str], start: int, separator: str) -> range:
    """A quoted cell may hold line breaks."""
    rows = split_rows((line.rstrip("\r\n") for line in lines[start - 1 :]), separator, path)
    next(rows)
    return range(start, next((start + number - 1 for number, _ in rows), len(lines) + 1))


def _parsed(path: StrPath, lines: list[str]) -> tuple[ListReader, list[Rule]]:
    reader = ListReader(path, (line.rstrip("\r\n") for line in lines))
    if reader.form == MYTHES:
        raise InputError(f"{label(path)} is a thesaurus, which ppdb doesn't edit; give a file of your own pairs")
    return reader, [rule for rule in reader if isinstance(rule, Rule)]


def _read(path: StrPath, encoding: str | None) -> _Text:
    if not os.path.exists(os.path.expanduser(path)):
        return _Text([], encoding or "utf-8", b"")
    with open_raw(path) as raw, open_bytes(path) as unpacked:
        start = raw.read(64)
        if start != unpacked.read(64):
            raise InputError(f"{label(path)} is compressed, so ppdb doesn't edit it; unpack it first")
    mark = next((mark for mark in _MARKS if start.startswith(mark)), b"")
    with open_text(path, encoding) as text:
        found = _MARKS.get(mark, text.encoding)
    return _Text(list(read_lines(path, encoding, keep_ends=True)), found, mark)


def _write(path: StrPath, text: _Text) -> None:
    try:
        content = text.mark + "".join(text.lines).encode(text.encoding)
    except UnicodeEncodeError as error:
        raise InputError(
            f"{label(path)} is in {text.encoding}, which has no {error.object[error.start]!r}; convert it to UTF-8"
        ) from None
    file = Path(path).expanduser().resolve()
    try:
        with replacing(file) as scratch:
            scratch.write_bytes(content)
            if file.exists():
                shutil.copymode(file, scratch)
    except OSError as error:
        raise cannot_write(label(path), error, "--add or --block") from None
