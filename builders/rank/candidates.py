"""The pairs that are scored: what pivots and dictionaries propose, less what a rule rejects."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ppdb.builders.pivot import pivoting
from ppdb.builders.pivot.pivoting import Evidence
from ppdb.builders.rank import rules
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.builders.runtime.arrays import Arrays

# How many candidates the pivots propose for a phrase. Their probabilities are divided by frequency^DAMPING.
PROPOSED, DAMPING = 60, 0.2
# The features of this many pairs stay in the processor's cache.
_SLICE_PAIRS = 8192


class Pairs(NamedTuple):
    """Candidates, grouped by the phrase that they are for, with what their shared pivots say."""

    phrases: np.ndarray
    others: np.ndarray
    found: Evidence

    def take(self, rows: np.ndarray) -> "Pairs":
        return Pairs(self.phrases[rows], self.others[rows], self.found.take(rows))

    @classmethod
    def joined(cls, parts: Sequence["Pairs"]) -> "Pairs":
        phrases, others, found = zip(*parts)
        return cls(np.concatenate(phrases), np.concatenate(others), Evidence(*map(np.concatenate, zip(*found))))


def candidates(lexicon: Lexicon, phrases: np.ndarray) -> Pairs:
    assert lexicon.proposals
    owners, others = allowed(lexicon, phrases) if lexicon.analysed else _proposed(lexicon.proposals, phrases, phrases)
    return Pairs(owners, others, pivoting.evidence(lexicon.graph, owners, others))


def in_slices(lexicon: Lexicon, phrases: np.ndarray) -> Iterator[Pairs]:
    """The `allowed` pairs, about `_SLICE_PAIRS` at a time, and all of a phrase's at once. There is always a slice."""
    owners, others = allowed(lexicon, phrases)
    cuts = np.unique(np.searchsorted(owners, owners[_SLICE_PAIRS::_SLICE_PAIRS]))
    for some, their_others in zip(np.split(owners, cuts), np.split(others, cuts)):
        yield Pairs(some, their_others, pivoting.evidence(lexicon.graph, some, their_others))


def allowed(lexicon: Lexicon, phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The proposed pairs that have no fragment and break no rule."""
    owners, others = proposed(lexicon, phrases[lexicon.is_unit(phrases)])
    are_units = lexicon.is_unit(others)
    owners, others = owners[are_units], others[are_units]
    is_allowed = ~breaks_a_rule(lexicon, owners, others)
    return owners[is_allowed], others[is_allowed]


def breaks_a_rule(lexicon: Lexicon, owners: np.ndarray, others: np.ndarray) -> np.ndarray:
    are_terms = lexicon.graph.in_dictionary(owners)
    are_terms[are_terms] = lexicon.graph.in_dictionary(others[are_terms])
    return rules.rejected(lexicon.traits, owners, others, are_terms)


def proposed(lexicon: Lexicon, phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every phrase has the candidates of its pooled pivots and its relations. A span has its verbatim pivots' too."""
    assert lexicon.proposals and lexicon.written and lexicon.relations
    found = [_proposed(source, phrases, phrases) for source in (lexicon.proposals, lexicon.written)]
    found.append(_proposed(lexicon.relations, phrases, lexicon.relations["rows"][phrases]))
    codes = np.sort(np.concatenate([owners.astype(np.int64) << 32 | others for owners, others in found]))
    codes = codes[np.diff(codes, prepend=-1) > 0]
    return (codes >> 32).astype(np.int32), codes.astype(np.int32)


def _proposed(proposals: Arrays, phrases: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each phrase's list is in its one of the `rows`."""
    starts = proposals["starts"][rows]
    lengths = proposals["starts"][rows + 1] - starts
    places = np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    return np.repeat(phrases, lengths), proposals["phrases"][places]
