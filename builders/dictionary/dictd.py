"""FreeDict's dictionaries as dictd serves them: entries laid out for reading, and an index of where each lies."""

import os
import re
import string
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ppdb.batching import batches
from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.builders.dictionary import languages, wikdict
from ppdb.builders.dictionary.dictd_entries import entry_senses
from ppdb.builders.dictionary.format import Candidate, Dictionary, Format
from ppdb.builders.dictionary.licences import licence_in
from ppdb.builders.dictionary.senses import sense_edges
from ppdb.builders.pivot.edges import Edge
from ppdb.errors import InputError
from ppdb.io.files import StrPath, file_name, label, open_bytes
from ppdb.io.lines import read_lines

_CHUNK_ENTRIES = 20_000
_BLOCK = 1 << 16
_DATA_NAME = re.compile(r"(.+)\.dict(\.dz)?")
_INDEX_LINE = re.compile(r"([^\t]*)\t([A-Za-z0-9+/]+)\t([A-Za-z0-9+/]+)(\t.*)?")
_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
# The headwords of the entries that describe the dictionary.
_ABOUT = ("00database", "00-database")
_AVAILABILITY = re.compile(r"^Availability:(.*?)(?=^\S|\Z)", re.MULTILINE | re.DOTALL)


class Place(NamedTuple):
    start: int
    end: int
    headword: str


def files_for(path: Path) -> list[Path]:
    """Either file stands for both."""
    data = _DATA_NAME.fullmatch(path.name)
    if not data and path.suffix != ".index":
        return []
    stem = data[1] if data else path.stem
    index = path.with_name(f"{stem}.index")
    for entries in [path] if data else [path.with_name(f"{stem}.dict.dz"), path.with_name(f"{stem}.dict")]:
        if os.path.isfile(entries) and os.path.isfile(index):
            return [entries, index]
    return []


def recognise(file: Candidate) -> Dictionary | None:
    name = _DATA_NAME.fullmatch(file_name(file.path))
    if not name:
        _refuse_lone_index(file)
        return None
    index = file.beside(f"{name[1]}.index")
    if not index:
        if any(line.startswith(_ABOUT) for line in file.lines):
            raise InputError(f"{label(file.path)} is a dictd file without its index; give {name[1]}.index too")
        return None
    title = _about(file.path, index, "short").rpartition("\n")[2].strip()
    # The notice of copyright often refers to the authors that the rest of this text lists.
    terms = _about(file.path, index, "info")
    availability = _AVAILABILITY.search(terms)
    licence = licence_in(availability[1] if availability else terms)
    pair = languages.of_freedict(file.path, title)
    return Dictionary(FORMAT, (file.path, index), file.encoding, pair, title, licence, terms)


def _about(data: StrPath, index: StrPath, topic: str) -> str:
    """The text of an entry such as `00-database-info`; empty if there is none."""
    for place in _places(index):
        if place.headword.replace("-", "") == f"00database{topic}":
            with open_bytes(data) as stream:
                # One read of a damaged index's length would reserve that much memory.
                blocks = iter(partial(stream.read, _BLOCK), b"")
                start = b"".join(islice(blocks, place.end // _BLOCK + 1))
            entry = start[place.start : place.end].decode(errors="replace")
            return entry.removeprefix(f"00-database-{topic}").strip()
    return ""


def _refuse_lone_index(file: Candidate) -> None:
    """It would otherwise be read as a table."""
    stem, suffix = os.path.splitext(file_name(file.path))
    if suffix != ".index" or file.beside(f"{stem}.dict.dz") or file.beside(f"{stem}.dict"):
        return
    if file.mostly(_INDEX_LINE.fullmatch):
        raise InputError(f"{label(file.path)} is a dictd index without its entries; give {stem}.dict.dz too")


def _places(index: StrPath) -> Iterator[Place]:
    for number, line in enumerate(read_lines(index), 1):
        if not line.strip():
            continue
        fields = _INDEX_LINE.fullmatch(line.rstrip())
        if not fields:
            raise InputError(f"{label(index)}, line {number}: not a line of a dictd index; download it again")
        start = _number(fields[2])
        yield Place(start, start + _number(fields[3]), fields[1])


def _number(digits: str) -> int:
    number = 0
    for digit in digits:
        number = 64 * number + _DIGITS.index(digit)
    return number


def calls(dictionary: Dictionary, stored: list[str]) -> Iterator[tuple[Any, ...]]:
    for entries in batches(_entries(dictionary), _CHUNK_ENTRIES):
        yield entries, dictionary.languages, stored, wikdict.NAME in dictionary.credit


def _entries(dictionary: Dictionary) -> Iterator[str]:
    data, index = dictionary.files
    spans = {(place.start, place.end) for place in _places(index) if not place.headword.startswith(_ABOUT)}
    with open_bytes(data) as stream:
        text = stream.read()
    mismatch = InputError(f"{label(data)} doesn't match {label(index)}, or isn't UTF-8; download both again")
    for start, end in sorted(spans):
        if end > len(text):
            raise mismatch
        try:
            yield text[start:end].decode(dictionary.encoding or "utf-8")
        except UnicodeError:
            raise mismatch from None


def find_edges(entries: list[str], pair: LanguagePair, stored: list[str], is_wikdict: bool) -> Iterator[Edge]:
    if is_wikdict:
        yield from wikdict.find_edges(entries, pair, stored)
        return
    for entry in entries:
        for sense in entry_senses(entry, pair):
            yield from sense_edges(sense, stored)


FORMAT = Format("FreeDict (dictd)", recognise, calls, find_edges, files_for, has_own_archive=True)
