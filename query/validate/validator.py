"""The validator: can a paraphrase stand in for a phrase?"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Unpack

from ppdb.batching import batches
from ppdb.choices import check_count
from ppdb.lang import key, language
from ppdb.public import public
from ppdb.query.context.scorer import Request, Scorer
from ppdb.query.context.weights import logits, weights_in
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.lookup.entries import Filters
from ppdb.query.sapphire.vectors import ContextualVectors
from ppdb.query.validate.evidence import Case, Features, measure, realigned
from ppdb.query.validate.examples import SUBSTITUTION, Sentences, Slot, checked, example
from ppdb.query.validate.probes import probe
from ppdb.query.validate.requests import check_context, check_pair
from ppdb.records import SENTENCE_MODEL, EncoderSettings, Example, Validation

SUPPORTED, UNSUPPORTED, NO_EVIDENCE = "supported", "unsupported", "no evidence"
# The models in weights.tsv: for a pair with no example, and for one with stored examples.
BARE, EXAMPLES = "bare", "examples"

_LAYER = 12
_SUBSTITUTIONS = 2
_BATCH_PAIRS = 200


@public
class Validator:
    """Judges pairs, and shows them re-aligned inside example sentences. Each model is loaded once.

    It pickles without its models, which each process loads for itself.

    Args:
        db: An open database, whose sentences are the examples.
        device: Where the models run: "auto", or a device of torch's such as "cpu".
        model: A masked language model's Hugging Face name or folder. The default is each language's own.

    >>> validator = ppdb.Validator(db)
    >>> validator.validate("car", "automobile", "She parked the car outside.").verdict
    'supported'
    """

    def __init__(self, db: Database, *, device: str = "auto", model: str | None = None) -> None:
        self._db, self._device, self._model = db, device, model
        self._scorer = Scorer(db, device, model)
        # A device that can't be used is refused now, and not at the first pair.
        self._vectors = self._load_vectors()

    def __getstate__(self) -> dict[str, Any]:
        return {"db": self._db, "device": self._device, "model": self._model}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._db, self._device, self._model = state["db"], state["device"], state["model"]
        self._scorer = Scorer(self._db, self._device, self._model)

    def _load_vectors(self) -> ContextualVectors:
        return ContextualVectors(EncoderSettings(SENTENCE_MODEL, _LAYER, self._device))

    # After unpickling, they are loaded on first use.
    _vectors = cached_property(_load_vectors)

    def validate(
        self, phrase: str, paraphrase: str, context: str | None = None, *, lang: str | None = None
    ) -> Validation:
        """Judge any pair, listed or not.

        Args:
            phrase: What would be replaced.
            paraphrase: What would replace it.
            context: A sentence that holds the phrase. With none, the pair is judged in general.
            lang: Their language. The default is that of a lookup of the phrase.

        >>> validator.validate("car", "banana", "She parked the car outside.").verdict
        'unsupported'
        """
        return next(self.validate_many([(phrase, paraphrase, context)], lang=lang))

    def validate_many(self, items: Iterable[Sequence[str | None]], *, lang: str | None = None) -> Iterator[Validation]:
        """`validate` in batches. `items` are `(phrase, paraphrase)` or `(phrase, paraphrase, context)`, all in `lang`.

        >>> near, far = validator.validate_many([("ocean", "sea"), ("ocean", "pencil")])
        >>> near.score > far.score
        True
        """
        for batch in batches(items, _BATCH_PAIRS):
            cases = [self._case(item, lang) for item in batch]
            general = self._in_general([case for case in cases if not case.context])
            in_context = self._in_context([case for case in cases if case.context])
            yield from (next(in_context if case.context else general) for case in cases)

    def rank(
        self, phrase: str, context: str, k: int = 10, lang: str | None = None, **filters: Unpack[Filters]
    ) -> list[Validation]:
        """The `k` listed paraphrases of `phrase` that best fit `context`. `lang` and `filters` are those of a lookup.

        >>> [found.paraphrase for found in validator.rank("car", "She parked the car outside.")]
        ['automobile']
        """
        check_count("-k", k)
        slot = check_context(self._db, phrase, context, lang)
        lang = stores_of(self._db).held(lang or self._db.language_of(phrase))
        filters["min_score"] = filters.get("min_score") or 0
        texts = [checked(item.text) for item in self._db.paraphrases(phrase, None, lang, **filters)]
        (best,) = self._scorer.best(lang, [Request(slot.gap(language(lang)), texts, k)])
        cases = [_in_slot(checked(phrase), texts[one.candidate], lang, slot) for one in best]
        return list(map(_judged, cases, [one.score for one in best], realigned(self._vectors, cases)))

    def _case(self, item: Sequence[str | None], lang: str | None) -> Case:
        phrase, paraphrase = check_pair(item)
        lang = stores_of(self._db).held(lang or self._db.language_of(phrase))
        context = item[2] if len(item) > 2 else None
        if context is not None:
            return _in_slot(phrase, paraphrase, lang, check_context(self._db, phrase, context, lang))
        sentences = Sentences(self._db, lang)
        from_corpus = sentences.corpus_pairs(phrase, paraphrase, 1)
        return Case(phrase, paraphrase, lang, from_corpus + sentences.substitutions(phrase, paraphrase, _SUBSTITUTIONS))

    def _measured(self, cases: Sequence[Case]) -> Iterator[tuple[Features, list[Example]]]:
        for probed, (features, examples) in zip(probe(self._db, self._scorer, cases), measure(self._vectors, cases)):
            yield features | probed, examples

    def _in_general(self, cases: Sequence[Case]) -> Iterator[Validation]:
        for case, (features, examples) in zip(cases, self._measured(cases)):
            logit = logits(weights_in(__package__)[EXAMPLES if examples else BARE], features)
            yield _judged(case, round(1 / (1 + math.exp(-logit)), 6), examples)

    def _in_context(self, cases: Sequence[Case]) -> Iterator[Validation]:
        """An opposite fits any sentence, so a pair that isn't listed must hold in general too."""
        scores = [0.0] * len(cases)
        by_slot: dict[str, dict[Slot, list[int]]] = {}
        for n, case in enumerate(cases):
            assert case.context
            by_slot.setdefault(case.lang, {}).setdefault(case.context, []).append(n)
        for lang, slots in by_slot.items():
            requests = [
                Request(slot.gap(language(lang)), [cases[n].paraphrase for n in numbers], len(numbers))
                for slot, numbers in slots.items()
            ]
            for numbers, scored in zip(slots.values(), self._scorer.best(lang, requests)):
                for candidate, score in scored:
                    scores[numbers[candidate]] = score

        unlisted = [n for n, case in enumerate(cases) if not self._is_listed(case)]
        bare = [cases[n]._replace(examples=[], context=None) for n in unlisted]
        for n, general in zip(unlisted, self._in_general(bare)):
            scores[n] = min(scores[n], general.score)
        yield from map(_judged, cases, scores, realigned(self._vectors, cases))

    def _is_listed(self, case: Case) -> bool:
        texts = stores_of(self._db).find(case.phrase, case.lang).entry.texts
        return key(case.paraphrase, case.lang) in {key(text, case.lang) for text in texts}


def _in_slot(phrase: str, paraphrase: str, lang: str, slot: Slot) -> Case:
    return Case(phrase, paraphrase, lang, [example(SUBSTITUTION, slot, slot.filled(paraphrase))], slot)


def _judged(case: Case, score: float, examples: list[Example]) -> Validation:
    verdict = SUPPORTED if score >= 0.5 else UNSUPPORTED
    return Validation(case.phrase, case.paraphrase, score, verdict if examples else NO_EVIDENCE, examples)
