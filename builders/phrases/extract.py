"""The extraction stage: a corpus and its links to counted edges."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ppdb.builders import edges
from ppdb.builders.bitext import SIDES, Bitext, Vocabulary
from ppdb.builders.morphology import japanese, language, wordlists
from ppdb.builders.morphology.language import (
    ALONE_ONLY,
    BARRIER,
    BINDS_BACK,
    NOT_FIRST,
    NOT_LAST,
    TRIM_FIRST,
    TRIM_LAST,
    TokenRule,
)
from ppdb.builders.phrases.moses import MAX_LENGTH
from ppdb.builders.phrases.spans import Spans, consistent_spans, spell
from ppdb.builders.phrases.word2phrase import find_units, span_hashes
from ppdb.builders.ragged import Ragged, from_strings, read_ragged
from ppdb.builders.workspace import Stage, Workspace
from ppdb.text import JAPANESE, glue
from ppdb.tokenizers import SENTENCE_START

_LETTER = re.compile(r"[^\W\d_]")


class Side(NamedTuple):
    """One language's rules, as arrays over its token types."""

    lang: str
    texts: Ragged
    # [type, place in a phrase]: a row of `texts`.
    forms: np.ndarray
    glue: np.ndarray
    flags: np.ndarray
    tags: np.ndarray
    words: np.ndarray
    # Whether the type has a letter of the language's script.
    lexical: np.ndarray
    # Neighbouring words, as `first << 32 | second`, whose first is not trimmed.
    idioms: np.ndarray
    # Whether the type is a form of する.
    suru: np.ndarray

    def spell(self, starts: np.ndarray, ends: np.ndarray, types: np.ndarray) -> pa.Array:
        return spell(starts, ends, self.forms[types], self.glue[types], self.texts)


Select = Callable[[list[Ragged], Ragged], tuple[Spans, list[np.ndarray]]]


def extract_moses(
    space: Workspace, languages: tuple[str, str], bitext: Bitext, links: Stage, column: str, channel: int
) -> Stage:
    """The paper's phrase pairs: Moses's, with its symbol, script and word2phrase filters.

    A phrase that is filtered out becomes the empty string, so that it still counts in its partner's total.
    """

    def work(folder: Path) -> None:
        sides = [side_rules(lang, vocabulary, False) for lang, vocabulary in zip(languages, bitext.vocabularies)]
        words = [bitext.words(shard) for shard in bitext.stage.shards()]
        units = [find_units([shard[n] for shard in words]) for n in range(2)]
        _fill(space, folder, bitext, links, column, channel, sides, _MosesSpans(sides, units))

    return space.stage(f"extract {links.label}", (links.id, column, channel, "moses"), work)


def extract_tight(
    space: Workspace, languages: tuple[str, str], bitext: Bitext, links: Stage, column: str, channel: int
) -> Stage:
    """Short phrase pairs that begin and end on linked words, in their base forms and without loose ends."""

    def work(folder: Path) -> None:
        sides = [side_rules(lang, vocabulary, True) for lang, vocabulary in zip(languages, bitext.vocabularies)]
        _fill(space, folder, bitext, links, column, channel, sides, TightSpans(sides))

    return space.stage(f"extract {links.label}", (links.id, column, channel, "tight"), work)


def _fill(
    space: Workspace,
    folder: Path,
    bitext: Bitext,
    links: Stage,
    column: str,
    channel: int,
    sides: list[Side],
    select: Select,
) -> None:
    calls = [(*shards, column, channel, sides, select) for shards in zip(bitext.stage.shards(), links.shards())]
    space.fill("extract", _extract_shard, folder, calls, threads=True)


def _extract_shard(
    output: Path, shard: Path, links: Path, column: str, channel: int, sides: list[Side], select: Select
) -> None:
    tokens = read_ragged(shard, *SIDES)
    spans, tags = select(tokens, read_ragged(links, column)[0])
    columns = {}
    for n, (name, side, types) in enumerate(zip(SIDES, sides, (part.values for part in tokens))):
        columns[name] = side.spell(spans.starts[n], spans.ends[n], types)
        columns[f"{name}_tag"] = tags[n]
    counted = pa.table(columns).group_by(list(columns), use_threads=False).aggregate([([], "count_all")])
    fields = {name: counted[name] for name in columns}
    fields |= {f"{name}_lang": pa.repeat(side.lang, len(counted)) for name, side in zip(SIDES, sides)}
    fields |= {"channel": pa.repeat(channel, len(counted)), "weight": counted["count_all"].to_numpy() * edges.UNIT}
    pq.write_table(pa.table(fields).select(edges.SCHEMA.names).cast(edges.SCHEMA), output)


@dataclass
class _MosesSpans:
    sides: list[Side]
    units: list[np.ndarray]

    def __call__(self, tokens: list[Ragged], links: Ragged) -> tuple[Spans, list[np.ndarray]]:
        spans = consistent_spans(tokens[0], tokens[1], links, MAX_LENGTH, loose=True)
        for side, units, types, starts, ends in zip(self.sides, self.units, tokens, spans.starts, spans.ends):
            letters = np.concatenate([[0], np.cumsum(side.lexical[types.values])])
            is_unit = (ends - starts == 1) | np.isin(span_hashes(side.words[types.values], starts, ends), units)
            np.copyto(ends, starts, where=~is_unit | (letters[ends] == letters[starts]))
        spans = spans.where((spans.ends - spans.starts).max(0) > 0)
        return spans, [np.zeros(len(spans.sentences), np.int32)] * 2


@dataclass
class TightSpans:
    sides: list[Side]

    def __call__(self, tokens: list[Ragged], links: Ragged) -> tuple[Spans, list[np.ndarray]]:
        spans = consistent_spans(tokens[0], tokens[1], links, MAX_LENGTH, loose=False)
        for side, types, starts, ends in zip(self.sides, tokens, spans.starts, spans.ends):
            _trim(starts, ends, token_flags(side, types.values), language(side.lang).longest)
        spans = spans.where((spans.ends - spans.starts).min(0) > 0)
        # Several spans can be trimmed to the same one, which counts once.
        starts, lengths = spans.starts.astype(np.int64), spans.ends - spans.starts
        codes = starts[0] << 35 | starts[1] << 6 | lengths[0] << 3 | lengths[1]
        spans = spans.where(np.unique(codes, return_index=True)[1])
        return spans, [side.tags[types.values[ends - 1]] for side, types, ends in zip(self.sides, tokens, spans.ends)]


def token_flags(side: Side, types: np.ndarray) -> np.ndarray:
    """Each token's flags, with what its neighbours change."""
    flags, words = side.flags[types], side.words[types].astype(np.int64)
    flags[:-1][flags[1:] & BINDS_BACK > 0] = NOT_LAST
    flags[:-1][np.isin(words[:-1] << 32 | words[1:], side.idioms)] = NOT_LAST
    after_suru_noun = side.tags[types[:-1]] & japanese.CONJUGATION == japanese.SURU_NOUN
    flags[1:][after_suru_noun & side.suru[types[1:]]] = TRIM_LAST | NOT_FIRST
    return flags


@numba.njit(cache=True, nogil=True)
def _trim(starts: np.ndarray, ends: np.ndarray, flags: np.ndarray, longest: int) -> None:
    """Cut each span's loose ends, and make it empty if what is left is no phrase."""
    for n in range(len(starts)):
        start, end = starts[n], ends[n]
        while start < end and flags[end - 1] & TRIM_LAST:
            end -= 1
        while start < end and flags[start] & TRIM_FIRST:
            start += 1
        if start == end and ends[n] - starts[n] == 1:
            start, end = starts[n], ends[n]
        good = 0 < end - start <= longest and not (flags[start] & NOT_FIRST or flags[end - 1] & NOT_LAST)
        for token in range(start, end):
            good = good and not flags[token] & (BARRIER | (ALONE_ONLY if end - start > 1 else 0))
        starts[n], ends[n] = start, end if good else start


def side_rules(lang: str, vocabulary: Vocabulary, tight: bool) -> Side:
    texts = _truecased(vocabulary)
    rule = language(lang).token_rule if tight else lambda text, _: TokenRule(0, (text,) * 4)
    rules = list(map(rule, texts, vocabulary.tags))
    rows: dict[str, int] = {}
    forms = np.array([[rows.setdefault(text, len(rows)) for text in found.texts] for found in rules], np.int32)
    numbers = {word: n for n, word in enumerate(vocabulary.words)}
    idioms = (idiom.split("_") for idiom in wordlists.function_words(lang, "idiom"))
    script = JAPANESE if lang == "ja" else _LETTER
    return Side(
        lang,
        from_strings(list(rows)),
        forms,
        np.array([glue(text, lang) for text in texts], np.uint8),
        np.array([found.flags for found in rules], np.uint8),
        np.array([found.tag for found in rules], np.int32),
        vocabulary.word_of_type,
        np.array([bool(script.search(text)) and (lang == "ja" or not JAPANESE.search(text)) for text in texts]),
        np.array([numbers[a] << 32 | numbers[b] for a, b in idioms if a in numbers and b in numbers], np.int64),
        np.array([tag.endswith(",する") for tag in vocabulary.tags]),
    )


def _truecased(vocabulary: Vocabulary) -> list[str]:
    """Each type's text, with a sentence's first word in the case that it usually has elsewhere."""
    seen: Counter[tuple[int, str]] = Counter()
    types = list(zip(vocabulary.word_of_type.tolist(), vocabulary.texts, vocabulary.tags))
    for (word, text, tag), count in zip(types, vocabulary.counts.tolist()):
        if tag != SENTENCE_START:
            seen[word, text] += count
    usual = {word: text for (word, text), _ in reversed(seen.most_common())}
    return [
        usual.get(word, text.lower() if text.istitle() else text) if tag == SENTENCE_START else text
        for word, text, tag in types
    ]
