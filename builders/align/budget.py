"""Which pairs the neural aligner sees first, when it cannot see them all."""

import numba
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ppdb.builders.bitext import Bitext

_MAX_FAMILY = 32


def priority_order(bitext: Bitext) -> np.ndarray:
    """Every pair's number, those that cover the most rare words first.

    The order doesn't depend on the budget, so a larger budget extends a smaller one. Pairs that share a
    sentence stay together, so that the sentence is encoded once.
    """
    counts = [vocabulary.word_counts for vocabulary in bitext.vocabularies]
    seen = [np.zeros(len(side)) for side in counts]
    worths, hashes = [], []
    for shard in bitext.stage.shards():
        sides = bitext.words(shard)
        (src, src_hash), (trg, trg_hash) = (_scan(*sides[n], counts[n], seen[n]) for n in range(2))
        worths.append((src + trg) / np.sqrt(1 + sides[0].lengths + sides[1].lengths))
        hashes.append(np.stack([src_hash, trg_hash], 1))
    worth, family = np.concatenate(worths), _families(np.concatenate(hashes))
    sizes = np.bincount(family)
    shared = (np.bincount(family, worth) / sizes)[family]
    return np.lexsort((family, -np.where(sizes[family] <= _MAX_FAMILY, shared, worth)))


@numba.njit(cache=True, nogil=True)
def _scan(words: np.ndarray, starts: np.ndarray, counts: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's worth and hash.

    A word is worth less the more frequent it is and the more often it has been seen already. One that
    occurs only once is mostly a name or a typo, and counts half.
    """
    worth, hashes = np.zeros(len(starts) - 1), np.zeros(len(starts) - 1, np.int64)
    for n in range(len(worth)):
        for word in words[starts[n] : starts[n + 1]]:
            seen[word] += 1
            worth[n] += min(counts[word], 2) / (2 * seen[word] * np.sqrt(max(counts[word], 3)))
            hashes[n] = hashes[n] * 6364136223846793005 + word + 1
    return worth, hashes


def _families(hashes: np.ndarray) -> np.ndarray:
    """Label the pairs so that two which share a sentence have one label."""
    src, trg = (np.unique(hashes[:, side], return_inverse=True)[1] for side in range(2))
    trg = trg + src.max() + 1
    graph = coo_array((np.ones(len(src), bool), (src, trg)), shape=(trg.max() + 1,) * 2)
    return connected_components(graph, directed=False)[1][src]
