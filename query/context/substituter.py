"""Every replaceable span of a sentence, with its substitutes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Unpack

from ppdb import tags
from ppdb.batching import batches
from ppdb.choices import check_count
from ppdb.errors import InputError
from ppdb.lang import language
from ppdb.lang.records import Place
from ppdb.public import public
from ppdb.query.context.commonest import known_stretches
from ppdb.query.context.gaps import Gap, gap_at, in_case_of
from ppdb.query.context.scorer import Request, Scored, Scorer
from ppdb.query.context.untouched import untouched
from ppdb.query.lookup import entries
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.lookup.entries import Filters
from ppdb.records import Detail, Paraphrase, Substitution

# The score from which a substitute is shown by default. About three in four first answers are then right.
SHOWN = 0.6
_BATCH_SENTENCES, _BATCH_SPANS = 32, 64


class Span(NamedTuple):
    """A place in a sentence, and the candidates for it."""

    lang: str
    place: Place
    gap: Gap
    candidates: list[str]


@public
class Substituter:
    """Finds what can be replaced in a sentence. A language's model is loaded once, when it is first needed.

    It pickles without its models, which each process loads for itself.

    Args:
        db: An open database, whose lists are the candidates.
        device: Where the model runs: "auto", or a device of torch's such as "cpu".
        model: A masked language model's Hugging Face name or folder. The default is each language's own.

    >>> [span.text for span in ppdb.Substituter(db).substitute("She parked the car outside.")]
    ['car']
    """

    def __init__(self, db: Database, *, device: str = "auto", model: str | None = None) -> None:
        self._db, self._device, self._model = db, device, model
        self._scorer = Scorer(db, device, model)

    def __getstate__(self) -> dict[str, Any]:
        return {"db": self._db, "device": self._device, "model": self._model}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._db, self._device, self._model = state["db"], state["device"], state["model"]
        self._scorer = Scorer(self._db, self._device, self._model)

    def substitute(
        self, sentence: str, k: int = 5, lang: str | None = None, **filters: Unpack[Filters]
    ) -> list[Substitution]:
        """The spans that have a substitute, in order. A phrase and a word inside it may both be there.

        Args:
            sentence: Any text. A long one is read around each span.
            k: The most substitutes for a span.
            lang: The sentence's language. By default its script decides.
            filters: Those of a lookup, except that `min_score` is of the score in the sentence, and is 0.6 by default.

        >>> (span,) = ppdb.Substituter(db).substitute("She parked the car outside.")
        >>> span.start, span.end, sorted(one.text for one in span.substitutes)
        (15, 18, ['automobile', 'vehicle'])
        """
        return next(self.substitute_many([sentence], k, lang, **filters))

    def substitute_many(
        self, sentences: Iterable[str], k: int = 5, lang: str | None = None, **filters: Unpack[Filters]
    ) -> Iterator[list[Substitution]]:
        """`substitute` for each of the `sentences`, in batches, with the same `k`, `lang` and `filters`.

        >>> [len(spans) for spans in ppdb.Substituter(db).substitute_many(["She parked the car outside.", "No."])]
        [1, 0]
        """
        check_count("-k", k)
        if isinstance(sentences, str):
            raise InputError("substitute_many takes several sentences; give a list, or call substitute")
        given, stores = filters.pop("min_score", None), stores_of(self._db)
        floor = SHOWN if given is None else given
        for batch in batches(sentences, _BATCH_SENTENCES):
            if not all(isinstance(text, str) for text in batch):
                raise InputError("a sentence must be a string; decode or convert it first")
            languages = [stores.held(lang or stores.language_of_text(text)) for text in batch]
            proposes = allows_proposals(filters)
            spans = [
                spans_in(self._db, text, code, filters, unlisted_too=proposes) for text, code in zip(batch, languages)
            ]
            for found in best_substitutes(self._scorer, spans, k, floor, proposes):
                yield [_substitution(span, listed) for span, listed in found]


def _substitution(span: Span, best: list[Scored]) -> Substitution:
    cased = [Paraphrase(in_case_of(span.gap.phrase, one.text, language(span.lang)), one.score) for one in best]
    return Substitution(
        span.place.start, span.place.end, span.gap.phrase, cased, tuple(one.is_proposed for one in best)
    )


def allows_proposals(filters: Filters) -> bool:
    """The model's own words have no tags or frequencies, so they pass no filter on those."""
    return not (filters.get("pos") or filters.get("entailment") or filters.get("simpler"))


def spans_in(
    db: Database,
    text: str,
    lang: str,
    filters: Filters,
    is_allowed: Callable[[str, str, Detail], bool] | None = None,
    unlisted_too: bool = False,
) -> list[Span]:
    """The sentence's spans in order, each with the paraphrases that its grammar allows, as far as a tagger knows."""
    stores, known, barred = stores_of(db), language(lang), untouched(text)
    spans = []
    for place in sorted(known.spans(text, known_stretches(db, text, lang, unlisted_too))):
        if barred.isdisjoint(range(place.start, place.end)):
            gap = gap_at(text, place.start, place.end, known)
            listed = entries.details(stores, stores.find(gap.phrase, lang), None, min_score=0, **filters)
            allowed = [item for item in listed if not is_allowed or is_allowed(gap.phrase, lang, item)]
            spans.append(Span(lang, place, gap, [item.text for item in allowed if _suits(item, place)]))
    return spans


def _suits(item: Detail, place: Place) -> bool:
    pos = sum(tags.PARTS_OF_SPEECH[name] for name in item.pos)
    has_other_pos = place.pos and pos and not pos & place.pos
    return not has_other_pos and not item.is_lemma and bool(re.fullmatch(place.pattern or ".*", item.text))


def best_substitutes(
    scorer: Scorer, sentences: Sequence[Sequence[Span]], count: int | None, floor: float, proposes: bool = False
) -> list[list[tuple[Span, list[Scored]]]]:
    """For each sentence, those of its spans that have a candidate with a score of `floor`, and up to `count` such."""
    by_language: dict[str, list[tuple[int, Span]]] = {}
    for number, spans in enumerate(sentences):
        for span in spans:
            by_language.setdefault(span.lang, []).append((number, span))

    found: list[list[tuple[Span, list[Scored]]]] = [[] for _ in sentences]
    for lang, numbered in by_language.items():
        for batch in batches(numbered, _BATCH_SPANS):
            requests = [
                Request(one.gap, one.candidates, len(one.candidates) if count is None else count, proposes)
                for _, one in batch
            ]
            for (number, span), best in zip(batch, scorer.best(lang, requests, floor)):
                if best:
                    found[number].append((span, best))
    return found
