"""Ding's word lists. A line is `synonym; synonym | a form or an example :: the same parts in the other language`."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from ppdb import tags
from ppdb.batching import batches
from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.builders.dictionary import languages, marks
from ppdb.builders.dictionary.format import Candidate, Dictionary, Format
from ppdb.builders.dictionary.glosses import without_notes
from ppdb.builders.dictionary.senses import WEIGHT, Sense, sense_edges
from ppdb.builders.pivot.edges import Edge
from ppdb.errors import InputError
from ppdb.io.files import label
from ppdb.io.lines import read_lines

_SIDES, _PARTS = "::", "|"
_CHUNK_LINES = 5000
_LATER_PART = 0.7
_GERMAN = re.compile(r"[äöüß]|\{n\}")
_SENTENCE = re.compile(r"^[A-Z].* .*[.?!]$")


def recognise(file: Candidate) -> Dictionary | None:
    if not file.mostly(lambda line: f" {_SIDES} " in line and "\t" not in line):
        return None
    comments = [line.lstrip("# ") for line in takewhile(lambda line: line.startswith("#"), file.lines)]
    header = {field.strip(): value.strip() for field, _, value in (line.partition(_SIDES) for line in comments)}
    credit = f"Ding, {header['URL']}" if "URL" in header else ""
    terms = "\n".join(comments).replace(f" {_SIDES} ", ": ")
    return Dictionary(FORMAT, (file.path,), file.encoding, _languages(file), credit, header.get("License", ""), terms)


def _languages(file: Candidate) -> LanguagePair:
    """The format doesn't state them. The list that comes with Ding is German and English."""
    if named := languages.in_file_name(file.path):
        return named
    sides = [line.partition(_SIDES) for line in file.lines if not line.startswith("#")]
    is_german = any(_GERMAN.search(left) for left, _, _ in sides)
    is_english = any(re.search(r"\b(the|to|of)\b", right) for _, _, right in sides)
    if is_german and is_english:
        return "de", "en"
    raise InputError(f"{label(file.path)} is a Ding list of unknown languages; name it for them, as in de-en.txt")


def calls(dictionary: Dictionary, stored: list[str]) -> Iterator[tuple[Any, ...]]:
    for lines in batches(enumerate(read_lines(dictionary.files[0], dictionary.encoding), 1), _CHUNK_LINES):
        yield lines, dictionary.name, dictionary.languages, stored


def find_edges(lines: list[tuple[int, str]], name: str, pair: LanguagePair, stored: list[str]) -> Iterator[Edge]:
    for number, line in lines:
        if line.startswith("#") or not line.strip():
            continue
        if line.count(_SIDES) != 1:
            raise InputError(f"{name}, line {number}: not two sides with {_SIDES} between; mend or delete that line")
        left, right = (side.split(_PARTS) for side in line.split(_SIDES))
        if len(left) != len(right):
            raise InputError(f"{name}, line {number}: {len(left)} parts against {len(right)}; mend or delete that line")
        for sense in _senses(left, right, pair):
            yield from sense_edges(sense, stored)


def _senses(left: list[str], right: list[str], pair: LanguagePair) -> Iterator[Sense]:
    is_verb = marks.marked_part_of_speech(left[0]) == tags.VERB
    for place, (src, trg) in enumerate(zip(left, right)):
        if place and _is_form_or_example(src, trg, is_verb):
            continue
        pos = marks.marked_part_of_speech(src)
        headwords = [marks.term(wording, pos) for wording in marks.split(src, ";")]
        glosses = [marks.term(wording, pos) for wording in marks.split(trg, ";")]
        yield Sense(pair, headwords, glosses, f"{src.strip()} {trg.strip()}", WEIGHT * (_LATER_PART if place else 1))


def _is_form_or_example(src: str, trg: str, is_verb: bool) -> bool:
    """Plurals, a verb's participles and tenses, and whole sentences follow the headword. So do phrases with it."""
    if "{pl}" in src or _SENTENCE.match(without_notes(trg)):
        return True
    return is_verb and not trg.lstrip().startswith("to ")


FORMAT = Format("Ding", recognise, calls, find_edges)
