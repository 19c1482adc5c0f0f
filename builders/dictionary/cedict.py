"""CC-CEDICT to edges. A line is `traditional simplified [pin1 yin1] /sense/synonym; synonym/`."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any

from ppdb import tags
from ppdb.batching import batches
from ppdb.builders.dictionary.format import Candidate, Dictionary, Format
from ppdb.builders.dictionary.licences import licence_in
from ppdb.builders.dictionary.senses import WEIGHT, Sense, Term, sense_edges
from ppdb.builders.pivot import edges
from ppdb.builders.pivot.edges import Edge
from ppdb.errors import InputError
from ppdb.io.lines import read_lines
from ppdb.text import clean

CREDIT = "CC-CEDICT, published by MDBG, cc-cedict.org"
LICENCE = "CC BY-SA 4.0"
LANGUAGES = _HEADWORDS, _GLOSSES = "zh", "en"
_CHUNK_LINES = 10_000

# A slash parts two senses or, in the older entries, two synonyms; so this lies between JMdict's rates for those.
_LATER_SENSE = 0.8
_ENTRY = re.compile(r"(?P<traditional>\S+) (?P<simplified>\S+) \[+(?P<reading>[^\]]*)\]+ /(?P<senses>.*)/")
_REMARK = re.compile(r"CL:|(\w+ ){0,2}(variant of|pr\.|surname [A-Z])|abbr\. (for|of|to) |also (written|called) ")
# A gloss with a Chinese character or a reading in it points to another entry, as "see ..." does.
_REFERENCE = re.compile(r"[\u3000-\u9fff\U00020000-\U0003ffff]|\[")
_ASIDE = re.compile(r"\([^()]*\)")
_ABBREVIATION = re.compile(r", (abbr\.|also|see) .*")
_FIGURATIVE = re.compile(r"^fig\.,? ")
_REGISTERS = {
    tags.VULGAR: re.compile(r"\([^()]*\bvulgar\b"),
    tags.DEROGATORY: re.compile(r"\([^()]*\b(derog|pejorative|offensive)"),
}


def recognise(file: Candidate) -> Dictionary | None:
    if not file.mostly(lambda line: _ENTRY.fullmatch(line.strip())):
        return None
    terms = _terms_in(file.lines)
    # Older releases have an older version of the licence.
    licence = licence_in(terms) if "Creative Commons" in terms else LICENCE
    return Dictionary(FORMAT, (file.path,), file.encoding, LANGUAGES, CREDIT, licence, terms)


def _terms_in(lines: Iterable[str]) -> str:
    """The comments at the head of the file, without those for programs."""
    head = takewhile(lambda line: line.startswith("#"), lines)
    return "\n".join(line[1:].strip() for line in head if not line.startswith("#!")).strip()


def calls(dictionary: Dictionary, stored: list[str]) -> Iterator[tuple[Any, ...]]:
    return calls_on(read_lines(dictionary.files[0], dictionary.encoding), dictionary.name, stored)


def calls_on(lines: Iterable[str], name: str, stored: list[str]) -> Iterator[tuple[Any, ...]]:
    for numbered in batches(enumerate(lines, 1), _CHUNK_LINES):
        yield numbered, name, stored


def find_edges(lines: list[tuple[int, str]], name: str, stored: list[str]) -> Iterator[Edge]:
    for entry in _entries(lines, name):
        yield from _entry_edges(entry, stored)


def _entries(lines: list[tuple[int, str]], name: str) -> Iterator[re.Match[str]]:
    for number, line in lines:
        if line.startswith("#") or not line.strip():
            continue
        entry = _ENTRY.fullmatch(line.strip())
        if not entry:
            raise InputError(f"{name}, line {number}: not a CC-CEDICT entry; mend or delete that line")
        yield entry


def _entry_edges(entry: re.Match[str], stored: list[str]) -> Iterator[Edge]:
    # Each reading of the characters is another word.
    word = f"{entry['simplified']}{edges.HOMOGRAPH}{entry['traditional']} {entry['reading']}"
    headword = Term(clean(entry["simplified"]) if _HEADWORDS in stored else word)
    for place, glosses in enumerate(_senses(entry)):
        weight = WEIGHT * _LATER_SENSE**place
        yield from sense_edges(Sense(LANGUAGES, [headword], glosses, f"{word}.{place}", weight), stored)


def _senses(entry: re.Match[str]) -> Iterator[list[Term]]:
    """The synonyms of each sense that has any."""
    for sense in entry["senses"].split("/"):
        tag = 0
        if "(" in sense:
            tag = sum(bit for bit, mark in _REGISTERS.items() if mark.search(sense))
            sense = _ASIDE.sub("", sense)
        glosses = [Term(gloss, tag) for wording in sense.split(";") if (gloss := _gloss(wording))]
        if glosses:
            yield glosses


def _gloss(wording: str) -> str:
    """Empty for a remark on the headword, and for an idiom's word-for-word meaning."""
    wording = _ABBREVIATION.sub("", wording.strip())
    if _REMARK.match(wording) or _REFERENCE.search(wording) or wording.startswith("lit. "):
        return ""
    return _FIGURATIVE.sub("", wording)


FORMAT = Format("CC-CEDICT", recognise, calls, find_edges)
