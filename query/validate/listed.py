"""What a database says of a pair: its place in each phrase's list, and how much the two lists share."""

import math
from typing import NamedTuple

from ppdb import tags
from ppdb.query.lookup.stores import Stores

# A stored probability is held this far from 0 and 1, so that its log-odds are finite.
_MARGIN = 0.005


class Listed(NamedTuple):
    rank: int
    score: float
    tag: int


class Listing(NamedTuple):
    """A phrase's paraphrases and opposites, by their keys. The default is that of a phrase with no entry."""

    key: str
    paraphrases: dict[str, Listed] = {}
    opposites: frozenset[str] = frozenset()
    # If not, a score has no fixed scale, and only the ranks are evidence.
    has_probabilities: bool = False


def listing(stores: Stores, lang: str, phrase: str) -> Listing:
    found = stores.find(phrase, lang)
    own = found.key or stores.key(phrase, lang)
    paraphrases: dict[str, Listed] = {}
    for rank, (text, score, tag) in enumerate(zip(found.entry.texts, found.entry.scores, found.entry.tags), 1):
        paraphrases.setdefault(stores.key(text, lang), Listed(rank, score, tag))
    opposites = frozenset(stores.key(text, lang) for text in stores.opposites(lang, own).texts)
    return Listing(own, paraphrases, opposites, stores.has_probabilities(lang))


def listed_features(phrase: Listing, paraphrase: Listing) -> dict[str, float]:
    reverse = {f"{name}, reversed": value for name, value in _one_way(paraphrase, phrase).items()}
    return _one_way(phrase, paraphrase) | reverse | _shared(phrase, paraphrase)


def _one_way(own: Listing, other: Listing) -> dict[str, float]:
    found = own.paraphrases.get(other.key)
    scored = found if own.has_probabilities else None
    best = max((one.score for one in own.paraphrases.values()), default=0)
    opposites = own.opposites if own.has_probabilities else frozenset()
    features = {
        "has an entry": bool(own.paraphrases),
        "list's length": math.log1p(len(own.paraphrases)),
        "listed": bool(found),
        "rank": math.log(found.rank) if found else 0,
        "listed with a probability": bool(scored),
        "probability": scored.score if scored else 0,
        "log-odds": math.log((scored.score + _MARGIN) / (1 - scored.score + _MARGIN)) if scored else 0,
        "list's best probability": best if own.has_probabilities else 0,
        "stored opposite": other.key in opposites,
        "opposites in the other's list": math.log1p(len(opposites & other.paraphrases.keys())),
    }
    for label, bits in tags.ENTAILMENTS.items():
        if bits != tags.EXCLUSION:
            features[label] = bool(scored and scored.tag & tags.ENTAILMENT == bits)
    return features


def _shared(a: Listing, b: Listing) -> dict[str, float]:
    """A third phrase that is in both lists links the two, even if neither lists the other."""
    both = [(one, b.paraphrases[key]) for key, one in a.paraphrases.items() if key in b.paraphrases]
    by_rank = [1 / math.sqrt(one.rank * other.rank) for one, other in both]
    by_probability = [one.score * other.score for one, other in both if a.has_probabilities]
    return {
        "shared paraphrases": math.log1p(len(both)),
        "share of the shorter list": len(both) / (min(len(a.paraphrases), len(b.paraphrases)) or 1),
        "best shared, by rank": max(by_rank, default=0),
        "all shared, by rank": math.log1p(sum(by_rank)),
        "best shared, by probability": max(by_probability, default=0),
        "all shared, by probability": math.log1p(sum(by_probability)),
        "has probabilities": a.has_probabilities,
    }
