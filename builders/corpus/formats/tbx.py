"""Terms from TBX 2 (`termEntry`, `langSet`) and TBX 3 (`conceptEntry`, `langSec`)."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ppdb.builders.corpus.formats.inline import segment_text
from ppdb.builders.corpus.formats.xml_units import language_of, read_units
from ppdb.errors import InputError
from ppdb.io.files import StrPath, label
from ppdb.lang.names import without_region

_MAX_PAIRS = 10_000
# The elements that hold a term and the notes on it.
_TERM_GROUPS = ("tig", "ntig", "termSec")
_STATUS_NOTES = ("administrativeStatus", "normativeAuthorization", "usageStatus")
_DEPRECATED = re.compile(r"deprecated|superseded|obsolete|not.?recommended|forbidden|rejected", re.IGNORECASE)
_PREFERRED = re.compile("preferred", re.IGNORECASE)


class Concept(NamedTuple):
    """Its terms by language: those that may be used, the preferred ones first, and those that are not to be."""

    line: int
    approved: dict[str, list[str]]
    deprecated: dict[str, list[str]]


def records(path: StrPath, encoding: str | None, languages: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """A language's approved terms are synonyms, so a concept gives a record for each pairing in the `languages`.

    Any other language has its first term.
    """
    for concept in read_concepts(path, encoding, languages):
        choices = [terms if lang in languages else terms[:1] for lang, terms in concept.approved.items()]
        for chosen in product(*choices):
            yield concept.line, dict(zip(concept.approved, chosen))


def read_concepts(path: StrPath, encoding: str | None, languages: Sequence[str]) -> Iterator[Concept]:
    """`languages` are those whose terms will be paired."""
    for unit in read_units(path, encoding, {"termEntry", "conceptEntry"}):
        statuses = _statuses(unit.element)
        if math.prod(len(terms) for lang, terms in statuses.items() if lang in languages) > _MAX_PAIRS:
            raise InputError(
                f"{label(path)}, line {unit.line}: over {_MAX_PAIRS:,} pairs of terms; give one concept in each entry"
            )
        concept = Concept(unit.line, {}, {})
        for lang, status_of in statuses.items():
            for term in sorted(status_of, key=lambda term: not _PREFERRED.search(status_of[term])):
                kind = concept.deprecated if _DEPRECATED.search(status_of[term]) else concept.approved
                kind.setdefault(lang, []).append(term)
        yield concept


def _statuses(concept: Element) -> dict[str, dict[str, str]]:
    """Each language's terms, and the status of each."""
    statuses: dict[str, dict[str, str]] = {}
    for section in concept.findall("langSet") + concept.findall("langSec"):
        lang = without_region(language_of(section))
        stated = {term: _status(group) for group in section if group.tag in _TERM_GROUPS for term in group.iter("term")}
        for term in section.iter("term"):
            if text := segment_text(term).strip():
                status_of = statuses.setdefault(lang, {})
                # Regions of one language often share a term. It is approved if any of them approves it.
                if text not in status_of or _DEPRECATED.search(status_of[text]):
                    status_of[text] = stated.get(term, "")
    return statuses


def _status(group: Element) -> str:
    """TBX 3 may have `<min:usageStatus>` for `<termNote type="usageStatus">`."""
    return " ".join(note.text or "" for note in group.iter() if note.get("type", note.tag) in _STATUS_NOTES)
