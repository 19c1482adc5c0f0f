"""The merge stage: one list for each key from several rankings, in which each pair keeps its best score.

The scores are all calibrated probabilities from one ranker, so they can be compared. Pooling the counts would instead
weight each source by its size, and a small corpus would be outvoted.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, pairwise
from pathlib import Path

import msgpack
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ppdb.builders.rank.selection import OPPOSITES, with_room_for_each
from ppdb.builders.runtime.groups import by_equality
from ppdb.builders.runtime.ragged import python_texts, read_matching, read_table, write_table
from ppdb.builders.runtime.workspace import Stage, Workspace
from ppdb.lang import language
from ppdb.store.writer import Listed, Record, pack
from ppdb.tags import ENTAILMENT

_SCHEMA = pa.schema(zip(Record._fields, (pa.binary(), pa.binary(), pa.binary(), pa.int64(), pa.binary())))


def merge_rankings(space: Workspace, lang: str, rankings: Sequence[Stage], keep: int) -> Stage:
    """Write packed entries in key order, as `rank` does. The rankings that rest on the most evidence come first."""

    def work(folder: Path) -> dict[str, int]:
        extents = [_extents(stage) for stage in rankings]
        firsts = [first for _, first, _ in max(extents, key=len)]
        calls = []
        # No UTF-8 has the byte FF.
        for low, high in pairwise([b"", *firsts[1:], b"\xff"] if firsts else []):
            shards = [shard for shard, first, last in chain(*extents) if first < high and last >= low]
            calls.append((shards, low, high, lang, keep))
        merged = space.fill("merge", _merge_range, folder, calls, megabytes=500)
        return {"entries": sum(pq.read_metadata(shard).num_rows for shard in merged)}

    return space.stage(f"merge {lang}", ([stage.id for stage in rankings], keep), work)


def _extents(ranking: Stage) -> list[tuple[Path, bytes, bytes]]:
    """Each shard that has an entry, with its first key and its last."""
    columns = ((shard, read_table(shard, ["key"])["key"]) for shard in ranking.shards())
    return [(shard, keys[0].as_py(), keys[-1].as_py()) for shard, keys in columns if len(keys)]


def _merge_range(output: Path, shards: list[Path], low: bytes, high: bytes, lang: str, keep: int) -> None:
    is_inside = (pc.field("key") >= low) & (pc.field("key") < high)
    table = pa.concat_tables(read_matching(shard, is_inside, _SCHEMA.names).cast(_SCHEMA) for shard in shards)
    keys, _ = by_equality(table["key"].cast(pa.string()))
    is_shared = (keys.sums() > 1)[keys.of_rows]
    of_keys: dict[bytes, list[Record]] = {}
    for record in map(Record, *map(python_texts, table.filter(is_shared).columns)):
        of_keys.setdefault(record.key, []).append(record)
    key_of = cache(language(lang).key)
    merged = [merge_records(records, key_of, keep)._asdict() for records in of_keys.values()]
    whole = pa.concat_tables([table.filter(~is_shared), pa.Table.from_pylist(merged, _SCHEMA)])
    write_table(output, whole.sort_by("key"))


def merge_records(records: Sequence[Record], key_of: Callable[[str], str], keep: int) -> Record:
    """The first record that has a pair says whether it is a paraphrase or an opposite, and gives its evidence."""
    paraphrases: dict[str, Listed] = {}
    opposites: dict[str, tuple[str, int, int]] = {}
    weights = []
    for record in records:
        *entry, weight = msgpack.unpackb(record.entry)
        weights.append(weight)
        listed = map(Listed, *entry, *msgpack.unpackb(record.details))
        _add(paraphrases, [(key, item) for item in listed if (key := key_of(item.text)) not in opposites])
        for text, tag, frequency in zip(*msgpack.unpackb(record.opposites)) if record.opposites else ():
            if key_of(text) not in paraphrases:
                opposites.setdefault(key_of(text), (text, tag, frequency))

    ordered = sorted(paraphrases.values(), key=lambda item: -item.score)
    if len(ordered) > keep:
        tags, senses = np.array([(item.tag, item.sense) for item in ordered]).T
        ordered = [ordered[row] for row in with_room_for_each(np.zeros_like(tags), tags, senses, keep)]
    opposed = list(zip(*list(opposites.values())[:OPPOSITES]))
    merged = pack(records[0].key.decode(), max(weights), ordered)
    return merged._replace(opposites=msgpack.packb(opposed) if opposed else None)


def _add(paraphrases: dict[str, Listed], offered: list[tuple[str, Listed]]) -> None:
    """Each list numbers its own senses, so a sense joins that of its best paraphrase that is already there."""
    senses = {item.sense: paraphrases[key].sense for key, item in reversed(offered) if key in paraphrases}
    used = max((item.sense for item in paraphrases.values()), default=0)
    for key, item in offered:
        known = paraphrases.get(key)
        if known is None:
            sense = senses.get(item.sense, used + item.sense)
            paraphrases[key] = item if sense == item.sense else item._replace(sense=sense)
        elif item.score > known.score:
            # The label goes with the score, since both are from one set of class probabilities.
            paraphrases[key] = known._replace(score=item.score, tag=known.tag & ~ENTAILMENT | item.tag & ENTAILMENT)
