"""Where a shard's sentences have phrases that a user might type."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.corpus.bitext import SIDES
from ppdb.builders.phrases import verbatim
from ppdb.builders.phrases.extract import tight_spans, token_flags
from ppdb.builders.phrases.spans import ALONE, FIRST, LAST, MIDDLE, Spans
from ppdb.builders.phrases.token_rules import SavedSide, Side
from ppdb.builders.phrases.word2phrase import span_hashes
from ppdb.builders.pivot.keys import keys_of
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.groups import by_equality
from ppdb.builders.runtime.hashes import places_of, text_hashes
from ppdb.builders.runtime.ragged import Ragged, read_ragged
from ppdb.lang import language
from ppdb.lang.records import TRIM_LAST
from ppdb.store.reader import MAX_KEY_BYTES

# A sentence of about this many tokens gives a phrase some context and is still quick to encode.
IDEAL_TOKENS, MAX_TOKENS = 9, 40
# Added to the cost of a sentence that has another form of the phrase, so that it comes last.
INFLECTED = 1000
SENTENCE_BITS = 48


class Shard(NamedTuple):
    corpus: int
    tokens: Path
    links: Path
    rules: list[SavedSide]
    # The verbatim spans that recur, if the build has those.
    recurring: Arrays | None


class Sentences:
    """A shard, read. A sentence's number is a hash of its words."""

    def __init__(self, shard: Shard) -> None:
        self.sides = [side.load() for side in shard.rules]
        self.tokens = read_ragged(shard.tokens, *SIDES)
        self.is_short = [tokens.lengths <= MAX_TOKENS for tokens in self.tokens]
        self.numbers = []
        for side, tokens in zip(self.sides, self.tokens):
            hashes = span_hashes(side.words[tokens.values], tokens.starts[:-1], tokens.starts[1:])
            # Each corpus numbers its words in its own way.
            self.numbers.append((hashes >> np.uint64(64 - SENTENCE_BITS)).astype(np.int64) ^ shard.corpus)


class _Sightings(NamedTuple):
    spans: Spans
    ends: np.ndarray
    keys: pa.Array
    is_inflected: bool = False
    # The form that `Side.spell` gives the tokens of their pivots.
    pivot_form: int | None = None


def find(shard: Shard, ranked: dict[int, np.ndarray]) -> Iterator[pa.Table]:
    """For each side that `ranked` has the keys' hashes of: the sightings of those keys, and of every single word."""
    sentences = Sentences(shard)
    sides, tokens = sentences.sides, sentences.tokens
    trimmed, _ = tight_spans(sides, tokens, read_ragged(shard.links, "links")[0])
    written = None
    if shard.recurring:
        written = verbatim.read_shard(shard.tokens, shard.links, shard.rules)
        is_short = np.logical_or(*sentences.is_short)[written.spans.sentences]
        written = verbatim.recurring_only(written._replace(spans=written.spans.where(is_short)), shard.recurring)
    for n, hashes in ranked.items():
        in_short = trimmed.where(sentences.is_short[n][trimmed.sentences])
        found = list(_trimmed_sightings(sides[n], tokens[n], n, in_short))
        if written:
            found.append(_verbatim_sightings(written, n))
        yield pa.concat_tables(_table(sentences, n, some, hashes) for some in found)


def _table(sentences: Sentences, n: int, found: _Sightings, ranked: np.ndarray) -> pa.Table:
    is_word, is_ranked = found.ends - found.spans.starts[n] == 1, places_of(text_hashes(found.keys), ranked) >= 0
    is_wanted = (is_word | is_ranked) & (pc.binary_length(found.keys).to_numpy() <= MAX_KEY_BYTES)
    spans, own, other = found.spans.where(is_wanted), sentences.tokens[n], 1 - n
    rows = spans.sentences
    pivots = spans.starts[other], spans.ends[other], sentences.tokens[other].values, found.pivot_form
    costs = np.abs(own.lengths[rows] - IDEAL_TOKENS) + (INFLECTED if found.is_inflected else 0)
    columns = {
        "key": found.keys.filter(is_wanted),
        "other": sentences.sides[other].spell(*pivots),
        "cost": costs.astype(np.int16),
        "translation": sentences.numbers[other][rows],
        "sentence": sentences.numbers[n][rows],
        "first": (spans.starts[n] - own.starts[rows]).astype(np.int8),
        "last": (found.ends[is_wanted] - own.starts[rows]).astype(np.int8),
    }
    return pa.table(columns)


def _trimmed_sightings(side: Side, own: Ragged, n: int, spans: Spans) -> Iterator[_Sightings]:
    """As written, as the base form if that differs, and with each ending that follows."""
    starts, ends = spans.starts[n], spans.ends[n]
    written = keys_of(side.spell(starts, ends, own.values, MIDDLE), side.lang)
    yield _Sightings(spans, ends, written)

    rows = np.flatnonzero(_has_a_base_form(side, own.values[starts], own.values[ends - 1], ends - starts == 1))
    base = keys_of(side.spell(starts[rows], ends[rows], own.values), side.lang)
    differs = pc.not_equal(written.take(rows), base).to_numpy(zero_copy_only=False)
    yield _Sightings(spans.where(rows[differs]), ends[rows[differs]], base.filter(differs), is_inflected=True)

    is_ending = np.append(token_flags(side, own.values) & TRIM_LAST > 0, False)
    rows = np.arange(len(starts))
    for more in range(1, language(side.lang).typed_endings + 1):
        last = ends[rows] + more - 1
        rows = rows[(last < own.starts[spans.sentences[rows] + 1]) & is_ending[last]]
        keys = keys_of(side.spell(starts[rows], ends[rows] + more, own.values, MIDDLE), side.lang)
        yield _Sightings(spans.where(rows), ends[rows] + more, keys)


def _has_a_base_form(side: Side, firsts: np.ndarray, lasts: np.ndarray, is_word: np.ndarray) -> np.ndarray:
    """Whether each span, from the types of its first and last tokens, is counted as other than it is written."""
    first, last = side.forms.take(firsts, 0).T, side.forms.take(lasts, 0).T
    at_an_end = (first[FIRST] != first[MIDDLE]) | (last[LAST] != last[MIDDLE])
    return np.where(is_word, first[ALONE] != first[MIDDLE], at_an_end)


def _verbatim_sightings(found: verbatim.Shard, n: int) -> _Sightings:
    """There are so many that a shard gives only its best sentence for each."""
    lengths = found.tokens[n].lengths[found.spans.sentences]
    is_phrase = found.spans.ends[n] - found.spans.starts[n] > 1
    rows = np.flatnonzero(found.is_entry(n) & is_phrase & (lengths <= MAX_TOKENS))
    phrases, _ = by_equality(pa.array(found.hashes(n)[rows]))
    best = phrases.best_row(-np.abs(lengths[rows] - IDEAL_TOKENS), -rows)
    found = found._replace(spans=found.spans.where(rows[best]))
    keys = keys_of(found.texts(n), found.sides[n].lang)
    return _Sightings(found.spans, found.spans.ends[n], keys, pivot_form=MIDDLE)
