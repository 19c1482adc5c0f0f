"""Reading the files of `--add` and `--block`."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from ppdb.io.files import StrPath, file_name
from ppdb.io.own_lists import read_added, read_blocked
from ppdb.store.corrections import ADD, BLOCK, Correction
from ppdb.text import clean

Paths = StrPath | Sequence[StrPath]


class Given(NamedTuple):
    """It is false if no file was named."""

    # Each has its `action` and `name`.
    files: list[dict[str, str]]
    # The corrections of each line. A blocked pair is there both ways.
    lines: list[list[Correction]]

    def __bool__(self) -> bool:
        return bool(self.files)


def read_given(add: Paths, block: Paths, encoding: str | None = None) -> Given:
    files = []
    lines: list[list[Correction]] = []
    for action, paths in ((ADD, add), (BLOCK, block)):
        for path in listed(paths):
            name = file_name(path)
            pairs, phrases = (read_added(path, encoding), []) if action == ADD else read_blocked(path, encoding)
            by_line: dict[int, list[Correction]] = {}
            for phrase, paraphrase, line in pairs:
                correction = Correction(action, clean(phrase), clean(paraphrase), f"{name}, line {line}")
                by_line.setdefault(line, []).append(correction)
            files.append({"action": action, "name": name})
            lines += by_line.values()
            lines += [[Correction(BLOCK, clean(phrase), "", name)] for phrase in phrases]
    return Given(files, lines)


def listed(paths: Paths | None) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())
