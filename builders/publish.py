"""The last stage: ranked entries, in key order, into the database file."""

from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from ppdb.builders.morphology import language
from ppdb.builders.rank.forms import merge
from ppdb.builders.workspace import Stage, Workspace
from ppdb.store import MAX_KEY_BYTES
from ppdb.store_writer import Record, pack, unpack, write_store

_BATCH = 20_000


def publish(space: Workspace, path: Path, meta: dict[str, Any], ranked: dict[str, Stage], keep: int) -> dict[str, Any]:
    with space.timed("store"):
        return write_store(path, meta, {lang: _batches(space, lang, stage, keep) for lang, stage in ranked.items()})


def _batches(space: Workspace, lang: str, stage: Stage, keep: int) -> Iterator[list[Record]]:
    groups = groupby(space.bar(_rows(space, stage), f"store {lang}", unit=" entries"), itemgetter(0))
    records = (_combine(lang, list(rows), keep) for _, rows in groups)
    return iter(lambda: list(islice(records, _BATCH)), [])


def _rows(space: Workspace, stage: Stage) -> Iterator[tuple[Any, ...]]:
    if not stage.shards():
        return
    with space.sql() as sql:
        query = f"FROM read_parquet($1) WHERE octet_length(key) <= {MAX_KEY_BYTES} ORDER BY key, origin"
        sql.execute(query, [list(map(str, stage.shards()))])
        while batch := sql.fetchmany(_BATCH):
            yield from batch


def _combine(lang: str, rows: list[tuple[Any, ...]], keep: int) -> Record:
    records = [Record(*row[:-1]) for row in rows]
    if len(records) == 1:
        return records[0]
    key, (weights, lists) = records[0].key.decode(), zip(*map(unpack, records))
    return pack(
        key, sum(weights), merge(language(lang), key, [(row[-1], items) for row, items in zip(rows, lists)])[:keep]
    )
