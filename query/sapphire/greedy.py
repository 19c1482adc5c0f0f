"""Our search: phrases may cross. Each starts as a link, and grows while that raises the expected F1."""

import numpy as np

from ppdb.query.sapphire.candidates import Chunks, whole_chunks, word_links
from ppdb.query.sapphire.link_model import joining_threshold
from ppdb.query.sapphire.similarity import BOTTOM, LEFT, RIGHT, TOP, Similarity, box_sums, running_sums


def greedy_boxes(
    probabilities: np.ndarray, similarity: Similarity, method: str, threshold: float, chunks: Chunks | None = None
) -> np.ndarray:
    links = word_links(probabilities, method, threshold)
    boxes = _cell_boxes(links)
    if chunks is not None:
        return _disjoint(whole_chunks(boxes, chunks, links.shape), similarity)
    if max(links.sum(0).max(), links.sum(1).max()) > 1:
        boxes = _merged(boxes)
    gains = probabilities - joining_threshold()
    boxes = _grown(boxes, _cell_boxes((gains > 0) & ~links), gains)
    return boxes[np.argsort(boxes[:, TOP])]


def _cell_boxes(cells: np.ndarray) -> np.ndarray:
    rows, columns = np.nonzero(cells)
    return np.stack([rows, rows + 1, columns, columns + 1], 1)


def _overlaps(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    in_a = (boxes[:, TOP] < box[BOTTOM]) & (box[TOP] < boxes[:, BOTTOM])
    in_b = (boxes[:, LEFT] < box[RIGHT]) & (box[LEFT] < boxes[:, RIGHT])
    return in_a | in_b


def _enclosing(boxes: np.ndarray, box: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least box around `box` that holds all of any other that shares a word with it, and which those are."""
    inside = np.zeros(len(boxes), bool)
    while (touching := _overlaps(boxes, box) & ~inside).any():
        top, bottom, left, right = zip(*boxes[touching].tolist(), box.tolist())
        box = np.array([min(top), max(bottom), min(left), max(right)])
        inside |= touching
    return box, inside


def _merged(boxes: np.ndarray) -> np.ndarray:
    """Join boxes that share a word, as grow-diag-final's links can."""
    merged = boxes[:0]
    for box in boxes:
        wider, inside = _enclosing(merged, box)
        merged = np.vstack([merged[~inside], wider])
    return merged


def _disjoint(boxes: np.ndarray, similarity: Similarity) -> np.ndarray:
    """The boxes that overlap no better one."""
    chosen = boxes[:0]
    for box in boxes[np.argsort(-similarity.spans(boxes), kind="stable")]:
        if not _overlaps(chosen, box).any():
            chosen = np.vstack([chosen, box])
    return chosen[np.argsort(chosen[:, TOP])]


def _grown(boxes: np.ndarray, cells: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Widen a box to each of `cells`, the likeliest first, if all the cells that this adds have a gain in sum."""
    sums = running_sums(gains)
    covered = np.zeros(gains.shape, bool)
    for cell in cells[np.argsort(-gains[cells[:, TOP], cells[:, LEFT]], kind="stable")]:
        if covered[cell[TOP], cell[LEFT]]:
            continue
        wider, inside = _enclosing(boxes, cell)
        if inside.any() and box_sums(sums, *wider) > box_sums(sums, *boxes[inside].T).sum():
            boxes = np.vstack([boxes[~inside], wider])
            covered[wider[TOP] : wider[BOTTOM], wider[LEFT] : wider[RIGHT]] = True
    return boxes
