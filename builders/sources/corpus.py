"""A corpus whose form and sides are settled, as a stream of sentence pairs."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppdb.builders.sources import forms
from ppdb.errors import InputError
from ppdb.files import StrPath, label
from ppdb.lines import read_in_step
from ppdb.tables import read_rows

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

    @property
    def name(self) -> str:
        return " and ".join(map(label, self.paths))

    def rows(self, scored: bool = False) -> Iterator[Row]:
        if self.form == FILES:
            lines = enumerate(read_in_step(*self.paths, encoding=self.encoding), 1)
            yield from ((src, trg, number, math.inf) for number, (src, trg) in lines)
            return
        wanted = [*self.columns, *([self.score] if scored and self.score is not None else [])]
        for number, (src, trg, *score) in (self._cells if self.form in forms.SEPARATORS else self._named)(wanted):
            yield src, trg, number, self._score(number, score[0]) if score and (src or trg) else math.inf

    def _cells(self, wanted: list[int]) -> Iterator[tuple[int, list[str]]]:
        """A line may stop short of its last cells only in a TSV, whose trailing tabs are often trimmed."""
        width = len(self.headings)
        for number, row in read_rows(self.paths[0], self.encoding, forms.SEPARATORS[self.form]):
            if number < self.start:
                continue
            if len(row) != width:
                is_short = len(row) == 1 or len(row) <= max(self.columns) and self.form != "TSV"
                if any(row[width:]) or is_short and "".join(row).strip():
                    raise InputError(
                        f"{self.name}, line {number}: {len(row)} column{'s' * (len(row) > 1)} where the first row "
                        f"has {width}; mend or delete that line"
                    )
            yield number, [row[column] if column < len(row) else "" for column in wanted]

    def _named(self, wanted: list[int]) -> Iterator[tuple[int, list[str]]]:
        for number, record in forms.read_records(self.paths[0], self.form, self.encoding):
            texts = []
            for name in (self.headings[column] for column in wanted):
                if (text := forms.as_text(record.get(name))) is None:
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
