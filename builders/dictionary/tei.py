"""FreeDict's dictionaries in their source form, TEI P5."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any
from xml.etree.ElementTree import Element

from ppdb.batching import batches
from ppdb.builders.corpus.formats import readers
from ppdb.builders.corpus.formats.xml_units import read_units
from ppdb.builders.dictionary import languages
from ppdb.builders.dictionary.format import Candidate, Dictionary, Format
from ppdb.builders.dictionary.licences import licence_in
from ppdb.builders.dictionary.senses import Sense, sense_edges
from ppdb.builders.dictionary.tei_entries import entry_senses, is_translated
from ppdb.builders.pivot.edges import Edge
from ppdb.errors import InputError
from ppdb.io.files import StrPath, label, open_bytes

_CHUNK_SENSES = 20_000
_SAMPLED_ENTRIES = 500
_ROOT = re.compile(rb"<(\w+:)?TEI(\.2)?[\s>]")
# These are one line of the header's text, whatever is inside them.
_LINES = ("p", "respStmt", "item")


def recognise(file: Candidate) -> Dictionary | None:
    if file.markup != readers.XML:
        return None
    with open_bytes(file.path) as stream:
        # Without its NULs, UTF-16 reads as ASCII.
        start = stream.read(1 << 14).replace(b"\0", b"")
    if not _ROOT.search(start) or not (b"<teiHeader" in start or b"/XInclude" in start):
        return None
    files = (file.path, *_included(file))
    headers = (header for path in files for header in _before_entries(path, file.encoding, "teiHeader"))
    header = next(headers, Element("teiHeader"))
    title = next(map(_text, header.iter("title")), "")
    availability = " ".join(map(_text, header.iter("availability")))
    # The notice of copyright often refers to the authors that the rest of the header lists.
    terms = "\n".join(line for part in header if part.tag != "encodingDesc" for line in _lines(part))
    pair = languages.of_freedict(file.path, title)
    return Dictionary(FORMAT, files, file.encoding, pair, title, licence_in(availability), terms)


def _before_entries(path: StrPath, encoding: str | None, tag: str) -> Iterator[Element]:
    elements = (unit.element for unit in read_units(path, encoding, [tag, "entry"]))
    return takewhile(lambda element: element.tag == tag, elements)


def _included(file: Candidate) -> list[StrPath]:
    """The files that it names with XInclude. They must be given too, since a file may point anywhere."""
    names = [element.get("href", "") for element in _before_entries(file.path, file.encoding, "include")]
    given = {name: file.beside(name) for name in names if name}
    if missing := [name for name, path in given.items() if not path]:
        raise InputError(
            f"{label(file.path)} keeps its text in other files ({', '.join(missing)[:1000]}); "
            "give each of them with --dictionary too, or give an archive of the whole folder"
        )
    return [path for path in given.values() if path]


def _lines(element: Element) -> Iterator[str]:
    """A part of the header as plain text, with the addresses that it links to."""
    own_text = "".join([element.text or "", *(child.tail or "" for child in element)])
    if element.tag in _LINES or own_text.strip() or not len(element):
        text = _text(element)
        addresses = [link.get("target", "") for link in element.iter()]
        unshown = [f"[{address}]" for address in addresses if address.startswith("http") and address not in text]
        if line := " ".join([text, *unshown]).strip():
            yield line
    else:
        for child in element:
            yield from _lines(child)


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def calls(dictionary: Dictionary, stored: list[str]) -> Iterator[tuple[Any, ...]]:
    src_lang, trg_lang = dictionary.languages
    # Where translations are marked as such, a definition only explains them, and may be in either language.
    sampled = [is_translated(entry) for entry in islice(_entries(dictionary), _SAMPLED_ENTRIES)]
    reads_definitions = src_lang != trg_lang and sum(sampled) < len(sampled) / 10
    senses = (
        sense
        for entry in _entries(dictionary)
        for sense in entry_senses(entry, (src_lang, trg_lang), reads_definitions)
    )
    is_empty = True
    for some in batches(senses, _CHUNK_SENSES):
        is_empty = False
        yield some, stored
    if is_empty:
        raise InputError(
            f'{dictionary.name} has no <cit type="trans"> or <def> in any entry; give a bilingual dictionary in TEI P5'
        )


def _entries(dictionary: Dictionary) -> Iterator[Element]:
    for path in dictionary.files:
        has_entries = False
        for line, element, _ in read_units(path, dictionary.encoding, ["entry", "include"]):
            if element.tag == "entry":
                has_entries = True
                yield element
            elif has_entries or path != dictionary.files[0]:
                raise InputError(
                    f"{label(path)}, line {line}: an XInclude among the entries is not read; "
                    "make one file of the dictionary with xmllint --xinclude"
                )


def find_edges(senses: list[Sense], stored: list[str]) -> Iterator[Edge]:
    for sense in senses:
        yield from sense_edges(sense, stored)


FORMAT = Format("FreeDict (TEI)", recognise, calls, find_edges, has_own_archive=True)
