"""The last stage: what the others have packed and put in key order, appended to the database file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ppdb.builders.runtime.ledger import lost
from ppdb.builders.runtime.ragged import python_texts, read_table
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.store.writer import Contents, Record, write_store


def publish(
    space: Workspace, path: Path, meta: dict[str, Any], ranked: dict[str, Stage], examples: Stage | None
) -> dict[str, Any]:
    languages = {}
    for lang, stage in ranked.items():
        shown = [_rows(examples.shards(f"{lang}/{kind}")) for kind in ("examples", "sentences")] if examples else []
        languages[lang] = Contents(ranked_records(stage), *shown)
    with space.timed("store"):
        return write_store(path, meta, languages)


def ranked_records(stage: Stage) -> Iterator[Record]:
    return map(Record._make, _rows(stage.shards()))


def _rows(shards: Sequence[Path]) -> Iterator[Any]:
    for shard in shards:
        try:
            table = read_table(shard)
        except FileNotFoundError as error:
            # The writer would take it for a fault of the database's own path.
            raise lost(error) from None
        yield from zip(*map(python_texts, table.columns))
