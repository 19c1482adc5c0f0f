"""Features of the cells of a sentence pair's matrix, in which a row is a word of a and a column a word of b."""

from typing import NamedTuple

import numpy as np

from ppdb.network import Features

Words = tuple[list[str], list[str]]
# The row and the column of each of some cells.
Cells = tuple[np.ndarray, ...]
# Each value is a matrix, or broadcasts to one.
Matrices = dict[str, np.ndarray]

_MARGIN = 2


class CellFeatures(NamedTuple):
    """`of_a` and `of_b` have the same names. Each has its own sentence's words as its rows."""

    of_both: Matrices
    of_a: Matrices
    of_b: Matrices

    def joined(self, other: "CellFeatures") -> "CellFeatures":
        return CellFeatures(*(own | more for own, more in zip(self, other)))

    def at(self, cells: Cells, strengths: np.ndarray) -> Features:
        """The networks' input. A cell's words are told apart by the strength of their best links, not by sentence.

        The weaker word is usually the one that joins a phrase, so one set of weights serves both directions.
        """
        rows, columns = cells
        height, width = strengths.shape
        of_both = _stacked(self.of_both, strengths.shape).take(rows * width + columns, 1)
        of_a = _stacked(self.of_a, strengths.shape).take(rows * width + columns, 1)
        of_b = _stacked(self.of_b, strengths.T.shape).take(columns * height + rows, 1)
        swapped = a_is_stronger(cells, strengths)
        return {
            **dict(zip(self.of_both, of_both)),
            **dict(zip([f"weaker word: {name}" for name in self.of_a], np.where(swapped, of_b, of_a))),
            **dict(zip([f"stronger word: {name}" for name in self.of_a], np.where(swapped, of_a, of_b))),
        }


def a_is_stronger(cells: Cells, strengths: np.ndarray) -> np.ndarray:
    rows, columns = cells
    return np.greater(strengths.max(1)[rows], strengths.max(0)[columns])


def _stacked(matrices: Matrices, shape: tuple[int, ...]) -> np.ndarray:
    """[feature, cell], with the cells row by row."""
    stack = np.empty((len(matrices), *shape), np.float32)
    for layer, values in zip(stack, matrices.values()):
        layer[:] = values
    return stack.reshape(len(matrices), -1)


class Shifted:
    """`Shifted(matrix)[-1, 0]` has, in each cell, the value of the cell above. Beyond the edges it is 0.

    The cells that stand for the two sentences' starts, and for their ends, hold `corners`.
    """

    def __init__(self, matrix: np.ndarray, corners: float = 0) -> None:
        self._rows, self._columns = matrix.shape
        self._framed = np.zeros((self._rows + 2 * _MARGIN, self._columns + 2 * _MARGIN), np.float32)
        self._framed[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] = matrix
        self._framed[_MARGIN - 1, _MARGIN - 1] = self._framed[-_MARGIN, -_MARGIN] = corners

    def __getitem__(self, steps: tuple[int, int]) -> np.ndarray:
        top, left = _MARGIN + steps[0], _MARGIN + steps[1]
        return self._framed[top : top + self._rows, left : left + self._columns]


def row_maxima(matrix: np.ndarray) -> np.ndarray:
    """As a column, which broadcasts."""
    return matrix.max(1, keepdims=True)
