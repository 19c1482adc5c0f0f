"""Our search: phrases may cross, and grow only as far as growing makes them more alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppdb.query.sapphire.candidates import Chunks, whole_chunks, word_links
from ppdb.query.sapphire.similarity import Similarity

_USUAL_LIKENESS = 0.75


class Tuning(NamedTuple):
    """Tuned on the MSR RTE dev pairs and mtref-train together, with mBERT's layer 8."""

    # A word pair's similarity gains this for equal words, and this times its diagonal neighbours' cosines.
    identical: float = 0.05
    neighbours: float = 0.2
    # An unlinked word joins the phrase beside it if that raises the phrase's cosine by this much.
    gain: float = 0.03
    # Unlinked stretches between the same two phrases on both sides are paired from this cosine, up to this area.
    gap: float = 0.57
    gap_area: int = 4
    # The more alike two sentences are as a whole, the likelier any word has a partner. These are the slopes by
    # which that lowers the threshold for a link and a gap, and the gain needed.
    link_slope: float = 0.5
    gain_slope: float = 0.2


def greedy_boxes(
    similarity: Similarity,
    words: tuple[Sequence[str], Sequence[str]],
    method: str,
    threshold: float,
    chunks: Chunks | None,
    tuning: Tuning = Tuning(),  # noqa: B008
) -> np.ndarray:
    cosines = similarity.words
    padded = np.pad(cosines, 1, constant_values=cosines.mean())
    support = (padded[:-2, :-2] + padded[2:, 2:]) / 2 - cosines
    likeness = (cosines.max(0).mean() + cosines.max(1).mean()) / 2 - _USUAL_LIKENESS
    ease = tuning.link_slope * likeness
    tuning = tuning._replace(gap=tuning.gap - ease, gain=tuning.gain - tuning.gain_slope * likeness)
    same = np.equal.outer(*(np.array([word.lower() for word in side], object) for side in words))
    rows, columns = np.nonzero(
        word_links(cosines + tuning.neighbours * support + tuning.identical * same, method, threshold - ease)
    )
    boxes = np.stack([rows, rows + 1, columns, columns + 1], 1)
    if chunks is not None:
        return _disjoint(whole_chunks(boxes, chunks, cosines.shape), similarity)
    boxes = _merged(boxes)
    boxes = np.vstack([boxes, _gaps(boxes, similarity, tuning)])
    return _grown(boxes[np.argsort(boxes[:, 0])], similarity, tuning.gain)


def _overlaps(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    return (boxes[:, 0] < box[1]) & (box[0] < boxes[:, 1]) | (boxes[:, 2] < box[3]) & (box[2] < boxes[:, 3])


def _merged(boxes: np.ndarray) -> np.ndarray:
    """Join boxes that share a word, as grow-diag-final's links can."""
    merged = boxes[:0]
    for box in boxes:
        while (touching := _overlaps(merged, box)).any():
            group, merged = np.vstack([merged[touching], box]), merged[~touching]
            box = np.where([True, False, True, False], group.min(0), group.max(0))
        merged = np.vstack([merged, box])
    return merged


def _disjoint(boxes: np.ndarray, similarity: Similarity) -> np.ndarray:
    """The boxes that overlap no better one."""
    chosen = boxes[:0]
    for box in boxes[np.argsort(-similarity.spans(boxes), kind="stable")]:
        if not _overlaps(chosen, box).any():
            chosen = np.vstack([chosen, box])
    return chosen[np.argsort(chosen[:, 0])]


def _gaps(boxes: np.ndarray, similarity: Similarity, tuning: Tuning) -> np.ndarray:
    rows, columns = similarity.words.shape
    framed = np.vstack([[0, 0, 0, 0], boxes[np.argsort(boxes[:, 0])], [rows, rows, columns, columns]])
    gaps = np.stack([framed[:-1, 1], framed[1:, 0], framed[:-1, 3], framed[1:, 2]], 1)
    height, width = gaps[:, 1] - gaps[:, 0], gaps[:, 3] - gaps[:, 2]
    gaps = gaps[(height > 0) & (width > 0) & (height * width <= tuning.gap_area)]
    free = np.array([not _overlaps(boxes, gap).any() for gap in gaps], bool)
    return gaps[free & (similarity.spans(gaps) >= tuning.gap)]


def _grown(boxes: np.ndarray, similarity: Similarity, gain: float) -> np.ndarray:
    """Add one unlinked word at a time, wherever it helps most."""
    # Each sentence's free words, shifted by one so that there is a taken one at either end.
    free = [np.pad(np.ones(length, bool), 1) for length in similarity.words.shape]
    for top, bottom, left, right in boxes + 1:
        free[0][top:bottom] = free[1][left:right] = False
    while True:
        beside = boxes + [0, 1, 0, 1]
        owners, edges = np.nonzero(np.hstack([free[0][beside[:, :2]], free[1][beside[:, 2:]]]))
        wider = boxes[owners] + np.diag([-1, 1, -1, 1])[edges]
        gains = similarity.spans(wider) - similarity.spans(boxes[owners])
        if not len(gains) or gains.max() < gain:
            return boxes
        best = gains.argmax()
        free[edges[best] // 2][beside[owners[best], edges[best]]] = False
        boxes[owners[best]] = wider[best]
