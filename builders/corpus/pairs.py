"""A corpus whose format and columns are known, as a stream of sentence pairs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ppdb.builders.corpus.formats import readers
from ppdb.errors import InputError
from ppdb.io.files import StrPath, label
from ppdb.io.lines import read_in_step, trimmed
from ppdb.io.tables import split_lines
from ppdb.io.text_forms import SEPARATORS, TSV
from ppdb.lang.names import in_stored_order
from ppdb.units import counted

FILES = "a file for each language"

LanguagePair = tuple[str, str]
# Two sides, the line that they are on, and their cleanliness score (infinite if they have none).
Row = tuple[str, str, int, float]


class ReadOptions(NamedTuple):
    """`columns` gives the positions (from 1) or headings of the language's column and then the pivot's."""

    encoding: str | None = None
    columns: Sequence[str | int] | None = None
    tokenized: bool = False
    # A file of word links for each corpus.
    links: Sequence[StrPath] = ()
    min_score: float | None = None
    keep_duplicates: bool = False


class SentencePair(NamedTuple):
    src: str
    trg: str
    line: int
    score: float
    # Flat: i, j, i, j, ...
    links: list[int] | None = None


class Excerpt(NamedTuple):
    """Some lines of each of a corpus's files, from the line `start`, as `read_line_batches` gives them."""

    start: int
    lines: list[list[str]]


class Corpus(NamedTuple):
    """Two files in step, or two `columns` of one file whose data begins on the line `start`."""

    languages: LanguagePair
    paths: tuple[StrPath, ...]
    encoding: str | None
    form: str = FILES
    # Whether the user gave the second language first.
    swapped: bool = False
    columns: tuple[int, ...] = ()
    # Each column's name, which is empty if the file has no header.
    headings: tuple[str, ...] = ()
    start: int = 1
    score: int | None = None
    is_jparacrawl: bool = False
    # Which of a workbook's sheets.
    sheet: str = ""
    # A dictionary may have comment lines, and a note after any pair.
    is_dictionary: bool = False

    @property
    def name(self) -> str:
        files = " and ".join(map(label, self.paths))
        return f"{files}, sheet {self.sheet!r}" if self.sheet else files

    @property
    def is_reversed(self) -> bool:
        """Whether its languages are stored in the other order."""
        return in_stored_order(self.languages) != self.languages

    def stored_rows(self, scored: bool, excerpt: Excerpt | None = None) -> Iterator[Row]:
        """With the two sides in the order in which their languages are stored."""
        rows = self.rows(scored, excerpt)
        return ((trg, src, number, score) for src, trg, number, score in rows) if self.is_reversed else rows

    def rows(self, scored: bool = False, excerpt: Excerpt | None = None) -> Iterator[Row]:
        """Those of the files, or of an `excerpt` of them."""
        if self.form == FILES:
            lines: Iterable[tuple[int, tuple[str, ...]]]
            if excerpt:
                lines = enumerate(zip(*map(trimmed, excerpt.lines)), excerpt.start)
            else:
                lines = enumerate(read_in_step(*self.paths, encoding=self.encoding), 1)
            yield from ((src, trg, number, math.inf) for number, (src, trg) in lines)
            return
        wanted = [*self.columns, *([self.score] if scored and self.score is not None else [])]
        rows = self._cells(wanted, excerpt) if self.form in readers.TABLES else self._named(wanted, excerpt)
        for number, (src, trg, *score) in rows:
            yield src, trg, number, self._score(number, score[0]) if score and (src or trg) else math.inf

    def _cells(self, wanted: list[int], excerpt: Excerpt | None) -> Iterator[tuple[int, list[str]]]:
        if excerpt:
            rows = split_lines(trimmed(excerpt.lines[0]), SEPARATORS[self.form], self.paths[0], excerpt.start)
        else:
            rows = readers.read_rows(self.paths[0], self.form, self.encoding, self.sheet)
        for number, row in rows:
            if number < self.start or self.is_dictionary and readers.is_comment(row[0]):
                continue
            if len(row) != len(self.headings) and self._is_broken(row):
                raise InputError(
                    f"{self.name}, line {number}: {counted(len(row), 'column')} where the first row "
                    f"has {len(self.headings)}; mend or delete that line"
                )
            yield number, [row[column] if column < len(row) else "" for column in wanted]

    def _is_broken(self, row: list[str]) -> bool:
        """Whether a row of another width has lost or gained a separator, so that its cells may be out of place."""
        if self.form == readers.XLSX or not "".join(row).strip():
            return False
        if len(row) > len(self.headings):
            may_be_note = self.is_dictionary and (self.form == TSV or any(self.headings) and len(row) == 3)
            return any(row[len(self.headings) :]) and not may_be_note
        # A TSV's trailing tabs are often trimmed.
        return len(row) == 1 or len(row) <= max(self.columns) and self.form != TSV

    def _named(self, wanted: list[int], excerpt: Excerpt | None) -> Iterator[tuple[int, list[str]]]:
        names = [self.headings[column] for column in wanted]
        if excerpt:
            records = readers.parse_records(trimmed(excerpt.lines[0]), self.paths[0], excerpt.start)
        else:
            records = readers.read_records(self.paths[0], self.form, self.encoding, names)
        for number, record in records:
            texts = []
            for name in names:
                if (text := readers.as_text(record.get(name))) is None:
                    raise InputError(
                        f"{self.name}, line {number}: {name!r} is not valid text; mend or delete that line"
                    )
                texts.append(text)
            yield number, texts

    def _score(self, number: int, text: str) -> float:
        if (score := as_number(text)) is None:
            raise InputError(f"{self.name}, line {number}: {text[:30]!r} is not a score; mend or delete that line")
        return score


def as_number(text: str) -> float | None:
    try:
        return value if math.isfinite(value := float(text.replace(",", "."))) else None
    except ValueError:
        return None
