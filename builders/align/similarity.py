"""Links from one pair's subword vectors: PMI-Align (Azadi et al. 2023), SimAlign (Jalili Sabet et al. 2020)."""

import numpy as np

from ppdb.records import Link


def pmi_matrix(cosines: np.ndarray) -> np.ndarray:
    """Pointwise mutual information under one softmax over the whole matrix."""
    joint = np.exp(cosines.astype(np.float64))
    return np.log(joint * joint.sum() / np.outer(joint.sum(1), joint.sum(0)))


def pmi_links(pmi: np.ndarray, src_words: np.ndarray, trg_words: np.ndarray) -> list[Link]:
    """The argmax each way, mapped to words and only then intersected."""
    forward = zip(src_words.tolist(), trg_words[pmi.argmax(1)].tolist())
    reverse = zip(src_words[pmi.argmax(0)].tolist(), trg_words.tolist())
    return sorted(set(forward) & set(reverse))


def simalign_links(
    cosines: np.ndarray, src_words: np.ndarray, trg_words: np.ndarray, matching: str = "argmax"
) -> list[Link]:
    """Subwords are matched first, and the matches mapped to words."""
    similarity = (cosines + 1) / 2
    if matching == "argmax":
        best = similarity.argmax(1)
        rows = np.flatnonzero(similarity.argmax(0)[best] == np.arange(len(best)))
        columns = best[rows]
    elif matching == "match":
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(similarity, maximize=True)
    else:
        from simalign import SentenceAligner

        rows, columns = np.nonzero(SentenceAligner.iter_max(similarity))
    return sorted(set(zip(src_words[rows].tolist(), trg_words[columns].tolist())))


def word_matrix(scores: np.ndarray, src_words: np.ndarray, trg_words: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """The best score among each word pair's subwords; 0 for a word that has no subword."""
    rows, first_rows = np.unique(src_words, return_index=True)
    columns, first_columns = np.unique(trg_words, return_index=True)
    matrix = np.zeros(shape, np.float32)
    matrix[np.ix_(rows, columns)] = np.maximum.reduceat(np.maximum.reduceat(scores, first_rows), first_columns, 1)
    return matrix
