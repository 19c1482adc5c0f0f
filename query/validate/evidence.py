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


class _InCorpus(NamedTuple):
    """What two corpus sentences show. A measure is from -1 to 1, so that 0 can stand for having no such sentences."""

    found: bool = False
    # The score of the aligned phrases that join the two spans, times how well they fit them.
    spans_aligned: float = 0
    same_word_before: float = 0
    same_word_after: float = 0


def realigned(vectors: Vectors, cases: Sequence[Case]) -> list[list[Example]]:
    """Each case's examples with their alignments. The encoder runs once for them all."""
    sentences = sorted({tuple(words) for case in cases for one in case.examples for words in (one.a, one.b)})
    embedded = dict(zip(sentences, vectors(sentences)))

    def aligned(example: Example, lang: str) -> Example:
        similarity = Similarity(embedded[tuple(example.a)], embedded[tuple(example.b)])
        alignment = align_words((example.a, example.b), similarity, DEFAULTS["best"], lang=lang)
        return example._replace(pairs=tuple(alignment.pairs))

    return [[aligned(example, case.lang) for example in case.examples] for case in cases]


def corpus_features(examples: Sequence[Example]) -> dict[str, float]:
    """Of aligned examples. A substitution is no evidence, since anything put in a slot aligns with what was there."""
    features: dict[str, float] = {}
    for kind in (TRANSLATION, PIVOT):
        measured = next((_measured(one) for one in examples if one.kind == kind), _InCorpus())
        features |= {f"same {kind}: {name.replace('_', ' ')}": value for name, value in measured._asdict().items()}
    return features


def _measured(example: Example) -> _InCorpus:
    (a_start, a_end), (b_start, b_end) = example.a_span, example.b_span
    joining = sum(
        pair.score * math.sqrt(_overlap(pair.a, example.a_span) * _overlap(pair.b, example.b_span))
        for pair in example.pairs
    )
    return _InCorpus(
        found=True,
        spans_aligned=_centred(min(joining, 1)),
        same_word_before=_centred(example.a[:a_start][-1:] == example.b[:b_start][-1:]),
        same_word_after=_centred(example.a[a_end:][:1] == example.b[b_end:][:1]),
    )


def _centred(share: float) -> float:
    return 2 * share - 1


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
