"""Our search: phrases may cross, and grow only as far as growing makes them more alike."""

from collections.abc import Sequence

import numpy as np

from ppdb.query.sapphire.candidates import Chunks, whole_chunks, word_links
from ppdb.query.sapphire.link_model import link_probabilities
from ppdb.query.sapphire.similarity import Similarity

# An unlinked word joins the phrase beside it if that raises the phrase's cosine by _GAIN. The more alike two
# sentences are as a whole, the likelier any word has a partner, and the less it needs. Tuned with the link model.
_GAIN, _GAIN_SLOPE, _USUAL_LIKENESS = 0.03, 0.3, 0.75


def greedy_boxes(
    similarity: Similarity,
    words: tuple[Sequence[str], Sequence[str]],
    method: str,
    threshold: float,
    chunks: Chunks | None,
) -> np.ndarray:
    cosines = similarity.words
    rows, columns = np.nonzero(word_links(link_probabilities(cosines, *words), method, threshold))
    boxes = np.stack([rows, rows + 1, columns, columns + 1], 1)
    if chunks is not None:
        return _disjoint(whole_chunks(boxes, chunks, cosines.shape), similarity)
    boxes = _merged(boxes)
    likeness = (cosines.max(0).mean() + cosines.max(1).mean()) / 2 - _USUAL_LIKENESS
    return _grown(boxes[np.argsort(boxes[:, 0])], similarity, _GAIN - _GAIN_SLOPE * likeness)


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
