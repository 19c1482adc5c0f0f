"""From the rows of `entries`, gathered by key, to the packed records that are stored."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.rank.entries import with_columns
from ppdb.builders.rank.forms import Offered, merge
from ppdb.builders.runtime import buckets, packing
from ppdb.builders.runtime.groups import Groups, by_text
from ppdb.builders.runtime.ragged import python_texts, starts_of, write_table
from ppdb.lang import Language, language
from ppdb.tags import ENTAILMENT, EXCLUSION, LEMMA

_PROBABILITIES = ("statistical", "neural", "dictionary")


def pack_bucket(output: Path, dealt: buckets.Dealt, bucket: int, lang: str, keep: int) -> None:
    """Write the fields of a `Record` for each key of the bucket, in order."""
    rows = buckets.gather(dealt, bucket)
    is_opposite = rows["tag"].to_numpy() & ENTAILMENT == EXCLUSION
    table = rows.filter(~is_opposite)
    opens = table["opens"].to_numpy()
    entries, keys = by_text(table["key"].filter(opens))
    of_rows = entries.of_rows[np.cumsum(opens) - 1]
    weights = entries.sums(table["weight"].to_numpy()[opens]).astype(np.int64)

    # The files come in the order of their phrases, so a key's own list is followed by its base forms' in order.
    order = np.argsort(2 * of_rows + table["is_derived"].to_numpy(), kind="stable")
    is_contested = (entries.sums() > 1)[of_rows[order]]
    alone, contested = order[~is_contested], order[is_contested]
    merged = _merged(language(lang), table.take(contested), keep)
    senses = table["sense"].to_numpy().copy()
    senses[contested] = merged.senses

    order = np.concatenate([alone, contested[merged.rows]])
    order = order[np.argsort(of_rows[order], kind="stable")]
    sizes = np.bincount(of_rows[order], minlength=len(keys))
    listed = with_columns(table.drop_columns("key"), sense=senses).take(order)
    fields = {"key": keys.cast(pa.binary()), **_packed(listed, sizes, weights), "size": sizes}
    write_table(output, pa.table(fields | {"opposites": _packed_opposites(rows.filter(is_opposite), keys)}))


def _packed_opposites(table: pa.Table, keys: pa.Array) -> pa.Array:
    """For each key, its opposites with the surest first, or null. One that is left as a lemma is left out."""
    table = table.filter(table["tag"].to_numpy() & LEMMA == 0)
    table = table.sort_by([("key", "ascending"), ("score", "descending"), ("text", "ascending")])
    owners, opposed = by_text(table["key"])
    firsts = np.sort(np.unique(owners.within(by_text(table["text"])[0]).of_rows, return_index=True)[1])
    table, starts = table.take(firsts), starts_of(owners.take(firsts).sums())
    columns = (packing.lists(packing.values(table[name]), starts) for name in ("text", "tag", "frequency"))
    return packing.tuples(*columns).take(pc.index_in(keys, opposed))


class _Merged(NamedTuple):
    # The rows that are kept, in order.
    rows: np.ndarray
    # For every row.
    senses: np.ndarray


def _merged(known: Language, table: pa.Table, keep: int) -> _Merged:
    """Of the rows of the keys that have several lists."""
    opens, senses = table["opens"].to_numpy(), table["sense"].to_numpy()
    lists, ends = np.cumsum(opens) - 1, [*np.flatnonzero(opens)[1:].tolist(), len(table)]
    of_lists, keys = by_text(table["key"].filter(opens))
    first_lists = starts_of(of_lists.sums())
    bounds = [0, *ends]

    marks = (table[name].to_numpy() for name in ("score", "tag", "is_derived"))
    offered = list(map(Offered, range(len(table)), python_texts(table["text"]), *(one.tolist() for one in marks)))
    kept: list[Offered] = []
    for key, (first, last) in zip(python_texts(keys), pairwise(first_lists.tolist())):
        found = merge(known, key, offered[bounds[first] : bounds[last]]) or offered[bounds[first] : bounds[first + 1]]
        kept += found[:keep]

    # Each list numbers its senses from 1, and "leaves" has no sense that is both of "leaf" and of "leave".
    used = starts_of(senses[Groups(lists, len(of_lists.of_rows)).best_row(senses)])
    apart = senses + (used[:-1] - used[first_lists[of_lists.of_rows]])[lists]
    return _Merged(np.array([item.row for item in kept], int), apart)


def _packed(listed: pa.Table, sizes: np.ndarray, weights: np.ndarray) -> dict[str, pa.Array]:
    """What `ppdb.store.writer.pack` gives for each list."""
    starts = starts_of(sizes)
    entry = packing.values(listed["text"]), packing.floats(listed["score"].to_numpy()), packing.values(listed["tag"])
    details = (
        *(packing.floats(listed[name].to_numpy()) for name in _PROBABILITIES),
        listed["pivots"],
        listed["counts"],
        packing.values(listed["sense"]),
        packing.values(listed["frequency"]),
    )
    return {
        "entry": packing.tuples(*(packing.lists(column, starts) for column in entry), packing.values(weights)),
        "details": packing.tuples(*(packing.lists(column, starts) for column in details)),
    }
