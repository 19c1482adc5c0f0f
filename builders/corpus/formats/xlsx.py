"""The sheets and rows of an Excel workbook, in Transitional or Strict Open XML.

Its parts are streamed as any other XML is, within the same limits. openpyxl has no limit on a cell, makes every
empty cell before the last one that has a style, and finds no sheet in a Strict file.
"""

import posixpath
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from xml.etree.ElementTree import Element

from ppdb.builders.corpus.formats.inline import without_tags
from ppdb.builders.corpus.formats.xml_units import BLOCK, parse_units
from ppdb.errors import InputError, summary
from ppdb.io.archives import seekable
from ppdb.io.files import StrPath, label, open_bytes

_WORKBOOK, _RELATIONSHIPS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_COLUMN = re.compile(r"[A-Z]{1,3}(?![A-Z])")
# How a workbook writes a character that XML can't hold.
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
# The shared strings are held in memory. This is enough for a full sheet, of a million rows, of sentence pairs.
_MAX_SHARED_BYTES = 1 << 29
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError, LookupError, ValueError, OverflowError)


def sheet_names(path: StrPath) -> list[str]:
    """The sheets that have something on them."""
    with _opened(path) as workbook:
        return [sheet for sheet in workbook.sheets if any(workbook.rows(sheet))]


def read_rows(path: StrPath, sheet: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that has text, with its number, up to its last cell with text. A formula gives its saved value."""
    with _opened(path) as workbook:
        yield from workbook.rows(sheet)


@contextmanager
def _opened(path: StrPath) -> Iterator["_Workbook"]:
    unreadable = f"{label(path)} can't be read as a workbook"
    with open_bytes(path) as stream, seekable(stream) as file:
        try:
            with zipfile.ZipFile(file) as archive:
                yield _Workbook(archive, unreadable)
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"{unreadable} ({summary(error)[:100]}); "
                "save it again as .xlsx or CSV, or unpack it if it is an archive"
            ) from None


class _Workbook:
    def __init__(self, archive: zipfile.ZipFile, unreadable: str) -> None:
        self._archive = archive
        # How an error begins.
        self._unreadable = unreadable
        self._relationships = [link.attrib for link in self._elements(_RELATIONSHIPS, "Relationship")]
        parts = {link["Id"]: _part(link) for link in self._relationships}
        # The part that holds each sheet, by the sheet's name.
        self.sheets = {
            sheet.attrib["name"]: parts[value]
            for sheet in self._elements(_WORKBOOK, "sheet")
            for attribute, value in sheet.attrib.items()
            if attribute.endswith(":id") and value
        }

    def rows(self, sheet: str) -> Iterator[tuple[int, list[str]]]:
        number = 0
        for row in self._elements(self.sheets[sheet], "row"):
            number = int(row.get("r", number + 1))
            if texts := self._texts(row):
                cells = [""] * (max(texts) + 1)
                for column, text in texts.items():
                    cells[column] = text
                yield number, cells

    def _texts(self, row: Element) -> dict[int, str]:
        """By column, from 0. A cell that doesn't name its place follows the one before."""
        texts, column = {}, -1
        for cell in row.findall("c"):
            letters = _COLUMN.match(cell.get("r", ""))
            column = _column_number(letters[0]) if letters else column + 1
            if (value := self._value(cell)) and (text := without_tags(_unescaped(value))):
                texts[column] = text
        return texts

    def _value(self, cell: Element) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("v", "")
        if kind == "inlineStr":
            return "".join(map(_string, cell.findall("is")))
        if kind == "e" or not value:
            return ""
        if kind == "s":
            return self._shared_strings[int(value)]
        if kind == "b":
            return str(value == "1")
        if kind == "n" and "." in value:
            # Excel writes 0.7 as 0.69999999999999996.
            return str(float(value))
        return value

    @cached_property
    def _shared_strings(self) -> list[str]:
        parts = [_part(link) for link in self._relationships if link["Type"].endswith("/sharedStrings")]
        if sum(self._archive.getinfo(part).file_size for part in parts) > _MAX_SHARED_BYTES:
            raise InputError(f"{self._unreadable}: it has over {_MAX_SHARED_BYTES >> 20} MB of text; save it as CSV")
        return [_string(item) for part in parts for item in self._elements(part, "si")]

    def _elements(self, part: str, tag: str) -> Iterator[Element]:
        with self._archive.open(part) as stream:
            blocks = iter(partial(stream.read, BLOCK), b"")
            for unit in parse_units(blocks, f"{self._unreadable}: {part}", [tag]):
                yield unit.element


def _part(relationship: dict[str, str]) -> str:
    """Its target's name in the zip file."""
    return posixpath.normpath(posixpath.join("/xl", relationship["Target"])).lstrip("/")


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _string(item: Element) -> str:
    """Its plain text or its formatted runs, without the reading that Excel keeps beside Japanese."""
    return "".join(run.text or "" for run in item.findall("t") + item.findall("r/t"))


def _unescaped(text: str) -> str:
    text, escapes = _ESCAPE.subn(lambda escape: chr(int(escape[1], 16)), text)
    # A character that was escaped as two surrogates is made one again.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if escapes else text
