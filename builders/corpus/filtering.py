"""What becomes of each sentence pair as it is read: it is kept, turned round, or dropped for a reason."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, starmap
from operator import attrgetter
from typing import Any, NamedTuple

from ppdb.batching import batches
from ppdb.builders.corpus.drift import MAX_WARNINGS, WINDOW, DriftDetector
from ppdb.builders.corpus.formats.messages import is_identifier
from ppdb.builders.corpus.pairs import Corpus, LanguagePair, SentencePair
from ppdb.lang import scripts
from ppdb.text import clean, fold_without_spaces

# No side this long has few enough tokens, and tokenisers can take minutes over one.
MAX_CHARACTERS = 5000
DUPLICATE = "duplicate"
IDENTIFIER = "with an identifier in place of text"


class Feed(NamedTuple):
    """One corpus. A row is a plain tuple of the fields of a `SentencePair`, with or without the links."""

    name: str
    rows: Callable[[], Iterable[tuple[Any, ...]]]
    # If the rows are just this corpus's `stored_rows`, so that tasks can parse its lines.
    corpus: Corpus | None = None


class FilteredPair(NamedTuple):
    corpus: int
    line: int
    src: str
    trg: str
    links: list[int]
    # Why it is dropped; empty if it isn't.
    reason: str
    # Equal for duplicates.
    digest: bytes


class Findings(NamedTuple):
    """What was wrong with a run of one corpus's pairs."""

    corpus: int
    # Each with its line.
    drift: list[tuple[int, str]]
    swapped: int
    first_swapped_line: int


def warnings_of(findings: Iterable[Findings]) -> list[tuple[int, int, str]]:
    """(corpus, line, message) for the findings of some runs, which are in order."""
    found = []
    for corpus, same in groupby(findings, attrgetter("corpus")):
        runs = list(same)
        warnings = [(line, message) for run in runs for line, message in run.drift][:MAX_WARNINGS]
        if swapped := [run for run in runs if run.swapped]:
            more = sum(run.swapped for run in swapped) - 1
            message = f"the sides are swapped here and in {more:,} more pairs; put right"
            warnings.append((swapped[0].first_swapped_line, message))
        found += [(corpus, line, message) for line, message in sorted(warnings)]
    return found


def shortened(rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """One character over the limit is enough to show that a side is too long."""
    for row in rows:
        if len(row[0]) > MAX_CHARACTERS or len(row[1]) > MAX_CHARACTERS:
            row = row[0][: MAX_CHARACTERS + 1], row[1][: MAX_CHARACTERS + 1], *row[2:]
        yield row


class PairFilter:
    """`findings` grows as each run of rows ends."""

    def __init__(self, languages: LanguagePair, min_score: float | None) -> None:
        self.languages = languages
        self.min_score = min_score
        self.findings: list[Findings] = []
        self._has_script = [scripts.any_script(lang) for lang in languages]
        self._telling_side = scripts.telling_side(languages)

    @property
    def warnings(self) -> list[tuple[int, int, str]]:
        return warnings_of(self.findings)

    def rows(self, feeds: Sequence[Feed]) -> Iterator[FilteredPair]:
        for corpus, feed in enumerate(feeds):
            yield from self.run(corpus, shortened(feed.rows()))

    def run(
        self, corpus: int, rows: Iterable[tuple[Any, ...]], before: Sequence[tuple[Any, ...]] = ()
    ) -> Iterator[FilteredPair]:
        """`before` are the rows that led up to these, which show the faults that have already begun."""
        drift = DriftDetector(self.languages)
        for window in batches(starmap(SentencePair, before), WINDOW):
            self._put_right(window)
            drift.check(window)
        drift.warnings.clear()
        swapped = first_swapped_line = 0
        for window in batches(starmap(SentencePair, rows), WINDOW):
            if lines := self._put_right(window):
                first_swapped_line = first_swapped_line if swapped else lines[0]
                swapped += len(lines)
            drift.check(window)
            for pair in window:
                yield self._filtered(corpus, pair)
        self.findings.append(Findings(corpus, drift.warnings, swapped, first_swapped_line))

    def _put_right(self, window: list[SentencePair]) -> list[int]:
        """Turn round the pairs whose sides are swapped, and give their lines."""
        places = [place for place, pair in enumerate(window) if self._is_swapped(pair)]
        for place in places:
            window[place] = _turned_round(window[place])
        return [window[place].line for place in places]

    def _is_swapped(self, pair: SentencePair) -> bool:
        if self._telling_side is None:
            return False
        has_script = self._has_script[self._telling_side]
        own, other = (pair.trg, pair.src) if self._telling_side else (pair.src, pair.trg)
        if has_script(own) or not has_script(other):
            return False
        # Half-width kana shows its script only once it is cleaned.
        return bool(scripts.has_latin(own)) and not has_script(clean(own))

    def _filtered(self, corpus: int, pair: SentencePair) -> FilteredPair:
        src, trg, line, score, links = pair
        if len(src) > MAX_CHARACTERS or len(trg) > MAX_CHARACTERS:
            return FilteredPair(corpus, line, src[:200], trg[:200], [], f"over {MAX_CHARACTERS:,} characters", b"")
        # Spaces are left out, so that a tokenised copy is a duplicate too.
        src_key = fold_without_spaces(src)
        trg_key = fold_without_spaces(trg)
        digest = hashlib.blake2b(f"{src_key}\t{trg_key}".encode(), digest_size=16).digest()
        reason = self._reason_to_drop(src_key, trg_key, score)
        if not reason and (is_identifier(src) or is_identifier(trg)):
            reason = IDENTIFIER
        return FilteredPair(corpus, line, src, trg, links or [], reason, digest)

    def _reason_to_drop(self, src: str, trg: str, score: float) -> str:
        if not src or not trg:
            return "empty"
        if self.min_score is not None and score < self.min_score:
            return "under --min-score"
        if src == trg:
            return "untranslated"
        if self._telling_side is None:
            return ""
        # Only a side that could be told at once is dropped: one with the other side's script and none of its own.
        has_src_script, has_trg_script = self._has_script
        if not has_src_script(src) and has_trg_script(src):
            return f"not {self.languages[0]}"
        if not has_trg_script(trg) and has_src_script(trg):
            return f"not {self.languages[1]}"
        return ""


def _turned_round(pair: SentencePair) -> SentencePair:
    links = pair.links or []
    turned_links = list(chain.from_iterable(zip(links[1::2], links[::2])))
    return pair._replace(src=pair.trg, trg=pair.src, links=turned_links)
