"""A corpus's token types, counted and numbered on disk. A type is a token's text with its tag.

A side's folder has the table `types` (token, tag, text, word, stem, usual), commonest first, and arrays. `words` maps
a type to its case-folded word and `stems` to its crude stem. Each has `_counts`, and on the source side `_twins`:
the target side's unit that is spelt the same, or -1. `hashes` has the tokens' hashes in order, and `hashed_types`
the type of each.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ppdb.builders.runtime import buckets
from ppdb.builders.runtime.arrays import Appender, Arrays
from ppdb.builders.runtime.groups import by_equality
from ppdb.builders.runtime.hashes import places_of, text_hashes
from ppdb.builders.runtime.ragged import python_texts, read_table, write_table
from ppdb.builders.runtime.sql import create_views
from ppdb.builders.runtime.workspace import Workspace
from ppdb.lang.records import SENTENCE_START
from ppdb.lang.stems import crude_stem
from ppdb.text import fold

SIDES = ("src", "trg")
# For each of its pairs, a shard has about this many types on a side.
_TYPES_OF_A_PAIR = 2


def save_vocabularies(space: Workspace, shards: Sequence[Path], folder: Path) -> None:
    """`shards` have a list of `tag<TAB>text` tokens for each side."""
    if shards and not space.has(folder / SIDES[0] / "types.arrow"):
        _save(space, _count(space, shards, folder / "counts"), folder)
    space.discard(folder / "counts")


def _count(space: Workspace, shards: Sequence[Path], folder: Path) -> dict[str, list[Path]]:
    """For each side, files with a row for each type."""
    by_hash = buckets.Ranges.of_hashes(_TYPES_OF_A_PAIR * sum(pq.read_metadata(shard).num_rows for shard in shards))
    counted = {}
    for side in SIDES:
        scratch, calls = folder / side, [(shard, side, by_hash) for shard in shards]
        dealt = buckets.regroup(space, space.fill("count", _count_shard, scratch / "dealt", calls, threads=True))
        counted[side] = space.fill(
            "count", _sum_bucket, scratch, [(dealt, bucket) for bucket in range(len(by_hash))], threads=True
        )
    return counted


def _save(space: Workspace, counted: dict[str, list[Path]], folder: Path) -> None:
    for side in SIDES:
        (folder / side).mkdir(exist_ok=True)
    with space.sql() as sql, Appender(folder / SIDES[0]) as src, Appender(folder / SIDES[1]) as trg:
        for side, files in zip(SIDES, (src, trg)):
            create_views(sql, counted=counted[side])
            numbered = "SELECT *, row_number() OVER (ORDER BY count DESC, token) - 1 AS id FROM counted"
            sql.execute(f"CREATE TABLE {side} AS {numbered}")
            files.add_columns(sql, f"{side} ORDER BY hash, id", hashes="hash", hashed_types="id::INT")
            # The spelling that a word usually has inside a sentence.
            usual = f"SELECT min(id) AS id FROM {side} WHERE tag != '{SENTENCE_START}' GROUP BY word"
            files.add_table(
                sql,
                "types",
                f"""SELECT token, tag, text, word, stem, usual FROM {side}
                    LEFT JOIN (SELECT word, text AS usual FROM {side} SEMI JOIN ({usual}) USING (id)) USING (word)
                    ORDER BY id""",
            )
        for unit in ("word", "stem"):
            for side, files in zip(SIDES, (src, trg)):
                sql.execute(f"""
                    CREATE OR REPLACE TABLE {side}_units AS
                    SELECT (row_number() OVER (ORDER BY min(id)) - 1)::INT AS number, {unit},
                           sum(count)::BIGINT AS total
                    FROM {side} GROUP BY {unit}""")
                files.add_columns(sql, f"{side} JOIN {side}_units USING ({unit}) ORDER BY id", **{f"{unit}s": "number"})
                files.add_columns(sql, f"{side}_units ORDER BY number", **{f"{unit}s_counts": "total"})
            twins = f"src_units a LEFT JOIN trg_units b USING ({unit}) ORDER BY a.number"
            src.add_columns(sql, twins, **{f"{unit}s_twins": "coalesce(b.number, -1)"})
    space.keep(*(folder / side for side in SIDES))


def _count_shard(output: Path, shard: Path, side: str, by_hash: buckets.Ranges) -> None:
    types, tokens = by_equality(pc.list_flatten(read_table(shard, [side])[side]))
    by_hash.deal(output, pa.table({"token": tokens, "count": types.sums()}), text_hashes(tokens))


def _sum_bucket(output: Path, dealt: buckets.Dealt, bucket: int) -> None:
    counts = buckets.gather(dealt, bucket)
    types, tokens = by_equality(counts["token"])
    parts = [token.partition("\t") for token in python_texts(tokens)]
    texts = [text for _, _, text in parts]
    words = list(map(fold, texts))
    spelt = {"tag": [tag for tag, _, _ in parts], "text": texts, "word": words, "stem": list(map(crude_stem, words))}
    columns = {name: pa.array(column, pa.string()) for name, column in spelt.items()}
    totals = types.sums(counts["count"].to_numpy()).astype(np.int64)
    write_table(output, pa.table({"token": tokens, **columns, "count": totals, "hash": text_hashes(tokens)}))


def types_of(vocabulary: Arrays, tokens: pa.Array) -> np.ndarray:
    """The type of each token, which the vocabulary must have."""
    groups, distinct = by_equality(tokens)
    hashes, table = text_hashes(distinct), vocabulary["hashes"]
    places = places_of(hashes, table)
    types = vocabulary["hashed_types"][places]
    # Two types seldom have one hash, and are then told apart by a search of all the texts.
    is_shared = (table[places - 1] == hashes) | (table[(places + 1) % len(table)] == hashes)
    if is_shared.any():
        types[is_shared] = vocabulary.rows_of("types", "token", distinct.filter(is_shared))
    return types[groups.of_rows]
