"""What the reader of a dictionary format provides. The readers are listed in `reading.FORMATS`."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ppdb.builders.corpus.formats import readers
from ppdb.builders.pivot import edges
from ppdb.builders.pivot.edges import Edge
from ppdb.io.files import StrPath, label
from ppdb.io.lines import read_lines, sample

_HEAD_LINES = 200


class Candidate:
    """A file whose format isn't known yet. Its start is read only if a reader asks for it."""

    def __init__(self, path: StrPath, given: Sequence[StrPath], encoding: str | None) -> None:
        self.path, self.encoding, self._given = path, encoding, given

    @cached_property
    def markup(self) -> str | None:
        return readers.markup(self.path)

    @cached_property
    def lines(self) -> list[str]:
        """The first lines that aren't blank, if it is plain text."""
        if self.markup:
            return []
        with closing(read_lines(self.path, self.encoding)) as lines:  # type: ignore[type-var]
            return [line for line in sample(lines, _HEAD_LINES) if line.strip()]

    def mostly(self, test: Callable[[str], object]) -> bool:
        """Whether most of its first lines pass, comments apart."""
        passed = [bool(test(line)) for line in self.lines if not line.startswith("#")]
        return sum(passed) > len(passed) / 2

    def beside(self, name: str) -> StrPath | None:
        """The given file of that name, or that relative path, from the same folder."""
        wanted = Path(label(self.path)).parent / name
        return next((path for path in self._given if Path(label(path)) == wanted), None)


class Dictionary(NamedTuple):
    """A user's dictionary, once its format is known."""

    format: "Format"
    # The main file comes first.
    files: tuple[StrPath, ...]
    encoding: str | None
    languages: tuple[str, ...]
    credit: str = ""
    licence: str = ""
    # The whole text of its terms of use, where it has one.
    terms: str = ""

    @property
    def name(self) -> str:
        return label(self.files[0])


class Format(NamedTuple):
    name: str
    # None if the file is in another format.
    recognise: Callable[[Candidate], Dictionary | None]
    # The arguments of each call of `find_edges`, given the stored languages. The calls run in worker processes.
    calls: Callable[[Dictionary, list[str]], Iterable[tuple[Any, ...]]]
    find_edges: Callable[..., Iterable[Edge]]
    # The files to read for a path that names a folder, or one file of several; none if it isn't of this format.
    files_for: Callable[[Path], list[Path]] = lambda path: []
    # It is published in an archive whose other members aren't dictionaries.
    has_own_archive: bool = False


def convert(output: Path, find_edges: Callable[..., Iterable[Edge]], *arguments: Any) -> None:
    edges.write_edges(output, list(find_edges(*arguments)))
