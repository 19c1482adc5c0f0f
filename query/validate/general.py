"""Judging a pair in general, with no sentence of the user's.

Two networks read the same features: one gives the score, and one the relation. `benchmarks/validator/` fits them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppdb.lang import language
from ppdb.network import Features, read_network
from ppdb.query.context.scorer import LIKELY
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.validate import probes
from ppdb.query.validate.evidence import Case, corpus_features, cosine_features, realigned
from ppdb.query.validate.listed import Listing, listed_features, listing
from ppdb.query.validate.models import MULTILINGUAL, Models, entailment_model
from ppdb.query.validate.wording import wording_features
from ppdb.records import Example

# The names of the two networks' files.
SCORE, RELATION = "score", "relation"
SAME = "same"
# The relations that agree with a score of 0.5 or more, and with a lower one.
_IF_LIKELY = (SAME, "more general", "more specific")
_IF_UNLIKELY = ("more general", "more specific", "opposite", "related", "unrelated")


class Judgement(NamedTuple):
    score: float
    relation: str
    # The case's examples, with their alignments.
    examples: list[Example]


class Evidence(NamedTuple):
    """All that is known of a pair."""

    entailment_model: str
    # [direction, dimension]: that model's states, with the phrase as the premise and then as the hypothesis.
    states: np.ndarray
    # The features that the two phrases have by themselves.
    alone: dict[str, float]
    # With their alignments.
    examples: list[Example]
    listings: tuple[Listing, Listing] = (Listing(""), Listing(""))


class GeneralJudge:
    """Each model is loaded when it is first needed."""

    def __init__(self, db: Database, device: str) -> None:
        self._db, self._models = db, Models(device)

    def judge(self, cases: Sequence[Case]) -> list[Judgement]:
        if not cases:
            return []
        evidence = [with_listings(self._db, case, one) for case, one in zip(cases, measure(self._models, cases))]
        # A phrase is its own paraphrase, though no labelled pair shows that.
        return [
            judged._replace(score=1.0, relation=SAME) if case.phrase == case.paraphrase else judged
            for case, judged in zip(cases, weigh(evidence))
        ]

    def realigned(self, cases: Sequence[Case]) -> list[list[Example]]:
        return realigned(self._models.vectors, cases)


def measure(models: Models, cases: Sequence[Case]) -> list[Evidence]:
    """What the models say. Each runs once for all the cases."""
    inferred = {}
    for model in dict.fromkeys(entailment_model(case.lang) for case in cases):
        pairs = {(case.phrase, case.paraphrase) for case in cases if entailment_model(case.lang) == model}
        both_ways = sorted(pairs | {(b, a) for a, b in pairs})
        inferred[model] = dict(zip(both_ways, models.infer(model, both_ways)))
    texts = sorted({text for case in cases for text in (case.phrase, case.paraphrase)})
    vectors = dict(zip(texts, models.vectors([tuple(text.split(" ")) for text in texts])))

    found = []
    for case, examples in zip(cases, realigned(models.vectors, cases)):
        a, b, model = case.phrase, case.paraphrase, entailment_model(case.lang)
        forward, backward = inferred[model][a, b], inferred[model][b, a]
        alone = {
            "multilingual model": model == MULTILINGUAL,
            **_entailment_features(forward.logits, ""),
            **_entailment_features(backward.logits, ", reversed"),
            **cosine_features(vectors[a], vectors[b]),
            **wording_features(language(case.lang), a, b),
        }
        found.append(Evidence(model, np.stack([forward.state, backward.state]), alone, examples))
    return found


def _entailment_features(logits: np.ndarray, suffix: str) -> dict[str, float]:
    features = {}
    for label, log_probability in zip(("entailment", "neutral", "contradiction"), logits - np.logaddexp.reduce(logits)):
        features[f"log p({label}){suffix}"] = log_probability
        features[f"p({label}){suffix}"] = np.exp(log_probability)
    return features


def with_listings(db: Database, case: Case, evidence: Evidence) -> Evidence:
    phrase, paraphrase = (listing(stores_of(db), case.lang, text) for text in (case.phrase, case.paraphrase))
    return evidence._replace(listings=(phrase, paraphrase))


def features_of(evidence: Sequence[Evidence], probed: np.ndarray) -> Features:
    """`probed` is [pair, probe]."""
    rows = [one.alone | listed_features(*one.listings) | corpus_features(one.examples) for one in evidence]
    features = {name: np.array([row[name] for row in rows], np.float32) for name in rows[0]}
    return features | {f"probe: {name}": values for name, values in zip(probes.NAMES, probed.T)}


def probe(evidence: Sequence[Evidence]) -> np.ndarray:
    """[pair, probe]"""
    return np.vstack([probes.read_probes(one.entailment_model).predict(one.states[None]) for one in evidence])


def weigh(evidence: Sequence[Evidence]) -> list[Judgement]:
    features = features_of(evidence, probe(evidence))
    scores = read_network(__package__, SCORE).predict(features)[:, 0].round(6).tolist()
    relations = read_network(__package__, RELATION)
    judgements = []
    for one, score, row in zip(evidence, scores, relations.predict(features)):
        probabilities = dict(zip(relations.classes, row))
        relation = max(_IF_LIKELY if score >= LIKELY else _IF_UNLIKELY, key=probabilities.__getitem__)
        judgements.append(Judgement(score, relation, one.examples))
    return judgements
