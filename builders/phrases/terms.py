"""Keeping a user's terms whole. An aligner often links デプロイ to "roll" alone, and leaves "out" with no link."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.corpus.bitext import SIDES
from ppdb.builders.phrases.moses import MAX_LENGTH
from ppdb.builders.phrases.spans import Spans
from ppdb.builders.phrases.token_rules import Side
from ppdb.builders.pivot import edges
from ppdb.builders.pivot.keys import keys_of
from ppdb.builders.runtime.ragged import Ragged, starts_of
from ppdb.lang import language

# How many tokens a span may gain at each end.
_REACH = 2


def widen_to_rows(spans: Spans, sides: list[Side], tokens: list[Ragged]) -> None:
    """In a corpus of terms, such as a termbase, all of one side of a row translates all of the other."""
    firsts, lasts = (np.array([side.starts[spans.sentences + edge] for side in tokens]) for edge in (0, 1))
    is_wanted = ((spans.starts == firsts) & (spans.ends == lasts)).any(0)
    for side, types in zip(sides, tokens):
        symbols = np.diff(starts_of(~side.lexical[types.values])[types.starts])
        is_term = (types.lengths <= language(side.lang).longest) & (symbols == 0)
        is_wanted &= is_term[spans.sentences]
    spans.starts[:, is_wanted], spans.ends[:, is_wanted] = firsts[:, is_wanted], lasts[:, is_wanted]


def widen_to_terms(spans: Spans, sides: list[Side], tokens: list[Ragged], glossary: Sequence[Path]) -> None:
    """Where a span is a part of a term, and the glossary lists that term with the span's translation."""
    listed = _listed_keys(glossary, sides)
    for own, other in ((0, 1), (1, 0)):
        translations = _keys(sides[other], tokens[other], spans.starts[other], spans.ends[other])
        rows = np.flatnonzero(pc.is_in(translations, listed[other]))
        translations, pairs = translations.take(rows), _joined(listed[own], listed[other])
        starts, ends = spans.starts[own, rows], spans.ends[own, rows]
        first, last = (tokens[own].starts[spans.sentences[rows] + edge] for edge in (0, 1))
        # The widest come last, and so win.
        for before, after in sorted(product(range(_REACH + 1), repeat=2), key=sum)[1:]:
            wider = np.maximum(starts - before, first), np.minimum(ends + after, last)
            is_listed = pc.is_in(_joined(_keys(sides[own], tokens[own], *wider), translations), pairs)
            is_term = is_listed.to_numpy(zero_copy_only=False) & (wider[1] - wider[0] <= MAX_LENGTH)
            spans.starts[own, rows[is_term]], spans.ends[own, rows[is_term]] = wider[0][is_term], wider[1][is_term]


def _listed_keys(glossary: Sequence[Path], sides: list[Side]) -> list[pa.Array]:
    languages = sides[0].lang, sides[1].lang
    table = pa.concat_tables(edges.translations(shard, languages) for shard in glossary)
    return [keys_of(table[name].combine_chunks(), lang) for name, lang in zip(SIDES, languages)]


def _keys(side: Side, tokens: Ragged, starts: np.ndarray, ends: np.ndarray) -> pa.Array:
    texts = side.spell(starts.astype(np.int32), ends.astype(np.int32), tokens.values)
    return keys_of(texts.cast(pa.string()), side.lang)


def _joined(terms: pa.Array, translations: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(terms, translations, "\t")
