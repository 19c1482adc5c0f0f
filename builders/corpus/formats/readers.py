"""The forms of a file that holds both sides: telling which it is, and calling its reader."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ppdb.builders.corpus.formats import po, tbx, tmx, xliff, xlsx, xml_units
from ppdb.errors import InputError, summary
from ppdb.io import tables
from ppdb.io.archives import ZIP, seekable
from ppdb.io.files import StrPath, label, open_bytes
from ppdb.io.json_lines import checked_object, read_objects
from ppdb.io.lines import SURROGATE, read_lines, sample
from ppdb.io.text_forms import JSONL, SAMPLE_LINES, SEPARATORS, text_form

TMX, XLIFF, TBX, PO, XLSX, PARQUET = "TMX", "XLIFF", "TBX", "gettext PO", "Excel workbook", "Parquet"
# Any other XML, which may be JMdict.
XML = "XML"
# Forms with rows of cells. The rest have records whose fields have names.
TABLES = (*SEPARATORS, XLSX)
# Forms that state their languages, and what they call a side whose language they leave out.
LABELLED = (TMX, XLIFF, TBX, PO)
UNLABELLED_SIDES = (xliff.SOURCE, xliff.TARGET, po.SOURCE, po.TARGET)

_XML_FORMS = {b"tmx": TMX, b"xliff": XLIFF, b"martif": TBX, b"tbx": TBX}
_XML_START = re.compile(rb"<(\?xml|!DOCTYPE|!--|JMdict|(\w+:)?(tmx|xliff|martif|tbx)\b)")
_XML_COMMENT = re.compile(rb"<!--.*?(-->|\Z)", re.DOTALL)
_XML_ROOT = re.compile(rb"<(?:!DOCTYPE\s+)?(?:\w+:)?(\w+)")
_PO_START = re.compile(rb'(?:#[^\r\n]*+|domain\s*+"[^"]*+"|\s++)*+(?:msgid|msgctxt)\s*+"')
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "is an old or password-protected Office file; save it as .xlsx or CSV, with no password",
    b"\xde\x12\x04\x95": "is a compiled gettext catalogue; give its .po file, which msgunfmt can make from it",
}
# Hugging Face's translation data sets nest the languages under this.
_NESTED = "translation"

Record = tuple[int, dict[str, Any]]


def markup(path: StrPath) -> str | None:
    """The form, if the first bytes tell it. None is lines of text."""
    with open_bytes(path) as stream:
        head = stream.read(1 << 16)
    if head.startswith(b"PAR1") and b"\0" in head:
        return PARQUET
    if head.startswith(ZIP):
        return XLSX
    if head[:4] in _UNREADABLE:
        raise InputError(f"{label(path)} {_UNREADABLE[head[:4]]}")
    head = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    if _XML_START.match(head):
        root = _XML_ROOT.search(_XML_COMMENT.sub(b"", head))
        return _XML_FORMS.get(root[1], XML) if root else XML
    return PO if _PO_START.match(head) else None


def find_form(path: StrPath, encoding: str | None, alone: bool = False, comments: bool = False) -> str | None:
    """None if the file has one column. Commas separate only in a file named `.csv`, or one that is `alone`.

    With `comments`, a line that begins with # is one.
    """
    form = markup(path)
    if form == XML:
        raise InputError(
            f"{label(path)} is XML or HTML, but not TMX, XLIFF or TBX; give a corpus, and JMdict with --dictionary"
        )
    if form:
        return form
    lines = (line for line in read_lines(path, encoding) if line.strip() and not (comments and is_comment(line)))
    first = sample(lines, SAMPLE_LINES)
    if not first:
        raise InputError(f"{label(path)} is empty; give a file with a sentence or a pair on each line")
    return text_form(path, first, alone)


def is_comment(line: str) -> bool:
    return line.startswith("#")


def declared_encoding(path: StrPath, form: str) -> str | None:
    if form == PO:
        return po.declared_encoding(path)
    return xml_units.declared_encoding(path) if form in _XML_FORMS.values() else None


def read_rows(path: StrPath, form: str, encoding: str | None, sheet: str = "") -> Iterator[tuple[int, list[str]]]:
    """Each row of one of the TABLES, with its number."""
    if form == XLSX:
        return xlsx.read_rows(path, sheet)
    return tables.read_rows(path, encoding, SEPARATORS[form])


def read_records(path: StrPath, form: str, encoding: str | None, wanted: Sequence[str] = ()) -> Iterator[Record]:
    """Each record's line or row, and its fields under their lower-cased names.

    Where a field has several values, each gets a record if the field is `wanted`.
    """
    records = tbx.records(path, encoding, wanted) if form == TBX else _READERS[form](path, encoding)
    return _flattened(records, path)


def parse_records(lines: Iterable[str], path: StrPath, start: int) -> Iterator[Record]:
    """The same for some JSON Lines, from the line `start`."""
    return _flattened(((number, checked_object(line, path, number)) for number, line in enumerate(lines, start)), path)


def _flattened(records: Iterable[Record], path: StrPath) -> Iterator[Record]:
    for number, record in records:
        if isinstance(nested := record.get(_NESTED), dict):
            record = {**record, **nested}
        if len(record) > tables.MAX_FIELDS:
            raise tables.too_wide(path, number)
        yield number, {str(name).lower(): value for name, value in record.items()}


def as_text(value: Any) -> str | None:
    """None if a field holds something other than text."""
    if isinstance(value, str):
        return None if not value.isascii() and SURROGATE.search(value) else value
    if value is None:
        return ""
    return str(value) if isinstance(value, int | float) else None


def _parquet(path: StrPath, encoding: str | None) -> Iterator[Record]:
    with open_bytes(path) as stream, seekable(stream) as file:
        try:
            table = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
            names = [field.name for field in table.schema_arrow if field.name == _NESTED or _is_plain(field.type)]
            batches = table.iter_batches(1000, columns=names, use_threads=False)
            yield from enumerate((row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy")), 1)
        except (pa.ArrowException, ValueError) as error:
            raise InputError(f"{label(path)} is damaged ({summary(error)}); copy or download it again") from None


def _is_plain(kind: pa.DataType) -> bool:
    return "string" in str(kind) and not pa.types.is_nested(kind) or pa.types.is_floating(kind)


_READERS: dict[str, Callable[[StrPath, str | None], Iterator[Record]]] = {
    TMX: tmx.records,
    XLIFF: xliff.records,
    PO: po.records,
    JSONL: read_objects,
    PARQUET: _parquet,
}
