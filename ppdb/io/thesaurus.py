"""LibreOffice's thesaurus files (MyThes): an encoding, then each `headword|n` with n lines of `(label)|term|term`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ppdb import tags
from ppdb.io.list_rules import Malformed, Rule, Term

_HEADWORD = re.compile(r"([^|]*)\|\s*(\d{1,4})\s*")
_NOTE = re.compile(r"\(([^()]*)\)")
# The notes that make a term no paraphrase, by what it is instead.
_RELATIONS = {
    "antonyms": re.compile(r"\b(ant[oóô]n[iíy]m|антонім|антоним|gegenteil|gegenwort|ellentét)", re.IGNORECASE),
    "broader, narrower or related terms": re.compile(
        r"generic term|related term|oberbegriff|unterbegriff|связанный термин", re.IGNORECASE
    ),
}
_TAGS = {
    **dict.fromkeys(("noun", "nom"), tags.NOUN),
    **dict.fromkeys(("verb", "verbe"), tags.VERB),
    **dict.fromkeys(("adj", "adjectif"), tags.ADJECTIVE),
    **dict.fromkeys(("adv", "adverbe"), tags.ADVERB),
}


def is_thesaurus(first: Sequence[str]) -> bool:
    """`first` is a file's first lines that aren't blank."""
    return len(first) > 2 and "|" not in first[0] and bool(_HEADWORD.fullmatch(first[1])) and "|" in first[2]


def thesaurus_rules(lines: Iterable[str], skipped: Counter[str]) -> Iterator[Rule | Malformed]:
    """A rule for each sense, from its headword. `skipped` counts the terms that are no paraphrases."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    next(filled, None)
    headword = None
    for number, line in filled:
        if found := _HEADWORD.fullmatch(line):
            headword = _without_notes(found[1])
        elif headword is None or "|" not in line:
            yield Malformed(number, "neither a headword nor a sense", "write headword|1, and below it (noun)|term|term")
        elif headword and (terms := _terms(line, skipped)):
            yield Rule(number, [headword], terms)


def _terms(line: str, skipped: Counter[str]) -> list[Term]:
    label, *fields = line.split("|")
    terms = []
    for field in fields:
        notes = " ".join([label, *_NOTE.findall(field)])
        if relation := next((name for name, marks in _RELATIONS.items() if marks.search(notes)), None):
            skipped[relation] += 1
        elif text := _without_notes(field):
            terms.append(Term(text, _TAGS.get(label.strip("() ").lower(), 0)))
    return terms


def _without_notes(field: str) -> str:
    return " ".join(_NOTE.sub("", field).split())
