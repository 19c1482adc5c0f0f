"""The senses of an entry in TEI P5, in the several ways that FreeDict's dictionaries write them."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ppdb import tags
from ppdb.builders.corpus.pairs import LanguagePair
from ppdb.builders.dictionary import marks
from ppdb.builders.dictionary.senses import LATER_SENSE, WEIGHT, Sense, Term

_TRANSLATIONS = ("trans", "translation")
# Some dictionaries put these inside a headword or a translation.
_NOTES = ("gramGrp", "note", "usg", "pron")


class _Node(NamedTuple):
    """An entry, a homograph or a sense, with what it states or inherits from those around it."""

    element: Element
    spellings: list[str]
    tag: int


def entry_senses(entry: Element, pair: LanguagePair, reads_definitions: bool) -> Iterator[Sense]:
    """Inflected forms, examples, idioms and related entries are passed over."""
    place = 0
    for element, spellings, tag in _nodes(entry, [], 0):
        pos = tag & tags.ANY_POS
        wordings = [Term(_text(quote), pos | _registers(citation)) for citation, quote in _translations(element)]
        if reads_definitions and not wordings:
            wordings = [Term(_text(definition), pos) for definition in element.findall("def")]
        glosses = [Term(text, wording.tag) for wording in wordings for text in _synonyms(wording.text, spellings)]
        if glosses:
            headwords = [Term(text, tag) for text in spellings]
            name = " ".join(term.text for term in headwords + glosses)
            yield Sense(pair, headwords, glosses, name, WEIGHT * LATER_SENSE**place)
            place += 1


def is_translated(entry: Element) -> bool:
    return any(_translations(node.element) for node in _nodes(entry, [], 0))


def _nodes(element: Element, spellings: list[str], tag: int) -> Iterator[_Node]:
    forms = [form for form in element.findall("form") if form.get("type") != "infl"]
    spellings = [_text(orth) for form in forms for orth in form.findall("orth")] or spellings
    pos = marks.part_of_speech(element.findtext("gramGrp/pos", "")) or tag & tags.ANY_POS
    tag = pos | tag & tags.ANY_REGISTER | _registers(element)
    yield _Node(element, spellings, tag)
    for child in element:
        if child.tag in ("hom", "sense"):
            yield from _nodes(child, spellings, tag)


def _translations(sense: Element) -> list[tuple[Element, Element]]:
    """Each `<cit>` and `<quote>`. Either of them may say that it is a translation."""
    return [
        (citation, quote)
        for citation in sense.findall("cit")
        for quote in citation.findall("quote")
        if (citation.get("type") or quote.get("type")) in _TRANSLATIONS
    ]


def _synonyms(wording: str, spellings: list[str]) -> list[str]:
    """Commas part synonyms, as in "to cheer, to hail", unless it is a sentence or the headword has commas too."""
    if wording.endswith(("?", "!")) or any(", " in spelling for spelling in spellings):
        return [wording]
    return [text.strip() for text in marks.split(wording, ",;")]


def _registers(element: Element) -> int:
    return sum({marks.register(_text(usage)) for usage in element.findall("usg")})


def _text(element: Element) -> str:
    pieces = [element.text or ""]
    for child in element:
        pieces += [" " if child.tag in _NOTES else "".join(child.itertext()), child.tail or ""]
    return " ".join("".join(pieces).split())
