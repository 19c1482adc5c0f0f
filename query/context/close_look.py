"""The close look: how little each candidate changes its place's meaning, by a small multilingual sentence encoder."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ppdb.lang import Language
from ppdb.network import Features
from ppdb.query.context.gaps import Gap, narrowed

if TYPE_CHECKING:
    from ppdb.neural.encoder import Encoder

# How many words it reads on each side.
_WINDOW = 4
_BEFORE, _SPAN, _AFTER = range(3)
# A floor for one minus a cosine, of which the log is taken.
_LEAST_DRIFT = 1e-4


def close_features(encoder: "Encoder", known: Language, asked: Sequence[tuple[Gap, Sequence[str]]]) -> list[Features]:
    """For each gap and its candidates."""
    gaps = []
    for gap, texts in asked:
        near = narrowed(gap, known, _WINDOW)
        gaps += [near, *(near.filled(text, known) for text in texts)]
    parts = [[part.strip() or "." for part in gap] for gap in gaps]
    # [gap, part, dimension]
    sums = np.array([np.eye(3, dtype=np.float32)[owners].T @ vectors for vectors, owners in encoder.encode(parts)])
    ends = np.cumsum([1 + len(texts) for _, texts in asked])
    return [_features(own, others) for own, *others in np.split(sums, ends[:-1])]


def _features(own: np.ndarray, others: Sequence[np.ndarray]) -> Features:
    def cosines(*parts: int) -> np.ndarray:
        vectors = np.array([own, *others])[:, list(parts)].sum(1)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        return vectors[1:] @ vectors[0]

    return {
        "cosine of the spans": cosines(_SPAN),
        "drift of the span": np.log(np.maximum(1 - cosines(_SPAN), _LEAST_DRIFT)),
        "drift of the other words": np.log(np.maximum(1 - cosines(_BEFORE, _AFTER), _LEAST_DRIFT)),
        "drift of the whole": np.log(np.maximum(1 - cosines(_BEFORE, _SPAN, _AFTER), _LEAST_DRIFT)),
    }
