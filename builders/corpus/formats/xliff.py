"""Segments from XLIFF 1.2 and 2. Notes and suggested translations are not among them."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ppdb.builders.corpus.formats.inline import segment_text
from ppdb.builders.corpus.formats.messages import message_pairs
from ppdb.builders.corpus.formats.xml_units import Unit, language_of, read_units
from ppdb.io.files import StrPath
from ppdb.lang.names import without_region

# What a side is called when the file doesn't state its language.
SOURCE, TARGET = "source", "target"


class _Segment(NamedTuple):
    source: Element | None
    # None if it isn't translated yet.
    target: Element | None


def records(path: StrPath, encoding: str | None) -> Iterator[tuple[int, dict[str, str]]]:
    """The line of each segment's unit, and its text in the two languages. An untranslated one has an empty side."""
    for unit in read_units(path, encoding, {"trans-unit", "unit"}):
        attributes = unit.inherited | unit.element.attrib
        if attributes.get("translate") == "no" or attributes.get("restype") == "x-gettext-domain-header":
            continue
        source_name, target_name = _side_names(unit)
        segments = _version_2(unit.element) if unit.element.tag == "unit" else _version_1(unit.element)
        for segment in segments:
            for source, target in message_pairs(_text(segment.source), _text(segment.target)):
                yield unit.line, {target_name: target, source_name: source}


def _side_names(unit: Unit) -> tuple[str, str]:
    stated = unit.inherited
    source = stated.get("source-language") or stated.get("srcLang") or _own_language(unit.element.find("source"))
    target = stated.get("target-language") or stated.get("trgLang") or _own_language(unit.element.find("target"))
    return without_region(source) or SOURCE, without_region(target) or TARGET


def _own_language(side: Element | None) -> str:
    return "" if side is None else language_of(side)


def _version_2(unit: Element) -> list[_Segment]:
    return [_Segment(segment.find("source"), segment.find("target")) for segment in unit.findall("segment")]


def _version_1(unit: Element) -> list[_Segment]:
    """A unit may be a paragraph whose sentences are marked on both sides."""
    source, target = unit.find("source"), unit.find("target")
    if target is None or _is_pending(target):
        return [_Segment(source, None)]
    sources, targets = _sentences(unit.find("seg-source")), _sentences(target)
    if sources and targets:
        return [_Segment(sentence, targets.get(number)) for number, sentence in sources.items()]
    return [_Segment(source, target)]


def _is_pending(target: Element) -> bool:
    """Whether it is only a stand-in, or the translation of a similar sentence that is still to be adapted."""
    state = target.get("state", "")
    if state in ("new", "needs-translation"):
        return True
    return state.startswith("needs-") and target.get("state-qualifier") == "fuzzy-match"


def _sentences(side: Element | None) -> dict[str | None, Element]:
    if side is None:
        return {}
    return {mark.get("mid"): mark for mark in side.iter("mrk") if mark.get("mtype") == "seg"}


def _text(side: Element | None) -> str:
    return "" if side is None else segment_text(side)
