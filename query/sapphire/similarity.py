"""The cosines of a sentence pair's words and of any two of its spans.

A box is a pair of spans: a row of `start in a, end in a, start in b, end in b`, with the ends left out. With a's
words as the rows of a matrix and b's as its columns, these are its `top, bottom, left, right`.
"""

import numpy as np

TOP, BOTTOM, LEFT, RIGHT = range(4)
# The step by which each edge of a box moves when the box grows.
OUTWARDS = np.array([-1, 1, -1, 1])


class Similarity:
    """Sums of dot products give a span's mean-pooled cosine in constant time."""

    def __init__(self, a: np.ndarray, b: np.ndarray, is_mbert: bool = False) -> None:
        # The vectors of a and then of b, if they are the ones whose principal components `best` knows.
        self.mbert_vectors = np.concatenate([a, b]) if is_mbert else None
        across = _dot_products(a, b)
        within_a = _dot_products(a, a)
        within_b = _dot_products(b, b)
        squared_norms = np.outer(within_a.diagonal(), within_b.diagonal())
        self.words: np.ndarray = across / np.sqrt(np.maximum(squared_norms, 1e-18))
        self._across = running_sums(across)
        self._within_a = running_sums(within_a)
        self._within_b = running_sums(within_b)

    def spans(self, boxes: np.ndarray) -> np.ndarray:
        top, bottom, left, right = boxes.T
        squared_a = box_sums(self._within_a, top, bottom, top, bottom)
        squared_b = box_sums(self._within_b, left, right, left, right)
        cosines = box_sums(self._across, top, bottom, left, right) / np.sqrt(np.maximum(squared_a * squared_b, 1e-12))
        return np.clip(cosines, -1, 1)

    def have_vectors(self) -> tuple[np.ndarray, np.ndarray]:
        """For each sentence, whether each word's vector is other than the zero that an unknown word gets."""
        return _squared_norms(self._within_a) > 0, _squared_norms(self._within_b) > 0

    def windows(self, height: int, width: int) -> np.ndarray:
        """The cosine of every box of this size, by its top and its left."""
        top, left = np.indices(np.subtract(self.words.shape, (height - 1, width - 1)).tolist())
        return self.spans(np.stack([top, top + height, left, left + width]).T)

    def scores(self, boxes: np.ndarray, alpha: float) -> np.ndarray:
        """Equation 5: the cosine, less a penalty that shrinks as the phrases grow."""
        top, bottom, left, right = boxes.T
        return self.spans(boxes) - alpha / (bottom - top + right - left)


def _dot_products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    # einsum stays on this thread; for products this small, waking BLAS's threads costs more than it saves.
    return np.einsum("id,jd->ij", a, b).astype(float)


def _squared_norms(within: np.ndarray) -> np.ndarray:
    starts = np.arange(len(within) - 1)
    return box_sums(within, starts, starts + 1, starts, starts + 1)


def running_sums(matrix: np.ndarray) -> np.ndarray:
    sums = np.zeros((matrix.shape[0] + 1, matrix.shape[1] + 1))
    sums[1:, 1:] = matrix.cumsum(0).cumsum(1)
    return sums


def box_sums(sums: np.ndarray, top: np.ndarray, bottom: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
