"""What importing and exporting agree on: the formats, what each holds, and how a phrase stays text inside it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ppdb import tags
from ppdb.io.files import COMPRESSORS, StrPath
from ppdb.io.quoting import quote
from ppdb.text import printable

# A pair a row, with all that the database stores of it.
FULL_FORMATS = ("jsonl", "parquet")
# The four columns language, phrase, paraphrase and score.
TABLE_FORMATS = ("tsv", "csv")
# Synonyms in one language: a table whose rows go one way, one whose rows are groups, Solr's rules, and a thesaurus.
LIST_FORMATS = PAIRS, GROUPS, SOLR, MYTHES = ("pairs", "groups", "solr", "mythes")
# Those whose pairs a user wrote or chose.
OWN_FORMATS = (*TABLE_FORMATS, *FULL_FORMATS, PAIRS, GROUPS, SOLR)
IMPORT_FORMATS = ("ppdb", "ehimer", "jppdb", "moses", *TABLE_FORMATS, *FULL_FORMATS, *LIST_FORMATS)
EXPORT_FORMATS = (*TABLE_FORMATS, *FULL_FORMATS, "ehimer", "ppdb", "solr", "elasticsearch")
# What is lost on the way through each of the other formats that can be both exported and imported.
LACKS = {
    **dict.fromkeys((*TABLE_FORMATS, "ehimer"), "tags, frequencies, senses or credits"),
    "ppdb": "registers, frequencies, senses or credits",
}
# The parts of a database's description that tell of the file and not of its pairs, and so don't travel with them.
FILE_FACTS = ("path", "format", "signature", "inputs", "languages")

# PPDB 2.0's score is a predicted rating from 1 to 5.
PPDB_SCALE = 5
# A Penn tag for each part of speech. Only the first two letters tell them apart.
PENN = {tags.NOUN: "NN", tags.VERB: "VB", tags.ADJECTIVE: "JJ", tags.ADVERB: "RB"}

_SUFFIXES = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}
_IMPORT_SIGNATURE = re.compile(r"\|import:(\w+)")
_FORMULA = re.compile(r"'*[=+\-@\"]")
_CSV_SPECIAL = re.compile('[,;"]')
_MARKUP = {ord("|"): "&#124;", ord("["): "&#91;", ord("]"): "&#93;"}
_ENTITY = re.compile(r"&(?=#?\w+;)")


def format_named(path: StrPath) -> str | None:
    """The format that a file's name says, under any compression."""
    suffixes = [suffix for suffix in Path(os.fspath(path).lower()).suffixes if suffix not in COMPRESSORS]
    return _SUFFIXES.get(suffixes[-1]) if suffixes else None


def imported_from(meta: dict[str, Any]) -> str | None:
    """The format of the file that a database was imported from; None if it was built."""
    match = _IMPORT_SIGNATURE.search(meta.get("signature", ""))
    return match[1] if match else None


def origin(meta: dict[str, Any]) -> str:
    """What first made a database's pairs, before any full export: a build's method, or an imported format."""
    return meta.get("origin") or imported_from(meta) or meta.get("method", "")


def to_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts with = + - or @, and unquote one; an apostrophe stops it."""
    return "'" + text if _FORMULA.match(text) else text


def from_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def tsv_line(fields: Iterable[object]) -> str:
    """A row of any TSV that ppdb writes. Text stays in its cell, and is never a formula."""
    return "\t".join(map(_cell, fields))


def csv_line(fields: Iterable[object]) -> str:
    """A semicolon is quoted too, since it is the separator in many locales."""
    return ",".join(quote(cell) if _CSV_SPECIAL.search(cell) else cell for cell in map(_cell, fields))


def _cell(field: object) -> str:
    if isinstance(field, str):
        return to_cell(field if field.isprintable() else printable(field))
    return f"{field:.6g}" if isinstance(field, float) else str(field)


def to_field(text: str) -> str:
    """Moses's escapes, for a field between ||| marks. `ppdb.text.clean` undoes them."""
    return _ENTITY.sub("&amp;", text).translate(_MARKUP)
