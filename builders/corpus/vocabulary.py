"""A corpus's token types, counted and numbered on disk. A type is a token's text with its tag.

A side's folder has the table `types` (token, tag, text, word, stem, usual), commonest first, and arrays. `words` maps
a type to its case-folded word and `stems` to its crude stem. Each has `_counts`, and on the source side `_twins`:
the target side's unit that is spelt the same, or -1.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ppdb.builders.runtime.arrays import Appender
from ppdb.builders.runtime.sql import create_views
from ppdb.builders.runtime.workspace import Workspace
from ppdb.lang.records import SENTENCE_START
from ppdb.lang.stems import crude_stem
from ppdb.text import fold

SIDES = ("src", "trg")


def save_vocabularies(space: Workspace, shards: Sequence[Path], folder: Path) -> None:
    """`shards` have a list of `tag<TAB>text` tokens for each side."""
    for side in SIDES:
        (folder / side).mkdir(exist_ok=True)
        _count(space, shards, side, folder / f"{side}.parquet")
    with space.sql() as sql, Appender(folder / SIDES[0]) as src, Appender(folder / SIDES[1]) as trg:
        for side, files in zip(SIDES, (src, trg)):
            create_views(sql, **{side: [folder / f"{side}.parquet"]})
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
    for side in SIDES:
        (folder / f"{side}.parquet").unlink()


def _count(space: Workspace, shards: Sequence[Path], side: str, output: Path) -> None:
    query = f"""
        SELECT token, split_part(token, chr(9), 1) AS tag, token[strpos(token, chr(9)) + 1:] AS text, count(*) AS count
        FROM (SELECT unnest({side}) AS token FROM shards) GROUP BY token ORDER BY count DESC, token"""
    with space.sql() as sql:
        create_views(sql, shards=shards)
        reader = sql.sql(query).to_arrow_reader(100_000)
        done = 0
        schema = pa.schema([*reader.schema, ("id", pa.int64()), ("word", pa.string()), ("stem", pa.string())])
        with pq.ParquetWriter(output, schema) as writer:
            for batch in reader:
                words = [fold(text) for text in batch["text"].to_pylist()]
                numbers = np.arange(done, done + len(batch))
                stems = list(map(crude_stem, words))
                writer.write_batch(pa.record_batch([*batch.columns, numbers, words, stems], schema=schema))
                done += len(batch)
