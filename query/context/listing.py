"""What a database says of a span's candidates, and of the longer phrases that the span is a part of."""

from collections.abc import Sequence

import numpy as np

from ppdb import tags
from ppdb.lang import language
from ppdb.network import Features
from ppdb.query.context.gaps import Gap
from ppdb.query.lookup.matching import matches
from ppdb.query.lookup.stores import Entry, Stores

# A database whose scores are no probabilities lacks these features.
_OF_PROBABILITIES = (
    "has probabilities",
    "score",
    "log-odds",
    "below the best score",
    "best score",
    "sum of the scores",
    "score reversed",
    "candidate's best score",
    "more general",
    "more specific",
    "phrase's count",
    "candidate's count",
    "count of the longer phrase",
)
# If it is small too, as a user's own list is, then what it doesn't hold says nothing. It lacks these as well.
_OF_COVERAGE = (
    "is large",
    "rank reversed",
    "candidates in common",
    "candidate has a list",
    "in a longer phrase",
    "in a compound",
    "part of speech is called for",
    "has a part of speech",
    *(f"pair is {name}" for name in tags.PARTS_OF_SPEECH),
    *(f"{what} is listed with the {side} word" for what in ("phrase", "candidate") for side in ("previous", "next")),
    *(f"{setting}: below the best candidate" for setting in ("unmasked", "copied", "masked")),
)
_LARGE_PHRASES = 10_000
_LEAST_SCORE = 0.02


def as_far_as_known(features: Features, stores: Stores, lang: str) -> Features:
    """With 0 for each feature that this database lacks."""
    if stores.has_probabilities(lang):
        return features
    is_large = stores.meta(lang)["languages"][lang]["phrases"] >= _LARGE_PHRASES
    return without_probabilities(features) if is_large else as_a_short_list(features)


def without_probabilities(features: Features) -> Features:
    return features | {name: np.zeros(len(features[name])) for name in _OF_PROBABILITIES}


def as_a_short_list(features: Features) -> Features:
    return without_probabilities(features) | {name: np.zeros(len(features[name])) for name in _OF_COVERAGE}


def listing_features(stores: Stores, lang: str, phrase: str, texts: Sequence[str]) -> Features:
    known = language(lang)
    own, entry = known.key(phrase), stores.find(phrase, lang).entry
    places = _places(entry, lang)
    ranks = np.array([places.get(known.key(text), -1) for text in texts])
    # A rank of -1 takes the last item of each of these.
    scores, pair_tags = np.array([*entry.scores, 0.0])[ranks], np.array([*entry.tags, 0])[ranks]
    others = [stores.find(text, lang).entry for text in texts]
    their_places = [_places(other, lang) for other in others]
    returns = [theirs.get(own, -1) for theirs in their_places]
    best, held = max(entry.scores, default=0), scores.clip(_LEAST_SCORE, 1 - _LEAST_SCORE)
    features = {
        "listed": ranks >= 0,
        "rank": _weights(ranks),
        "rank reversed": _weights(np.array(returns)),
        "candidates in common": np.array([_overlap(places, theirs) for theirs in their_places]),
        "is large": True,
        "candidate has a list": np.array([bool(other.texts) for other in others]),
        "left as a lemma": pair_tags & tags.LEMMA > 0,
        "has probabilities": True,
        "score": scores,
        "log-odds": np.log(held / (1 - held)),
        "below the best score": best - scores,
        "best score": best,
        "sum of the scores": np.log1p(sum(entry.scores)),
        "score reversed": np.array([[*other.scores, 0.0][rank] for other, rank in zip(others, returns)]),
        "candidate's best score": np.array([max(other.scores, default=0) for other in others]),
        "more general": pair_tags & tags.ENTAILMENT == tags.ENTAILMENTS["ForwardEntailment"],
        "more specific": pair_tags & tags.ENTAILMENT == tags.ENTAILMENTS["ReverseEntailment"],
        "phrase's count": np.log1p(entry.weight),
        "candidate's count": np.log1p([other.weight for other in others]),
        **{f"pair is {name}": pair_tags & bit > 0 for name, bit in tags.PARTS_OF_SPEECH.items()},
    }
    return {name: np.broadcast_to(values, len(texts)) for name, values in features.items()}


def _places(entry: Entry, lang: str) -> dict[str, int]:
    return {language(lang).key(text): place for place, text in enumerate(entry.texts)}


def _weights(ranks: np.ndarray) -> np.ndarray:
    """One over the root of a rank, and 0 for none."""
    return (ranks >= 0) / np.sqrt(np.maximum(ranks + 1, 1))


def _overlap(first: dict[str, int], second: dict[str, int]) -> float:
    return sum(((place + 1) * (second[key] + 1)) ** -0.5 for key, place in first.items() if key in second)


def term_features(stores: Stores, lang: str, gap: Gap, texts: Sequence[str], beside: tuple[str, str]) -> Features:
    """Whether the span is in a longer entry, as in "steel mill", and whether each candidate would be in its place.

    `beside` are the words before and after the span.
    """
    known, start, end = language(lang), len(gap.before), len(gap.before) + len(gap.phrase)
    longer = [
        match
        for match in matches(stores, lang, gap.text)
        if match.start < end and start < match.end and (match.start < start or end < match.end)
    ]
    # A longer phrase with a function word, such as "the mill", is seldom a term.
    own_content = len(known.analyse(known.key(gap.phrase)).content)
    compounds = [match for match in longer if len(known.analyse(match.phrase).content) > own_content]
    features = {
        "in a longer phrase": bool(longer),
        "in a compound": bool(compounds),
        "count of the longer phrase": np.log1p(
            max((stores.entry(lang, one.phrase).weight for one in compounds), default=0)
        ),
    }
    for name, pattern in (("previous", f"{beside[0]}{known.space}{{}}"), ("next", f"{{}}{known.space}{beside[1]}")):
        keys = (stores.key(pattern.replace("{}", text), lang) for text in (gap.phrase, *texts))
        own, *others = (pattern.strip() != "{}" and bool(stores.entry(lang, key).texts) for key in keys)
        features |= {f"phrase is listed with the {name} word": own, f"candidate is listed with the {name} word": others}
    return {name: np.broadcast_to(values, len(texts)) for name, values in features.items()}
