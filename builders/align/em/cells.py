"""The layout that EM runs on. A cell is a source position and a target position of one sentence pair.

Sentence pairs of like lengths are padded into batches of LANES. Each cell's word pair is numbered once, here,
so that no iteration hashes or searches.
"""

from typing import NamedTuple

import numpy as np

from ppdb.builders.align.em.lanes import LANES
from ppdb.builders.runtime.ragged import Ragged, starts_of
from ppdb.kernels import kernel


class Batches(NamedTuple):
    """Batch b has a [source position, target position, lane] block at `starts[b]` of a cell array."""

    # [batch, lane]: a sentence pair's row in the shard.
    rows: np.ndarray
    # [batch, side, lane]: its lengths, which are 0 in an unused lane.
    lengths: np.ndarray
    starts: np.ndarray


def make_batches(src: Ragged, trg: Ragged) -> Batches:
    lengths = np.stack([src.lengths, trg.lengths])
    # Bands of source lengths, each walked up and the next down by target length, leave little padding.
    bands = (np.sqrt(lengths[0]) * 3).astype(int)
    order = np.lexsort((np.where(bands % 2, lengths[1], -lengths[1]), bands))
    order = order[lengths[:, order].all(0)]
    rows = np.append(order, np.full(-len(order) % LANES, -1)).reshape(-1, LANES)
    padded = np.ascontiguousarray((lengths[:, rows] * (rows >= 0)).transpose(1, 0, 2))
    return Batches(rows, padded, starts_of(padded.max(2, initial=0).prod(1) * LANES))


def number_pairs(src: Ragged, trg: Ragged, batches: Batches) -> tuple[np.ndarray, Ragged]:
    """Each cell's place among its source word's target words, from 1 (0 is padding), and those words."""
    rows = np.repeat(np.arange(len(src.lengths)), src.lengths)
    sizes = src.values.max(initial=-1) + 1, trg.values.max(initial=-1) + 1
    # A row for each source token, with a place for each token of its translation.
    starts = starts_of(trg.lengths[rows])
    of_tokens = Ragged(np.empty(starts[-1], np.uint16 if sizes[1] < 1 << 16 else np.uint32), starts)
    # NumPy sorts 16 bits or fewer in linear time.
    by_word = np.argsort(src.values.astype(np.min_scalar_type(sizes[0])), kind="stable")
    partners, counts = _number(src, trg, rows, by_word, sizes, of_tokens)
    return _in_batches(of_tokens, src, batches), Ragged(partners, starts_of(counts))


@kernel
def _number(
    src: Ragged, trg: Ragged, rows: np.ndarray, by_word: np.ndarray, sizes: tuple[int, int], places: Ragged
) -> tuple[np.ndarray, np.ndarray]:
    """Visiting the tokens of one source word together lets a plain array stand in for a hash table."""
    partners = np.empty(len(places.values) + 1, np.int32)
    counts, latest = np.zeros(sizes[0], np.int64), np.zeros(sizes[1], np.int32)
    size, before_word, word = 0, 0, -1
    for token in by_word:
        if src.values[token] != word:
            word, before_word = src.values[token], size
        translation = trg.values[trg.starts[rows[token]] : trg.starts[rows[token] + 1]]
        own = places.values[places.starts[token] : places.starts[token + 1]]
        for j in range(len(translation)):
            # There is no branch, since whether a pair is new can't be predicted.
            partner = np.uint32(translation[j])
            is_new = latest[partner] <= before_word
            partners[np.uint64(size)] = partner
            size += is_new
            latest[partner] = max(latest[partner], size * is_new)
            own[j] = latest[partner] - before_word
        counts[word] = size - before_word
    return partners[:size], counts


@kernel
def _in_batches(of_tokens: Ragged, src: Ragged, batches: Batches) -> np.ndarray:
    cells = np.zeros(batches.starts[-1], of_tokens.values.dtype)
    for batch in range(len(batches.rows)):
        columns = batches.lengths[batch, 1].max()
        for lane in range(LANES):
            for i in range(batches.lengths[batch, 0, lane]):
                first = of_tokens.starts[src.starts[batches.rows[batch, lane]] + i]
                cell = batches.starts[batch] + i * columns * LANES + lane
                for j in range(batches.lengths[batch, 1, lane]):
                    cells[np.uint64(cell + j * LANES)] = of_tokens.values[np.uint64(first + j)]
    return cells


def widened(places: np.ndarray, src: Ragged, batches: Batches, firsts: np.ndarray) -> np.ndarray:
    """Each cell's word pair: its place plus the number of its source word's first. Padding stays 0."""
    # NumPy asks for huge pages, and a kernel doesn't.
    pairs = np.empty(len(places), np.uint32)
    _widen(places, pairs, src, batches, firsts)
    return pairs


@kernel
def _widen(places: np.ndarray, pairs: np.ndarray, src: Ragged, batches: Batches, firsts: np.ndarray) -> None:
    added = np.zeros(LANES, np.int32)
    for batch in range(len(batches.rows)):
        rows, cell = batches.lengths[batch, 0].max(), batches.starts[batch]
        columns = batches.lengths[batch, 1].max()
        for i in range(rows):
            for lane in range(LANES):
                if i < batches.lengths[batch, 0, lane]:
                    added[lane] = firsts[src.values[src.starts[batches.rows[batch, lane]] + i]]
            for _ in range(columns):
                for lane in range(LANES):
                    at = np.uint64(cell + lane)
                    pairs[at] = places[at] + added[lane] * (places[at] > 0)
                cell += LANES
