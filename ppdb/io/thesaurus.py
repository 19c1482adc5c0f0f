"""LibreOffice's thesaurus files (MyThes): an encoding, then each `headword|n` with n lines of `(label)|term|term`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ppdb import tags
from ppdb.io.list_rules import Malformed, Rule, Term, tidy

# The label of a sense whose one term is a number is "-" or in brackets.
_HEADWORD = re.compile(r"(?!\s*(?:-|\([^|]*\))\s*\|)([^|]*)\|\s*\d{1,4}\s*")
_SENSE_COUNT = re.compile(r"[^|]*\|\s*\d{1,4}\s*")
_NOTE = re.compile(r"\(([^()]*)\)")
# The notes that make a term no paraphrase, by what it is instead. The Spanish file has "Antï¿½nimo".
_RELATIONS = {
    "antonyms": re.compile(
        r"\b(ant\S{1,3}n[iíy]m|ant\.|антон[иі]м|αντώνυμ|opposite|gegenteil|gegenwort|contraire|ellentét|protipomenk)"
    ),
    "broader, narrower or related terms": re.compile(
        r"(generic|related) term|(ober|unter)begriff|pojęcie (nad|pod)rzędne|связанный термин|hyp(er|o)n[iy]m"
    ),
}
_REGISTERS = {
    tags.ARCHAIC: re.compile(r"\b(archaic|obsolete|veraltet|przestarz|устар)"),
    tags.VULGAR: re.compile(r"\b(vulg|derb\b|wulg|бранн)"),
    tags.DEROGATORY: re.compile(r"\b(derogatory|offensive|abwertend|obraźl)"),
}
_PARTS_OF_SPEECH = {
    **dict.fromkeys(("noun", "nom", "s", "m", "f"), tags.NOUN),
    **dict.fromkeys(("verb", "verbe", "v", "tr", "intr", "prnl"), tags.VERB),
    **dict.fromkeys(("adj", "adjectif", "agg"), tags.ADJECTIVE),
    **dict.fromkeys(("adv", "adverbe", "avv"), tags.ADVERB),
}


class _Marks(NamedTuple):
    """What a term's notes say. `relation` is a key of _RELATIONS, or empty for a synonym."""

    relation: str
    register: int


def is_thesaurus(first: Sequence[str]) -> bool:
    """`first` is a file's first lines that aren't blank."""
    return len(first) > 2 and "|" not in first[0] and bool(_SENSE_COUNT.fullmatch(first[1])) and "|" in first[2]


def thesaurus_rules(lines: Iterable[str], skipped: Counter[str]) -> Iterator[Rule | Malformed]:
    """A rule for each sense, from its headword. `skipped` counts the terms that are no paraphrases."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    next(filled, None)
    headword = None
    senses_to_come = 0
    for number, line in filled:
        # A file that was edited may have a wrong count, so it only settles doubt.
        if (_HEADWORD if senses_to_come > 0 else _SENSE_COUNT).fullmatch(line):
            written, _, count = line.partition("|")
            headword, senses_to_come = _without_notes(written), int(count)
        elif headword is None or "|" not in line:
            yield Malformed(number, "neither a headword nor a sense", "write headword|1, and below it (noun)|term|term")
        else:
            senses_to_come -= 1
            if headword and (terms := _terms(headword, line, skipped)):
                yield Rule(number, [headword], terms)


def _terms(headword: str, line: str, skipped: Counter[str]) -> list[Term]:
    """A marked term is shown only on request, unless the sense marks its headword so too."""
    label, *fields = line.split("|")
    pos, of_sense = _part_of_speech(label), _marks(label)
    terms = []
    own_register = 0
    for field in fields:
        text, marks = _without_notes(field), _marks(" ".join(_NOTE.findall(field)))
        if relation := of_sense.relation or marks.relation:
            skipped[relation] += 1
        elif "..." in text or "…" in text:
            skipped["phrases with gaps"] += 1
        elif text.lower() == headword.lower():
            own_register |= marks.register
        elif text:
            terms.append(Term(text, pos | marks.register))
    unshared = tags.ANY_REGISTER & ~own_register
    return [term._replace(tag=term.tag | tags.ON_REQUEST) if term.tag & unshared else term for term in terms]


@lru_cache(1 << 12)
def _marks(notes: str) -> _Marks:
    relation = next((name for name, words in _RELATIONS.items() if words.search(notes.lower())), "")
    return _Marks(relation, sum(bit for bit, words in _REGISTERS.items() if words.search(notes.lower())))


@lru_cache(1 << 8)
def _part_of_speech(label: str) -> int:
    """Of "(noun)" or "(Adjectif Nom)". After an abbreviation, as in "(s.m. Strumento)", the rest is a definition."""
    return sum({_PARTS_OF_SPEECH.get(word, 0) for word in label.lower().strip("() ").partition(".")[0].split()})


def _without_notes(field: str) -> str:
    """A note may have another inside it."""
    return tidy(_NOTE.sub("", _NOTE.sub("", field)))
