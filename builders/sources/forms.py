"""The forms of a file that holds both sides: telling which it is, and reading the ones whose fields have names."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ppdb.archives import seekable
from ppdb.builders.sources import tmx
from ppdb.builders.sources.names import name_parts
from ppdb.errors import InputError, summary
from ppdb.files import StrPath, label, open_bytes
from ppdb.lines import SURROGATE, read_lines, sample
from ppdb.tables import BARS, MAX_FIELDS, read_rows

SAMPLE_LINES = 300
TMX, JSONL, PARQUET = "TMX", "JSON Lines", "Parquet"
SEPARATORS = {"TSV": "\t", "CSV": ",", "CSV with semicolons": ";", "a ||| b": BARS}
# Hugging Face's translation data sets nest the languages under this.
_NESTED = "translation"

Record = tuple[int, dict[str, Any]]


def markup(path: StrPath) -> str | None:
    """Parquet, TMX or XML, by the first bytes."""
    with open_bytes(path) as stream:
        head = stream.read(1 << 16)
    if head.startswith(b"PAR1") and b"\0" in head:
        return PARQUET
    head = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    if head.startswith((b"<?xml", b"<!DOCTYPE", b"<!--", b"<tmx", b"<JMdict")):
        return TMX if b"<tmx" in head or b"DOCTYPE tmx" in head else "XML"
    return None


def find_form(path: StrPath, encoding: str | None, alone: bool = False) -> str | None:
    """None if the file has one column. Commas separate only in a file named `.csv`, or one that is `alone`."""
    if (form := markup(path)) == "XML":
        raise InputError(f"{label(path)} is XML or HTML, but not TMX; give a corpus, and JMdict with --dictionary")
    if form:
        return form
    lines = sample(filter(None, map(str.strip, read_lines(path, encoding))), SAMPLE_LINES)
    if not lines:
        raise InputError(f"{label(path)} is empty; give a file with a sentence or a pair on each line")
    parts = name_parts(path)
    if {"jsonl", "ndjson", "json"} & {*parts[1:][-1:]} or lines[0].startswith("{") and _parsed(lines[0]):
        return JSONL
    forms = [form for form in SEPARATORS if "csv" in parts or not form.startswith("CSV")]
    shares = {form: sum(SEPARATORS[form] in line for line in lines) / len(lines) for form in forms}
    best = max(forms, key=lambda form: (round(shares[form], 1), form != "CSV"))
    if shares[best] >= 0.5:
        return best
    return next((form for form in SEPARATORS if alone and _is_even(path, encoding, SEPARATORS[form])), None)


def _is_even(path: StrPath, encoding: str | None, separator: str) -> bool:
    try:
        widths = Counter(len(row) for _, row in sample_rows(path, encoding, separator) if "".join(row).strip())
    except InputError:
        return False
    return any(width > 1 and count >= max(widths.total() - 1, 2) for width, count in widths.items())


def sample_rows(path: StrPath, encoding: str | None, separator: str) -> list[tuple[int, list[str]]]:
    rows = (item for item in read_rows(path, encoding, separator) if "".join(item[1]).strip())
    return sample(rows, SAMPLE_LINES, lambda item: sum(map(len, item[1])) + 10 * len(item[1]))


def read_records(path: StrPath, form: str, encoding: str | None) -> Iterator[Record]:
    """Each record's line or row, and its fields under their lower-cased names."""
    for number, record in _READERS[form](path, encoding):
        if isinstance(nested := record.get(_NESTED), dict):
            record = {**record, **nested}
        if len(record) > MAX_FIELDS:
            raise InputError(f"{label(path)}, line {number}: over {MAX_FIELDS:,} fields; give one pair a line")
        yield number, {str(name).lower(): value for name, value in record.items()}


def as_text(value: Any) -> str | None:
    """None if a field holds something other than text."""
    if isinstance(value, str):
        return None if not value.isascii() and SURROGATE.search(value) else value
    return "" if value is None else str(value) if isinstance(value, int | float) else None


def _parsed(line: str) -> Any:
    try:
        return json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None


def _json_lines(path: StrPath, encoding: str | None) -> Iterator[Record]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not isinstance(record := _parsed(line) if line.strip() else {}, dict):
            raise InputError(
                f'{label(path)}, line {number}: not a JSON object; write each pair on one line as {{"ja": …, "en": …}}'
            )
        yield number, record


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
    TMX: tmx.units,
    JSONL: _json_lines,
    PARQUET: _parquet,
}
