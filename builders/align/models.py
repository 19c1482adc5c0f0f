"""Link posteriors of one sentence pair in one direction: IBM 1 and 2 (Brown et al. 1993), HMM (Vogel et al. 1996).

Each kernel takes `emissions[j, i]`, the probability of predicted word j under given word i, and `nulls[j]`,
its probability under no word. It overwrites `emissions` with the posteriors.
"""

import numba
import numpy as np

# IBM 2 keeps a table for sentences up to this length; longer ones are scaled down to it.
MAX_POSITION = 100
# The HMM has a weight for each jump up to this far; the longer jumps share one in each direction.
MAX_JUMP = 8
JUMPS = 2 * MAX_JUMP + 1

_kernel = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@_kernel
def ibm1(emissions: np.ndarray, nulls: np.ndarray) -> None:
    for j in range(len(nulls)):
        row = emissions[j]
        total = nulls[j] + row.sum()
        for i in range(len(row)):
            row[i] /= total


@_kernel
def ibm2(emissions: np.ndarray, nulls: np.ndarray, table: np.ndarray, counts: np.ndarray) -> None:
    """`table[given length, j, i + 1]` is a(i | j, length), with the null word in column 0."""
    predicted, given = emissions.shape
    length = min(given, MAX_POSITION)
    for j in range(predicted):
        place = j * MAX_POSITION // max(predicted, MAX_POSITION)
        weights, tally = table[length, place], counts[length, place]
        total = null = nulls[j] * weights[0]
        for i in range(given):
            emissions[j, i] *= weights[1 + i * length // given]
            total += emissions[j, i]
        tally[0] += null / total
        for i in range(given):
            emissions[j, i] /= total
            tally[1 + i * length // given] += emissions[j, i]


@_kernel
def hmm(emissions: np.ndarray, nulls: np.ndarray, classes: np.ndarray, jumps: np.ndarray, counts: np.ndarray) -> None:
    """Forward-backward. `jumps[classes[i]]` weighs the jumps away from given word i; row 0 is the start's.

    An unlinked word leaves the position where it was (Och and Ney 2003), and the path ends with a jump to
    just past the last word. Position 0 is the start, so given word i is at position i + 1.
    """
    predicted, given = emissions.shape
    moves = _moves(classes, jumps)
    # at[j] is the distribution over positions before word j; linked[j] the part of at[j + 1] that links j.
    at, linked = np.zeros((predicted + 1, given + 1), np.float32), np.zeros((predicted, given), np.float32)
    scales = np.empty(predicted, np.float32)
    at[0, 0] = 1
    for j in range(predicted):
        for origin in range(given + 1):
            weight = at[j, origin]
            for i in range(given):
                linked[j, i] += weight * moves[origin, i]
        total = nulls[j]
        for i in range(given):
            linked[j, i] *= emissions[j, i]
            total += linked[j, i]
        scales[j] = scale = np.float32(1) / total
        stay = nulls[j] * scale
        # Dropping what is left of the start after many words keeps slow subnormal numbers out.
        at[j + 1, 0] = at[j, 0] * stay if at[j, 0] > 1e-15 else 0
        for i in range(given):
            linked[j, i] *= scale
            at[j + 1, i + 1] = linked[j, i] + at[j, i + 1] * stay

    flows, rest = np.zeros_like(moves), np.empty(given + 1, np.float32)
    total = np.float32(0)
    for origin in range(given + 1):
        total += at[predicted, origin] * moves[origin, given]
    for origin in range(given + 1):
        rest[origin] = moves[origin, given] / total
        flows[origin, given] = at[predicted, origin] / total
    ahead = np.empty(given, np.float32)
    for j in range(predicted - 1, -1, -1):
        for i in range(given):
            ahead[i] = emissions[j, i] * rest[i + 1] * scales[j]
            emissions[j, i] = linked[j, i] * rest[i + 1]
        stay = nulls[j] * scales[j]
        for origin in range(given + 1):
            weight, total = at[j, origin], np.float32(0)
            for i in range(given):
                total += moves[origin, i] * ahead[i]
                flows[origin, i] += weight * ahead[i]
            rest[origin] = total + rest[origin] * stay

    for origin in range(given + 1):
        tally = counts[classes[origin - 1] if origin else 0]
        for i in range(given + 1):
            tally[_jump(origin, i)] += flows[origin, i] * moves[origin, i]


@_kernel
def _jump(origin: int, word: int) -> int:
    return min(max(word + 1 - origin, -MAX_JUMP), MAX_JUMP) + MAX_JUMP


@_kernel
def _moves(classes: np.ndarray, jumps: np.ndarray) -> np.ndarray:
    """The probability of going from each position to each given word, or to the end in the last column."""
    size = len(classes) + 1
    moves = np.empty((size, size), np.float32)
    for origin in range(size):
        weights = jumps[classes[origin - 1] if origin else 0]
        far_back, far_ahead = max(origin - MAX_JUMP, 0), max(size + 1 - origin - MAX_JUMP, 0)
        total = np.float32(0)
        for i in range(size):
            jump = _jump(origin, i)
            sharing = far_back if jump == 0 else far_ahead if jump == JUMPS - 1 else 1
            moves[origin, i] = weights[jump] / np.float32(sharing)
            total += moves[origin, i]
        for i in range(size):
            moves[origin, i] /= total
    return moves
