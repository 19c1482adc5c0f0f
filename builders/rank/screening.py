"""The screen: a small network that drops most of the pairs that the ranker would drop, before their costly features.

It is fitted on what the ranker and the selection make of unlabelled pairs. A pair that passes gets the score that it
would have had with no screen, since every feature that compares it with its rivals is among the `first_features`.
"""

import numpy as np

from ppdb.builders.rank import models
from ppdb.builders.rank.candidates import Pairs
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.network import Features

# What becomes of a pair: it is in a default top 10; it is stored, as a paraphrase or an opposite; or neither.
SHOWN, STORED, DROPPED = FATES = "shown", "stored", "dropped"


def screen_features(lexicon: Lexicon, pairs: Pairs, first: Features) -> Features:
    """The pairs' `first` features, and what else decides a phrase's floor."""
    phrases, places = np.unique(pairs.phrases, return_inverse=True)
    return first | {
        "phrase is a sentence": lexicon.is_sentence(phrases)[places],
        "phrase is a term": lexicon.is_term(phrases)[places],
        "phrase is grammatical": lexicon.is_grammatical(phrases)[places],
    }


def chances(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the probabilities of the `FATES`: that a pair is shown, and that it is at least stored."""
    shown, stored, _ = probabilities.T
    return shown, shown + stored


def passing(lexicon: Lexicon, pairs: Pairs, first: Features) -> np.ndarray:
    """The rows that are worth ranking."""
    model = models.model(models.SCREEN)
    shown, stored = chances(models.predict(model, screen_features(lexicon, pairs, first)))
    return np.flatnonzero((shown >= model.threshold(SHOWN)) | (stored >= model.threshold(STORED)))
