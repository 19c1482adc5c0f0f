"""The validator: can a paraphrase stand in for a phrase?"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Unpack

from ppdb import tags
from ppdb.batching import batches
from ppdb.choices import check_count
from ppdb.lang import key, language
from ppdb.public import public
from ppdb.query.context.scorer import LIKELY, Request, Scorer
from ppdb.query.context.substituter import allows_proposals
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.lookup.entries import Filters
from ppdb.query.validate.evidence import Case
from ppdb.query.validate.examples import SUBSTITUTION, Sentences, Slot, checked, example
from ppdb.query.validate.general import GeneralJudge, Judgement
from ppdb.query.validate.requests import check_context, check_pair
from ppdb.records import Example, PhrasePair, Validation
from ppdb.store.corrections import ADD, BLOCK

SUPPORTED, UNSUPPORTED, NO_EVIDENCE = "supported", "unsupported", "no evidence"
_SUBSTITUTIONS = 2
_BATCH_PAIRS = 200


@public
class Validator:
    """Judges pairs, and shows them re-aligned inside example sentences. Each model is loaded when first needed.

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
        if device != "auto":
            from ppdb.neural.devices import choose_device

            # One that can't be used is refused now, and not at the first pair.
            choose_device(device)
        self.__setstate__({"db": db, "device": device, "model": model})

    def __getstate__(self) -> dict[str, Any]:
        return {"db": self._db, "device": self._device, "model": self._model}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._db, self._device, self._model = state["db"], state["device"], state["model"]
        self._scorer = Scorer(self._db, self._device, self._model)
        self._general = GeneralJudge(self._db, self._device)

    def validate(
        self,
        phrase: str,
        paraphrase: str,
        context: str | None = None,
        *,
        lang: str | None = None,
        at: int | None = None,
    ) -> Validation:
        """Judge any pair, listed or not.

        Args:
            phrase: What would be replaced.
            paraphrase: What would replace it.
            context: A sentence that holds the phrase. With none, the pair is judged in general.
            lang: Their language. The default is that of a lookup of the phrase.
            at: The character of the context, from 0, at which the phrase starts. The default is its first use.

        >>> validator.validate("car", "banana", "She parked the car outside.").verdict
        'unsupported'
        """
        return next(self.validate_many([(phrase, paraphrase, context, at)], lang=lang))

    def validate_many(self, items: Iterable[Sequence[Any]], *, lang: str | None = None) -> Iterator[Validation]:
        """`validate` in batches. `items` are `(phrase, paraphrase)`, with a context and `at` if wanted, all in `lang`.

        >>> near, far = validator.validate_many([("ocean", "sea"), ("ocean", "pencil")])
        >>> near.score > far.score
        True
        """
        for batch in batches(items, _BATCH_PAIRS):
            cases = [self._case(item, lang) for item in batch]
            general = iter(self._general.judge([case for case in cases if not case.context]))
            in_context = self._in_context([case for case in cases if case.context])
            for case in cases:
                score, relation, examples = next(in_context if case.context else general)
                found = Validation(case.phrase, case.paraphrase, score, _verdict(score, examples), examples, relation)
                yield self._corrected(case, found)

    def rank(
        self,
        phrase: str,
        context: str,
        k: int = 10,
        lang: str | None = None,
        *,
        at: int | None = None,
        **filters: Unpack[Filters],
    ) -> list[Validation]:
        """The `k` paraphrases of `phrase` that best fit `context`. `lang` and `filters` are those of a lookup.

        The model's own words are among them where they beat every listed one. `at` is as in `validate`.

        >>> validator.rank("car", "She parked the car outside.", k=1)[0].verdict
        'supported'
        """
        check_count("-k", k)
        slot = check_context(self._db, phrase, context, lang, at)
        lang = stores_of(self._db).held(lang or self._db.language_of(phrase))
        filters["min_score"] = filters.get("min_score") or 0
        labels = {checked(item.text): item.entailment for item in self._db.details(phrase, None, lang, **filters)}
        request = Request(
            slot.gap(language(lang)), list(labels), len(labels) + 1 if k is None else k, allows_proposals(filters)
        )
        ranked = []
        for text, score, is_proposed in self._scorer.best(lang, [request])[0]:
            examples, relation = [_substituted(slot, text, score)], tags.RELATIONS.get(labels.get(text, ""), "")
            ranked.append(
                Validation(checked(phrase), text, score, _verdict(score, examples), examples, relation, is_proposed)
            )
        return ranked

    def _corrected(self, case: Case, found: Validation) -> Validation:
        """The user's word outranks the models', though an added pair may still not suit a given sentence."""
        correction = stores_of(self._db).correction(case.lang, case.phrase, case.paraphrase)
        if correction == BLOCK:
            return found._replace(score=0.0, verdict=UNSUPPORTED, relation="")
        if correction == ADD:
            found = found._replace(relation=tags.RELATIONS["Equivalence"])
            return found if case.context else found._replace(score=1.0, verdict=SUPPORTED)
        return found

    def _case(self, item: Sequence[Any], lang: str | None) -> Case:
        phrase, paraphrase, context, at = check_pair(item)
        lang = stores_of(self._db).held(lang or self._db.language_of(phrase))
        if context is not None:
            slot = check_context(self._db, phrase, context, lang, at)
            return Case(phrase, paraphrase, lang, [example(SUBSTITUTION, slot, slot.filled(paraphrase))], slot)
        sentences = Sentences(self._db, lang)
        from_corpus = sentences.corpus_pairs(phrase, paraphrase, 1)
        return Case(phrase, paraphrase, lang, from_corpus + sentences.substitutions(phrase, paraphrase, _SUBSTITUTIONS))

    def _in_context(self, cases: Sequence[Case]) -> Iterator[Judgement]:
        """An opposite fits any sentence, so a pair that isn't listed must hold in general too."""
        by_slot: dict[str, dict[Slot, list[str]]] = {}
        for case in cases:
            assert case.context
            by_slot.setdefault(case.lang, {}).setdefault(case.context, []).append(case.paraphrase)
        scores: dict[tuple[str, Slot | None, str], float] = {}
        for lang, slots in by_slot.items():
            requests = [Request(slot.gap(language(lang)), texts, len(texts)) for slot, texts in slots.items()]
            for slot, scored in zip(slots, self._scorer.best(lang, requests)):
                scores |= {(lang, slot, key(one.text, lang)): one.score for one in scored}

        in_general = self._general.judge([case._replace(examples=[], context=None) for case in cases])
        for case, general, examples in zip(cases, in_general, self._general.realigned(cases)):
            score = scores[case.lang, case.context, key(case.paraphrase, case.lang)]
            yield Judgement(score if self._is_listed(case) else min(score, general.score), general.relation, examples)

    def _is_listed(self, case: Case) -> bool:
        texts = stores_of(self._db).find(case.phrase, case.lang).entry.texts
        return key(case.paraphrase, case.lang) in {key(text, case.lang) for text in texts}


def _substituted(slot: Slot, paraphrase: str, score: float) -> Example:
    """All but the span is the same in both sentences, so it takes no model to align them."""
    filled = slot.filled(paraphrase)
    (start, end), shift = slot.span, len(filled.words) - len(slot.words)
    before = [PhrasePair((n, n + 1), (n, n + 1), 1.0) for n in range(start)]
    after = [PhrasePair((n, n + 1), (n + shift, n + shift + 1), 1.0) for n in range(end, len(slot.words))]
    pairs = (*before, PhrasePair(slot.span, filled.span, score), *after)
    return example(SUBSTITUTION, slot, filled)._replace(pairs=pairs)


def _verdict(score: float, examples: list[Example]) -> str:
    if not examples:
        return NO_EVIDENCE
    return SUPPORTED if score >= LIKELY else UNSUPPORTED
