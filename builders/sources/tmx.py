"""Translation units from TMX."""

import re
from collections.abc import Iterator
from xml.parsers import expat

from ppdb.errors import InputError
from ppdb.files import StrPath, label, open_bytes
from ppdb.lines import MAX_LINE, check_decoded, open_text, undecodable

# These hold the original document's markup, not its text.
_CODES = frozenset(("bpt", "ept", "it", "ph", "ut"))
_DECLARED = re.compile(rb"<\?xml[^>]*encoding=[\"']([\w-]+)")
_MAX_DEPTH, _BLOCK = 100, 1 << 16


def units(path: StrPath, encoding: str | None) -> Iterator[tuple[int, dict[str, str]]]:
    """Each `<tu>`'s line, and its text in each language, without the region."""
    reader, line = _Reader(label(path)), 1
    with open_text(path, encoding or declared_encoding(path)) as text:
        try:
            for block in iter(lambda: text.read(_BLOCK), ""):
                check_decoded(block, path, line, text.encoding)
                line += block.count("\n")
                yield from reader.feed(block)
        except UnicodeError:
            raise undecodable(path, line, text.encoding) from None
    yield from reader.feed("")


def declared_encoding(path: StrPath) -> str | None:
    """A file whose declaration reads as ASCII is not UTF-16, whatever it says."""
    with open_bytes(path) as stream:
        declared = _DECLARED.match(stream.read(200))
    return declared[1].decode() if declared and not declared[1].lower().startswith(b"utf") else None


class _Reader:
    def __init__(self, name: str) -> None:
        self.name, self.parser = name, expat.ParserCreate()
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._entity
        self.open: list[str] = []
        self.done: list[tuple[int, dict[str, str]]] = []
        self.unit: dict[str, str] = {}
        self.pieces: list[str] = []
        self.line, self.lang, self.unfinished = 0, "", 0

    def feed(self, block: str) -> list[tuple[int, dict[str, str]]]:
        """The units that this block ends. An empty one ends the file."""
        self.done, self.unfinished = [], self.unfinished + len(block)
        try:
            self.parser.Parse(block, not block)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code) if block else "it is cut short"
            raise self._error(f"not well-formed XML ({cause}); mend it, or export it again") from None
        if self.unfinished > MAX_LINE:
            raise self._error(f"over {MAX_LINE:,} characters in one unit; give one sentence in each <tu>")
        return self.done

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self.open.append(name)
        if len(self.open) > _MAX_DEPTH:
            raise self._error(f"elements nested over {_MAX_DEPTH} deep; check that it is TMX")
        if name == "tu":
            self.line, self.unit = self.parser.CurrentLineNumber, {}
        elif name == "tuv":
            self.lang = re.split("[-_]", attributes.get("xml:lang", attributes.get("lang", "")).lower())[0]
        elif name == "seg":
            self.pieces = []

    def _end(self, name: str) -> None:
        self.open.pop()
        if name == "seg":
            self.unit.setdefault(self.lang, "".join(self.pieces))
        elif name == "tu":
            self.done.append((self.line, self.unit))
            self.unfinished = 0

    def _text(self, text: str) -> None:
        if "seg" in self.open and _CODES.isdisjoint(self.open):
            self.pieces.append(text)

    def _entity(self, name: str, *_: object) -> None:
        raise self._error(
            f"the entity {name[:40]!r} is not one of XML's five, and none is expanded; write its text out"
        )

    def _error(self, cause: str) -> InputError:
        return InputError(f"{self.name}, line {self.parser.CurrentLineNumber}: {cause}")
