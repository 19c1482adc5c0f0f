"""Sentence pairs to shards of integers: tokenise and clean, number the vocabulary."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ppdb.batching import batches
from ppdb.builders.corpus.vocabulary import SIDES as SIDES
from ppdb.builders.corpus.vocabulary import save_vocabularies, types_of
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.ragged import Ragged, python_texts, read_table, starts_of
from ppdb.builders.runtime.workspace import Stage, Workspace, shard_path
from ppdb.lang import language
from ppdb.lang.records import Tokens
from ppdb.text import clean, split_tokens

SHARD_PAIRS = 10_000
MAX_TOKENS = 100
MAX_RATIO = 9


@dataclass(frozen=True)
class Bitext:
    """A tokenised corpus. Its shards hold type numbers, and any `links` that came with it."""

    stage: Stage

    @property
    def vocabularies(self) -> list[Arrays]:
        return [Arrays(self.stage.folder / side) for side in SIDES]

    @property
    def sizes(self) -> list[int]:
        """The number of pairs in each shard."""
        return self.stage.facts["sizes"]


def tokenize(space: Workspace, languages: tuple[str, str], raw: Stage, tokenized: bool) -> Stage:
    """Pairs of the wrong lengths are dropped, and added to the raw stage's count."""

    def work(folder: Path) -> dict[str, Any]:
        dropped = Counter[str](raw.facts.get("dropped"))
        calls = [(shard, languages, tokenized) for shard in raw.shards()]
        for shard in space.fill("tokenise", _tokenize_shard, folder, calls):
            dropped.update(dropped_rows(shard).values())
        return {**raw.facts, "dropped": dropped}

    segmenters = [language(lang).has_segmenter for lang in languages]
    return space.stage(f"tokenise {'-'.join(languages)}", (raw.id, tokenized, segmenters), work)


def dropped_rows(tokens: Path) -> dict[int, str]:
    """The rows of a raw shard that its tokenised one lacks, with the reasons."""
    return dict(json.loads(pq.read_schema(tokens).metadata[b"dropped"]))


def write_rows(space: Workspace, folder: Path, rows: Iterable[tuple[Any, ...]], first_shard: int = 0) -> None:
    """A row is a source sentence, a target sentence and perhaps their flat `i, j, i, j, ...` links."""
    for n, shard in enumerate(batches(space.bar(rows, "read", unit=" pairs"), SHARD_PAIRS), first_shard):
        types = (pa.string(), pa.string(), pa.list_(pa.int32()))
        columns = [pa.array(column, kind) for column, kind in zip(zip(*shard), types)]
        pq.write_table(pa.table(dict(zip((*SIDES, "links"), columns))), shard_path(folder, n))


class TokenizedPair(NamedTuple):
    src: Tokens
    trg: Tokens
    # Flat, as `i, j, i, j, ...`.
    links: list[int]
    # Why Moses's corpus cleaning would drop it; empty if it wouldn't.
    reason_to_drop: str


def check_spacing(pairs: Sequence[tuple[str, str]], languages: tuple[str, str], tokenized: bool) -> None:
    """Without its segmenter, unspaced text would give sentences for phrases."""
    if not tokenized:
        for lang, texts in zip(languages, zip(*pairs)):
            language(lang).check_corpus(texts)


def tokenize_pair(texts: Sequence[str], languages: tuple[str, str], links: list[int], tokenized: bool) -> TokenizedPair:
    if tokenized:
        src, trg, links = _given_tokens(texts, languages, links)
    else:
        src, trg = (language(lang).tokenize_corpus(text) for lang, text in zip(languages, texts))
    return TokenizedPair(src, trg, links, _reason_to_drop(src, trg))


def _reason_to_drop(src: Tokens, trg: Tokens) -> str:
    shorter, longer = sorted((len(src.words), len(trg.words)))
    if shorter == 0:
        return "empty"
    if longer > MAX_TOKENS:
        return f"over {MAX_TOKENS} tokens"
    if longer > MAX_RATIO * shorter:
        return f"length ratio over {MAX_RATIO}:1"
    return ""


def _tokenize_shard(output: Path, shard: Path, languages: tuple[str, str], tokenized: bool) -> None:
    table = read_table(shard)
    links = table["links"].to_pylist() if "links" in table.column_names else [[]] * len(table)
    texts = list(zip(python_texts(table["src"]), python_texts(table["trg"])))
    check_spacing(texts, languages, tokenized)
    pairs = [tokenize_pair(both, languages, flat, tokenized) for both, flat in zip(texts, links)]
    kept = [pair for pair in pairs if not pair.reason_to_drop]
    dropped = [(row, pair.reason_to_drop) for row, pair in enumerate(pairs) if pair.reason_to_drop]
    columns = {
        "src": token_lists([pair.src for pair in kept]),
        "trg": token_lists([pair.trg for pair in kept]),
        "links": pa.array([pair.links for pair in kept], pa.list_(pa.int32())),
    }
    pq.write_table(
        pa.table(columns).replace_schema_metadata({"dropped": json.dumps(dropped)}), output, compression="zstd"
    )


def _given_tokens(
    texts: Sequence[str], languages: tuple[str, str], links: list[int]
) -> tuple[Tokens, Tokens, list[int]]:
    """A token that is only white space is left out, and the links are moved to match."""
    src, src_moved = _without_blanks(texts[0], languages[0])
    trg, trg_moved = _without_blanks(texts[1], languages[1])
    moved = []
    for i, j in zip(links[::2], links[1::2]):
        if i in src_moved and j in trg_moved:
            moved += [src_moved[i], trg_moved[j]]
    return src, trg, moved


def _without_blanks(text: str, lang: str) -> tuple[Tokens, dict[int, int]]:
    """The tokens that are left, and the new position of each by its old one."""
    kept = {old: word for old, word in enumerate(map(clean, split_tokens(text))) if word}
    return language(lang).tag_tokens(list(kept.values())), {old: new for new, old in enumerate(kept)}


def token_lists(sentences: Sequence[Tokens]) -> pa.Array:
    """Each token written as `tag<TAB>text`."""
    words = pa.array([sentence.words for sentence in sentences], pa.list_(pa.string()))
    tags = pa.array([sentence.tags for sentence in sentences], pa.list_(pa.string()))
    return pa.ListArray.from_arrays(words.offsets, pc.binary_join_element_wise(tags.values, words.values, "\t"))


def split_lists(lines: pa.ChunkedArray) -> pa.Array:
    """The same for tokenised lines, with their tokens as they are and no tags."""
    lists = pc.split_pattern(lines.combine_chunks(), " ")
    kept = pc.not_equal(lists.values, "")
    starts = starts_of(kept.to_numpy(zero_copy_only=False))[lists.offsets.to_numpy()]
    return pa.ListArray.from_arrays(
        pa.array(starts, pa.int32()), pc.binary_join_element_wise("", lists.values.filter(kept), "\t")
    )


def number(space: Workspace, name: str, tokens: Stage) -> Bitext:
    """Shards with no rows are left out. `cells` is the most that a shard has of source by target positions."""

    def work(folder: Path) -> dict[str, Any]:
        shards = [shard for shard in tokens.shards() if pq.read_metadata(shard).num_rows]
        save_vocabularies(space, shards, folder)
        numbered = space.fill("number", _number_shard, folder, [(shard, folder) for shard in shards], threads=True)
        cells = (int(pq.read_schema(shard).metadata[b"cells"]) for shard in numbered)
        sizes = [pq.read_metadata(shard).num_rows for shard in numbered]
        return {**tokens.facts, "sizes": sizes, "cells": max(cells, default=0)}

    return Bitext(space.stage(f"number {name}", tokens.id, work))


def _number_shard(output: Path, shard: Path, folder: Path) -> None:
    table = read_table(shard)
    cells = np.ones(len(table), np.int64)
    for side in SIDES:
        lists = table[side].combine_chunks()
        types = types_of(Arrays(folder / side), lists.flatten())
        numbers = Ragged(types, starts_of(lists.value_lengths().to_numpy()))
        table = table.set_column(table.column_names.index(side), side, numbers.arrow())
        cells *= numbers.lengths
    pq.write_table(table.replace_schema_metadata({"cells": str(np.sum(cells))}), output, compression="zstd")
