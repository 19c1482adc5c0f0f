"""The multi-word units that word2phrase finds (Mikolov et al. 2013)."""

from collections.abc import Sequence

import numba
import numpy as np

from ppdb.builders.ragged import Ragged

THRESHOLDS = (200, 100, 50, 25)
MIN_COUNT = 5
_BASE = np.uint64(0x9E3779B97F4A7C15)


def find_units(shards: Sequence[Ragged], thresholds: Sequence[float] = THRESHOLDS) -> np.ndarray:
    """The sorted `span_hashes` of every unit joined in any round.

    A round joins units a and b, greedily from the left, when (c(ab) - 5) N / (c(a) c(b)) passes its threshold.
    """
    # Whether a unit begins at each token.
    begins = [np.ones(len(shard.values), bool) for shard in shards]
    found = [np.zeros(0, np.uint64)]
    for threshold in thresholds:
        unit_counts, pair_counts = _Counts(), _Counts()
        for shard, marks in zip(shards, begins):
            _, units, pairs, joinable = _neighbours(shard, marks)
            unit_counts.add(units)
            pair_counts.add(pairs[joinable])
        for shard, marks in zip(shards, begins):
            starts, units, pairs, joinable = _neighbours(shard, marks)
            counts = unit_counts.of(units)
            scores = (pair_counts.of(pairs) - MIN_COUNT) * unit_counts.total / (counts[:-1] * counts[1:])
            joined = _greedy(joinable & (scores > threshold))
            found.append(np.unique(span_hashes(shard.values, starts[joined], starts[joined + 2])))
            marks[starts[joined + 1]] = False
    return np.unique(np.concatenate(found))


def _neighbours(shard: Ragged, begins: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The units' bounds and hashes; for each neighbouring two, a hash and whether they share a sentence."""
    starts = np.append(np.flatnonzero(begins), len(begins))
    units = span_hashes(shard.values, starts[:-1], starts[1:])
    pairs = (units[:-1] ^ units[:-1] >> np.uint64(29)) * _BASE + units[1:]
    return starts, units, pairs, ~np.isin(starts[1:-1], shard.starts)


class _Counts:
    """Counts of hashes, gathered a shard at a time."""

    def __init__(self) -> None:
        self.keys: np.ndarray = np.zeros(1, np.uint64)
        self.counts: np.ndarray = np.zeros(1)
        self.total = 0
        self.pending: list[np.ndarray] = []

    def add(self, keys: np.ndarray) -> None:
        self.pending.append(keys)
        self.total += len(keys)
        if sum(map(len, self.pending)) > 4 * len(self.keys):
            self._merge()

    def _merge(self) -> None:
        weights = np.concatenate([self.counts, np.ones(sum(map(len, self.pending)))])
        self.keys, numbers = np.unique(np.concatenate([self.keys, *self.pending]), return_inverse=True)
        self.counts, self.pending = np.bincount(numbers, weights), []

    def of(self, keys: np.ndarray) -> np.ndarray:
        if self.pending:
            self._merge()
        places = np.searchsorted(self.keys, keys, "right") - 1
        return np.where(self.keys[places] == keys, self.counts[places], 0)


@numba.njit(cache=True, nogil=True)
def span_hashes(words: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    hashes = np.zeros(len(starts), np.uint64)
    for n in range(len(starts)):
        for word in words[starts[n] : ends[n]]:
            mixed = (hashes[n] + np.uint64(word + 1)) * _BASE
            hashes[n] = mixed ^ mixed >> np.uint64(32)
    return hashes


@numba.njit(cache=True, nogil=True)
def _greedy(passing: np.ndarray) -> np.ndarray:
    """The units that are joined to their right neighbour. One that was just joined can't be again."""
    for n in range(1, len(passing)):
        passing[n] &= not passing[n - 1]
    return np.flatnonzero(passing)
