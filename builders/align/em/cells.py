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
    """Each cell's word pair, from 1 (0 is padding), and each source word's target words in that order."""
    rows = np.repeat(np.arange(len(src.lengths)), src.lengths)
    slots = np.full(len(src.lengths), -1)
    slots[batches.rows[batches.rows >= 0]] = np.flatnonzero(batches.rows >= 0)
    sizes = src.values.max(initial=-1) + 1, trg.values.max(initial=-1) + 1
    pairs, partners, counts = _number(src, trg, batches, slots, rows, np.argsort(src.values, kind="stable"), sizes)
    return pairs, Ragged(partners, starts_of(counts))


@kernel
def _number(
    src: Ragged,
    trg: Ragged,
    batches: Batches,
    slots: np.ndarray,
    rows: np.ndarray,
    by_word: np.ndarray,
    sizes: tuple[int, int],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Visiting the tokens of one source word together lets a plain array stand in for a hash table."""
    pairs, partners = np.zeros(batches.starts[-1], np.uint32), np.empty(batches.starts[-1], np.int32)
    counts, latest = np.zeros(sizes[0], np.int64), np.zeros(sizes[1], np.int32)
    size, before_word, word = 0, 0, -1
    widths = np.array([lengths[1].max() for lengths in batches.lengths], np.int64)
    for token in by_word:
        if src.values[token] != word:
            word, before_word = src.values[token], size
        row = rows[token]
        batch, lane = divmod(slots[row], LANES)
        if batch < 0:
            continue
        cell = batches.starts[batch] + (token - src.starts[row]) * widths[batch] * LANES + lane
        for at in range(trg.starts[row], trg.starts[row + 1]):
            partner = trg.values[at]
            if latest[partner] <= before_word:
                partners[size] = partner
                size += 1
                latest[partner] = size
            pairs[cell] = latest[partner]
            cell += LANES
        counts[word] = size - before_word
    return pairs, partners[:size], counts


def narrowed(pairs: np.ndarray, src: Ragged, batches: Batches, firsts: np.ndarray) -> np.ndarray:
    """For the disk: each cell's word pair counted from its source word's first, which mostly fits in two bytes."""
    places = np.empty(len(pairs), np.uint16 if np.diff(firsts).max(initial=0) < 1 << 16 else np.uint32)
    _shift(pairs, places, src, batches, -firsts)
    return places


def widened(places: np.ndarray, src: Ragged, batches: Batches, firsts: np.ndarray) -> np.ndarray:
    pairs = np.empty(len(places), np.uint32)
    _shift(places, pairs, src, batches, firsts)
    return pairs


@kernel
def _shift(cells: np.ndarray, shifted: np.ndarray, src: Ragged, batches: Batches, by_word: np.ndarray) -> None:
    """Add to each cell its source word's number. Padding stays 0."""
    added = np.zeros(LANES, np.int32)
    for batch in range(len(batches.rows)):
        rows, cell = batches.lengths[batch, 0].max(), batches.starts[batch]
        columns = batches.lengths[batch, 1].max()
        for i in range(rows):
            for lane in range(LANES):
                if i < batches.lengths[batch, 0, lane]:
                    added[lane] = by_word[src.values[src.starts[batches.rows[batch, lane]] + i]]
            for _ in range(columns):
                for lane in range(LANES):
                    at = np.uint64(cell + lane)
                    shifted[at] = cells[at] + added[lane] * (cells[at] > 0)
                cell += LANES
