"""A termbase's deprecated terms. Each finds the approved terms of its concept, and is never offered itself."""

from collections.abc import Iterable, Iterator
from typing import Any

from ppdb.batching import batches
from ppdb.builders.corpus.formats import readers, tbx
from ppdb.builders.corpus.pairs import Corpus
from ppdb.builders.dictionary.format import Dictionary, Format
from ppdb.builders.dictionary.senses import Sense, Term, sense_edges
from ppdb.builders.pivot import edges
from ppdb.builders.pivot.edges import Edge
from ppdb.lang.names import language_named
from ppdb.text import fold

_CHUNK_CONCEPTS = 20_000


def deprecated_terms(tables: Iterable[Corpus]) -> Iterator[Dictionary]:
    """A further dictionary for each TBX file that has any. As a corpus or a table, it gives only its approved terms."""
    for table in tables:
        if table.form == readers.TBX:
            dictionary = Dictionary(FORMAT, table.paths, table.encoding, table.languages)
            if any(concept.deprecated for concept in _concepts(dictionary)):
                yield dictionary


def calls(dictionary: Dictionary, stored: list[str]) -> Iterator[tuple[Any, ...]]:
    for senses in batches(_senses(dictionary), _CHUNK_CONCEPTS):
        yield senses, stored


def find_edges(senses: list[Sense], stored: list[str]) -> Iterator[Edge]:
    for sense in senses:
        yield from sense_edges(sense, stored)


def _concepts(dictionary: Dictionary) -> Iterator[tbx.Concept]:
    """With only the dictionary's two languages, under the build's codes for them."""

    def wanted(terms: dict[str, list[str]]) -> dict[str, list[str]]:
        return {lang: terms[name] for name in terms if (lang := language_named(name, dictionary.languages))}

    for line, approved, deprecated in tbx.read_concepts(dictionary.files[0], dictionary.encoding, dictionary.languages):
        yield tbx.Concept(line, wanted(approved), wanted(deprecated))


def _senses(dictionary: Dictionary) -> Iterator[Sense]:
    """A term that another concept approves must still be offered there, so it is left out of this one."""
    src_lang, trg_lang = dictionary.languages
    approved = {
        (lang, fold(term))
        for concept in _concepts(dictionary)
        for lang, terms in concept.approved.items()
        for term in terms
    }

    def terms(concept: tbx.Concept, lang: str) -> list[Term]:
        barred = [text for text in concept.deprecated.get(lang, []) if (lang, fold(text)) not in approved]
        allowed = [Term(text) for text in concept.approved.get(lang, [])]
        return allowed + [Term(text, edges.DEPRECATED) for text in barred]

    for concept in _concepts(dictionary):
        if concept.deprecated:
            headwords, glosses = terms(concept, src_lang), terms(concept, trg_lang)
            yield Sense((src_lang, trg_lang), headwords, glosses, " ".join(term.text for term in headwords + glosses))


# No file is recognised as this alone, so it isn't among `reading.FORMATS`.
FORMAT = Format("TBX's deprecated terms", lambda file: None, calls, find_edges)
