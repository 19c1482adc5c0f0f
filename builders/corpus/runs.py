"""A corpus cut into runs of pairs, one for each task.

Where a pair is a line, the parent only decompresses the files and cuts them at line ends, and the tasks parse them.
It parses the other forms itself: those whose records may span lines, and text that comes with links.
"""

from collections import deque
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from ppdb.batching import batches
from ppdb.builders.corpus.drift import MEMORY
from ppdb.builders.corpus.filtering import Feed, shortened
from ppdb.builders.corpus.pairs import FILES, Corpus, Excerpt
from ppdb.io.lines import NotPlain, read_line_batches
from ppdb.io.tables import wraps_cells
from ppdb.io.text_forms import FAST_ALIGN, JSONL, TSV

Rows = list[tuple[Any, ...]]
_LINE_BASED = (FILES, TSV, FAST_ALIGN, JSONL)
# A row's field that has its line.
_LINE = 2


class ParsedRun(NamedTuple):
    # The rows that lead up to the run, which show the faults that have already begun.
    before: Rows
    rows: Rows

    def parsed(self) -> "ParsedRun":
        return self


class RawRun(NamedTuple):
    corpus: Corpus
    scored: bool
    before: Excerpt
    excerpt: Excerpt

    def parsed(self) -> ParsedRun:
        before, rows = (shortened(self.corpus.stored_rows(self.scored, one)) for one in (self.before, self.excerpt))
        return ParsedRun(list(before), list(rows))


Run = ParsedRun | RawRun


def runs_of(feed: Feed, scored: bool, size: int) -> Iterator[Run]:
    """Runs of `size` lines or pairs. From a fault in the text on, the ordinary reader takes over, and reports it."""
    lines_done = 0
    if feed.corpus and feed.corpus.form in _LINE_BASED:
        try:
            before = Excerpt(1, [[] for _ in feed.corpus.paths])
            for excerpt in _excerpts(feed.corpus, size):
                yield RawRun(feed.corpus, scored, before, excerpt)
                lines_done += len(excerpt.lines[0])
                last = [(old + new)[-MEMORY:] for old, new in zip(before.lines, excerpt.lines)]
                before = Excerpt(lines_done + 1 - len(last[0]), last)
            return
        except NotPlain:
            pass
    yield from _parsed_runs(feed, size, lines_done)


def _excerpts(corpus: Corpus, size: int) -> Iterator[Excerpt]:
    start, may_wrap_cells = 1, corpus.form == TSV
    files = (read_line_batches(path, corpus.encoding, size) for path in corpus.paths)
    for lines in zip_longest(*files, fillvalue=[]):
        if len(lines[0]) != len(lines[-1]):
            raise NotPlain
        if may_wrap_cells and '"' in "".join(lines[0]):
            if wraps_cells(corpus.paths[0], corpus.encoding):
                raise NotPlain
            may_wrap_cells = False
        yield Excerpt(start, list(lines))
        start += size


def _parsed_runs(feed: Feed, size: int, lines_done: int) -> Iterator[ParsedRun]:
    before: deque[tuple[Any, ...]] = deque(maxlen=MEMORY)

    def remaining() -> Iterator[tuple[Any, ...]]:
        for row in shortened(feed.rows()):
            if lines_done and row[_LINE] <= lines_done:
                before.append(row)
            else:
                yield row

    for rows in batches(remaining(), size):
        yield ParsedRun(list(before), rows)
        before.extend(rows)
