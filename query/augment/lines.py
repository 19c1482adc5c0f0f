"""Rewriting one field of a line, and leaving every other character of the line as it is."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

_SPACE = re.compile(r"[ \t\r]*")


class Field(NamedTuple):
    """A field's text, and how to make the line with other text in its place."""

    text: str
    put: Callable[[str], str]


def whole_line(line: str) -> Field:
    return Field(line, str)


def tsv_field(line: str, column: int) -> Field:
    """`column` counts from 1."""
    cells = line.split("\t")
    if column > len(cells):
        raise ValueError(f"it has no column {column}")
    return Field(cells[column - 1], lambda text: "\t".join([*cells[: column - 1], text, *cells[column:]]))


def json_field(line: str, name: str) -> Field:
    """The value is spliced in, since parsing and writing the object would respell its numbers and escapes."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise ValueError("it is not JSON") from None
    if not isinstance(record, dict) or not isinstance(record.get(name), str):
        raise ValueError(f"it has no text under {name!r}")
    decoder, end, span = json.JSONDecoder(), line.index("{"), (0, 0)
    while line[end] != "}":
        member, end = decoder.raw_decode(line, _skip(line, end + 1))
        start = _skip(line, _skip(line, end) + 1)
        end = decoder.raw_decode(line, start)[1]
        span = (start, end) if member == name else span
        end = _skip(line, end)

    def put(text: str) -> str:
        return (
            line
            if text == record[name]
            else line[: span[0]] + json.dumps(text, ensure_ascii=line.isascii()) + line[span[1] :]
        )

    return Field(record[name], put)


def _skip(line: str, position: int) -> int:
    found = _SPACE.match(line, position)
    return found.end() if found else position
