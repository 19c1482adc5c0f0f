"""Princeton WordNet's database files to edges. Their format is in the manual page wndb(5)."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from ppdb import tags
from ppdb.builders.dictionary.format import Candidate, Dictionary, Format
from ppdb.builders.dictionary.licences import licence_in
from ppdb.builders.dictionary.senses import WEIGHT
from ppdb.builders.pivot import edges
from ppdb.builders.pivot.edges import Edge
from ppdb.errors import InputError
from ppdb.io.files import file_name, label
from ppdb.io.lines import read_lines
from ppdb.lang import language

CREDIT = "WordNet, by Princeton University, wordnet.princeton.edu"
LICENCE = "WordNet Release 3.0 licence"
LANGUAGE = "en"

_PARTS_OF_SPEECH = {"noun": tags.NOUN, "verb": tags.VERB, "adj": tags.ADJECTIVE, "adv": tags.ADVERB}
FILES = [f"{kind}.{pos}" for pos in _PARTS_OF_SPEECH for kind in ("data", "index")]
_RELEASE = re.compile(r"WordNet (\d\.\d) Copyright \d+ by Princeton")
# The made-up language of the pivots.
_SYNSET = "synset"
# A sense that was met in WordNet's tagged corpus counts as a common word of JMdict does.
_ATTESTED = 3.0

_ANTONYM, _INSTANCE_OF, _USAGE, _TOPIC = "!", "@i", ";u", ";c"
# Hypernym; similar to, see also and verb group; part and member holonym.
_RELATIONS = {"@": edges.BROADER, "&": edges.SIMILAR, "^": edges.SIMILAR, "$": edges.SIMILAR,
              "#p": edges.PART_OF, "#m": edges.PART_OF}  # fmt: skip
_REGISTERS = {"obscenity": tags.VULGAR, "disparagement": tags.DEROGATORY, "ethnic_slur": tags.DEROGATORY}
# Offsets differ between releases, so the usage domains are found by name, among the nouns of communication.
_DOMAIN = re.compile(rf"^(\d{{8}}) 10 n \w\w ({'|'.join(_REGISTERS)}) ", re.MULTILINE)
# The lexicographers' files of animals and plants, where a word with a capital is mostly a Latin name.
_LIVING_THINGS = ("05", "20")
# Those, and the files of artefacts, the body, food, natural objects and substances.
_CONCRETE = (*_LIVING_THINGS, "06", "08", "13", "17", "27")


class Pointer(NamedTuple):
    symbol: str
    offset: str
    # Which word of its synset it starts from, counting from 1; 0 is all of them.
    source: int
    # The same for the word that it leads to.
    target: int


class Synset(NamedTuple):
    offset: str
    topic: str
    kind: str
    words: list[str]
    pointers: list[Pointer]

    def having(self, symbol: str) -> list[Pointer]:
        return [pointer for pointer in self.pointers if pointer.symbol == symbol]


class Senses(NamedTuple):
    """A word's synsets of one part of speech. The first `attested` are in order of frequency."""

    offsets: list[str]
    attested: int


def files_for(path: Path) -> list[Path]:
    """Its folder, or any of its files, stands for them all."""
    folder = path.parent if path.name in FILES else path
    if not os.path.isfile(folder / FILES[0]):
        return []
    return [folder / name for name in FILES]


def recognise(file: Candidate) -> Dictionary | None:
    if file_name(file.path) not in FILES:
        return None
    files = []
    for name in FILES:
        if not (path := file.beside(name)):
            raise InputError(f"{label(file.path)} has no {name} beside it; give WordNet's whole folder or archive")
        files.append(path)
    if file.path != files[0]:
        return None
    terms = _terms_in(file.lines)
    release = _RELEASE.search(terms)
    # Other wordnets have this format too.
    credit, licence = (CREDIT, f"WordNet Release {release[1]} licence") if release else ("", licence_in(terms))
    return Dictionary(FORMAT, tuple(files), file.encoding, (LANGUAGE,), credit, licence, terms)


def _terms_in(lines: Iterable[str]) -> str:
    """The licence at the head of any of FILES, whose lines are indented and numbered."""
    head = takewhile(lambda line: line.startswith(" "), lines)
    return "\n".join(line.strip().partition(" ")[2] for line in head).strip()


def calls(dictionary: Dictionary, stored: list[str]) -> list[tuple[Any, ...]]:
    texts = ["\n".join(read_lines(path, dictionary.encoding)) for path in dictionary.files]
    for path, text in zip(dictionary.files, texts):
        if not text.strip():
            raise InputError(f"{label(path)} is empty; copy or download WordNet again")
    return calls_on(dict(zip(FILES, texts)), dictionary.name)


def calls_on(files: Mapping[str, str], name: str) -> list[tuple[Any, ...]]:
    """For the texts of FILES: a call for each part of speech."""
    registers = {offset: _REGISTERS[domain] for offset, domain in _DOMAIN.findall(files["data.noun"])}
    return [(name, pos, files[f"data.{pos}"], files[f"index.{pos}"], registers) for pos in _PARTS_OF_SPEECH]


def find_edges(name: str, pos: str, data: str, index: str, registers: Mapping[str, int]) -> Iterator[Edge]:
    try:
        lines, senses_of = {line[:8]: line for line in _records(data)}, _index(index)
        for line in lines.values():
            synset = _synset(line)
            yield from _synset_edges(pos, synset, senses_of, registers)
            yield from _relations(pos, synset, lines)
    except (ValueError, LookupError):
        raise InputError(f"{name} or another of WordNet's files is damaged; copy or download them again") from None


def _records(text: str) -> list[str]:
    """A file's lines, without the licence, whose lines are indented."""
    return [line for line in text.splitlines() if line and not line.startswith(" ")]


def _synset(line: str) -> Synset:
    offset, topic, kind, size, *fields = line.partition("|")[0].split()
    end = 2 * int(size, 16)
    # An adjective may end in a mark of where it stands, such as "(p)".
    words = [word.partition("(")[0].replace("_", " ") for word in fields[:end:2]]
    starts = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
    pointers = [Pointer(fields[at], fields[at + 1], *divmod(int(fields[at + 3], 16), 256)) for at in starts]
    return Synset(offset, topic, kind, words, pointers)


def _index(text: str) -> dict[str, Senses]:
    """By the word in lower case."""
    index = {}
    for line in _records(text):
        fields = line.split()
        count = int(fields[2])
        index[fields[0].replace("_", " ")] = Senses(fields[-count:], int(fields[-count - 1]))
    return index


def _concept(pos: str, offset: str) -> str:
    return f"{edges.CONCEPT}{offset}.{pos}"


def _synset_edges(
    pos: str, synset: Synset, senses_of: Mapping[str, Senses], registers: Mapping[str, int]
) -> Iterator[Edge]:
    usages = synset.having(_USAGE)
    wanted = _wanted_words(synset, pos)
    described = _PARTS_OF_SPEECH[pos] | edges.DESCRIBED
    described |= edges.TECHNICAL if synset.having(_TOPIC) else 0
    described |= edges.CONCRETE if synset.topic in _CONCRETE else 0
    # Two releases may give one offset to different synsets.
    pivot = f"{synset.offset}.{pos}.{synset.words[0]}"
    for number, word in enumerate(synset.words, 1):
        senses = senses_of[word.lower()]
        if word not in wanted:
            continue
        rank = senses.offsets.index(synset.offset) + 1
        strength = (_ATTESTED if rank <= senses.attested else 1) / rank
        yield edges.relation(LANGUAGE, word, edges.MEANS, _concept(pos, synset.offset), strength / _ATTESTED)
        # A word alone in its synset still shows how much of its use the other senses have.
        if len(wanted) == len(senses.offsets) == 1:
            continue
        tag = described
        for usage in usages:
            if usage.source in (0, number):
                tag |= registers.get(usage.offset, edges.INFORMAL)
        yield LANGUAGE, word, tag, _SYNSET, pivot, 0, edges.THESAURUS, WEIGHT * strength


def _relations(pos: str, synset: Synset, lines: Mapping[str, str]) -> Iterator[Edge]:
    """An antonym is stated of two words, and holds more loosely of their synsets."""
    own = _concept(pos, synset.offset)
    yield edges.relation(LANGUAGE, own, edges.IN_FIELD, _concept(pos, synset.topic))
    for pointer in synset.pointers:
        if pointer.symbol in _RELATIONS:
            yield edges.relation(LANGUAGE, own, _RELATIONS[pointer.symbol], _concept(pos, pointer.offset))
        elif pointer.symbol == _ANTONYM:
            opposite = _synset(lines[pointer.offset]).words[pointer.target - 1]
            yield edges.relation(LANGUAGE, synset.words[pointer.source - 1], edges.OPPOSITE, opposite)
            yield edges.relation(LANGUAGE, own, edges.OPPOSITE, _concept(pos, pointer.offset))


def _wanted_words(synset: Synset, pos: str) -> list[str]:
    """No people, places or taxa; nor "In" for indium or "are" for 100 square metres."""
    if pos != "noun":
        return synset.words
    if synset.having(_INSTANCE_OF):
        return []
    grammar_words = language(LANGUAGE).grammar_words
    words = [word for word in synset.words if word.lower() not in grammar_words]
    if synset.topic in _LIVING_THINGS:
        return [word for word in words if word.islower()]
    return words


FORMAT = Format("WordNet", recognise, calls, find_edges, files_for, has_own_archive=True)
