"""Grouping rows that are in memory. A group is a number from 0 up, and each row has one."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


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
    distinct, numbers = np.unique(values, return_inverse=True)
    return Groups(numbers, len(distinct))


def by_equality(values: pa.Array | pa.ChunkedArray) -> tuple[Groups, pa.Array]:
    """Numbered in the order of their first rows, which is quicker. Each group's value comes with them."""
    encoded = (values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values).dictionary_encode()
    return Groups(encoded.indices.to_numpy(), len(encoded.dictionary)), encoded.dictionary


def by_text(texts: pa.Array | pa.ChunkedArray) -> tuple[Groups, pa.Array]:
    """The same in the order of the texts' bytes."""
    groups, distinct = by_equality(texts)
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
