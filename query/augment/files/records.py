"""What every format is read into: the texts to rewrite, and how to write the file back around them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ppdb.errors import InputError
from ppdb.io.files import StrPath, label
from ppdb.io.quoting import unquote
from ppdb.query.augment.editing import Passage, Rewritten

Warn = Callable[[str], None]


class Request(NamedTuple):
    """The file, and what `--format`, `--field` and `--header` say of it."""

    path: StrPath
    style: str | None = None
    field: str | None = None
    header: bool = False

    def error(self, number: int, message: str) -> InputError:
        return InputError(f"{label(self.path)}, line {number}: {message}")


class Example(NamedTuple):
    """A line, row, object or sentence that begins on the line `number`. `written` gives it with a rewrite in place."""

    number: int
    passage: Passage
    written: Callable[[Rewritten], str]


class Record(NamedTuple):
    """A stretch of the file: text that is passed through, and then examples with `separator` between their copies."""

    verbatim: str = ""
    examples: Sequence[Example] = ()
    separator: str = ""

    @property
    def characters(self) -> int:
        return len(self.verbatim) + sum(len(example.passage.text) for example in self.examples)

    def written(self, rewrites: Sequence[Sequence[Rewritten]]) -> str:
        """`rewrites` has any number for each example."""
        copies = (example.written(one) for example, own in zip(self.examples, rewrites) for one in own)
        return self.verbatim + self.separator.join(copies)


def text_line(number: int, line: str) -> Record:
    return Record(examples=[Example(number, Passage(line), lambda rewrite: rewrite.text + "\n")])


def fixed_example(number: int, text: str, written: str) -> Example:
    """One that no edit may change."""
    return Example(number, Passage(text, keep=[(0, len(text))]), lambda rewrite: written)


def without_end(line: str) -> str:
    return line.rstrip("\r\n")


def find_name(names: Sequence[str], wanted: str) -> int | None:
    """The place of a heading or key. Case, quotes and outer spaces count only if one name matches exactly."""
    if wanted in names:
        return names.index(wanted)
    plain = [unquote(name.strip()).strip().casefold() for name in names]
    wanted = wanted.strip().casefold()
    return plain.index(wanted) if wanted in plain else None
