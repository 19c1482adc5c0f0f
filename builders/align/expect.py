"""The E-step over one shard, in both directions: posteriors, the counts that they give, and links.

Direction 0 (forward) predicts the target words from the source words, and direction 1 the reverse.
"""

from typing import NamedTuple

import numba
import numpy as np

from ppdb.builders.align import models
from ppdb.builders.align.cells import Cells
from ppdb.builders.ragged import Ragged
from ppdb.symmetrize import symmetrize

IBM1, IBM2, HMM = range(3)
BY_POSTERIOR = -1
# No word is less likely than this share of its likeliest explanation, which keeps float32 in range.
_FLOOR = np.float32(1e-8)


class Parameters(NamedTuple):
    """What the E-step reads. Each field has one item per direction."""

    # [direction, word pair]
    lexicon: np.ndarray
    # [direction][predicted word]
    nulls: tuple[np.ndarray, np.ndarray]
    # [direction][given word]: the row of `positions` that the HMM's jumps away from that word use.
    classes: tuple[np.ndarray, np.ndarray]
    # [direction]: IBM 2's position table, or a table of the HMM's jumps as its only item.
    positions: np.ndarray


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def posteriors(
    cells: Cells, model: int, parameters: Parameters, priors: Ragged, temper: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's posterior in each direction, and the counts for `parameters.positions`.

    A sentence pair with a row in `priors` has its emissions raised to `temper` and multiplied by that row.
    """
    result = np.zeros((2, len(cells.pairs)), np.float32)
    counts = np.zeros(parameters.positions.shape)
    for n in range(len(cells.starts) - 1):
        src = cells.src.values[cells.src.starts[n] : cells.src.starts[n + 1]]
        trg = cells.trg.values[cells.trg.starts[n] : cells.trg.starts[n + 1]]
        first, last = cells.starts[n], cells.starts[n + 1]
        pairs, prior = cells.pairs[first:last], priors.values[priors.starts[n] : priors.starts[n + 1]]
        for direction in range(2 if last > first else 0):
            given, predicted = (trg, src) if direction else (src, trg)
            i_step, j_step = (1, len(trg)) if direction else (len(trg), 1)
            lexicon, null_table = parameters.lexicon[direction], parameters.nulls[direction]
            emissions = np.empty((len(predicted), len(given)), np.float32)
            nulls = np.empty(len(predicted), np.float32)
            for j in range(len(predicted)):
                top = null = null_table[predicted[j]] ** temper if len(prior) else null_table[predicted[j]]
                for i in range(len(given)):
                    cell = i * i_step + j * j_step
                    value = lexicon[pairs[cell]]
                    emissions[j, i] = value**temper * prior[cell] if len(prior) else value
                    top = max(top, emissions[j, i])
                scale = np.float32(1 / top)
                nulls[j] = max(null * scale, _FLOOR)
                for i in range(len(given)):
                    emissions[j, i] = max(emissions[j, i] * scale, _FLOOR)
            if model == IBM1:
                models.ibm1(emissions, nulls)
            elif model == IBM2:
                models.ibm2(emissions, nulls, parameters.positions[direction], counts[direction])
            else:
                classes = np.empty(len(given), np.int32)
                for i in range(len(given)):
                    classes[i] = parameters.classes[direction][given[i]]
                models.hmm(emissions, nulls, classes, parameters.positions[direction, 0], counts[direction, 0])
            for j in range(len(predicted)):
                for i in range(len(given)):
                    result[direction, first + i * i_step + j * j_step] = emissions[j, i]
    return result, counts


@numba.njit(cache=True, nogil=True, fastmath=True)
def word_counts(
    cells: Cells, posterior: np.ndarray, agree: bool, sizes: tuple[int, int, int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Expected counts of word pairs, of unlinked target words and of unlinked source words, in `sizes`.

    With `agree`, both directions count the product of their posteriors (Liang et al. 2006).
    """
    pairs = np.zeros((1 if agree else 2, sizes[0]))
    trg_nulls, src_nulls = np.zeros(sizes[1]), np.zeros(sizes[2])
    for n in range(len(cells.starts) - 1):
        src = cells.src.values[cells.src.starts[n] : cells.src.starts[n + 1]]
        trg = cells.trg.values[cells.trg.starts[n] : cells.trg.starts[n + 1]]
        cell = cells.starts[n]
        for word in trg:
            trg_nulls[word] += 1
        for word in src:
            linked = 0.0
            for partner in trg:
                forward, reverse = np.float64(posterior[0, cell]), np.float64(posterior[1, cell])
                if agree:
                    forward = reverse = forward * reverse
                else:
                    pairs[1, cells.pairs[cell]] += reverse
                pairs[0, cells.pairs[cell]] += forward
                trg_nulls[partner] -= forward
                linked += reverse
                cell += 1
            src_nulls[word] += 1 - linked
    return pairs, trg_nulls, src_nulls


@numba.njit(cache=True, nogil=True)
def links(cells: Cells, posterior: np.ndarray, heuristic: int, threshold: float) -> Ragged:
    """Flat `i, j, i, j, ...` rows: the cells whose mean posterior passes `threshold`, or a heuristic's."""
    values, starts, size = np.empty(2 * len(cells.pairs), np.int32), np.zeros(len(cells.starts), np.int64), 0
    for n in range(len(starts) - 1):
        rows, columns = (cells.src.starts[n + 1] - cells.src.starts[n], cells.trg.starts[n + 1] - cells.trg.starts[n])
        first = cells.starts[n]
        chosen = np.zeros((rows, columns), np.bool_)
        if heuristic != BY_POSTERIOR:
            forward, reverse = np.zeros_like(chosen), np.zeros_like(chosen)
            for j in range(columns):
                row = _likeliest(posterior[0], first + j, columns, rows)
                if row >= 0:
                    forward[row, j] = True
            for i in range(rows):
                column = _likeliest(posterior[1], first + i * columns, 1, columns)
                if column >= 0:
                    reverse[i, column] = True
            chosen = symmetrize(forward, reverse, heuristic)
        for i in range(rows):
            for j in range(columns):
                cell = first + i * columns + j
                mean = (posterior[0, cell] + posterior[1, cell]) / 2
                if chosen[i, j] or (heuristic == BY_POSTERIOR and mean > threshold):
                    values[size], values[size + 1] = i, j
                    size += 2
        starts[n + 1] = size
    return Ragged(values[:size].copy(), starts)


@numba.njit(cache=True, nogil=True)
def _likeliest(posterior: np.ndarray, first: int, step: int, count: int) -> int:
    """Which of `count` cells is likeliest, or -1 if being unlinked is likelier."""
    best, top, unlinked = -1, 0.0, 1.0
    for n in range(count):
        value = posterior[first + n * step]
        unlinked -= value
        if value > top:
            best, top = n, value
    return best if top > unlinked else -1
