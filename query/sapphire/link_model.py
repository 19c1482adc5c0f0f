"""How likely two words are to be linked, from their cosine and from the links around them."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit

from ppdb.query.context.weights import logits, weights_in

# The column of weights.tsv, a logistic regression on the MSR RTE dev pairs and mtref-train with mBERT's layer 8.
LINKS = "links"
_REACH = 3


def link_features(cosines: np.ndarray, a: Sequence[str], b: Sequence[str]) -> dict[str, np.ndarray]:
    """A matrix for each feature. The anchors are a first one-to-one matching, weighted by how sure it is."""
    anchors = np.zeros(cosines.shape)
    matched = linear_sum_assignment(cosines, maximize=True)
    anchors[matched] = np.clip((cosines[matched] - 0.4) / 0.4, 0, 1)
    # The sentences' starts count as linked, and so do their ends.
    framed = np.pad(anchors, 1)
    framed[0, 0] = framed[-1, -1] = 1
    before = framed[:-2, :-2]
    after = framed[2:, 2:]
    rows, columns = cosines.shape
    nearby = np.minimum(_nearness(rows) @ anchors @ _nearness(columns), 2)
    lower = [np.array([word.lower() for word in side], object) for side in (a, b)]
    stems = [np.array([word[:4] for word in side], object) for side in lower]
    short = np.outer(_are_short(a), _are_short(b))
    symbols = np.add.outer(_are_symbols(a), _are_symbols(b))
    return {
        "cosine": cosines,
        "below the best of its words": cosines.max(0) + cosines.max(1, keepdims=True) - 2 * cosines,
        "anchor": anchors,
        "same word": np.equal.outer(*lower),
        "same start": np.equal.outer(*stems),
        "anchors beside": before + after,
        "anchors on both sides": before * after,
        "anchors nearby": nearby,
        "short words": short,
        "short words, anchors beside": short * (before + after),
        "short words, anchors nearby": short * nearby,
        "one symbol": symbols == 1,
        "two symbols": symbols == 2,
    }


def _nearness(length: int) -> np.ndarray:
    """For each two positions: 1 if they are neighbours, falling to 0 beyond `_REACH`. A word is not near itself."""
    distance = np.abs(np.subtract.outer(range(length), range(length)))
    return np.where(distance > 0, np.maximum(_REACH + 1 - distance, 0) / _REACH, 0)


def _are_short(words: Sequence[str]) -> list[bool]:
    return [len(word) == 1 or (len(word) <= 3 and word.isascii()) for word in words]


def _are_symbols(words: Sequence[str]) -> list[int]:
    return [0 if any(char.isalnum() for char in word) else 1 for word in words]


def link_probabilities(cosines: np.ndarray, a: Sequence[str], b: Sequence[str]) -> np.ndarray:
    return expit(logits(weights_in(__package__)[LINKS], link_features(cosines, a, b)))
