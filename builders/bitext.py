"""Sentence pairs to shards of integers: read, tokenise and clean, number the vocabulary."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ppdb.batching import batches
from ppdb.builders.arrays import Arrays
from ppdb.builders.ragged import Ragged, starts_of
from ppdb.builders.vocabulary import SIDES as SIDES
from ppdb.builders.vocabulary import save_vocabularies, type_numbers
from ppdb.builders.workspace import Stage, Workspace, shard_path
from ppdb.text import clean, split_tokens
from ppdb.tokenizers import Tokens, tag_tokens, tokenizer

SHARD_PAIRS = 10_000
MAX_TOKENS = 100
MAX_RATIO = 9

# A row is a source sentence, a target sentence and, if the user brought them, their flat `i, j, i, j, ...` links.
Rows = Callable[[], Iterable[tuple[Any, ...]]]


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


def prepare(space: Workspace, languages: tuple[str, str], inputs: object, rows: Rows, tokenized: bool) -> Bitext:
    """Run the three stages on raw rows. `inputs` identifies them, so that a finished stage is reused."""
    name = "-".join(languages)
    raw = space.stage(f"read {name}", inputs, lambda folder: {"pairs": write_rows(space, folder, rows())})

    def tokenize(folder: Path) -> dict[str, Any]:
        dropped: Counter[str] = Counter()
        for shard in space.fill(
            "tokenise", _tokenize_shard, folder, [(shard, languages, tokenized) for shard in raw.shards()]
        ):
            dropped.update(json.loads(pq.read_schema(shard).metadata[b"dropped"]))
        return {"read": raw.facts["pairs"], "dropped": dropped}

    return number(space, name, space.stage(f"tokenise {name}", (raw.id, tokenized), tokenize))


def write_rows(space: Workspace, folder: Path, rows: Iterable[tuple[Any, ...]], first_shard: int = 0) -> int:
    total = 0
    for n, shard in enumerate(batches(space.bar(rows, "read", unit=" pairs"), SHARD_PAIRS), first_shard):
        types = (pa.string(), pa.string(), pa.list_(pa.int32()))
        columns = [pa.array(column, kind) for column, kind in zip(zip(*shard), types)]
        pq.write_table(pa.table(dict(zip((*SIDES, "links"), columns))), shard_path(folder, n))
        total += len(shard)
    return total


def drop_reason(src_length: int, trg_length: int) -> str | None:
    """Why Moses's corpus cleaning would drop a pair of these lengths."""
    shorter, longer = sorted((src_length, trg_length))
    if shorter == 0:
        return "empty"
    if longer > MAX_TOKENS:
        return f"over {MAX_TOKENS} tokens"
    return f"length ratio over {MAX_RATIO}:1" if longer > MAX_RATIO * shorter else None


def _tokenize_shard(output: Path, shard: Path, languages: tuple[str, str], tokenized: bool) -> None:
    table = pq.read_table(shard)
    links = table["links"].to_pylist() if "links" in table.column_names else [[]] * len(table)
    kept: list[tuple[Any, ...]] = []
    dropped: Counter[str] = Counter()
    for *texts, flat in zip(table[SIDES[0]].to_pylist(), table[SIDES[1]].to_pylist(), links):
        if tokenized:
            src, trg, flat = _given_tokens(texts, languages, flat)
        else:
            src, trg = (tokenizer(lang)(text) for lang, text in zip(languages, texts))
        if reason := drop_reason(len(src.words), len(trg.words)):
            dropped[reason] += 1
        else:
            kept.append((src, trg, flat))
    columns = {side: token_lists([row[n] for row in kept]) for n, side in enumerate(SIDES)}
    columns["links"] = pa.array([row[2] for row in kept], pa.list_(pa.int32()))
    pq.write_table(pa.table(columns).replace_schema_metadata({"dropped": json.dumps(dropped)}), output)


def _given_tokens(
    texts: Sequence[str], languages: tuple[str, str], flat: list[int]
) -> tuple[Tokens, Tokens, list[int]]:
    """A token that is only white space is left out, and the links are moved to match."""
    cleaned = [list(map(clean, split_tokens(text))) for text in texts]
    src_at, trg_at = (
        {old: new for new, old in enumerate(n for n, word in enumerate(side) if word)} for side in cleaned
    )
    flat = [n for i, j in zip(flat[::2], flat[1::2]) if i in src_at and j in trg_at for n in (src_at[i], trg_at[j])]
    src, trg = (tag_tokens(list(filter(None, words)), lang) for words, lang in zip(cleaned, languages))
    return src, trg, flat


def token_lists(sentences: Sequence[Tokens]) -> pa.Array:
    """Each token written as `tag<TAB>text`."""
    return pa.array([list(map("\t".join, zip(tags, words))) for words, tags in sentences], pa.list_(pa.string()))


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
        if shards and not (folder / "counted").exists():
            save_vocabularies(space, shards, folder)
            (folder / "counted").touch()
        numbered = space.fill("number", _number_shard, folder, [(shard, folder) for shard in shards], threads=True)
        cells = (int(pq.read_schema(shard).metadata[b"cells"]) for shard in numbered)
        sizes = [pq.read_metadata(shard).num_rows for shard in numbered]
        return {**tokens.facts, "sizes": sizes, "cells": max(cells, default=0)}

    return Bitext(space.stage(f"number {name}", tokens.id, work))


def _number_shard(output: Path, shard: Path, folder: Path) -> None:
    table, cells = pq.read_table(shard), 1
    for side in SIDES:
        lists = table[side].combine_chunks()
        numbers = Ragged(
            type_numbers(Arrays(folder / side), lists.flatten()), starts_of(lists.value_lengths().to_numpy())
        )
        table, cells = table.set_column(table.column_names.index(side), side, numbers.arrow()), cells * numbers.lengths
    pq.write_table(table.replace_schema_metadata({"cells": str(np.sum(cells))}), output)
