"""JMdict's XML to edges."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from io import BufferedIOBase
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ppdb import tags
from ppdb.builders.corpus.formats import readers
from ppdb.builders.dictionary.format import Candidate, Dictionary, Format
from ppdb.builders.dictionary.glosses import gloss_phrase, without_notes
from ppdb.builders.pivot import edges
from ppdb.builders.pivot.edges import Edge
from ppdb.errors import InputError
from ppdb.io.files import label, open_bytes
from ppdb.lang import language
from ppdb.lang.ja import conjugation
from ppdb.text import clean

CREDIT = "JMdict, by the Electronic Dictionary Research and Development Group, edrdg.org"
LICENCE = "CC BY-SA"
# The file itself states none, and the version of the licence depends on the release.
TERMS = (
    "JMdict is the copyright of James William Breen and the Electronic Dictionary Research and Development Group, "
    "and its glosses in languages other than English are that of their compilers. It is under a Creative Commons "
    "Attribution-ShareAlike licence: whatever is built from it must acknowledge it, and may be passed on only under "
    "the same or a compatible licence. The Group's whole statement is at https://www.edrdg.org/edrdg/licence.html"
)

# A pair counts as much as two aligned ones, three times that for a common word, less for each later sense.
_WEIGHT, _COMMON, _LATER_SENSE, _LATER_GLOSS = 2.0, 3.0, 0.7, 0.9
# The language of the headwords, and that of the only senses that have their own parts of speech and registers.
_HEADWORDS, _DESCRIBED = "ja", "en"
_CHUNK_BYTES = 1 << 22
_LANGUAGES = {"eng": "en", "ger": "de", "fre": "fr", "spa": "es", "dut": "nl", "swe": "sv", "rus": "ru",
              "hun": "hu", "slv": "sl"}  # fmt: skip
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# Tags are written as entities. Reading them as their names means that no entity is ever expanded.
_ENTITY = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)([\w-]+);")
_SENSE_NUMBER = re.compile(r"^\d+[.)]")
_ENDING = re.compile(r"\{～([^\s,]+)\}")
_REGISTERS = {"arch": tags.ARCHAIC, "obs": tags.ARCHAIC, "vulg": tags.VULGAR, "X": tags.VULGAR,
              "derog": tags.DEROGATORY, "sens": tags.DEROGATORY}  # fmt: skip
_USAGES = {"vt": edges.TRANSITIVE, "vi": edges.INTRANSITIVE,
           **dict.fromkeys(["col", "sl", "fam", "chn", "m-sl", "net-sl", "abbr"], edges.INFORMAL),
           **dict.fromkeys(["hon", "hum", "pol", "poet", "obsc", "yoji"], edges.FORMAL)}  # fmt: skip
_ODD_SPELLINGS = {"iK", "oK", "rK", "sK", "io", "ik", "ok", "sk", "rk"}
# The first pattern that matches a part-of-speech tag gives its bits.
_POS = [
    ("v5k-s", tags.VERB | conjugation.IKU),
    ("v5[bgkmnrstu]|v5r-i", tags.VERB | conjugation.GODAN),
    ("v1", tags.VERB | conjugation.ICHIDAN),
    ("vk", tags.VERB | conjugation.KURU),
    ("vs-i", tags.VERB | conjugation.SURU),
    ("vs", conjugation.SURU_NOUN),
    ("v[it]|exp", 0),
    ("v.*", tags.VERB),
    ("adj-ix?", tags.ADJECTIVE | conjugation.I_ADJECTIVE),
    ("adj-na", tags.ADJECTIVE | conjugation.NA_ADJECTIVE),
    ("adj.*", tags.ADJECTIVE),
    ("adv.*|n-adv", tags.ADVERB),
    ("n|n-t|n-pr|pn|num", tags.NOUN),
    (".*", tags.OTHER),
]
_AFFIXES = {"suf", "pref", "n-suf", "n-pref", "ctr", "prt", "aux", "aux-v", "aux-adj", "cop"}


class Spelling(NamedTuple):
    text: str
    weight: float
    tag: int
    # What a sense's `stagk` or `stagr` calls it.
    name: str
    kind: str


class Chunk(NamedTuple):
    """A run of whole `<entry>` elements, and the line that it begins on."""

    line: int
    text: bytes


def recognise(file: Candidate) -> Dictionary | None:
    """Any XML that no other reader knows is either JMdict or refused."""
    if file.markup != readers.XML:
        return None
    with open_bytes(file.path) as stream:
        next(chunks(stream, label(file.path)))
    return Dictionary(FORMAT, (file.path,), None, (_HEADWORDS, *_LANGUAGES.values()), CREDIT, LICENCE, TERMS)


def calls(dictionary: Dictionary, stored: list[str]) -> Iterator[tuple[Any, ...]]:
    with open_bytes(dictionary.files[0]) as stream:
        for chunk in chunks(stream, dictionary.name):
            yield chunk, dictionary.name, stored


def chunks(stream: BufferedIOBase, name: str) -> Iterator[Chunk]:
    rest, entries, line = b"", False, 1
    while block := stream.read(_CHUNK_BYTES):
        body, end, rest = (rest + block).rpartition(b"</entry>")
        if end and not entries and b"<JMdict" not in body:
            # Other dictionaries and feeds have entries too.
            break
        if end:
            entries, start = True, max(body.find(b"<entry>"), 0)
            yield Chunk(line + body.count(b"\n", 0, start), body[start:] + end)
            line += body.count(b"\n")
        elif len(rest) > _CHUNK_BYTES:
            break
    if not entries:
        raise InputError(
            f"{name} is XML, but not JMdict, FreeDict's TEI, TBX, TMX or XLIFF; give one of them, or two columns"
        )
    if b"</JMdict>" not in rest:
        raise InputError(f"{name} is cut short; give a whole JMdict file")


def parse(chunk: Chunk, name: str) -> Element:
    try:
        return ElementTree.fromstring(b"<JMdict>" + b"".join(_ENTITY.split(chunk.text)) + b"</JMdict>")
    except ElementTree.ParseError as error:
        cause, place = str(error).partition(":")[0], f"{name}, line {chunk.line + error.position[0] - 1}"
        raise InputError(f"{place}: not well-formed UTF-8 XML ({cause}); download JMdict again") from None


def convert(output: Path, chunk: Chunk, name: str, languages: list[str]) -> None:
    """Write the edges of a run of entries that bear on `languages`."""
    edges.write_edges(output, list(find_edges(chunk, name, languages)))


def find_edges(chunk: Chunk, name: str, languages: list[str]) -> Iterator[Edge]:
    for entry in parse(chunk, name):
        yield from _entry_edges(entry, languages)


def _entry_edges(entry: Element, languages: list[str]) -> Iterator[Edge]:
    senses = entry.findall("sense")
    spellings, number = _spellings(entry, senses), entry.findtext("ent_seq", "")
    if not spellings:
        return
    weight = _WEIGHT * (_COMMON if spellings[0].tag & edges.COMMON else 1)
    seen: dict[str, int] = defaultdict(int)
    pos: list[str] = []
    first_pos, first_marks = (_texts(senses[0], name) if senses else [] for name in ("pos", "misc"))
    for sense in senses:
        glosses = [gloss for gloss in sense.findall("gloss") if gloss.text and gloss.get("g_type") in (None, "fig")]
        if not glosses:
            continue
        lang = glosses[0].get(_XML_LANG, "eng")
        lang = _LANGUAGES.get(lang, lang)
        # A sense without a part of speech has the one before it; other languages' senses go by the first.
        pos = _texts(sense, "pos") or (pos if lang == _DESCRIBED else first_pos)
        marks = _texts(sense, "misc") if lang == _DESCRIBED else first_marks
        tag = _pos_tag(*pos) | sum({_REGISTERS.get(mark, 0) for mark in marks})
        if lang == _DESCRIBED:
            tag |= _usages(sense, [*pos, *marks])
        strength = weight * _LATER_SENSE ** seen[lang] * (0.3 if tag & tags.ARCHAIC or "obsc" in marks else 1)
        seen[lang] += 1
        if lang in languages or _HEADWORDS in languages:
            allowed = _allowed(spellings, sense)
            pivot = f"{number}.{lang}.{seen[lang]}"
            wordings = [gloss.text or "" for gloss in glosses]
            if lang in languages and language(lang).has_listed_glosses:
                yield from _listed_edges(wordings, lang, allowed, tag, strength, pivot, languages)
            else:
                yield from _sense_edges(wordings, lang, allowed, tag, strength, pivot, languages)
            if lang == _DESCRIBED and _HEADWORDS in languages:
                yield from _relations(sense, wordings[0], allowed, strength / weight)
    for one in spellings if len(spellings) > 1 else ():
        yield _HEADWORDS, one.text, one.tag, edges.HEADWORD, number, 0, edges.SENSE, weight * one.weight


def _usages(sense: Element, marks: list[str]) -> int:
    field = 0 if sense.find("field") is None else edges.TECHNICAL
    return edges.DESCRIBED | field | sum({_USAGES.get(mark, 0) for mark in marks})


def _relations(sense: Element, first_gloss: str, spellings: list[Spelling], weight: float) -> Iterator[Edge]:
    """A sense's first gloss, with its notes, is its concept: "to wear (shoes)" is not "to wear (a hat)"."""
    for one in spellings:
        if not one.tag & edges.UNLISTED:
            yield edges.relation(_HEADWORDS, one.text, edges.MEANS, edges.CONCEPT + first_gloss, weight * one.weight)
    for name, kind in (("ant", edges.OPPOSITE), ("xref", edges.SIMILAR)) if spellings else ():
        for reference in _texts(sense, name):
            yield edges.relation(_HEADWORDS, spellings[0].text, kind, clean(reference.split("・")[0]), weight)


def _allowed(spellings: list[Spelling], sense: Element) -> list[Spelling]:
    if sense.find("stagk") is None and sense.find("stagr") is None:
        return spellings
    return [one for one in spellings if one.name in (_texts(sense, one.kind) or [one.name])]


def _listed_edges(
    glosses: list[str],
    lang: str,
    spellings: list[Spelling],
    tag: int,
    strength: float,
    pivot: str,
    languages: list[str],
) -> Iterator[Edge]:
    """Each gloss is a sense: `1) a, b; c`. One that begins with `{～する}` is of the headword with that ending."""
    seen: set[tuple[str, ...]] = set()
    for gloss in glosses:
        ending = _ENDING.search(gloss)
        text = without_notes(_SENSE_NUMBER.sub("", gloss)).lstrip(": ")
        synonyms = tuple(filter(None, (part.strip() for part in re.split("[,;]", text))))
        # The rest are examples, references to other entries, and copies of a gloss without its ending.
        if synonyms and synonyms not in seen and not language(_HEADWORDS).is_in_own_script(text):
            suffix = re.sub("[{}]", "", ending[1]) if ending else ""
            # Such a form is no entry of its own, and has another part of speech.
            words = [one._replace(text=one.text + suffix, tag=one.tag | edges.PIVOT_ONLY) for one in spellings]
            own = (words, tag & tags.ANY_REGISTER) if suffix else (spellings, tag)
            weight = strength * _LATER_SENSE ** len(seen)
            yield from _sense_edges(list(synonyms), lang, *own, weight, f"{pivot}.{len(seen)}", languages)
            seen.add(synonyms)


def _sense_edges(
    glosses: list[str],
    lang: str,
    spellings: list[Spelling],
    tag: int,
    strength: float,
    pivot: str,
    languages: list[str],
) -> Iterator[Edge]:
    channel = edges.DICTIONARY if lang in languages else edges.FOREIGN
    # The first part of speech is the one that the glosses are written in. Being archaic doesn't carry over.
    shared = tag & (tags.VULGAR | tags.DEROGATORY)
    for place, wording in enumerate(glosses[: None if lang in languages else 8]):
        text, own = gloss_phrase(wording, lang) if lang in languages else (without_notes(wording), 0)
        if not text:
            continue
        own |= shared | (0 if own & tags.ANY_POS else _gloss_pos(tag, lang))
        weight = strength * _LATER_GLOSS**place
        for one in spellings:
            # A bare reading would join the glosses of all its homophones.
            hidden = edges.PIVOT_ONLY if one.tag & edges.UNLISTED else 0
            yield _HEADWORDS, one.text, tag | one.tag, lang, text, own | hidden, channel, weight * one.weight
        if lang in languages and len(glosses) > 1:
            yield lang, text, own, "sense", pivot, 0, edges.SENSE, weight


def _gloss_pos(tag: int, lang: str) -> int:
    """What a gloss without "to" is, as far as the Japanese word's parts of speech tell."""
    pos = tag & tags.ANY_POS
    if lang == _DESCRIBED and pos & tags.VERB:
        return 0
    if pos & tags.ADJECTIVE and pos & tags.NOUN and tag & tags.CONJUGATION != conjugation.NA_ADJECTIVE:
        return pos if lang == _DESCRIBED else tags.NOUN
    return pos


@cache
def _pos_tag(*names: str) -> int:
    tag = 0
    for name in names:
        bits = next(bits for pattern, bits in _POS if re.fullmatch(pattern, name))
        tag |= bits & ~tags.CONJUGATION if tag & tags.CONJUGATION else bits
    return tag | (edges.UNLISTED if names and _AFFIXES.issuperset(names) else 0)


def _spellings(entry: Element, senses: list[Element]) -> list[Spelling]:
    """The ways to write the headword, the usual one first. A mere reading is kept for common words, unlisted."""
    kanji = [(element, "keb", "ke", "stagk") for element in entry.findall("k_ele")]
    kana = [(element, "reb", "re", "stagr") for element in entry.findall("r_ele")]
    in_kana = not kanji or bool(senses) and "uk" in _texts(senses[0], "misc")
    spellings: list[Spelling] = []
    for element, field, prefix, kind in kana + kanji if in_kana else kanji + kana:
        name = element.findtext(field, "")
        common = any(
            mark[-1] == "1" or mark == "spec2" for mark in _texts(element, f"{prefix}_pri") if mark[:2] != "nf"
        )
        weight, tag = (0.5 if common else 0.15) if spellings else 1, edges.COMMON * common
        is_reading = field == "reb" and not in_kana and element.find("re_nokanji") is None
        if is_reading or _ODD_SPELLINGS.intersection(_texts(element, f"{prefix}_inf")) and spellings:
            weight, tag = 0.05, edges.UNLISTED
        if (common or not is_reading) and (text := clean(name)):
            spellings.append(Spelling(text, weight, tag, name, kind))
    return spellings


def _texts(element: Element, name: str) -> list[str]:
    return [child.text for child in element.findall(name) if child.text]


FORMAT = Format("JMdict", recognise, calls, find_edges)
