"""The layout that EM runs on. A cell is a source position and a target position of one sentence pair.

Each cell's word pair is looked up once, here, so that no iteration hashes or searches.
"""

from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np

from ppdb.builders.ragged import Ragged, starts_of


class Cells(NamedTuple):
    """A shard's sentences. Sentence pair n has a source-by-target matrix at `starts[n]` of any cell array."""

    src: Ragged
    trg: Ragged
    starts: np.ndarray
    # Each cell's word pair, numbered within the shard.
    pairs: np.ndarray


def index_cells(src: Ragged, trg: Ragged, scratch: Path) -> tuple[Cells, np.ndarray]:
    """The shard's cells, mapped from the file `scratch`, and its word pairs as `source << 32 | target`."""
    starts = starts_of(src.lengths * trg.lengths)
    sentences = np.repeat(np.arange(len(src.lengths)), src.lengths)
    pairs, keys = _number_pairs(src, trg, starts, sentences, np.argsort(src.values, kind="stable"))
    np.save(scratch, pairs)
    return Cells(src, trg, starts, np.asarray(np.load(scratch, "r"))), keys.copy()


@numba.njit(cache=True, nogil=True)
def _number_pairs(
    src: Ragged, trg: Ragged, starts: np.ndarray, sentences: np.ndarray, by_word: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Visiting the tokens of one source word together lets a plain array stand in for a hash table."""
    pairs, keys = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.int64)
    latest = np.full(trg.values.max() + 1 if len(trg.values) else 0, -1, np.int32)
    count, first_of_word, word = 0, 0, -1
    for token in by_word:
        if src.values[token] != word:
            word, first_of_word = src.values[token], count
        n = sentences[token]
        partners = trg.values[trg.starts[n] : trg.starts[n + 1]]
        cell = starts[n] + (token - src.starts[n]) * len(partners)
        for j in range(len(partners)):
            if latest[partners[j]] < first_of_word:
                latest[partners[j]], keys[count] = count, word << 32 | partners[j]
                count += 1
            pairs[cell + j] = latest[partners[j]]
    return pairs, keys[:count]
