"""The cosines of a sentence pair's words and of any two of its spans.

A box is a pair of spans: a row of `start in a, end in a, start in b, end in b`, with the ends left out.
"""

import numpy as np


class Similarity:
    """Sums of dot products give a span's mean-pooled cosine in constant time."""

    def __init__(self, a: np.ndarray, b: np.ndarray) -> None:
        # einsum stays on this thread; for products this small, waking BLAS's threads costs more than it saves.
        across, within_a, within_b = (np.einsum("id,jd->ij", *two).astype(float) for two in ((a, b), (a, a), (b, b)))
        self.words: np.ndarray = across / np.sqrt(np.maximum(np.outer(within_a.diagonal(), within_b.diagonal()), 1e-18))
        self._sums = list(map(running_sums, (across, within_a, within_b)))

    def spans(self, boxes: np.ndarray) -> np.ndarray:
        top, bottom, left, right = boxes.T
        norms = box_sums(self._sums[1], top, bottom, top, bottom) * box_sums(self._sums[2], left, right, left, right)
        cosines = box_sums(self._sums[0], top, bottom, left, right) / np.sqrt(np.maximum(norms, 1e-12))
        return np.clip(cosines, -1, 1)

    def scores(self, boxes: np.ndarray, alpha: float) -> np.ndarray:
        """Equation 5: the cosine, less a penalty that shrinks as the phrases grow."""
        return self.spans(boxes) - alpha / (boxes[:, 1] - boxes[:, 0] + boxes[:, 3] - boxes[:, 2])


def running_sums(matrix: np.ndarray) -> np.ndarray:
    sums = np.zeros((matrix.shape[0] + 1, matrix.shape[1] + 1))
    sums[1:, 1:] = matrix.cumsum(0).cumsum(1)
    return sums


def box_sums(sums: np.ndarray, top: np.ndarray, bottom: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
