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
from ppdb.builders.phrases.spans import MIDDLE, Spans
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
    pivots: pa.Array
    is_inflected: bool = False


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
        found = list(_trimmed_sightings(sides, tokens, n, trimmed.where(sentences.is_short[n][trimmed.sentences])))
        if written:
            found.append(_verbatim_sightings(written, n))
        yield pa.concat_tables(_table(sentences, n, some, hashes) for some in found)


def _table(sentences: Sentences, n: int, found: _Sightings, ranked: np.ndarray) -> pa.Table:
    own, rows, starts = sentences.tokens[n], found.spans.sentences, found.spans.starts[n]
    costs = np.abs(own.lengths[rows] - IDEAL_TOKENS) + (INFLECTED if found.is_inflected else 0)
    columns = {
        "key": found.keys,
        "other": found.pivots,
        "cost": costs.astype(np.int16),
        "translation": sentences.numbers[1 - n][rows],
        "sentence": sentences.numbers[n][rows],
        "first": (starts - own.starts[rows]).astype(np.int8),
        "last": (found.ends - own.starts[rows]).astype(np.int8),
    }
    is_wanted = (found.ends - starts == 1) | (places_of(text_hashes(found.keys), ranked) >= 0)
    return pa.table(columns).filter(is_wanted & (pc.binary_length(found.keys).to_numpy() <= MAX_KEY_BYTES))


def _trimmed_sightings(sides: list[Side], tokens: list[Ragged], n: int, spans: Spans) -> Iterator[_Sightings]:
    """As written, as the base form if that differs, and with each ending that follows."""
    side, own, starts, ends = sides[n], tokens[n], spans.starts[n], spans.ends[n]
    pivots = sides[1 - n].spell(spans.starts[1 - n], spans.ends[1 - n], tokens[1 - n].values)
    written = keys_of(side.spell(starts, ends, own.values, MIDDLE), side.lang)
    yield _Sightings(spans, ends, written, pivots)

    base = keys_of(side.spell(starts, ends, own.values), side.lang)
    rows = np.flatnonzero(pc.not_equal(written, base).to_numpy(zero_copy_only=False))
    yield _Sightings(spans.where(rows), ends[rows], base.take(rows), pivots.take(rows), is_inflected=True)

    is_ending = np.append(token_flags(side, own.values) & TRIM_LAST > 0, False)
    rows = np.arange(len(starts))
    for more in range(1, language(side.lang).typed_endings + 1):
        last = ends[rows] + more - 1
        rows = rows[(last < own.starts[spans.sentences[rows] + 1]) & is_ending[last]]
        keys = keys_of(side.spell(starts[rows], ends[rows] + more, own.values, MIDDLE), side.lang)
        yield _Sightings(spans.where(rows), ends[rows] + more, keys, pivots.take(rows))


def _verbatim_sightings(found: verbatim.Shard, n: int) -> _Sightings:
    """There are so many that a shard gives only its best sentence for each."""
    lengths = found.tokens[n].lengths[found.spans.sentences]
    is_phrase = found.spans.ends[n] - found.spans.starts[n] > 1
    rows = np.flatnonzero(found.is_entry(n) & is_phrase & (lengths <= MAX_TOKENS))
    phrases, _ = by_equality(pa.array(found.hashes(n)[rows]))
    best = phrases.best_row(-np.abs(lengths[rows] - IDEAL_TOKENS), -rows)
    found = found._replace(spans=found.spans.where(rows[best]))
    return _Sightings(
        found.spans, found.spans.ends[n], keys_of(found.texts(n), found.sides[n].lang), found.texts(1 - n)
    )
