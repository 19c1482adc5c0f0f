"""A file of paraphrases as a stream of pairs."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, tee
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from ppdb.builders.imports import formats, full
from ppdb.builders.imports.formats import Pair
from ppdb.builders.imports.list_language import check_one_language
from ppdb.errors import InputError, summary
from ppdb.io import exchange
from ppdb.io.archives import seekable
from ppdb.io.arrivals import is_live
from ppdb.io.files import STDIN, StrPath, is_url, label, open_bytes
from ppdb.io.json_lines import parse_object
from ppdb.io.lines import read_lines, sample
from ppdb.io.list_mistakes import check_not_workbook
from ppdb.io.list_reader import ListReader
from ppdb.io.list_rules import Malformed, Rule
from ppdb.io.tables import split_rows
from ppdb.io.text_forms import CSV, SEMICOLONS, SEPARATORS, TSV, text_form

T = TypeVar("T")
_SAMPLE_LINES = 2000
# A header may have a title above it, of at most this many rows.
_TITLE_ROWS = 5
# With the first byte of a page's header, since a phrase may begin with PAR1.
_PARQUET_START = b"PAR1\x15"
_JSON_ARRAY = re.compile(r'\s*\[\s*\{\s*("|$)')
_PARQUET_BATCH = 10_000


class PairReader:
    """A file's pairs, read once, with a tally of what was left out."""

    def __init__(self, path: StrPath, style: str | None, encoding: str | None, skip_malformed: bool) -> None:
        self.name = label(path)
        self.skip_malformed = skip_malformed
        self.lines = 0
        self.skipped = Counter[str]()
        self.malformed = list[str]()
        self.digest = hashlib.sha256()
        # A full export's descriptions of its database, by language.
        self.descriptions: dict[str, dict[str, Any]] = {}
        # Whether any row of a full export has a sense, as those of formats 1 and 2 and of imports don't.
        self.has_senses = False
        check_not_workbook(path)
        if style == "parquet" or (style is None and _is_parquet(path)):
            self.format = "parquet"
            self._rest = self._parsed(self._parquet_rows(path), self._parse_row)
        else:
            self._rest = self._text_pairs(path, style, encoding)
        self.sample = sample(self._rest, _SAMPLE_LINES, lambda pair: len(pair.phrase) + len(pair.paraphrase))

    def _text_pairs(self, path: StrPath, style: str | None, encoding: str | None) -> Iterator[Pair]:
        """Sets the format."""
        lines, ahead = tee(self._tallied(read_lines(path, encoding)))
        first = sample(filter(str.strip, ahead), _SAMPLE_LINES)
        if not first:
            raise InputError(f"{self.name} is empty; give a file with a paraphrase pair on each line")
        if style in (None, "jsonl") and _JSON_ARRAY.match("".join(first[:2])):
            raise InputError(f"{self.name} is a JSON array; give JSON Lines, with one object a line")
        self.format = style or Counter(map(formats.detect, first)).most_common(1)[0][0]
        if self.format == "jsonl":
            filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
            return self._parsed(filled, lambda line: self._parse_row(parse_object(line)))
        if style in exchange.LIST_FORMATS:
            return self._list_pairs(path, ListReader(path, lines, style))
        if self.format in exchange.TABLE_FORMATS and not formats.is_scored_table(first):
            return self._list_pairs(path, ListReader(path, lines))
        if self.format not in exchange.TABLE_FORMATS:
            return self._parsed(self._data_lines(lines, first[0]), formats.PARSERS[self.format])
        form = text_form(path, first, alone=True)
        if form not in (CSV, SEMICOLONS):
            form = CSV if self.format == "csv" else TSV
        return self._parsed(self._data_rows(split_rows(lines, SEPARATORS[form], path)), formats.parse_cells)

    def _list_pairs(self, path: StrPath, synonyms: ListReader) -> Iterator[Pair]:
        """Sets the format."""
        self.format = synonyms.form
        self.skipped = synonyms.skipped
        check_one_language(path, synonyms.unheaded)
        return chain.from_iterable(map(self._rule_pairs, synonyms.paired()))

    def _rule_pairs(self, rule: Rule | Malformed) -> list[Pair]:
        if isinstance(rule, Malformed):
            self._refuse(rule.line, rule.cause, rule.remedy)
            return []
        return [Pair(phrase, term.text, term.score, term.tag) for phrase, term in rule.pairs()]

    def _parquet_rows(self, path: StrPath) -> Iterator[tuple[int, dict[str, Any]]]:
        with open_bytes(path) as stream, seekable(stream) as file:
            for block in iter(lambda: file.read(1 << 20), b""):
                self.digest.update(block)
            try:
                for batch in pq.ParquetFile(file).iter_batches(_PARQUET_BATCH, use_threads=False):
                    for row in batch.to_pylist():
                        self.lines += 1
                        yield self.lines, row
            except (pa.ArrowException, ValueError) as error:
                raise InputError(f"{self.name} is damaged ({summary(error)}); copy or export it again") from None

    def _parse_row(self, row: dict[str, Any] | None) -> Pair:
        if row is None:
            raise ValueError("not a JSON object")
        pair = full.parse_row(row)
        if row.get("database"):
            self.descriptions[pair.lang] = full.parse_description(row["database"])
        self.has_senses |= row.get("sense") is not None
        return pair

    def __iter__(self) -> Iterator[Pair]:
        return chain(self.sample, self._rest)

    def _tallied(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            if line and not line.isspace():
                self.lines += 1
                self.digest.update(f"{line}\n".encode())
            yield line

    def _data_lines(self, lines: Iterable[str], top: str) -> Iterator[tuple[int, str]]:
        # "source ||| target ||| 0.5" is a pair.
        header = top if formats.is_header(top) and not self._is_pair(top) else None
        for number, line in enumerate(lines, 1):
            if line == header:
                self.skipped["header"] += 1
            elif line and not line.isspace():
                yield number, line

    def _is_pair(self, line: str) -> bool:
        try:
            formats.PARSERS[self.format](line)
        except ValueError:
            return False
        return True

    def _data_rows(self, rows: Iterable[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
        """The rows below any header, with their cells in the usual order."""
        filled = ((number, cells) for number, cells in rows if "".join(cells).strip())
        top = []
        for number, cells in filled:
            top.append((number, cells))
            if any(cells[1:]) or len(top) > _TITLE_ROWS:
                break
        header = top[-1][1] if top else []
        order = formats.column_order(header)
        if order is None:
            yield from chain(top, filled)
            return
        self.skipped["header"] += len(top)
        for number, cells in filled:
            if cells == header:
                self.skipped["header"] += 1
            elif len(cells) <= max(order) or any(cells[len(header) :]):
                self._refuse(number, f"{len(cells)} columns where the header has {len(header)}")
            else:
                yield number, [cells[column] for column in order]

    def _parsed(self, items: Iterable[tuple[int, T]], parse: Callable[[T], Pair | None]) -> Iterator[Pair]:
        for number, item in items:
            try:
                pair = parse(item)
            except ValueError as error:
                self._refuse(number, str(error).partition(";")[0])
                continue
            if pair is None:
                self.skipped["rules with gaps"] += 1
            elif pair.phrase.strip() and pair.paraphrase.strip():
                yield pair
            else:
                self._refuse(number, "a phrase is empty")

    def _refuse(self, number: int, cause: str, remedy: str = "mend it") -> None:
        message = f"{self.name}, {'row' if self.format == 'parquet' else 'line'} {number}: {cause}"
        if not self.skip_malformed:
            raise InputError(f"{message} (read as {self.format}); {remedy}, or give --format or --skip-malformed")
        self.skipped["malformed"] += 1
        if len(self.malformed) < 20:
            self.malformed.append(message)


def _is_parquet(path: StrPath) -> bool:
    """A stream can be read only once, so it goes by its name alone."""
    if path == STDIN or is_url(path) or is_live(path):
        return exchange.format_named(label(path)) == "parquet"
    with open_bytes(path) as stream:
        return stream.peek(len(_PARQUET_START)).startswith(_PARQUET_START)
