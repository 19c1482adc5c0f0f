"""What the sentence model says of a pair: of its phrases alone, and of its examples, re-aligned by SAPPHIRE."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ppdb.query.sapphire.aligner import DEFAULTS, align_words
from ppdb.query.sapphire.similarity import Similarity
from ppdb.query.validate.examples import PIVOT, TRANSLATION, Slot
from ppdb.records import Example

# Each word's vector, for each of some sentences.
Vectors = Callable[[Sequence[tuple[str, ...]]], list[np.ndarray]]


class Case(NamedTuple):
    """A pair to judge, with its examples not yet aligned."""

    phrase: str
    paraphrase: str
    lang: str
    examples: list[Example]
    # The user's sentence, which is then also the only example.
    context: Slot | None = None


class Aligned(NamedTuple):
    """An example with its `pairs`, and the cosines that they were found from."""

    example: Example
    similarity: Similarity


class _Realignment(NamedTuple):
    """What is measured in two corpus sentences. All is 0 if there are none."""

    found: bool = False
    # The score of the aligned phrases that join the two spans, times how well they fit them; 0 if none do.
    spans_aligned: float = 0
    # The mean score at which the other words are aligned, with 0 for an unaligned one.
    rest_aligned: float = 0
    span_cosine: float = 0
    sentence_cosine: float = 0


def align_examples(vectors: Vectors, cases: Sequence[Case]) -> list[list[Aligned]]:
    """The encoder runs once for them all."""
    sentences = sorted({tuple(words) for case in cases for one in case.examples for words in (one.a, one.b)})
    embedded = dict(zip(sentences, vectors(sentences)))

    def aligned(example: Example) -> Aligned:
        similarity = Similarity(embedded[tuple(example.a)], embedded[tuple(example.b)])
        pairs = align_words((example.a, example.b), similarity, DEFAULTS["best"]).pairs
        return Aligned(example._replace(pairs=tuple(pairs)), similarity)

    return [list(map(aligned, case.examples)) for case in cases]


def realignment_features(examples: Sequence[Aligned]) -> dict[str, float]:
    """Only corpus sentences are evidence, since whatever is put in a copy of a sentence aligns with what was there."""
    features = {}
    for kind in (TRANSLATION, PIVOT):
        measured = next((_measured(*one) for one in examples if one.example.kind == kind), _Realignment())
        features |= {f"same {kind}: {name.replace('_', ' ')}": value for name, value in measured._asdict().items()}
    return features


def _measured(example: Example, similarity: Similarity) -> _Realignment:
    joining = sum(
        pair.score * math.sqrt(_overlap(pair.a, example.a_span) * _overlap(pair.b, example.b_span))
        for pair in example.pairs
    )
    in_a, in_b = np.zeros(len(example.a)), np.zeros(len(example.b))
    for pair in example.pairs:
        in_a[slice(*pair.a)] = in_b[slice(*pair.b)] = pair.score
    rest = np.append(np.delete(in_a, slice(*example.a_span)), np.delete(in_b, slice(*example.b_span)))
    boxes = np.array([[*example.a_span, *example.b_span], [0, len(example.a), 0, len(example.b)]])
    span_cosine, sentence_cosine = similarity.spans(boxes).tolist()
    return _Realignment(True, min(joining, 1), float(rest.mean()) if len(rest) else 1, span_cosine, sentence_cosine)


def _overlap(first: tuple[int, int], second: tuple[int, int]) -> float:
    shared = min(first[1], second[1]) - max(first[0], second[0])
    covered = max(*first, *second) - min(*first, *second)
    return max(shared, 0) / covered


def cosine_features(phrase: np.ndarray, paraphrase: np.ndarray) -> dict[str, float]:
    """From the vectors of the two phrases' words, with no sentence around them."""
    similarity = Similarity(phrase, paraphrase)
    return {
        "phrase cosine": float(similarity.spans(np.array([[0, len(phrase), 0, len(paraphrase)]]))[0]),
        "phrase's words matched": float(similarity.words.max(1).mean()),
        "paraphrase's words matched": float(similarity.words.max(0).mean()),
        "worst word match": float(min(similarity.words.max(0).min(), similarity.words.max(1).min())),
    }
