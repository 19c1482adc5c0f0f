"""Grouping rows that are in memory. A group is a number from 0 up, and each row has one."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppdb.builders.runtime.hashes import text_hashes
from ppdb.kernels import kernel

_TEXTS = (pa.string(), pa.large_string(), pa.binary())


class Groups(NamedTuple):
    of_rows: np.ndarray
    size: int

    def sums(self, values: np.ndarray | None = None) -> np.ndarray:
        """Of a column or of each column of a matrix. With no values, the rows are counted."""
        if values is not None and values.ndim == 2:
            return np.stack([self.sums(column) for column in values.T], 1)
        return np.bincount(self.of_rows, values, self.size)

    def any_row(self) -> np.ndarray:
        """One row of each group, or -1 for a group that has none."""
        rows = np.full(self.size, -1)
        rows[self.of_rows] = np.arange(len(self.of_rows))
        return rows

    def best_row(self, *measures: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        """The same with the highest first measure, then the highest second, and so on. `among` is a mask."""
        rows = np.arange(len(self.of_rows)) if among is None else np.flatnonzero(among)
        for measure in measures:
            groups, values = self.of_rows[rows], measure[rows]
            highest = np.full(self.size, values.min() if len(values) else 0, values.dtype)
            np.maximum.at(highest, groups, values)
            rows = rows[values == highest[groups]]
        best = np.full(self.size, -1)
        best[self.of_rows[rows]] = rows
        return best

    def bits(self, values: np.ndarray) -> np.ndarray:
        """The bits that any of each group's values has."""
        found = np.zeros(self.size, values.dtype)
        rows = np.flatnonzero(values)
        np.bitwise_or.at(found, self.of_rows[rows], values[rows])
        return found

    def within(self, other: "Groups") -> "Groups":
        """The rows that are in one group of both, numbered by this group and then by the other."""
        return by_number(self.of_rows.astype(np.int64) * other.size + other.of_rows)

    def take(self, rows: np.ndarray) -> "Groups":
        return Groups(self.of_rows[rows], self.size)


def by_number(values: np.ndarray) -> Groups:
    """Numbered in the order of the values."""
    bits = len(values).bit_length()
    if not len(values) or values.dtype.kind != "i" or values.min() < 0 or int(values.max()) >> 63 - bits:
        distinct, numbers = np.unique(values, return_inverse=True)
        return Groups(numbers, len(distinct))
    # Sorting each value with its row in the low bits is several times quicker than `argsort`.
    packed = np.sort(values.astype(np.int64, copy=False) << bits | np.arange(len(values)))
    ordered = np.cumsum(np.diff(packed >> bits, prepend=-1) > 0) - 1
    numbers = np.empty(len(values), np.int64)
    numbers[packed & (1 << bits) - 1] = ordered
    return Groups(numbers, int(ordered[-1]) + 1)


def by_equality(values: pa.Array | pa.ChunkedArray) -> tuple[Groups, pa.Array]:
    """Numbered in the order of their first rows, which is quicker. Each group's value comes with them."""
    values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    if values.type in _TEXTS and len(values):
        # This takes 0.6 of the time of Arrow's own encoding, which is left for texts whose hashes collide.
        numbers, firsts = _number_hashes(text_hashes(values))
        distinct = values.take(firsts)
        if distinct.take(numbers).equals(values):
            return Groups(numbers, len(distinct)), distinct
    encoded = values.dictionary_encode()
    return Groups(encoded.indices.to_numpy(), len(encoded.dictionary)), encoded.dictionary


@kernel
def _number_hashes(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group, and each group's first row. A table that is at most half full holds those rows."""
    bits = int(np.log2(len(hashes))) + 2
    table, size = np.full(1 << bits, -1, np.int32), 0
    numbers, firsts = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    for row in range(len(hashes)):
        slot = np.int64(hashes[row] >> np.uint64(64 - bits))
        while table[slot] >= 0 and hashes[table[slot]] != hashes[row]:
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            table[slot], firsts[size], numbers[row] = row, row, size
            size += 1
        else:
            numbers[row] = numbers[table[slot]]
    return numbers, firsts[:size]


def by_text(texts: pa.Array | pa.ChunkedArray) -> tuple[Groups, pa.Array]:
    """The same in the order of the texts' bytes."""
    return in_text_order(*by_equality(texts))


def in_text_order(groups: Groups, distinct: pa.Array) -> tuple[Groups, pa.Array]:
    """Renumber groups that have these texts."""
    order = pc.sort_indices(distinct).to_numpy()
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order))
    return Groups(places[groups.of_rows], groups.size), distinct.take(order)


def places_in_runs(ordered: np.ndarray) -> np.ndarray:
    """How many equal values come just before each."""
    rows = np.arange(len(ordered))
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return rows - np.maximum.accumulate(rows * is_first)
