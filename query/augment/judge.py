"""The augmenter's use of the context scorer. Only this part of it needs torch."""

from collections.abc import Sequence

from ppdb.lang import language
from ppdb.lang.records import Place
from ppdb.query.augment.choice import Chooser, Sentence
from ppdb.query.augment.editing import Option
from ppdb.query.context.gaps import gap_at
from ppdb.query.context.scorer import LIKELY, Scored, Scorer
from ppdb.query.context.substituter import Span, best_substitutes, spans_in
from ppdb.query.lookup.database import Database
from ppdb.records import Paraphrase

# A sentence's edits are drawn from this many substitutes for each span.
_SUBSTITUTES = 3
# Unless the user sets a minimum score, an edit needs the first of these. One with the second is a sentence's only edit.
SURE, SURE_ALONE = 0.95, 0.8

# A sentence's spans, each with its best substitutes.
_Found = list[tuple[Span, list[Scored]]]


class Judge:
    def __init__(self, db: Database, device: str, model: str | None) -> None:
        self._db = db
        self._scorer = Scorer(db, device, model)

    def proposed(self, sentences: Sequence[Sentence], chooser: Chooser, min_score: float | None) -> list[list[Option]]:
        """For each sentence, the paraphrases that the scorer is sure of, and the swap table's that it supports."""
        spans = []
        for sentence in sentences:
            found = spans_in(self._db, sentence.text, sentence.lang, {}, chooser.is_allowed)
            whole = chooser.outside_terms(sentence, [span.place for span in found])
            spans.append([span for span in found if span.place in whole and sentence.is_free(span.place)])
        scored = best_substitutes(self._scorer, spans, _SUBSTITUTES, SURE_ALONE if min_score is None else min_score)
        if min_score is None:
            tabled = [chooser.listed_options(one) if chooser.goes_by_precision(one.lang) else [] for one in sentences]
            return list(map(_surest, scored, self._likely(sentences, tabled)))
        return [[Option(span.place, _paraphrases(best)) for span, best in found] for found in scored]

    def supported(self, sentences: Sequence[Sentence], options: Sequence[Sequence[Option]]) -> list[list[Option]]:
        """Each sentence's options, less the paraphrases that are unlikely to be right where they would stand."""
        supported = []
        for own, found in zip(options, self._likely(sentences, options)):
            likely = {(span.place, item.text) for span, listed in found for item in listed}
            kept = (Option(place, [one for one in listed if (place, one.text) in likely]) for place, listed in own)
            supported.append([option for option in kept if option.paraphrases])
        return supported

    def _likely(self, sentences: Sequence[Sentence], options: Sequence[Sequence[Option]]) -> list[_Found]:
        spans = [[_span(sentence, place, listed) for place, listed in own] for sentence, own in zip(sentences, options)]
        return best_substitutes(self._scorer, spans, None, LIKELY)


def _surest(listed: _Found, tabled: _Found) -> list[Option]:
    """The options that count towards the rate, or with none those for a single edit."""
    options = [Option(span.place, _paraphrases(best)) for span, best in tabled]
    for span, best in listed:
        if sure := [one for one in best if one.score >= SURE]:
            options.append(Option(span.place, _paraphrases(sure)))
        else:
            options.append(Option(span.place._replace(alone=True), _paraphrases(best)))
    return [option for option in options if not option.place.alone] or options


def _paraphrases(best: Sequence[Scored]) -> list[Paraphrase]:
    return [Paraphrase(one.text, one.score) for one in best]


def _span(sentence: Sentence, place: Place, listed: Sequence[Paraphrase]) -> Span:
    gap = gap_at(sentence.text, place.start, place.end, language(sentence.lang))
    return Span(sentence.lang, place, gap, [item.text for item in listed])
