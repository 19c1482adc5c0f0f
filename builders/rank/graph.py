"""The graph stage: one language's phrases, their pivots, and the weights between them as a sparse matrix.

The arrays are files that every worker maps, so a task reads only the rows that it needs.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from ppdb import tags
from ppdb.builders import edges
from ppdb.builders.arrays import Arrays, save_columns, save_table
from ppdb.builders.morphology.japanese import CONJUGATION
from ppdb.builders.ragged import Ragged, starts_of
from ppdb.builders.workspace import Stage, Workspace
from ppdb.store import MAX_KEY_BYTES
from ppdb.text import key

# One more column of weights after the channels: all of them together.
POOLED = edges.CHANNELS
# A pivot proposes only this many of its phrases, the strongest, so that "the" or "の" can't blow up a shard.
PROPOSALS = 100

# The power keeps a frequent word's corpus counts from drowning its dictionary senses.
_POOL = "pow((w0 + w1) / $aligners, 0.7) + w2 + 0.5 * w3 + 0.3 * w4"
_WEIGHTS = [f"w{channel}" for channel in range(POOLED + 1)]
_POS = [tags.NOUN, tags.VERB, tags.ADJECTIVE, tags.ADVERB]


class Graph(Arrays):
    """Phrases are numbered in key order. `totals` count the weights of filtered-out partners too."""

    @cached_property
    def rows(self) -> Ragged:
        """Each phrase's pivots, in order. `weights` and `edge_tags` run parallel to the values."""
        return Ragged(self["edge_pivots"], self["row_starts"])

    @cached_property
    def proposals(self) -> Ragged:
        """Each pivot's strongest phrases. `proposal_weights` runs parallel to the values."""
        return Ragged(self["proposal_phrases"], self["proposal_starts"])

    @cached_property
    def has_neural(self) -> bool:
        return bool(self["totals"][:, edges.NEURAL].any())

    def __len__(self) -> int:
        return len(self["row_starts"]) - 1


def build_graph(space: Workspace, lang: str, sources: Sequence[Stage], aligners: int, pooled: bool) -> Stage:
    """Gather the edges that touch `lang`. Unless `pooled`, the statistical weights alone choose candidates."""

    def work(folder: Path) -> dict[str, int]:
        with space.sql() as sql:
            shards = [str(shard) for source in sources for shard in source.shards()]
            sql.read_parquet(shards).create_view("edges")
            _mentions(sql, lang)
            _cells(sql, _POOL.replace("$aligners", str(aligners)) if pooled else "w0")
            _phrases(sql, lang)
            return _save(sql, folder, lang)

    return space.stage(f"graph {lang}", ([source.id for source in sources], aligners, pooled), work)


def _mentions(sql: duckdb.DuckDBPyConnection, lang: str) -> None:
    one_way = f"""
        SELECT {{0}} AS text, {{0}}_tag AS tag, {{1}}_lang AS other_lang, {{1}} AS other, channel, weight FROM edges
        WHERE {{0}}_lang = '{lang}' AND {{0}}_tag & {edges.PIVOT_ONLY} = 0"""
    sql.execute(f"CREATE VIEW texts AS {one_way.format('src', 'trg')} UNION ALL {one_way.format('trg', 'src')}")
    distinct = sql.cursor().sql("SELECT DISTINCT text FROM texts").to_arrow_reader(100_000)

    def keyed() -> Iterator[pa.RecordBatch]:
        for batch in distinct:
            keys = (key(text, lang) for text in batch[0].to_pylist())
            column = [found if len(found.encode()) <= MAX_KEY_BYTES else "" for found in keys]
            yield pa.record_batch([batch[0], pa.array(column, pa.string())], ["text", "key"])

    sql.execute("CREATE TABLE keys (text VARCHAR, key VARCHAR)")
    for batch in keyed():
        sql.from_arrow(pa.table(batch)).insert_into("keys")
    sql.execute(f"CREATE VIEW mentions AS FROM texts JOIN keys USING (text) WHERE channel != {edges.ANTONYM}")


def _cells(sql: duckdb.DuckDBPyConnection, pool: str) -> None:
    sums = ", ".join(
        f"coalesce(sum(weight) FILTER (channel = {n}), 0) / {edges.UNIT} AS w{n}" for n in range(edges.CHANNELS)
    )
    # Rounding the pooled weight to a whole number of units keeps every later sum exact, in any order.
    sql.execute(f"""
        CREATE TABLE cells AS
        SELECT *, round(({pool}) * {edges.UNIT}) / {edges.UNIT} AS w{POOLED} FROM (
            SELECT key, other_lang, lower(other) AS other_key, min(other) AS other, {sums},
                   bit_or(tag) & {tags.ANY_POS} AS tag
            FROM mentions GROUP BY key, other_lang, other_key)""")
    totals = ", ".join(f"sum({name})::FLOAT AS {name}" for name in _WEIGHTS)
    sql.execute(f"""
        CREATE TABLE pivots AS
        SELECT (row_number() OVER (ORDER BY other_lang, other_key) - 1)::INT AS id, other_lang, other_key,
               if(sum(w0 + w1 + w2) > 0, arg_max(other, (w{POOLED}, other)), '') AS text, {totals}
        FROM cells WHERE other_key != '' GROUP BY other_lang, other_key HAVING count(*) FILTER (key != '') > 1""")
    sql.execute(f"CREATE TABLE totals AS SELECT key, {totals}, count(*) AS degree FROM cells GROUP BY key")


def _phrases(sql: duckdb.DuckDBPyConnection, lang: str) -> None:
    """Each phrase's usual spelling and its tag. A dictionary's word on either outweighs the corpus's."""

    def share(bits: int, among: str) -> str:
        return f"coalesce(sum(weight) FILTER (tag & {bits} > 0 AND {among}) / sum(weight) FILTER ({among}), 0)"

    listed, glossed = f"tag & {edges.UNLISTED} = 0", f"channel = {edges.DICTIONARY}"
    # JMdict marks the Japanese word, so a gloss needs more of its senses marked before it is.
    marked = " + ".join(
        f"{bit} * ({share(bit, glossed)} >= {0.5 if lang == 'ja' else 0.75})::INT" for bit in tags.REGISTERS.values()
    )
    pos = ", ".join(f"{share(bit, f'tag & {tags.ANY_POS} > 0')}::FLOAT AS pos{bit}" for bit in _POS)
    sql.execute(f"""
        CREATE TABLE phrases AS
        WITH spellings AS (SELECT key, text, sum(weight) AS weight FROM mentions GROUP BY ALL),
        usual AS (SELECT key, arg_max(text, (weight, text)) AS text FROM spellings GROUP BY key),
        described AS (
            SELECT key, {pos},
                   ({marked} + {edges.UNLISTED} * (NOT bool_or({listed}))::INT + (bit_or(tag) & {edges.COMMON})
                    + coalesce(arg_max(tag & {CONJUGATION}, ({glossed}, weight, tag))
                               FILTER (tag & {tags.ANY_POS} > 0), 0)
                   )::INT AS tag,
                   coalesce(arg_max(hash(other), (weight, other))
                            FILTER (other_lang = '{edges.HEADWORD}'), 0) AS headword
            FROM mentions WHERE key != '' GROUP BY key)
        SELECT (row_number() OVER (ORDER BY key) - 1)::INT AS id, *
        FROM described JOIN usual USING (key) JOIN totals USING (key)""")
    sql.execute("""
        CREATE TABLE matrix AS
        SELECT phrases.id AS phrase, pivots.id AS other, cells.* EXCLUDE (key, other_lang, other_key, other),
               phrases.tag AS phrase_tag
        FROM cells JOIN phrases USING (key) JOIN pivots USING (other_lang, other_key)""")


def _save(sql: duckdb.DuckDBPyConnection, folder: Path, lang: str) -> dict[str, int]:
    def save(query: str, **arrays: Any) -> None:
        save_columns(sql, query, folder, arrays)

    weights = [f"{name}::FLOAT" for name in _WEIGHTS]
    save_table(sql, "SELECT key, text FROM phrases ORDER BY id", folder / "phrases.arrow")
    save_table(sql, "SELECT text FROM pivots ORDER BY id", folder / "pivots.arrow")
    save(
        "phrases ORDER BY id",
        totals=weights,
        tags="tag",
        degrees="degree::INT",
        headwords="headword::UBIGINT",
        pos=[f"pos{bit}" for bit in _POS],
    )
    save("pivots ORDER BY id", pivot_totals=weights, pivot_named="(text != '')::TINYINT")
    save(
        "matrix ORDER BY phrase, other",
        edge_phrases="phrase",
        edge_pivots="other",
        weights=weights,
        edge_tags="tag::TINYINT",
    )
    save(
        f"""matrix WHERE w{POOLED} > 0 AND phrase_tag & {edges.UNLISTED} = 0
            QUALIFY row_number() OVER (PARTITION BY other ORDER BY w{POOLED} DESC, phrase) <= {PROPOSALS}
            ORDER BY other, phrase""",
        proposal_pivots="other",
        proposal_phrases="phrase",
        proposal_weights=f"w{POOLED}::FLOAT",
    )
    save(
        f"""(SELECT DISTINCT a.id::BIGINT << 32 | b.id AS code
             FROM texts JOIN phrases a ON texts.text = a.text JOIN phrases b ON texts.other = b.text
             WHERE channel = {edges.ANTONYM}) ORDER BY code""",
        antonyms="code",
    )
    graph = Graph(folder)
    for name, owners, size in (("row", "edge_phrases", "tags"), ("proposal", "proposal_pivots", "pivot_named")):
        np.save(folder / f"{name}_starts.npy", starts_of(np.bincount(graph[owners], minlength=len(graph[size]))))
    return {"phrases": len(graph["tags"])}
