"""What a masked language model predicts for a span, and the features that this gives the candidates.

Two rows serve all of a span's candidates: the sentence followed by a copy with the span masked, and that copy alone.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ppdb.network import Features
from ppdb.neural.rows import Row
from ppdb.query.context.gaps import Gap

if TYPE_CHECKING:
    from ppdb.neural.masked import MaskedModel

# No side of a span, and no span, is read for more subwords than this.
_MOST_SUBWORDS = 60
# A floor for log-probabilities.
_LEAST = -18.0
# How many of the likeliest subwords stand for what the model expects.
_LIKELIEST = 30


class Prediction(NamedTuple):
    """The log-probability of each subword of the vocabulary, in three settings."""

    # At the unmasked span, where the model favours words of like meaning.
    unmasked: np.ndarray
    # At the mask of the copy, which has the span's meaning in view.
    copied: np.ndarray
    # At the mask of the sentence alone, where only the fit counts.
    masked: np.ndarray


def subwords_of(model: "MaskedModel", gap: Gap) -> list[int]:
    """Those of the span. A space goes with the word after it, as tokenisers expect."""
    before = gap.before.rstrip()
    space = " " if before != gap.before else ""
    return (model.subwords(space + gap.phrase, not before) or [model.mask])[: _most_subwords(model)]


def _most_subwords(model: "MaskedModel") -> int:
    """The longer row has the span, each side twice, a mask and the special subwords."""
    room = model.positions - 1 - len(model.opening + model.between + model.closing)
    return min(_MOST_SUBWORDS, room // 5)


def predict(model: "MaskedModel", gaps: Sequence[Gap]) -> list[Prediction]:
    rows, most = [], _most_subwords(model)
    for gap in gaps:
        before = model.subwords(gap.before.rstrip(), True)[-most:] if gap.before.strip() else []
        after = model.subwords(gap.after)[:most]
        shown = [*model.opening, *before, *subwords_of(model, gap), *after, *model.between]
        copy, at_span = [*before, model.mask, *after, *model.closing], len(model.opening) + len(before)
        rows += [Row([*shown, *copy], [at_span, len(shown) + len(before)]), Row([*model.opening, *copy], [at_span])]
    found = model.predict(rows)
    return [Prediction(paired[0], paired[1], alone[0]) for paired, alone in zip(found[::2], found[1::2])]


def likeliest(log_probabilities: np.ndarray) -> np.ndarray:
    """Subwords, the likeliest first."""
    count = min(_LIKELIEST, len(log_probabilities))
    best = np.argpartition(log_probabilities, -count)[-count:]
    return best[np.argsort(-log_probabilities[best], kind="stable")]


def prediction_features(model: "MaskedModel", prediction: Prediction, gap: Gap, filled: Sequence[Gap]) -> Features:
    """`filled` is the gap with each candidate in it."""
    own, others = subwords_of(model, gap), [subwords_of(model, one) for one in filled]
    lengths = np.array(list(map(len, others)))
    firsts, subwords = np.cumsum(lengths) - lengths, np.concatenate(others)
    vectors = model.static_vectors([own, *others])
    features = {
        "subwords": np.log(lengths),
        "one subword": lengths == 1,
        "phrase's subwords": np.log(len(own)),
        "same first subword": subwords[firsts] == own[0],
        "static cosine": vectors[1:] @ vectors[0],
    }
    for name, predicted in prediction._asdict().items():
        values, of_phrase = np.maximum(predicted[subwords], _LEAST), np.maximum(predicted[own], _LEAST)
        means, expected = np.add.reduceat(values, firsts) / lengths, _expected_vector(model, predicted, own)
        features |= {
            f"{name}: first subword": values[firsts],
            f"{name}: likeliest subword": np.maximum.reduceat(values, firsts),
            f"{name}: mean subword": means,
            f"{name}: below the best candidate": means.max() - means,
            f"{name}: like the expected words": vectors[1:] @ expected,
            # A span that the sentence all but dictates is a part of a name or a fixed term.
            f"{name}: phrase's first subword": of_phrase[0],
            f"{name}: phrase is like the expected words": vectors[0] @ expected,
            f"{name}: best of the vocabulary": predicted.max(),
        }
    return {name: np.broadcast_to(values, len(others)) for name, values in features.items()}


def _expected_vector(model: "MaskedModel", predicted: np.ndarray, own: list[int]) -> np.ndarray:
    """The mean static vector of the likeliest subwords other than the phrase's. The root evens out their weights."""
    subwords = [subword for subword in likeliest(predicted).tolist() if subword not in own] or own
    mean = np.exp((predicted[subwords] - predicted[subwords].max()) / 2) @ model.static_vectors([[n] for n in subwords])
    return mean / np.linalg.norm(mean)
