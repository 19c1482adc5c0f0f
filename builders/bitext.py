"""Sentence pairs to shards of integers: read, tokenise and clean, number the vocabulary."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ppdb.batching import batches
from ppdb.builders.ragged import Ragged, read_ragged, starts_of, write_ragged
from ppdb.builders.workspace import Stage, Workspace, shard_path
from ppdb.text import key
from ppdb.tokenizers import Tokens, tokenizer

SHARD_PAIRS = 10_000
MAX_TOKENS = 100
MAX_RATIO = 9
SIDES = ("src", "trg")

Pairs = Callable[[], Iterable[tuple[str, str]]]


@dataclass(frozen=True)
class Vocabulary:
    """One side's token types. A type is a token's text with its tag; shards hold type numbers."""

    texts: list[str]
    tags: list[str]
    counts: np.ndarray

    @cached_property
    def _folded(self) -> tuple[list[str], np.ndarray]:
        numbers: dict[str, int] = {}
        of_type = [numbers.setdefault(key(text, ""), len(numbers)) for text in self.texts]
        return list(numbers), np.array(of_type, np.int32)

    @property
    def words(self) -> list[str]:
        """The case-folded words, which the statistical models and word2phrase count."""
        return self._folded[0]

    @property
    def word_of_type(self) -> np.ndarray:
        return self._folded[1]

    @property
    def word_counts(self) -> np.ndarray:
        return np.bincount(self.word_of_type, self.counts, len(self.words))


@dataclass(frozen=True)
class Bitext:
    """A tokenised, numbered corpus."""

    stage: Stage

    @cached_property
    def vocabularies(self) -> list[Vocabulary]:
        tables = [pq.read_table(self.stage.folder / f"{side}.parquet") for side in SIDES]
        return [Vocabulary(t["text"].to_pylist(), t["tag"].to_pylist(), t["count"].to_numpy()) for t in tables]

    @property
    def sizes(self) -> list[int]:
        """The number of pairs in each shard."""
        return self.stage.facts["sizes"]

    def words(self, shard: Path) -> list[Ragged]:
        """Both sides of a shard as word numbers."""
        sides = read_ragged(shard, *SIDES)
        return [side.mapped(vocabulary.word_of_type) for side, vocabulary in zip(sides, self.vocabularies)]


def prepare(space: Workspace, languages: tuple[str, str], inputs: object, pairs: Pairs) -> Bitext:
    """Run the three stages on raw pairs. `inputs` identifies them, so that a finished stage is reused."""
    name = "-".join(languages)
    raw = space.stage(f"read {name}", inputs, lambda folder: _read(space, folder, pairs))

    def tokenize(folder: Path) -> dict[str, Any]:
        space.fill("tokenise", _tokenize_shard, folder, [(shard, languages) for shard in raw.shards()])
        dropped: Counter[str] = Counter()
        for number in range(len(raw.shards())):
            dropped.update(json.loads(pq.read_schema(shard_path(folder, number)).metadata[b"dropped"]))
        return {"read": raw.facts["pairs"], "dropped": dropped}

    return _number(space, name, space.stage(f"tokenise {name}", raw.id, tokenize))


def from_tokens(space: Workspace, pairs: Iterable[tuple[list[str], list[str]]]) -> Bitext:
    """Number pairs that are already tokenised, keeping them all. `space` must be a fresh folder."""

    def write(folder: Path) -> None:
        rows = (tuple(Tokens(words, [""] * len(words)) for words in pair) for pair in pairs)
        for number, shard in enumerate(batches(rows, SHARD_PAIRS)):
            pq.write_table(_token_table(shard), shard_path(folder, number))

    return _number(space, "words", space.stage("read", None, write))


def _read(space: Workspace, folder: Path, pairs: Pairs) -> dict[str, int]:
    rows, total = space.bar(pairs(), "read", unit=" pairs"), 0
    for number, shard in enumerate(batches(rows, SHARD_PAIRS)):
        pq.write_table(pa.table(dict(zip(SIDES, zip(*shard)))), shard_path(folder, number))
        total += len(shard)
    return {"pairs": total}


def drop_reason(src_length: int, trg_length: int) -> str | None:
    """Why Moses's corpus cleaning would drop a pair of these lengths."""
    shorter, longer = sorted((src_length, trg_length))
    if shorter == 0:
        return "empty"
    if longer > MAX_TOKENS:
        return f"over {MAX_TOKENS} tokens"
    return f"length ratio over {MAX_RATIO}:1" if longer > MAX_RATIO * shorter else None


def _tokenize_shard(output: Path, shard: Path, languages: tuple[str, str]) -> None:
    table = pq.read_table(shard)
    sides = [map(tokenizer(lang), table[side].to_pylist()) for side, lang in zip(SIDES, languages)]
    kept: list[tuple[Tokens, ...]] = []
    dropped: Counter[str] = Counter()
    for src, trg in zip(*sides):
        if reason := drop_reason(len(src.words), len(trg.words)):
            dropped[reason] += 1
        else:
            kept.append((src, trg))
    pq.write_table(_token_table(kept).replace_schema_metadata({"dropped": json.dumps(dropped)}), output)


def _token_table(pairs: list[tuple[Tokens, ...]]) -> pa.Table:
    """A column per side, each token written as `tag<TAB>text`."""
    columns = {
        side: pa.array(
            [list(map("\t".join, zip(pair[n].tags, pair[n].words))) for pair in pairs], pa.list_(pa.string())
        )
        for n, side in enumerate(SIDES)
    }
    return pa.table(columns)


def _number(space: Workspace, name: str, tokens: Stage) -> Bitext:
    def work(folder: Path) -> dict[str, Any]:
        shards = [shard for shard in tokens.shards() if pq.read_metadata(shard).num_rows]
        if shards:
            for side in SIDES:
                _count_types(space, shards, side, folder / f"{side}.parquet")
            space.fill("number", _number_shard, folder, [(shard, folder) for shard in shards], threads=True)
        return {**tokens.facts, "sizes": [pq.read_metadata(shard).num_rows for shard in shards]}

    return Bitext(space.stage(f"number {name}", tokens.id, work))


def _count_types(space: Workspace, shards: list[Path], side: str, output: Path) -> None:
    with space.sql() as sql:
        query = f"""
            SELECT token, split_part(token, chr(9), 1) AS tag, token[strpos(token, chr(9)) + 1:] AS text,
                   count(*) AS count
            FROM (SELECT unnest({side}) AS token FROM read_parquet($1)) GROUP BY token ORDER BY count DESC, token"""
        pq.write_table(sql.sql(query, params=[list(map(str, shards))]).to_arrow_table(), output)


def _number_shard(output: Path, shard: Path, folder: Path) -> None:
    table, columns = pq.read_table(shard), {}
    for side in SIDES:
        types = pq.read_table(folder / f"{side}.parquet", columns=["token"])["token"].combine_chunks()
        lists = table[side].combine_chunks()
        numbers = pc.index_in(lists.flatten(), types).to_numpy()
        columns[side] = Ragged(numbers, starts_of(lists.value_lengths().to_numpy()))
    write_ragged(output, **columns)
