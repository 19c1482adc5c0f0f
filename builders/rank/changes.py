"""How one key is spelt into another, once the start and the end that they share are set aside.

Opposites are often made alike: "im" for "ex", 上 for 下, or an added "un". So a change that a dictionary's antonyms
show is evidence for any other pair that has it.
"""

from typing import NamedTuple

import numpy as np

from ppdb.builders.runtime.hashes import BASE, SPREAD
from ppdb.builders.runtime.ragged import Ragged
from ppdb.kernels import kernel


class Changes(NamedTuple):
    # Equal for the pairs that have the same change, in either direction.
    hashes: np.ndarray
    # In characters.
    shared_start: np.ndarray
    shared_end: np.ndarray


def changes(keys: Ragged, firsts: np.ndarray, seconds: np.ndarray) -> Changes:
    """`keys` has each phrase's UTF-8."""
    found = Changes(np.zeros(len(firsts), np.uint64), np.zeros(len(firsts), np.int32), np.zeros(len(firsts), np.int32))
    _compare(keys, firsts, seconds, found)
    return found


@kernel
def _compare(keys: Ragged, firsts: np.ndarray, seconds: np.ndarray, found: Changes) -> None:
    text = keys.values
    for n in range(len(firsts)):
        i, i_end = keys.starts[firsts[n]], keys.starts[firsts[n] + 1]
        j, j_end = keys.starts[seconds[n]], keys.starts[seconds[n] + 1]
        while i < i_end and j < j_end and text[i] == text[j]:
            i, j = i + 1, j + 1
            found.shared_start[n] += i == i_end or _begins_character(text[i])
        while i < i_end and j < j_end and text[i_end - 1] == text[j_end - 1]:
            i_end, j_end = i_end - 1, j_end - 1
            found.shared_end[n] += _begins_character(text[i_end])
        first, second = _hash(text, i, i_end), _hash(text, j, j_end)
        found.hashes[n] = (min(first, second) * SPREAD + max(first, second)) * SPREAD


@kernel
def _begins_character(byte: int) -> bool:
    return byte & 0xC0 != 0x80


@kernel
def _hash(text: np.ndarray, start: int, end: int) -> np.uint64:
    value = np.uint64(0)
    for at in range(start, end):
        value = value * BASE + np.uint64(text[at])
    return value
