"""One sense of a bilingual dictionary's entry, and the edges that it gives."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppdb import tags
from ppdb.builders.corpus.filtering import MAX_CHARACTERS
from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.builders.dictionary.glosses import gloss_phrase, without_notes
from ppdb.builders.dictionary.placeholders import without_placeholders
from ppdb.builders.pivot import edges
from ppdb.builders.pivot.edges import Edge

# As in JMdict, a listed pair counts as much as two aligned ones, and each later sense or synonym less.
WEIGHT, LATER_SENSE, _LATER_SYNONYM = 2.0, 0.7, 0.9
# The made-up language of the pivots that join the synonyms of one sense.
_SENSE = "sense"


class Term(NamedTuple):
    """A word or phrase as a dictionary words it, with the part of speech and register that it is given there."""

    text: str
    tag: int = 0


class Sense(NamedTuple):
    """Synonyms in each of two languages that translate one another."""

    languages: LanguagePair
    headwords: list[Term]
    glosses: list[Term]
    # Senses of one name share the pivot that joins their synonyms.
    name: str
    weight: float = WEIGHT


def sense_edges(sense: Sense, stored: Sequence[str]) -> Iterator[Edge]:
    src_lang, trg_lang = sense.languages
    channel = edges.DICTIONARY if src_lang in stored and trg_lang in stored else edges.FOREIGN
    headwords = _phrases(sense.headwords, src_lang, stored)
    glosses = _phrases(sense.glosses, trg_lang, stored)
    for src_place, src in enumerate(headwords):
        for trg_place, trg in enumerate(glosses):
            if not src.tag & trg.tag & edges.PIVOT_ONLY:
                weight = sense.weight * _LATER_SYNONYM ** (src_place + trg_place)
                yield src_lang, src.text, src.tag, trg_lang, trg.text, trg.tag, channel, weight

    for lang, terms in ((src_lang, headwords), (trg_lang, glosses)):
        synonyms = [term for term in terms if not term.tag & edges.PIVOT_ONLY]
        if len(synonyms) > 1:
            for place, term in enumerate(synonyms):
                weight = sense.weight * _LATER_SYNONYM**place
                yield lang, term.text, term.tag, _SENSE, f"{sense.name}.{lang}", 0, edges.SENSE, weight


def synonym_edges(terms: list[Term], lang: str, weight: float) -> Iterator[Edge]:
    """For words of a stored language that a dictionary gives as synonyms, with no translation."""
    synonyms = [term for term in _phrases(terms, lang, [lang]) if not term.tag & edges.PIVOT_ONLY]
    pivot = ", ".join(term.text for term in synonyms)
    for place, term in enumerate(synonyms if len(synonyms) > 1 else ()):
        yield lang, term.text, term.tag, _SENSE, pivot, 0, edges.THESAURUS, weight * _LATER_SYNONYM**place


def _phrases(terms: list[Term], lang: str, stored: Sequence[str]) -> list[Term]:
    """The terms without their notes, each once."""
    found: dict[str, Term] = {}
    for term in terms:
        if len(term.text) > MAX_CHARACTERS:
            continue
        text = without_placeholders(without_notes(term.text))
        if lang in stored:
            wording = text
            text, tag = gloss_phrase(wording, lang)
            # A verb's "to" says more of its part of speech than its entry does, and that says more than its forms do.
            is_marked = len(wording.split()) > len(text.split()) and tag & tags.ANY_POS
            pos = (tag if is_marked or not term.tag & tags.ANY_POS else term.tag) & tags.ANY_POS
            tag = (tag | term.tag) & ~tags.ANY_POS | pos
        else:
            tag = edges.PIVOT_ONLY
        if text:
            found.setdefault(text, Term(text, tag))
    return list(found.values())
