"""Telling what a file to be augmented is, from its name and its first lines."""

import re
from collections.abc import Sequence

from ppdb.errors import InputError
from ppdb.io.files import label
from ppdb.io.json_lines import parse_object
from ppdb.io.text_forms import (
    CSV,
    FAST_ALIGN,
    JSONL,
    SEMICOLONS,
    SEPARATORS,
    TSV,
    is_even,
    named_form,
    sample_cells,
    text_form,
)
from ppdb.query.augment.files import unknown
from ppdb.query.augment.files.columns import TEXT_HEADINGS
from ppdb.query.augment.files.conll import looks_like_conll
from ppdb.query.augment.files.rasa import looks_like_yaml
from ppdb.query.augment.files.records import Request, Warn

TEXT, JSON, CONLL, YAML = "plain text", "JSON", "CoNLL", "YAML"
STYLES = {"text": TEXT, "jsonl": JSON, "json": JSON, "tsv": TSV, "csv": CSV, "conll": CONLL, "rasa": YAML}

_SUFFIXES = {
    **dict.fromkeys(["conll", "conllu", "conllx", "conll03", "conll2003", "iob", "iob2", "bmes"], CONLL),
    **dict.fromkeys(["yml", "yaml"], YAML),
}
# An object's first key, an array's first string, or a line of nothing but opening brackets.
_JSON_START = re.compile(r'[\s\[]*+\{\s*"[^"]*"\s*:|\s*\[[\s\[]*+"(?:[^"\\]|\\.)*+"\s*[,\]]|\s*[\[{]+ *$', re.M)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# So many lines of prose seldom have the same number of commas each.
_MANY_ROWS = 5


def check_name(request: Request) -> None:
    """It comes before any reading, which would call a binary file only that."""
    if not request.style:
        _refuse(request, unknown.kind_by_name(request.path))


def find_form(request: Request, first: Sequence[str], warn: Warn) -> str:
    """One of `STYLES`, or SEMICOLONS. A guess that could be wrong comes with a warning."""
    form = STYLES[request.style] if request.style else _evident_form(request, first)
    if form == CSV:
        found = text_form("table.csv", first, alone=True)
        return found if found in (TSV, SEMICOLONS) else CSV
    if form:
        return form
    name = label(request.path)
    found = text_form(request.path, first)
    if found == TSV or is_even(first, "\t"):
        if not (request.field or request.header):
            warn(f"{name} has tabs, so only one column is rewritten; give --format tsv or text to settle it")
        return TSV
    if found == FAST_ALIGN:
        warn(f"{name} has ||| marks, but whole lines are rewritten; give a TSV, or --format text to settle it")
        return TEXT
    return _csv_or_prose(request, first, warn)


def _evident_form(request: Request, first: Sequence[str]) -> str | None:
    """The form that the name gives, or that the lines leave no doubt of. CoNLL is often named .tsv."""
    named = _SUFFIXES.get(unknown.suffix(request.path)) or named_form(request.path)
    if named == JSONL or not named and _looks_like_json(first):
        return JSON
    names_a_heading = bool(request.field and not request.field.isdecimal())
    if named in (None, TSV) and not names_a_heading and looks_like_conll(first):
        return CONLL
    if named:
        return named
    _refuse(request, unknown.kind_by_content(first))
    return YAML if looks_like_yaml(first) else None


def _refuse(request: Request, kind: str | None) -> None:
    if kind:
        raise InputError(
            f"{label(request.path)} is {kind}, which can't be rewritten without breaking it; convert it to "
            "JSON Lines, CSV or CoNLL, or give --format text if it is prose"
        )


def _looks_like_json(first: Sequence[str]) -> bool:
    """Objects under a comment count too: the reader must refuse them, or their labels would be rewritten."""
    lines = [line for line in first if line.strip()]
    if _JSON_START.match("\n".join(lines[:5])):
        return True
    return 2 * sum(parse_object(line) is not None for line in lines) > len(lines)


def _csv_or_prose(request: Request, first: Sequence[str], warn: Warn) -> str:
    """Prose has a space after a comma, and no fixed number of them in a line."""
    name = label(request.path)
    lines = [line for line in first if line.strip()]
    is_doubtful = False
    for form in (SEMICOLONS, CSV):
        mark = SEPARATORS[form]
        is_tight = 2 * sum(_has_tight(line, mark) for line in lines) > len(lines)
        rows = sample_cells(first, mark)
        widths = {len(row) for row in rows}
        is_regular = len(widths) == 1 and widths != {1}
        if request.field and (is_regular or is_even(first, mark)):
            return form
        is_headed = len(rows) > 1 and any(cell.strip().lower() in TEXT_HEADINGS for cell in rows[0])
        if is_regular and (is_tight or is_headed or request.header):
            if not ((is_tight or is_headed) and request.header):
                warn(f"{name} looks like CSV, so only one column is rewritten; give --format csv or text to settle it")
            return form
        has_quoted_cells = is_regular and all(f'{mark} "' in line for line in lines)
        if is_tight or has_quoted_cells or len(rows) >= _MANY_ROWS and is_even(first, mark):
            is_doubtful = True
    if is_doubtful and not request.field:
        warn(f"{name} may be CSV, but whole lines are rewritten; give --format csv or text to settle it")
    return TEXT


def _has_tight(line: str, mark: str) -> bool:
    """Whether the mark stands where prose wouldn't put it: before a word or an opening quote, or after a sentence."""
    line = _THOUSANDS.sub("", line)
    return bool(re.search(rf"{mark}[^\s\"'”’)]|{mark}\"\S|[.!?]{mark}", line))
