"""The one scorer of a candidate in a sentence, which `--context`, `substitute`, the validator and `augment` all use.

A score is the probability that the sentence stays right. A glance scores all of a span's candidates from two passes
of a masked language model, and the best of them then get a close look. benchmarks/context/fit.py fits both.
"""

import threading
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ppdb import tags
from ppdb.batching import batches
from ppdb.lang import language
from ppdb.network import Features, read_network
from ppdb.query.context.close_look import close_features, read_probes, states_of
from ppdb.query.context.gaps import Gap
from ppdb.query.context.listing import as_far_as_known, listing_features, term_features
from ppdb.query.context.predictions import Prediction, predict, prediction_features
from ppdb.query.context.proposals import proposals
from ppdb.query.context.wording import neighbours, wording_features
from ppdb.query.lookup.database import Database, stores_of
from ppdb.store.corrections import ADD, BLOCK

if TYPE_CHECKING:
    from ppdb.neural.entailment import EntailmentModel
    from ppdb.neural.masked import MaskedModel

GLANCE, CLOSE = "glance", "close"
# The first class of each network.
RIGHT = "right"
# The weights for a language or a masked model that has none of its own.
ANY = "any"
# From this score on, a candidate is more likely right than wrong.
LIKELY = 0.5
# However few are wanted, this many get the close look.
LEAST_CLOSE = 5
# The close look seldom multiplies a candidate's odds by more than this: for 2% of those that it puts above 0.5.
_MOST_GAIN = 4.5
# The whole vocabulary's scores are held for this many spans at once.
_BATCH_GAPS = 24


class Request(NamedTuple):
    """Some candidates for a gap, of which the best few are `wanted`."""

    gap: Gap
    candidates: Sequence[str]
    wanted: int
    # The model's own words are wanted too, where they beat every candidate.
    proposes: bool = False


class Scored(NamedTuple):
    text: str
    score: float
    is_proposed: bool = False


class Glance(NamedTuple):
    """The features of a gap's whole list, of the model's proposals, and of any other candidate that was asked about."""

    gap: Gap
    texts: list[str]
    features: Features
    # The places in `texts` of the request's candidates, and of the proposals that aren't among those.
    asked: list[int]
    proposed: list[int]


class Scorer:
    """Each model is loaded when it is first needed. `model` names a masked one to use for every language."""

    def __init__(self, db: Database, device: str = "auto", model: str | None = None) -> None:
        self._stores, self._device, self._name = stores_of(db), device, model
        self._models: dict[str, MaskedModel] = {}
        self._entailment: dict[str, EntailmentModel] = {}
        self._loading = threading.Lock()

    def model(self, lang: str) -> "MaskedModel":
        from ppdb.neural.masked import shared_model

        name = self._name or language(lang).masked_model
        with self._loading:
            if name not in self._models:
                self._models[name] = shared_model(name, self._device)
            return self._models[name]

    def entailment_model(self, lang: str) -> "EntailmentModel":
        from ppdb.neural.entailment import shared_model

        name = language(lang).entailment_model
        with self._loading:
            if name not in self._entailment:
                self._entailment[name] = shared_model(name, self._device, "auto")
            return self._entailment[name]

    def best(self, lang: str, requests: Sequence[Request], floor: float = 0.0) -> list[list[Scored]]:
        """Each request's best candidates that reach `floor`, best first."""
        answers: list[list[Scored]] = [[] for _ in requests]
        numbers = [n for n, one in enumerate(requests) if one.wanted and (one.candidates or one.proposes)]
        shortlists = []
        for n, glance in zip(numbers, self.glance(lang, [requests[n] for n in numbers])):
            if places := self._shortlist(lang, requests[n], glance, floor):
                shortlists.append((n, glance, places))
        looks = self.look_closely(lang, [(glance, places) for _, glance, places in shortlists])
        for (n, glance, places), features in zip(shortlists, looks):
            scores = self.scores(lang, CLOSE, features).round(6).tolist()
            scored = [Scored(glance.texts[at], score, at in glance.proposed) for at, score in zip(places, scores)]
            best_asked = max((one.score for one in scored if not one.is_proposed), default=0)
            kept = (one for one in scored if one.score >= max(floor, best_asked if one.is_proposed else 0))
            answers[n] = sorted(kept, key=lambda one: -one.score)[: requests[n].wanted]
        return answers

    def _shortlist(self, lang: str, request: Request, glance: Glance, floor: float) -> list[int]:
        if not glance.texts:
            return []
        scores = self.scores(lang, GLANCE, glance.features)
        asked = sorted(set(glance.asked), key=lambda at: (-scores[at], at))[: max(request.wanted, LEAST_CLOSE)]
        # The user's own pairs always get the close look.
        others = (at for at in dict.fromkeys(glance.asked) if at not in asked)
        asked += [at for at in others if self._stores.correction(lang, glance.gap.phrase, glance.texts[at]) == ADD]
        # The most that the close look is likely to give each.
        hoped = _MOST_GAIN * scores / (_MOST_GAIN * scores + 1 - scores)
        best_asked = max(scores[asked], default=0)
        proposed = [at for at in glance.proposed if request.proposes and hoped[at] >= best_asked]
        return [at for at in asked + proposed if hoped[at] >= floor]

    def scores(self, lang: str, look: str, features: Features) -> np.ndarray:
        known = language(lang)
        has_own = known.has_context_weights and self.model(lang).name == known.masked_model
        network = read_network(__package__, f"{lang if has_own else ANY}-{look}")
        scores, share = network.predict(features)[:, 0], network.threshold(RIGHT)
        # Nothing tells how often a short list's pairs are right, so even odds take the place of the fitted share.
        at_even_odds = scores * (1 - share) / (scores * (1 - share) + (1 - scores) * share)
        return np.where((features["listed"] > 0) & (features["is large"] == 0), at_even_odds, scores)

    def glance(self, lang: str, requests: Sequence[Request]) -> Iterator[Glance]:
        for batch in batches(requests, _BATCH_GAPS):
            predictions = predict(self.model(lang), [request.gap for request in batch])
            yield from (self._glance(lang, request, prediction) for request, prediction in zip(batch, predictions))

    def _glance(self, lang: str, request: Request, prediction: Prediction) -> Glance:
        """The whole list and the proposals are always read, so that a score doesn't depend on what else was asked."""
        known, gap, found = language(lang), request.gap, self._stores.find(request.gap.phrase, lang)
        opposites = self._stores.opposites(lang, found.key).texts if found.key else ()
        stored = set(map(known.key, (*found.entry.texts, *opposites)))

        def is_barred(text: str) -> bool:
            correction = self._stores.correction(lang, gap.phrase, text)
            return known.key(text) in stored or correction == BLOCK

        proposed = proposals(self.model(lang), prediction, gap, known, is_barred)
        by_key = {known.key(text): text for text in (*found.entry.texts, *proposed, *request.candidates)}
        places, texts = {key: place for place, key in enumerate(by_key)}, list(by_key.values())
        asked = [places[known.key(text)] for text in request.candidates]
        features = self._features(lang, gap, texts, prediction) if texts else {}
        return Glance(
            gap, texts, features, asked, [at for text in proposed if (at := places[known.key(text)]) not in asked]
        )

    def _features(self, lang: str, gap: Gap, texts: list[str], prediction: Prediction) -> Features:
        known = language(lang)
        beside = neighbours(gap, known)
        features = {
            **prediction_features(self.model(lang), prediction, gap, [gap.filled(text, known) for text in texts]),
            **listing_features(self._stores, lang, gap.phrase, texts),
            **term_features(self._stores, lang, gap, texts, (beside[0].word, beside[1].word)),
            **wording_features(gap, texts, known, beside),
        }
        return as_far_as_known(features | _part_of_speech_features(features), self._stores, lang)

    def look_closely(self, lang: str, shortlists: Sequence[tuple[Glance, list[int]]]) -> list[Features]:
        """All the features of the candidates at some places of each glance."""
        if not shortlists:
            return []
        asked = [(glance.gap, [glance.texts[at] for at in places]) for glance, places in shortlists]
        model = self.entailment_model(lang)
        close = close_features(states_of(model, language(lang), asked), read_probes(model.name))
        ends = np.cumsum([len(places) for _, places in shortlists])
        return [
            {name: values[places] for name, values in glance.features.items()}
            | {name: values[end - len(places) : end] for name, values in close.items()}
            for (glance, places), end in zip(shortlists, ends)
        ]


def _part_of_speech_features(features: Features) -> Features:
    """The listed candidates that the model expects say which part of speech the place calls for."""
    bits = np.stack([features[f"pair is {name}"] for name in tags.PARTS_OF_SPEECH], 1)
    shares = bits / np.maximum(bits.sum(1, keepdims=True), 1)
    expected = np.exp(features["copied: mean subword"]) * bits.any(1)
    called_for = expected @ shares / max(expected.sum(), 1e-12)
    return {"part of speech is called for": bits @ called_for, "has a part of speech": bits.any(1)}
