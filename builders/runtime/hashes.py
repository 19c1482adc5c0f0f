"""Hashes of texts, and searches in sorted tables of hashes."""

import numpy as np
import pyarrow as pa

from ppdb.builders.runtime.ragged import Ragged, from_texts
from ppdb.kernels import kernel

BASE = np.uint64(0x100000001B3)
# A short text's polynomial is a small number. Times this, it is anywhere in the range.
SPREAD = np.uint64(0x9E3779B97F4A7C15)
_AT_ONCE = 128


def polynomials(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Each text's polynomial hash, and the factor that makes room for it after another text's."""
    return _polynomials(from_texts(texts))


def text_hashes(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return polynomials(texts)[:, 0] * SPREAD


@kernel
def _polynomials(texts: Ragged) -> np.ndarray:
    found = np.zeros((len(texts.starts) - 1, 2), np.uint64)
    for n in range(len(found)):
        value, factor = np.uint64(0), np.uint64(1)
        for at in range(texts.starts[n], texts.starts[n + 1]):
            value = value * BASE + np.uint64(texts.values[at])
            factor *= BASE
        found[n, 0], found[n, 1] = value, factor
    return found


@kernel
def places_of(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Or -1. Hashes are spread evenly, so a few guesses come close, where a binary search misses the cache 20 times.

    Each guess is made for several values in turn, so that their cache misses overlap.
    """
    found = np.full(len(values), -1, np.int32)
    for first in range(0, len(values) if len(ordered) else 0, _AT_ONCE):
        some, places = values[first : first + _AT_ONCE], found[first : first + _AT_ONCE]
        for n in range(len(some)):
            places[n] = _first_guess(some[n], ordered)
        for _ in range(4):
            for n in range(len(some)):
                places[n] = _next_guess(some[n], ordered, places[n])
        for n in range(len(some)):
            places[n] = _search_from(some[n], ordered, places[n])
    return found


@kernel
def _first_guess(value: int, ordered: np.ndarray) -> int:
    return min(int(value * (len(ordered) / 2.0**64)), len(ordered) - 1)


@kernel
def _next_guess(value: int, ordered: np.ndarray, place: int) -> int:
    step = int((float(value) - float(ordered[place])) * (len(ordered) / 2.0**64))
    return min(max(place + step, 0), len(ordered) - 1)


@kernel
def _search_from(value: int, ordered: np.ndarray, place: int) -> int:
    last = len(ordered) - 1
    low, high, step = place, place, 1
    while low > 0 and ordered[low] > value:
        low, step = max(low - step, 0), 2 * step
    while high < last and ordered[high] < value:
        high, step = min(high + step, last), 2 * step
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ordered[middle] < value else (low, middle)
    return low if ordered[low] == value else -1
