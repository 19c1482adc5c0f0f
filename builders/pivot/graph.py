"""One language's phrases, their pivots, and the weights between them as a sparse matrix.

The arrays are files that every worker maps, so a task reads only the rows that it needs.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ppdb.builders.pivot import edges
from ppdb.builders.runtime.arrays import Arrays
from ppdb.builders.runtime.ragged import Ragged

# After the channels comes one more column of weights: those of trimmed phrases and dictionaries together. A pivot is
# either pooled or verbatim, so that a word's list is what it would be without phrases.
POOLED = edges.CHANNELS
COLUMNS = edges.CHANNELS + 1
# The file of the edges that are relations.
RELATIONS = "relations.parquet"


class Weights(NamedTuple):
    """Most edges are alike, so an edge's weights are the row `kinds[edge]` of `table`."""

    kinds: np.ndarray
    table: np.ndarray


class Graph(Arrays):
    """The phrases that share a pivot, numbered in key order. `totals` count filtered-out partners too."""

    @cached_property
    def rows(self) -> Ragged:
        """Each phrase's pivots, in order. `weights` and `edge_tags` run parallel to the values."""
        return Ragged(self["edge_pivots"], self["row_starts"])

    @cached_property
    def weights(self) -> Weights:
        return Weights(self["edge_kinds"], self["kind_weights"])

    @cached_property
    def proposals(self) -> Ragged:
        """Each pivot's strongest phrases. `proposal_weights` runs parallel to the values."""
        return Ragged(self["proposal_phrases"], self["proposal_starts"])

    @cached_property
    def channels(self) -> dict[str, int]:
        """By the names of their features. Of the two aligners, the fitted models read the better one that ran."""
        return {
            "aligned": edges.NEURAL if self["has_neural"].any() else edges.STATISTICAL,
            "dictionary": edges.DICTIONARY,
            "sense": edges.SENSE,
            "foreign": edges.FOREIGN,
            "thesaurus": edges.THESAURUS,
            "verbatim": edges.VERBATIM,
            "sentence": edges.SENTENCE,
        }

    @cached_property
    def has_corpus(self) -> bool:
        """False if only dictionaries have the language."""
        return bool(self["has_corpus"].any())

    def spellings(self, phrases: np.ndarray | range) -> list[str]:
        """How each phrase is usually written. That is stored only where it may differ from the key."""
        stored, keys = (self.strings("phrases", column, phrases) for column in ("spelling", "key"))
        return [spelling or key for spelling, key in zip(stored, keys)]

    def in_dictionary(self, phrases: np.ndarray) -> np.ndarray:
        totals = self["totals"].take(phrases, 0)
        return totals[:, edges.DICTIONARY] + totals[:, edges.FOREIGN] + totals[:, edges.THESAURUS] > 0

    def __len__(self) -> int:
        return len(self["row_starts"]) - 1
