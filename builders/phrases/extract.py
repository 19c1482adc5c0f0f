"""The extraction stage: a corpus and its links to counted edges."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from ppdb.builders.corpus.bitext import SIDES, Bitext
from ppdb.builders.phrases.moses import MAX_LENGTH
from ppdb.builders.phrases.spans import Spans, consistent_spans
from ppdb.builders.phrases.terms import widen_to_rows, widen_to_terms
from ppdb.builders.phrases.token_rules import SavedSide, Side, side_rules
from ppdb.builders.phrases.word2phrase import find_units, span_hashes
from ppdb.builders.pivot import edges
from ppdb.builders.runtime.arrays import Arrays, is_in
from ppdb.builders.runtime.ragged import Ragged, read_ragged, write_table
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.kernels import kernel
from ppdb.lang import language
from ppdb.lang.records import (
    ALONE_ONLY,
    BARRIER,
    BINDS_BACK,
    LIGHT_VERB,
    NOT_FIRST,
    NOT_LAST,
    TRIM_FIRST,
    TRIM_LAST,
)
from ppdb.tags import CONJUGATION, VERBAL_NOUN

Select = Callable[[list[Side], list[Ragged], Ragged], tuple[Spans, list[np.ndarray]]]


def extract(
    space: Workspace,
    languages: tuple[str, str],
    bitext: Bitext,
    links: Stage,
    column: str,
    channel: int,
    tight: bool,
    glossaries: Sequence[Stage] = (),
) -> Stage:
    """Count the phrase pairs of `tight_spans`, or else of `_moses_spans`."""
    select: Select = partial(tight_spans, glossary=[shard for stage in glossaries for shard in stage.shards()])
    if not tight:
        select = partial(_moses_spans, [Arrays(find_units(space, bitext, side).folder) for side in range(2)])
    sides = side_rules(space, languages, bitext, tight)

    def work(folder: Path) -> None:
        calls = [(*shards, column, channel, sides, select) for shards in zip(bitext.stage.shards(), links.shards())]
        space.fill("extract", _extract_shard, folder, calls, threads=True, megabytes=200 if tight else 500)

    inputs = links.id, column, channel, tight, [stage.id for stage in glossaries]
    return space.stage(f"extract {links.label}", inputs, work)


def _extract_shard(
    output: Path, shard: Path, links: Path, column: str, channel: int, saved: list[SavedSide], select: Select
) -> None:
    tokens, sides = read_ragged(shard, *SIDES), [side.load() for side in saved]
    spans, tags = select(sides, tokens, read_ragged(links, column)[0])
    texts = [side.spell(spans.starts[n], spans.ends[n], tokens[n].values) for n, side in enumerate(sides)]
    write_counts(output, [side.lang for side in sides], texts, tags, channel)


def write_counts(
    output: Path, languages: list[str], texts: list[pa.Array], tags: list[np.ndarray], channel: int
) -> None:
    """Write an edge for each distinct pair, given each side's language, and its text and tag at each sighting."""
    # Arrow groups large strings several times more slowly.
    src, trg = (side.cast(pa.string()) for side in texts)
    sightings = pa.table({"src": src, "src_tag": tags[0], "trg": trg, "trg_tag": tags[1]})
    counted = sightings.group_by(sightings.column_names, use_threads=False).aggregate([([], "count_all")])
    fields = {name: counted[name] for name in sightings.column_names}
    fields |= {f"{name}_lang": pa.repeat(lang, len(counted)) for name, lang in zip(SIDES, languages)}
    fields |= {"channel": pa.repeat(channel, len(counted)), "weight": counted["count_all"].to_numpy() * edges.UNIT}
    write_table(output, pa.table(fields).select(edges.SCHEMA.names).cast(edges.SCHEMA))


def _moses_spans(
    units: list[Arrays], sides: list[Side], tokens: list[Ragged], links: Ragged
) -> tuple[Spans, list[np.ndarray]]:
    """The paper's phrase pairs: Moses's, with its symbol, script and word2phrase filters.

    A phrase that is filtered out becomes the empty string, so that it still counts in its partner's total.
    """
    spans = consistent_spans(tokens[0], tokens[1], links, MAX_LENGTH, loose=True)
    for side, joined, types, starts, ends in zip(sides, units, tokens, spans.starts, spans.ends):
        letters = np.concatenate([[0], np.cumsum(side.lexical[types.values])])
        is_unit = (ends - starts == 1) | is_in(span_hashes(side.words[types.values], starts, ends), joined["units"])
        np.copyto(ends, starts, where=~is_unit | (letters[ends] == letters[starts]))
    spans = spans.where((spans.ends - spans.starts).max(0) > 0)
    return spans, [np.zeros(len(spans.sentences), np.int32)] * 2


def tight_spans(
    sides: list[Side], tokens: list[Ragged], links: Ragged, glossary: Sequence[Path] = ()
) -> tuple[Spans, list[np.ndarray]]:
    """Short phrase pairs that begin and end on linked words, without loose ends, and each side's tags."""
    spans = consistent_spans(tokens[0], tokens[1], links, MAX_LENGTH, loose=False)
    widen_to_rows(spans, sides, tokens)
    for side, types, starts, ends in zip(sides, tokens, spans.starts, spans.ends):
        _trim(starts, ends, token_flags(side, types.values), language(side.lang).longest)
    spans = spans.where((spans.ends - spans.starts).min(0) > 0)
    if glossary:
        widen_to_terms(spans, sides, tokens, glossary)
    # Several spans can be trimmed to the same one, which counts once.
    starts, lengths = spans.starts.astype(np.int64), spans.ends - spans.starts
    codes = starts[0] << 35 | starts[1] << 6 | lengths[0] << 3 | lengths[1]
    spans = spans.where(np.unique(codes, return_index=True)[1])
    return spans, [side.tags[types.values[ends - 1]] for side, types, ends in zip(sides, tokens, spans.ends)]


def token_flags(side: Side, types: np.ndarray) -> np.ndarray:
    """Each token's flags, with what its neighbours change."""
    flags, words = side.flags[types], side.words[types].astype(np.int64)
    flags[:-1][flags[1:] & BINDS_BACK > 0] = NOT_LAST
    flags[:-1][np.isin(words[:-1] << 32 | words[1:], side.idioms)] = NOT_LAST
    after_verbal_noun = side.tags[types[:-1]] & CONJUGATION == VERBAL_NOUN
    flags[1:][after_verbal_noun & (side.flags[types[1:]] & LIGHT_VERB > 0)] = TRIM_LAST | NOT_FIRST
    return flags


@kernel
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
