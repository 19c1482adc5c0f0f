"""The sources' edges as seen from one language, and their sums between each phrase and pivot."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.pivot import edges
from ppdb.builders.pivot.graph import COLUMNS, POOLED
from ppdb.builders.pivot.keys import keys_of
from ppdb.builders.runtime import buckets
from ppdb.builders.runtime.groups import Groups
from ppdb.builders.runtime.ragged import read_table
from ppdb.store.reader import MAX_KEY_BYTES


class Pooling(NamedTuple):
    """Unless `is_pooled`, the statistical weights alone choose candidates."""

    aligners: int
    is_pooled: bool

    def of(self, weights: np.ndarray) -> np.ndarray:
        """The power keeps a frequent word's corpus counts from drowning its dictionary senses."""
        if not self.is_pooled:
            return weights[:, edges.STATISTICAL]
        counts = (weights[:, edges.STATISTICAL] + weights[:, edges.NEURAL]) / self.aligners
        senses = weights[:, edges.SENSE] + weights[:, edges.THESAURUS]
        listed = weights[:, edges.DICTIONARY] + 0.5 * senses + 0.3 * weights[:, edges.FOREIGN]
        return counts**0.7 + listed + weights[:, edges.SENTENCE]


def cell_weights(cells: Groups, mentions: pa.Table, pooling: Pooling) -> np.ndarray:
    """[cell, column]. A cell is the mentions of one phrase with one pivot."""
    places = cells.of_rows * COLUMNS + mentions["channel"].to_numpy()
    sums = np.bincount(places, mentions["weight"].to_numpy(), cells.size * COLUMNS)
    weights = sums.reshape(-1, COLUMNS) / edges.UNIT
    # Rounding the pooled weight to a whole number of units keeps every later sum exact, in any order.
    weights[:, POOLED] = np.floor(pooling.of(weights) * edges.UNIT + 0.5) / edges.UNIT
    return weights


def sample_mentions(shard: Path, lang: str) -> tuple[np.ndarray, np.ndarray]:
    """The prefixes of some of the shard's pivots, and of their phrases' keys."""
    mentions = mentions_in(buckets.sample(read_table(shard)), lang).filter(pc.field("channel") < edges.CHANNELS)
    return _pivot_prefixes(mentions), buckets.prefixes(mentions["key"])


def deal_mentions(output: Path, shard: Path, lang: str, by_pivot: buckets.Ranges) -> None:
    """The relations go into one more bucket, after the pivots'. A text that is just its key is left empty."""
    mentions = mentions_in(read_table(shard), lang)
    places = by_pivot.buckets(_pivot_prefixes(mentions))
    places[mentions["channel"].to_numpy() >= edges.CHANNELS] = len(by_pivot)
    texts = pc.if_else(pc.equal(mentions["text"], mentions["key"]), "", mentions["text"])
    mentions = mentions.drop_columns("text").append_column("text", texts)
    buckets.deal(output, mentions, places, len(by_pivot) + 1)


def _pivot_prefixes(mentions: pa.Table) -> np.ndarray:
    """The empty pivot can have half of all the rows, and needn't stay in one bucket."""
    is_empty = pc.equal(mentions["other"], "")
    return buckets.prefixes(pc.if_else(is_empty, mentions["key"], pc.utf8_lower(mentions["other"])))


def mentions_in(table: pa.Table, lang: str) -> pa.Table:
    """A text that is too long to store gets an empty key."""
    parts = []
    for own, other in (("src", "trg"), ("trg", "src")):
        names = {own: "text", f"{own}_tag": "tag", f"{other}_lang": "other_lang", other: "other"}
        is_entry = pc.equal(pc.bit_wise_and(table[f"{own}_tag"], edges.PIVOT_ONLY), 0)
        wanted = pc.and_(pc.equal(table[f"{own}_lang"], lang), is_entry)
        parts.append(table.select([*names, "channel", "weight"]).filter(wanted).rename_columns(names))
    mentions = pa.concat_tables(parts)
    keys = keys_of(mentions["text"].combine_chunks(), lang)
    return mentions.append_column("key", pc.if_else(pc.less_equal(pc.binary_length(keys), MAX_KEY_BYTES), keys, ""))
