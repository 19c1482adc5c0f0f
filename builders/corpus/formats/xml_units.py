"""The units of an XML file, one at a time. No entity is expanded, and nothing that the file points to is opened."""

import re
from collections.abc import Collection, Generator, Iterable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ppdb.errors import InputError
from ppdb.io.files import StrPath, label, open_bytes
from ppdb.io.lines import MAX_LINE, check_decoded, open_text, undecodable

_DECLARED = re.compile(rb"<\?xml[^>]*encoding=[\"']([\w-]+)")
_MAX_DEPTH = 100
BLOCK = 1 << 16


class Unit(NamedTuple):
    """An element whose tags have lost their prefixes, and the attributes of the elements around it."""

    line: int
    element: Element
    inherited: dict[str, str]


def read_units(path: StrPath, encoding: str | None, tags: Collection[str]) -> Generator[Unit, None, None]:
    """The elements that have one of the `tags`."""
    return parse_units(_blocks(path, encoding), label(path), tags)


def parse_units(blocks: Iterable[str | bytes], name: str, tags: Collection[str]) -> Generator[Unit, None, None]:
    """The same for a document that comes in blocks of about BLOCK characters. Errors begin with its `name`."""
    reader = _Reader(name, tags)
    for block in blocks:
        yield from reader.feed(block)
    yield from reader.feed("")


def _blocks(path: StrPath, encoding: str | None) -> Iterator[str]:
    line = 1
    with open_text(path, encoding or declared_encoding(path)) as text:
        try:
            for block in iter(lambda: text.read(BLOCK), ""):
                check_decoded(block, path, line, text.encoding)
                line += block.count("\n")
                yield block
        except UnicodeError:
            raise undecodable(path, line, text.encoding) from None


def declared_encoding(path: StrPath) -> str | None:
    """A file whose declaration reads as ASCII is not UTF-16, whatever it says."""
    with open_bytes(path) as stream:
        declared = _DECLARED.match(stream.read(200))
    return declared[1].decode() if declared and not declared[1].lower().startswith(b"utf") else None


def language_of(element: Element) -> str:
    return element.get("xml:lang") or element.get("lang", "")


class _Reader:
    def __init__(self, name: str, tags: Collection[str]) -> None:
        self.name, self.tags = name, tags
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._entity
        self.depth = 0
        # For each open element outside the unit, its attributes over those of its ancestors.
        self.outside: list[dict[str, str]] = [{}]
        self.unit: TreeBuilder | None = None
        self.line = 0
        self.done: list[Unit] = []
        # About how many characters are held in memory.
        self.held = 0

    def feed(self, block: str | bytes) -> list[Unit]:
        """The units that this block ends. An empty one ends the file."""
        self.done = []
        self.held += len(block)
        try:
            self.parser.Parse(block, not block)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code) if block else "it is cut short"
            raise self._error(f"not well-formed XML ({cause}); mend it, or export it again") from None
        if self.held > MAX_LINE:
            raise self._error(f"over {MAX_LINE:,} characters in one unit; give one sentence or term in each")
        return self.done

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise self._error(f"elements nested over {_MAX_DEPTH} deep; mend it, or export it again")
        tag = name.rpartition(":")[2]
        if self.unit is None and tag in self.tags:
            self.unit = TreeBuilder()
            self.line = self.parser.CurrentLineNumber
        if self.unit is None:
            self.outside.append(self.outside[-1] | attributes)
            self.held = 0
        else:
            self.unit.start(tag, attributes)

    def _end(self, name: str) -> None:
        self.depth -= 1
        if self.unit is None:
            self.outside.pop()
            return
        element = self.unit.end(name.rpartition(":")[2])
        if self.depth < len(self.outside):
            self.done.append(Unit(self.line, element, self.outside[-1]))
            self.unit = None
            self.held = 0

    def _text(self, text: str) -> None:
        if self.unit is None:
            # Trados keeps the whole original document in an XLIFF's header.
            self.held = 0
        else:
            self.unit.data(text)

    def _entity(self, name: str, *_: object) -> None:
        raise self._error(
            f"the entity {name[:40]!r} is not one of XML's five, and none is expanded; write its text out"
        )

    def _error(self, cause: str) -> InputError:
        return InputError(f"{self.name}, line {self.parser.CurrentLineNumber}: {cause}")
