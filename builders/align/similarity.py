"""Links from subword vectors: PMI-Align (Azadi et al. 2023) and SimAlign (Jalili Sabet et al. 2020).

A batch of pairs is matched at once on the encoder's device, and only word-level results leave it.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

Sentence = tuple[torch.Tensor, np.ndarray]


class Matched(NamedTuple):
    """[pair, source word, target word], padded."""

    pmi: np.ndarray
    simalign: np.ndarray
    # The best PMI among the two words' subwords; 0 for a word that has none.
    matrix: np.ndarray


def match(src: list[Sentence], trg: list[Sentence], shape: tuple[int, int], matching: str) -> Matched:
    """A sentence is its unit vectors and each one's word. `shape` has room for every pair's words."""
    (src_vectors, src_words), (trg_vectors, trg_words) = _padded(src), _padded(trg)
    real = (src_words >= 0)[:, :, None] & (trg_words >= 0)[:, None, :]
    # Each subword cell's word cell. Padding goes to one more cell, which is dropped.
    cells = torch.where(real, src_words[:, :, None] * shape[1] + trg_words[:, None, :], shape[0] * shape[1]).flatten(1)

    def by_word(scores: torch.Tensor) -> torch.Tensor:
        empty = scores.new_zeros(len(cells), shape[0] * shape[1] + 1, dtype=torch.float32)
        return empty.scatter_reduce(1, cells, scores.flatten(1).float(), "amax", include_self=False)[:, :-1].unflatten(
            1, shape
        )

    cosines = (src_vectors @ trg_vectors.mT).masked_fill(~real, -torch.inf)
    pmi = _pmi(cosines).masked_fill(~real, -torch.inf)
    # PMI-Align intersects the two directions' words, and SimAlign their subwords.
    found = (
        by_word(_best(pmi, 2)) * by_word(_best(pmi, 1)) > 0,
        by_word(_simalign((cosines + 1) / 2, matching)) > 0,
        by_word(pmi),
    )
    return Matched(*(part.cpu().numpy() for part in found))


def _padded(sentences: list[Sentence]) -> tuple[torch.Tensor, torch.Tensor]:
    vectors = pad_sequence([vectors for vectors, _ in sentences], batch_first=True)
    words = pad_sequence([torch.from_numpy(words) for _, words in sentences], batch_first=True, padding_value=-1)
    return vectors, words.to(vectors.device, torch.long)


def _pmi(cosines: torch.Tensor) -> torch.Tensor:
    """Pointwise mutual information under one softmax over the whole matrix."""
    joint = cosines.exp()
    rows, columns = joint.sum(2, keepdim=True), joint.sum(1, keepdim=True)
    return cosines + (rows.sum(1, keepdim=True) / rows / columns).log()


def _best(scores: torch.Tensor, axis: int) -> torch.Tensor:
    return torch.zeros_like(scores).scatter_(axis, scores.argmax(axis, keepdim=True), 1)


def _simalign(similarity: torch.Tensor, matching: str) -> torch.Tensor:
    if matching == "argmax":
        return _best(similarity, 2) * _best(similarity, 1)
    from scipy.optimize import linear_sum_assignment

    chosen = np.zeros(similarity.shape, np.float32)
    for padded, marks in zip(similarity.cpu().numpy(), chosen):
        scores = padded[: np.isfinite(padded[:, 0]).sum(), : np.isfinite(padded[0]).sum()]
        if matching == "match":
            marks[linear_sum_assignment(scores, maximize=True)] = 1
        else:
            from simalign import SentenceAligner

            marks[np.nonzero(SentenceAligner.iter_max(scores))] = 1
    return torch.from_numpy(chosen).to(similarity.device)
