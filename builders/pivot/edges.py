"""What every source of evidence writes: weighted edges between a phrase and its translation."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.runtime.ragged import read_matching, write_table

# Channels: where an edge comes from.
CHANNELS = 8
(
    # Each aligner's phrase pairs, trimmed to their content words.
    STATISTICAL,
    NEURAL,
    # A dictionary's pair of two languages that are both stored.
    DICTIONARY,
    # The glosses of one dictionary sense, or the spellings of one headword, joined through a made-up pivot.
    SENSE,
    # A dictionary's pair whose other language is not stored.
    FOREIGN,
    # The words of one synset, joined through a made-up pivot.
    THESAURUS,
    # Phrase pairs as they were written, with their function words and endings.
    VERBATIM,
    # A short whole sentence and its translation.
    SENTENCE,
) = range(CHANNELS)

# Relations that a dictionary states within one language. They are no pivots. Each end is a phrase or a concept.
(
    # From a phrase to a concept that is one of its senses.
    MEANS,
    # From a concept to a more general one.
    BROADER,
    SIMILAR,
    PART_OF,
    OPPOSITE,
    # From a concept to its broad field, such as people or motion.
    IN_FIELD,
) = RELATION_KINDS = range(CHANNELS, CHANNELS + 6)
# What a concept's name begins with.
CONCEPT = "#:"
# The made-up language of the pivots that join a headword's spellings.
HEADWORD = "headword"
# What follows this in a pivot only tells it from another that is spelt alike, and is never shown.
HOMOGRAPH = "¦"

# Weights are whole multiples of 1 / UNIT, so that sums don't depend on their order.
UNIT = 1024

# Above its part of speech and register (ppdb.tags), a phrase's tag has bits that are never stored.
UNLISTED = 1 << 8  # It can be looked up, but isn't offered as a paraphrase: an outdated spelling, say.
PIVOT_ONLY = 1 << 9  # It gets no entry either: a definition rather than a phrase.
COMMON = 1 << 10
# What a dictionary says of one use of a phrase. These bits follow those of ppdb.tags.
_USAGE_NAMES = ("transitive", "intransitive", "informal", "formal", "technical", "concrete")
USAGES = {name: 1 << bit for bit, name in enumerate(_USAGE_NAMES, 16)}
TRANSITIVE, INTRANSITIVE, INFORMAL, FORMAL, TECHNICAL, CONCRETE = USAGES.values()
# The dictionary marks usages, so one that is missing doesn't hold.
DESCRIBED = 1 << 22
# A termbase bars it, so it is UNLISTED whatever other sources say.
DEPRECATED = 1 << 23

SCHEMA = pa.schema(
    {
        "src_lang": pa.string(),
        "src": pa.string(),
        "src_tag": pa.int32(),
        "trg_lang": pa.string(),
        "trg": pa.string(),
        "trg_tag": pa.int32(),
        "channel": pa.int8(),
        "weight": pa.int64(),
    }
)
# The fields of SCHEMA, with the weight as a plain number.
Edge = tuple[str, str, int, str, str, int, int, float]


def relation(lang: str, src: str, kind: int, trg: str, weight: float = 1.0) -> Edge:
    return lang, src, 0, "relation", trg, 0, kind, weight


def write_edges(path: Path, edges: Sequence[Edge]) -> None:
    columns: list[Any] = list(zip(*edges)) or [[] for _ in SCHEMA]
    columns[-1] = np.maximum(1, np.round(np.array(columns[-1], float) * UNIT)).astype(np.int64)
    write_table(path, pa.table(columns, schema=SCHEMA))


def translations(shard: Path, languages: tuple[str, str]) -> pa.Table:
    """The `src`, `trg` and `weight` of each edge between the two languages, whichever way its source has it."""
    tables = []
    for ours, theirs in (("src", "trg"), ("trg", "src")):
        is_wanted = (pc.field(f"{ours}_lang") == languages[0]) & (pc.field(f"{theirs}_lang") == languages[1])
        table = read_matching(shard, is_wanted, [ours, theirs, "weight"])
        tables.append(table.rename_columns(["src", "trg", "weight"]))
    return pa.concat_tables(tables)
