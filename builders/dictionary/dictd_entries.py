"""The senses of an entry of FreeDict, as it is laid out for reading: a heading, and then translations and notes."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.builders.dictionary import marks
from ppdb.builders.dictionary.glosses import without_notes
from ppdb.builders.dictionary.senses import LATER_SENSE, WEIGHT, Sense

_NUMBER = re.compile(r"^\s*(?:(?:\d+|[IVX]+)\.(?:\s+|$)(?:<[^<>]*>\s*)?)+")
# Notes, cross-references, examples, another headword's plural, and phrases whose translation is on the next line.
_NOT_GLOSSES = re.compile(r'\s*(?:(?:Note|Synonyms?|Antonyms?|see|See also):|"|- |Plural of \{)|.*\(:')
_NEXT_NUMBER = re.compile(r" \d+\.$")
_SUBSENSE_LETTER = re.compile(r"(?<=  )a\. ")
# What follows a gloss's grammar is its usage, and perhaps its abbreviation.
_ABBREVIATION = re.compile(r"(?<=\S )(<[^<>]*>(?:\s*\[[^\]]*\])*).*")
# A full stop outside brackets, after a word too long to be likely an abbreviation, and the entries run on after it.
_RUN_ON = re.compile(r"(?<=[^\W\d]{4})\.(?![^()\[\]]*+[)\]])(?: .*)?$")
# What some dictionaries type inside a term for a space and an apostrophe; and Hungarian ones for "sb" and "sth".
_RESPELLINGS = [
    (re.compile(r"(?<=[^\s,;])~(?=[^\s,;])"), " "),
    (re.compile(r"(?<=\w)`(?=\w)"), "'"),
    (re.compile(r"(?<=[a-z] )sy\b"), "sb"),
    (re.compile(r"(?<=[a-z] )sg\b"), "sth"),
]
# "mitre" and "miter" have 0.8, and "ax" and "axe" too.
_SAME_WORD = 0.8
_LONGEST_WORD = 50


def entry_senses(entry: str, pair: LanguagePair) -> Iterator[Sense]:
    heading, *lines = _respelt(entry.strip()).split("\n")
    spellings = _spellings(heading)
    if not spellings:
        return
    # Some dictionaries end each entry with a full stop, and run derived words on after it.
    is_punctuated = bool(lines) and lines[-1].endswith(".") and not any("." in text for text in spellings)
    for place, line in enumerate(_lines_of_glosses(lines)):
        pos = marks.marked_part_of_speech(heading) or marks.marked_part_of_speech(line)
        text = _NEXT_NUMBER.sub("", _NUMBER.sub("", _SUBSENSE_LETTER.sub("", line)))
        wordings = marks.split(_RUN_ON.sub("", text) if is_punctuated else text, ",;")
        headwords = [marks.term(spelling, pos) for spelling in spellings]
        glosses = [marks.term(_ABBREVIATION.sub(r"\1", wording), pos) for wording in wordings]
        yield Sense(pair, headwords, glosses, line.strip(), WEIGHT * LATER_SENSE**place)


def _respelt(entry: str) -> str:
    for typed, meant in _RESPELLINGS:
        entry = typed.sub(meant, entry)
    return entry


def _spellings(heading: str) -> list[str]:
    """Empty for a phrase with a comma. Its translation has commas too, which look like those between synonyms."""
    spellings = []
    # Each of several spellings is followed by its pronunciation, unless they share one.
    for part in marks.SLASHED.split(heading):
        variants = without_notes(marks.term(part, 0).text).split(", ")
        if len(variants) == 1:
            spellings.append(part.strip(" ,"))
        elif all(_is_variant(variants[0], other) for other in variants[1:]):
            spellings += variants
        else:
            return []
    return spellings


def _is_variant(word: str, other: str) -> bool:
    """Whether they are two spellings of one word."""
    if word == other or " " in word or len(word + other) > 2 * _LONGEST_WORD:
        return False
    return SequenceMatcher(None, word, other).ratio() >= _SAME_WORD


def _lines_of_glosses(lines: list[str]) -> Iterator[str]:
    """A sense's translations come first. Any later line is a definition, which may be in either language."""
    is_wanted = True
    for line in lines:
        number = _NUMBER.match(line)
        rest = line[number.end() :] if number else line
        if number:
            # A bare number is followed by a further definition of the sense before.
            is_wanted = bool(rest.strip()) or not line.startswith(" ")
        if is_wanted and not _NOT_GLOSSES.match(rest) and without_notes(marks.term(rest, 0).text):
            yield line
            is_wanted = False
