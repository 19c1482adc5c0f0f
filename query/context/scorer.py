"""The one scorer of a candidate in a sentence, which `--context`, `substitute`, the validator and `augment` all use.

It looks twice. A glance serves all of a phrase's candidates with two passes of a masked language model. The best of
them then get a pass each. benchmarks/context.py fits both looks' weights.
"""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ppdb.lang import language
from ppdb.query.context import readings
from ppdb.query.context.gaps import Gap
from ppdb.query.context.listing import Features, Listing, listing
from ppdb.query.context.readings import Cut
from ppdb.query.context.weights import logits, weights_in
from ppdb.query.lookup.database import Database, stores_of

if TYPE_CHECKING:
    from ppdb.neural.masked import MaskedModel

GLANCE, CLOSE = "glance", "close"
# The weights for a model that has none of its own are those fitted to the multilingual one.
ANY_MODEL = "any"
# The weights for a database whose scores are no probabilities: an older one, an import, or the paper's.
UNCALIBRATED = "uncalibrated.tsv"
# From this score on, a candidate is more likely right than wrong.
LIKELY = 0.5
# However few are wanted, this many get the close look.
LEAST_CLOSE = 5


class Request(NamedTuple):
    """Some candidates for a gap, of which the best few are `wanted`."""

    gap: Gap
    candidates: Sequence[str]
    wanted: int


class Scored(NamedTuple):
    """A place among a request's candidates, and the chance that people would accept that one there."""

    candidate: int
    score: float


class Glance(NamedTuple):
    """What is known of a request's candidates after the first look."""

    own: Cut
    cuts: list[Cut]
    features: Features

    def of(self, chosen: Sequence[int] | np.ndarray) -> "Glance":
        features = {name: values[chosen] for name, values in self.features.items()}
        return Glance(self.own, [self.cuts[n] for n in chosen], features)


class Scorer:
    """Each language's model is loaded when it is first needed. `model` names one to use for them all."""

    def __init__(self, db: Database, device: str = "auto", model: str | None = None) -> None:
        self._db, self._device, self._name = db, device, model
        self._models: dict[str, MaskedModel] = {}
        self._loading = threading.Lock()

    def model(self, lang: str) -> "MaskedModel":
        from ppdb.neural.masked import MaskedModel

        name = self._name or language(lang).masked_model
        with self._loading:
            if name not in self._models:
                self._models[name] = MaskedModel(name, self._device)
            return self._models[name]

    def best(self, lang: str, requests: Sequence[Request], floor: float = 0.0) -> list[list[Scored]]:
        """Each request's best candidates, best first. Both looks must give one a score of at least `floor`."""
        answers: list[list[Scored]] = [[] for _ in requests]
        asked = [n for n, request in enumerate(requests) if request.candidates and request.wanted]
        shortlists, glances = {}, []
        for n, glance in zip(asked, self.glance(lang, [requests[n] for n in asked])):
            scores = _logistic(self.logits(lang, GLANCE, glance.features))
            best = np.argsort(-scores, kind="stable")[: max(requests[n].wanted, LEAST_CLOSE)]
            shortlist = best[scores[best] >= floor].tolist()
            if shortlist:
                shortlists[n] = shortlist
                glances.append(glance.of(shortlist))
        for (n, shortlist), features in zip(shortlists.items(), self.look_closely(lang, glances)):
            scores = _logistic(self.logits(lang, CLOSE, features)).round(6).tolist()
            scored = [one for one in map(Scored, shortlist, scores) if one.score >= floor]
            answers[n] = sorted(scored, key=lambda one: -one.score)[: requests[n].wanted]
        return answers

    def logits(self, lang: str, look: str, features: Features) -> np.ndarray:
        fitted = (
            weights_in(__package__)
            if stores_of(self._db).has_probabilities(lang)
            else weights_in(__package__, UNCALIBRATED)
        )
        return logits(fitted.get(f"{self.model(lang).name} {look}") or fitted[f"{ANY_MODEL} {look}"], features)

    def glance(self, lang: str, requests: Sequence[Request]) -> list[Glance]:
        """The phrase's whole list is read, so that a candidate's score doesn't depend on which others were asked."""
        if not requests:
            return []
        model, known = self.model(lang), language(lang)
        listings: list[tuple[Listing, list[int]]] = []
        glances = []
        for gap, candidates, _ in requests:
            listed, places = listing(stores_of(self._db), lang, gap.phrase, candidates)
            cuts = [readings.cut(model, gap.filled(text, known)) for text in listed.texts]
            listings.append((listed, places))
            glances.append(Glance(readings.cut(model, gap), cuts, listed.features))
        asked = [
            readings.at_a_glance(model, glance.own, glance.cuts, listed.parts_of_speech)
            for glance, (listed, _) in zip(glances, listings)
        ]
        return [
            glance._replace(features=glance.features | features).of(places)
            for glance, features, (_, places) in zip(glances, readings.read_together(model, asked), listings)
        ]

    def look_closely(self, lang: str, glances: Sequence[Glance]) -> list[Features]:
        if not glances:
            return []
        model, asked = self.model(lang), []
        for own, cuts, _ in glances:
            asked += [readings.in_its_place(model, own, cuts), readings.masked_whole(model, own, cuts)]
        found = readings.read_together(model, asked)
        return [glance.features | placed | whole for glance, placed, whole in zip(glances, found[::2], found[1::2])]


def _logistic(values: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-values))
