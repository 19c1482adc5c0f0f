"""What the words themselves say of a link: their spelling, lemmas, classes and frequencies."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ppdb.lang import Language
from ppdb.lang.records import WordClass
from ppdb.query.sapphire.cells import CellFeatures, Matrices, Shifted, Words, row_maxima

_CLASSES = {
    "symbol": (WordClass.EDGE,),
    "article": (WordClass.ARTICLE,),
    "pronoun": (WordClass.SUBJECT, WordClass.PRONOUN),
    "auxiliary": (WordClass.AUXILIARY,),
    "modal": (WordClass.MODAL,),
    "conjunction": (WordClass.CONJUNCTION,),
    "preposition": (WordClass.PREPOSITION, WordClass.PARTICLE),
    "genitive": (WordClass.GENITIVE,),
    "to": (WordClass.TO,),
    "noun": (WordClass.NOUN,),
    "verb": (WordClass.VERB,),
    "past": (WordClass.PAST,),
    "gerund": (WordClass.GERUND,),
    "adjective": (WordClass.ADJECTIVE,),
    "adverb": (WordClass.ADVERB,),
}
_TRAITS = (*_CLASSES, "have", "number", "function word", "log frequency", "log length")
_TRAITS_OF_NEIGHBOURS = ("symbol", "article", "noun", "function word", "log frequency")
# The least frequency in wordfreq's lists.
_RAREST = 1e-8


def wording_features(words: Words, known: Language) -> CellFeatures:
    a, b = ([known.key(word) or word for word in side] for side in words)
    same_lemma = _equal(list(map(known.base, a)), list(map(known.base, b)))
    shared_letters = _shared_bigrams(a, b)
    return CellFeatures(
        {"same word": _equal(a, b), "same lemma": same_lemma, "shared letters": shared_letters},
        _side_features(a, known, same_lemma, shared_letters),
        _side_features(b, known, same_lemma.T, shared_letters.T),
    )


def _side_features(keys: list[str], known: Language, same_lemma: np.ndarray, shared_letters: np.ndarray) -> Matrices:
    traits = np.array([_traits(key, known) for key in keys], np.float32)
    features = dict(zip(_TRAITS, traits.T[:, :, None]))
    beside = Shifted(traits)
    for neighbour, step in (("previous", -1), ("next", 1)):
        columns = dict(zip(_TRAITS, beside[step, 0].T[:, :, None]))
        features |= {f"{neighbour}, {name}": columns[name] for name in _TRAITS_OF_NEIGHBOURS}
    return features | {
        "words with its lemma": np.minimum(same_lemma.sum(1, keepdims=True), 3),
        "most shared letters": row_maxima(shared_letters),
    }


@lru_cache(1 << 15)
def _traits(key: str, known: Language) -> tuple[float, ...]:
    """In the order of `_TRAITS`."""
    word_class = known.word_class(key)
    return (
        *(word_class in members for members in _CLASSES.values()),
        key in known.words("have"),
        key in known.words("number") or any(map(str.isnumeric, key)),
        not known.is_content(key),
        math.log10(1 + known.frequency(key) / _RAREST),
        math.log1p(len(key)),
    )


def _equal(a: Sequence[str], b: Sequence[str]) -> np.ndarray:
    return np.equal.outer(np.array(a, object), np.array(b, object))


def _shared_bigrams(a: Sequence[str], b: Sequence[str]) -> np.ndarray:
    """Dice's coefficient of each two words' sets of letter pairs."""
    of_a, of_b = list(map(bigrams, a)), list(map(bigrams, b))
    shared = np.array([[len(first & second) for second in of_b] for first in of_a])
    return 2 * shared / np.add.outer(list(map(len, of_a)), list(map(len, of_b)))


@lru_cache(1 << 15)
def bigrams(word: str) -> frozenset[str]:
    return frozenset(map(str.__add__, f" {word}", f"{word} "))
