"""What every source of evidence writes: weighted edges between a phrase and its translation."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ppdb.builders.runtime.ragged import write_table

# Channels: where an edge comes from.
CHANNELS = 7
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
) = range(CHANNELS)
# Two phrases of one language that a dictionary calls opposites.
ANTONYM = CHANNELS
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


def write_edges(path: Path, edges: Sequence[Edge]) -> None:
    columns: list[Any] = list(zip(*edges)) or [[] for _ in SCHEMA]
    columns[-1] = np.maximum(1, np.round(np.array(columns[-1], float) * UNIT)).astype(np.int64)
    write_table(path, pa.table(columns, schema=SCHEMA))
