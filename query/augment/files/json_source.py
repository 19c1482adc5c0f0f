"""Changing values in JSON text. Parsing and writing it again would respell its numbers, escapes and spacing."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ppdb.io.json_lines import DECODER

# The keys and indexes that lead to a value.
Path = tuple[str | int, ...]

_SPACE = re.compile(r"[ \t\r\n]*")


class Child(NamedTuple):
    """A member of an object, or an element of an array, whose value is written at `start:end`."""

    key: str | int
    start: int
    end: int


def skip_space(source: str, position: int) -> int:
    found = _SPACE.match(source, position)
    return found.end() if found else position


def children(source: str, start: int) -> list[Child]:
    """Those of the valid object or array at `start`. If a key repeats, the last counts, as it does for a parser."""
    last = {child.key: child for child in _children(source, start)}
    return sorted(last.values(), key=lambda child: child.start)


def _children(source: str, start: int) -> Iterator[Child]:
    position = skip_space(source, start + 1)
    count = 0
    while source[position] not in "]}":
        key: str | int = count
        if source[start] == "{":
            key, position = DECODER.raw_decode(source, position)
            colon = skip_space(source, position)
            position = skip_space(source, colon + 1)
        _, end = DECODER.raw_decode(source, position)
        yield Child(key, position, end)
        count += 1
        position = skip_space(source, end)
        if source[position] == ",":
            position = skip_space(source, position + 1)


def with_values(source: str, changes: Mapping[Path, str | int], is_ascii: bool) -> str:
    """The JSON value `source` with a new value at each path."""
    if () in changes:
        # Half of an emoji can only be written as an escape.
        return json.dumps(changes[()], ensure_ascii=is_ascii).encode("utf-8", "backslashreplace").decode()
    by_child: dict[str | int, dict[Path, str | int]] = defaultdict(dict)
    for path, value in changes.items():
        by_child[path[0]][path[1:]] = value
    pieces, done = [], 0
    for key, start, end in children(source, 0):
        if key in by_child:
            pieces += [source[done:start], with_values(source[start:end], by_child[key], is_ascii)]
            done = end
    return "".join(pieces) + source[done:]
