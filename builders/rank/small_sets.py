"""A set of a few phrases for kernels: a hash table with linear probing, whose size doesn't grow with the graph."""

import numpy as np

from ppdb.kernels import kernel

EMPTY = -1


@kernel
def new_set(most: int) -> np.ndarray:
    """With `most` phrases it is under a quarter full."""
    size = 1
    while size <= 4 * most:
        size *= 2
    return np.full(size, EMPTY, np.int32)


@kernel
def slot_of(table: np.ndarray, phrase: int) -> int:
    """Where the phrase is, or else the empty slot for it."""
    mask = len(table) - 1
    slot = phrase * 2654435761 >> 7 & mask
    while table[slot] != EMPTY and table[slot] != phrase:
        slot = slot + 1 & mask
    return slot
