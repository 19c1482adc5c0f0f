"""The E-step over one shard, in both directions: posteriors, the counts that they give, and links.

Side 0 is the source. Direction 0 (forward) predicts the target words from the source words, and 1 the reverse.
"""

from typing import NamedTuple

import numpy as np

from ppdb.builders.align.em import models
from ppdb.builders.align.em.cells import Batches
from ppdb.builders.align.em.lanes import LANES, each, get, larger, put
from ppdb.builders.runtime.ragged import Ragged
from ppdb.kernels import kernel
from ppdb.symmetrize import symmetrize

IBM1, IBM2, HMM = range(3)
BY_POSTERIOR = -1
# Columns of a side's words: 1 over the word's total count, its probability of being unlinked, its HMM jump class.
SCALE, NULL, CLASS = range(3)
# No word is less likely than this share of its likeliest explanation, which keeps float32 in range.
_FLOOR = 1e-8


class Shard(NamedTuple):
    """What the E-step reads. Words and word pairs are numbered within the shard."""

    sides: tuple[Ragged, Ragged]
    batches: Batches
    pairs: np.ndarray
    # [direction, word pair]: smoothed counts. Directions that are trained to agree share one row.
    lexicon: np.ndarray
    # [side][word, column]
    words: tuple[np.ndarray, np.ndarray]
    # [direction]: IBM 2's position table, or a table of the HMM's jumps as its only item.
    positions: np.ndarray
    # A sentence pair with a row here has its emissions raised to `temper` and multiplied by that row.
    priors: Ragged
    temper: float
    # How many times such a pair is counted in the lexicon.
    weight: float


@kernel
def count(shard: Shard, model: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Expected counts like `lexicon`; each side's words' [links as the given word, as the predicted]; `positions`.

    Directions that agree both count the product of their posteriors (Liang et al. 2006).
    """
    pairs, positions = np.zeros_like(shard.lexicon), np.zeros(shard.positions.shape)
    words = np.zeros((len(shard.words[0]), 2)), np.zeros((len(shard.words[1]), 2))
    for batch in range(len(shard.batches.rows)):
        forward, reverse = _posteriors(shard, batch, model, positions)
        rows, columns, _ = reverse.shape
        numbers = shard.pairs[shard.batches.starts[batch] : shard.batches.starts[batch + 1]]
        weights = _weights(shard, batch)
        for direction in range(len(pairs)):
            links = np.empty_like(reverse)
            sums = np.zeros((rows, LANES), np.float32), np.zeros((columns, LANES), np.float32)
            for i in range(rows):
                for j in range(columns):
                    value = get(reverse, (i, j)) if direction else get(forward, (j, i))
                    if len(pairs) == 1:
                        value = larger(value, each(1e-15)) * larger(get(reverse, (i, j)), each(1e-15))
                    put(links, (i, j), value * get(weights, 0))
                    put(sums[0], i, get(sums[0], i) + value)
                    put(sums[1], j, get(sums[1], j) + value)
            flat, tally = links.reshape(-1), pairs[direction]
            for cell in range(len(flat)):
                tally[numbers[cell]] += flat[cell]
            for side in range(2):
                if len(pairs) == 1 or side == direction:
                    _add_to_words(shard, batch, side, sums[side] * weights, words[side][:, 0])
                if len(pairs) == 1 or side != direction:
                    _add_to_words(shard, batch, side, sums[side], words[side][:, 1])
    return pairs, words[0], words[1], positions


@kernel
def _has_prior(shard: Shard, row: int) -> bool:
    """An empty lane's row is negative."""
    return row >= 0 and shard.priors.starts[row + 1] > shard.priors.starts[row]


@kernel
def _weights(shard: Shard, batch: int) -> np.ndarray:
    """How many times each lane's pair is counted, as one row."""
    weights = np.ones((1, LANES), np.float32)
    for lane in range(LANES):
        if _has_prior(shard, shard.batches.rows[batch, lane]):
            weights[0, lane] = shard.weight
    return weights


@kernel
def _add_to_words(shard: Shard, batch: int, side: int, sums: np.ndarray, totals: np.ndarray) -> None:
    tokens = shard.sides[side]
    for lane in range(LANES):
        first = tokens.starts[shard.batches.rows[batch, lane]]
        for i in range(shard.batches.lengths[batch, side, lane]):
            totals[tokens.values[first + i]] += sums[i, lane]


@kernel
def _posteriors(shard: Shard, batch: int, model: int, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A batch's [target, source, lane] forward posteriors and [source, target, lane] reverse ones."""
    lengths, words = shard.batches.lengths[batch], (_in_lanes(shard, batch, 0), _in_lanes(shard, batch, 1))
    rows, columns = words[0].shape[1], words[1].shape[1]
    both = np.empty((columns, rows, LANES), np.float32), np.empty((rows, columns, LANES), np.float32)
    numbers, lexical = (
        shard.pairs[shard.batches.starts[batch] : shard.batches.starts[batch + 1]],
        np.empty_like(both[1]),
    )
    for direction in range(2):
        emissions, given, nulls = both[direction], words[direction], words[1 - direction][NULL]
        if direction < len(shard.lexicon):
            flat, lexicon = lexical.reshape(-1), shard.lexicon[direction]
            for cell in range(len(flat)):
                flat[cell] = lexicon[numbers[cell]]
        for j in range(emissions.shape[0]):
            for i in range(emissions.shape[1]):
                put(emissions, (j, i), get(lexical, (j, i) if direction else (i, j)) * get(given, (SCALE, i)))
        _apply_priors(shard, batch, direction, emissions, nulls)
        _rescale(emissions, nulls, given[_PRESENT], words[1 - direction][_PRESENT])
        table, tally = shard.positions[direction], counts[direction]
        if model == IBM1:
            models.ibm1(emissions, nulls)
        elif model == HMM:
            models.hmm(emissions, nulls, given[CLASS].astype(np.int32), lengths[direction], table[0], tally[0])
        for lane in range(LANES if model == IBM2 else 0):
            cells = emissions[: lengths[1 - direction, lane], : lengths[direction, lane], lane]
            models.ibm2(cells, nulls[:, lane], table, tally)
    return both


# One more column, which is 0 past the end of a sentence.
_PRESENT = 3


@kernel
def _in_lanes(shard: Shard, batch: int, side: int) -> np.ndarray:
    """One side's words as [column, position, lane]."""
    tokens, words, lengths = shard.sides[side], shard.words[side], shard.batches.lengths[batch, side]
    laid = np.zeros((4, lengths.max(), LANES), np.float32)
    for lane in range(LANES):
        first = tokens.starts[shard.batches.rows[batch, lane]]
        for i in range(laid.shape[1]):
            if i < lengths[lane]:
                for column in range(_PRESENT):
                    laid[column, i, lane] = words[tokens.values[first + i], column]
                laid[_PRESENT, i, lane] = 1
            else:
                laid[NULL, i, lane] = 1
    return laid


@kernel
def _apply_priors(shard: Shard, batch: int, direction: int, emissions: np.ndarray, nulls: np.ndarray) -> None:
    lengths, temper = shard.batches.lengths[batch], np.float32(shard.temper)
    for lane in range(LANES):
        row, width = shard.batches.rows[batch, lane], lengths[1, lane]
        first = shard.priors.starts[row]
        for j in range(lengths[1 - direction, lane] if _has_prior(shard, row) else 0):
            nulls[j, lane] **= temper
            for i in range(lengths[direction, lane]):
                prior = shard.priors.values[first + (j * width + i if direction else i * width + j)]
                emissions[j, i, lane] = emissions[j, i, lane] ** temper * prior


@kernel
def _rescale(emissions: np.ndarray, nulls: np.ndarray, given: np.ndarray, predicted: np.ndarray) -> None:
    for j in range(len(nulls)):
        top = get(nulls, j)
        for i in range(len(given)):
            top = larger(top, get(emissions, (j, i)))
        scale, floor = each(1) / top, each(_FLOOR) * get(predicted, j)
        put(nulls, j, larger(get(nulls, j) * scale, floor))
        for i in range(len(given)):
            put(emissions, (j, i), larger(get(emissions, (j, i)) * scale, floor * get(given, i)))


@kernel
def link(shard: Shard, model: int, heuristic: int, threshold: float) -> np.ndarray:
    """(row, i, j) of the cells whose mean posterior passes `threshold`, or of a heuristic's."""
    found, size = np.empty((4 * (len(shard.sides[0].values) + len(shard.sides[1].values)), 3), np.int32), 0
    unused = np.zeros(shard.positions.shape)
    for batch in range(len(shard.batches.rows)):
        forward, reverse = _posteriors(shard, batch, model, unused)
        for lane in range(LANES):
            row, (rows, columns) = shard.batches.rows[batch, lane], shard.batches.lengths[batch, :, lane]
            chosen = np.zeros((0, 0), np.bool_)
            if heuristic != BY_POSTERIOR:
                best = _likeliest(forward[:columns, :rows, lane]).T.copy(), _likeliest(reverse[:rows, :columns, lane])
                chosen = symmetrize(best[0], best[1], heuristic)
            for i in range(rows):
                for j in range(columns):
                    mean = (forward[j, i, lane] + reverse[i, j, lane]) * np.float32(0.5)
                    if mean > threshold if heuristic == BY_POSTERIOR else chosen[i, j]:
                        found[size, 0], found[size, 1], found[size, 2] = row, i, j
                        size += 1
    return found[:size]


@kernel
def _likeliest(posterior: np.ndarray) -> np.ndarray:
    """Marks each predicted word's likeliest given word, unless being unlinked is likelier."""
    marks = np.zeros(posterior.shape, np.bool_)
    for j in range(posterior.shape[0]):
        best, top, unlinked = 0, 0.0, 1.0
        for i in range(posterior.shape[1]):
            unlinked -= posterior[j, i]
            if posterior[j, i] > top:
                best, top = i, posterior[j, i]
        marks[j, best] = top > unlinked
    return marks
