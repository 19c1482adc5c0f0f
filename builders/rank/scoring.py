"""A score for each candidate, and with the ranker an entailment label."""

from typing import NamedTuple

import numpy as np

from ppdb import tags
from ppdb.builders.pivot import edges, pivoting
from ppdb.builders.pivot.graph import POOLED
from ppdb.builders.rank import models, rules, screening
from ppdb.builders.rank.candidates import Pairs, candidates, in_slices
from ppdb.builders.rank.features import first_features, further_features
from ppdb.builders.rank.lexicon import Lexicon
from ppdb.network import Features

# How a pair is scored. UNRANKED, the benchmarks' baseline, is the pooled p(e2 | e1) with no inflected entries.
RANKER, PRODUCT, UNRANKED = "ranker", "product", "unranked"
# Three of the ranker's classes. Every class but MISFIT is an entailment label.
GOOD, OPPOSITE, MISFIT = "Equivalence", "Exclusion", "Misfit"


class Scored(NamedTuple):
    pairs: Pairs
    scores: np.ndarray
    # The bits of each pair's entailment label, or 0.
    labels: np.ndarray
    # The probability that it has the right meaning in the wrong form, which inflecting it may mend.
    misfits: np.ndarray

    def take(self, rows: np.ndarray) -> "Scored":
        return Scored(self.pairs.take(rows), self.scores[rows], self.labels[rows], self.misfits[rows])


def by_probabilities(lexicon: Lexicon, phrases: np.ndarray, scoring: str) -> Scored:
    pairs = candidates(lexicon, phrases)
    probabilities = pivoting.probabilities(lexicon.graph, pairs.phrases, pairs.found).astype(float)
    if scoring == PRODUCT:
        scores = probabilities[:, edges.STATISTICAL] * probabilities[:, edges.NEURAL]
    else:
        scores = probabilities[:, [POOLED, edges.VERBATIM]].max(1)
    return Scored(pairs, scores, np.zeros(len(scores), np.int32), np.zeros(len(scores)))


def by_ranker(lexicon: Lexicon, phrases: np.ndarray) -> Scored:
    """The candidates that pass the screen, with their scores."""
    passed, first = [], []
    for pairs in in_slices(lexicon, phrases):
        found = first_features(lexicon, pairs)
        rows = screening.passing(lexicon, pairs, found)
        passed.append(pairs.take(rows))
        first.append({name: values[rows] for name, values in found.items()})
    pairs = Pairs.joined(passed)
    found = {name: np.concatenate([some[name] for some in first]) for name in first[0]}
    return with_scores(lexicon, pairs, found | further_features(lexicon, pairs))


def with_scores(lexicon: Lexicon, pairs: Pairs, found: Features) -> Scored:
    """The probability that a pair is good; or, for one that is labelled an opposite, that it is one.

    A pair that may be an opposite, but not surely enough for the label, has a score of 0, and so is in no list.
    """
    model = models.model(models.PAIRS)
    probabilities = models.predict(model, found)
    likeliest = probabilities.argmax(1)
    is_sure = probabilities.max(1) >= model.thresholds[likeliest]
    labels = np.array([tags.ENTAILMENTS.get(name, 0) for name in model.classes], np.int32)[likeliest] * is_sure

    good, opposite, misfit = (probabilities[:, model.classes.index(name)] for name in (GOOD, OPPOSITE, MISFIT))
    are_antonyms = (found["antonyms"] > 0) & (found["same concept"] == 0)
    may_be_opposite = (opposite > good) | are_antonyms | rules.negates(lexicon.traits, pairs.phrases, pairs.others)
    return Scored(pairs, np.select([labels == tags.EXCLUSION, may_be_opposite], [opposite, 0], good), labels, misfit)
