"""Which of a phrase's paraphrases are safe to put into a sentence unseen."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ppdb import tags
from ppdb.lang import Language, key, language, wordlists
from ppdb.lang.records import Place
from ppdb.lang.swaps import PRECISION_TABLE
from ppdb.query.augment.blocklist import Blocklist
from ppdb.query.augment.editing import Edit, Option, Span, edits_for
from ppdb.query.augment.phrases import Phrases
from ppdb.query.context.commonest import known_stretches
from ppdb.query.context.untouched import untouched
from ppdb.query.lookup import entries
from ppdb.query.lookup.database import Database, stores_of
from ppdb.records import Detail, Paraphrase
from ppdb.store.record_shapes import kept_pairs
from ppdb.text import clean, fold_without_spaces

# The precision that a pair of the swap table needs, and the lower one for the single edit of a sentence with no such
# pair. Both were chosen on sentences that benchmarks/swaps.py holds out.
_MIN_PRECISION, _MIN_PRECISION_ALONE = 0.88, 0.6
# A database with fewer phrases in a language lists too little of the table to rely on it alone.
_LARGE_PHRASES = 100_000
# A paraphrase must have this share of the best one's score, and have the phrase this high in its own list.
_SHARE_OF_BEST = 0.9
_RETURN_RANK = 2
# Unless the user sets a minimum score, an unvetted pair needs this one, and a phrase that isn't common.
_MIN_SCORE = 0.4
_COMMON_COUNT = 100
_COMMON_SHARE = 1 / 2000
# Where vetted pairs do most of the work and one of these methods gave the scores, the two must also be each other's
# best, with their language's `sure_score`.
_RANKED = ("best", "statistical")
# A database with a cut has probabilities for scores, which are far higher. A pair that is good in one sentence is often
# wrong in another, so these let about as few unvetted edits through: one floor, and one for each other's best.
_MIN_PROBABILITY, _SURE_PROBABILITY = 0.7, 0.99
# A phrase whose default list has one paraphrase is likely to have one sense, so that one needs less.
_SURE_ALONE = 0.85
_UNSAFE = ("Exclusion", "OtherRelated", "Independent")


class Sentence(NamedTuple):
    text: str
    lang: str
    # The offsets of the characters that must stay.
    barred: set[int]
    allows: Callable[[Edit], bool]

    def is_free(self, place: Place | Edit) -> bool:
        return self.barred.isdisjoint(range(place.start, place.end))

    def permitted(self, options: Iterable[Option]) -> list[Option]:
        """The options less each paraphrase that would break a label, itself or by an article that must agree."""
        kept = (Option(place, [one for one in listed if self._permits(place, one)]) for place, listed in options)
        return [option for option in kept if option.paraphrases]

    def _permits(self, place: Place, paraphrase: Paraphrase) -> bool:
        edits = edits_for(self.text, language(self.lang), place, paraphrase)
        return all(self.is_free(edit) and self.allows(edit) for edit in edits)


class Chooser:
    def __init__(
        self, db: Database, min_score: float | None, block: Blocklist, add: Mapping[str, Sequence[str]]
    ) -> None:
        self.db, self.min_score = db, min_score
        self._blocklist = block
        self.added: dict[str, list[str]] = {}
        for phrase, texts in add.items():
            self.added.setdefault(fold_without_spaces(phrase), []).extend(filter(None, map(clean, texts)))
        self._own_phrases = Phrases(add)

    def own_options(self, sentence: Sentence) -> list[Option]:
        """The user's own paraphrases, from `add` or amended into the database, pass no check but the block list."""
        known = language(sentence.lang)
        found = self._amended(sentence)
        for start, end, phrase in self._own_phrases.find(sentence.text, known):
            given = [Paraphrase(text, 1.0) for text in self.added[fold_without_spaces(phrase)]]
            found[start, end] = given + [item for item in found.get((start, end), ()) if item not in given]
        listed: dict[Place, list[Paraphrase]] = {}
        reached = 0
        for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
            if start >= reached and known.is_whole(sentence.text, start, end):
                listed[Place(start, end, vetted=True)] = found[start, end]
                reached = end
        return self._options(sentence, listed, lambda phrase, lang, place: listed[place])

    def _amended(self, sentence: Sentence) -> dict[Span, list[Paraphrase]]:
        """What `ppdb amend` added for the sentence's phrases, in the form that each has there."""
        stores, lang = stores_of(self.db), sentence.lang
        corrections = stores.corrections(lang)
        if not corrections:
            return {}
        found = {}
        markup = untouched(sentence.text)
        for start, end, phrase in self.db.find(sentence.text, lang):
            if corrections.of_key(phrase) and markup.isdisjoint(range(start, end)):
                listed = entries.details(stores, stores.find(phrase, lang), None, min_score=0)
                added = [item for item in listed if corrections.is_added(phrase, stores.key(item.text, lang))]
                if fitting := [Paraphrase(item.text, item.score) for item in added if not item.is_lemma]:
                    found[start, end] = fitting
        return found

    def listed_options(self, sentence: Sentence) -> list[Option]:
        text, known = sentence.text, language(sentence.lang)
        found = known_stretches(self.db, text, sentence.lang)
        compounds = [span for span in found if self._is_compound(text[slice(*span)], sentence.lang)]

        def options_at(places: Iterable[Place]) -> list[Option]:
            outside = {place for place in places if not any(_is_inside(place, *compound) for compound in compounds)}
            return self._options(sentence, sorted(outside), self._listed)

        if not self.goes_by_precision(sentence.lang):
            return options_at([*known.places(text, found), *known.vetted_places(text)])
        return options_at(known.vetted_places(text, _MIN_PRECISION)) or options_at(
            place._replace(alone=True) for place in known.vetted_places(text, _MIN_PRECISION_ALONE)
        )

    def goes_by_precision(self, lang: str) -> bool:
        """Whether only the swap table is used, by its pairs' precision. That was measured on lists with a cut."""
        stores = stores_of(self.db)
        if self.min_score is not None or not stores.has_probabilities(lang):
            return False
        is_large = stores.meta(lang)["languages"][lang]["phrases"] >= _LARGE_PHRASES
        return is_large and bool(wordlists.rows(lang, PRECISION_TABLE))

    def _options(
        self, sentence: Sentence, places: Iterable[Place], offer: Callable[[str, str, Place], list[Paraphrase]]
    ) -> list[Option]:
        options = []
        for place in filter(sentence.is_free, places):
            phrase = sentence.text[place.start : place.end]
            offered = offer(phrase, sentence.lang, place)
            listed = [item for item in offered if not self._blocklist.has(phrase, item.text, sentence.lang)]
            if listed:
                options.append(Option(place, listed))
        return options

    def is_allowed(self, phrase: str, lang: str, item: Detail) -> bool:
        """Whether a paraphrase may be put to the context scorer."""
        return _is_plain(item, phrase, lang) and not self._blocklist.has(phrase, item.text, lang)

    def outside_terms(self, sentence: Sentence, places: Sequence[Place]) -> list[Place]:
        """The places that are no part of a longer one which a dictionary has: not "order" in "in order to"."""
        terms = [one for one in places if self._is_term(sentence.text[one.start : one.end], sentence.lang)]
        return [place for place in places if not any(_is_inside(place, term.start, term.end) for term in terms)]

    def _is_term(self, phrase: str, lang: str) -> bool:
        return any(item.dictionary for item in self.db.details(phrase, 3, lang, min_score=0))

    def _is_compound(self, phrase: str, lang: str) -> bool:
        """Whether a dictionary has these content words as one term, which means more than its parts: "soft drink"."""
        words = phrase.lower().split()
        return len(words) > 1 and language(lang).function_words.isdisjoint(words) and self._is_term(phrase, lang)

    def _listed(self, phrase: str, lang: str, place: Place) -> list[Paraphrase]:
        if place.vetted:
            every = self.db.paraphrases(phrase, None, lang, min_score=self.min_score or 0)
            return [item for item in every if re.fullmatch(place.pattern, item.text)]
        found = stores_of(self.db).find(phrase, lang)
        weight = found.entry.weight
        if self.min_score is None and weight > self._common(lang):
            return []
        best = max(found.entry.scores, default=0)
        usual = _MIN_PROBABILITY if stores_of(self.db).has_probabilities(lang) else _MIN_SCORE
        floor = max(usual if self.min_score is None else self.min_score, _SHARE_OF_BEST * best)
        listed = entries.details(stores_of(self.db), found, 5, min_score=0)
        if not place.pos and len({item.pos for item in listed}) > 1 and weight:
            return []
        return [
            Paraphrase(item.text, item.score)
            for item in listed
            if item.score >= floor
            and _is_plain(item, phrase, lang)
            and _fits(item, place, language(lang))
            and not language(lang).are_related(found.key, key(item.text, lang))
            and self._leads_back(item.text, found.key, lang, weight)
            and self._is_sure(found.key, item.text, lang)
        ]

    def _common(self, lang: str) -> float:
        """The weight above which a word has too many senses to replace unvetted."""
        pairs = sum(map(kept_pairs, stores_of(self.db).meta(lang).get("corpora", ())))
        return max(_COMMON_COUNT, _COMMON_SHARE * pairs)

    def _is_sure(self, phrase: str, paraphrase: str, lang: str) -> bool:
        ranked = stores_of(self.db).meta(lang).get("method") in _RANKED
        sure_score = language(lang).sure_score
        if self.min_score is not None or sure_score is None or not ranked:
            return True
        return all(self._is_best(*pair, lang, sure_score) for pair in ((phrase, paraphrase), (paraphrase, phrase)))

    def _is_best(self, phrase: str, paraphrase: str, lang: str, sure_score: float) -> bool:
        listed = self.db.paraphrases(phrase, 2, lang)
        sure_probability = _SURE_ALONE if len(listed) == 1 else _SURE_PROBABILITY
        least = sure_probability if stores_of(self.db).has_probabilities(lang) else sure_score
        return bool(listed) and key(listed[0].text, lang) == key(paraphrase, lang) and listed[0].score >= least

    def _leads_back(self, paraphrase: str, phrase: str, lang: str, phrase_weight: int) -> bool:
        """Whether the paraphrase is in use, and means the phrase more than it means anything else."""
        texts, _, _, weight = stores_of(self.db).find(paraphrase, lang).entry
        in_use = weight >= min(phrase_weight, 3)
        return in_use and (not texts or phrase in (key(text, lang) for text in texts[:_RETURN_RANK]))


def _is_inside(place: Place, start: int, end: int) -> bool:
    return start <= place.start and place.end <= end and (place.start, place.end) != (start, end)


def _is_plain(item: Detail, phrase: str, lang: str) -> bool:
    """Whether it is neutral wording in the phrase's form, and no name or number."""
    is_marked = item.register or item.entailment in _UNSAFE or item.is_lemma
    is_noun = language(lang).capitalises_nouns and phrase[0].isupper()
    letters = item.text[1:] if is_noun else item.text
    return not is_marked and letters == letters.lower() and not re.search(r"\d", item.text)


def _fits(item: Detail, place: Place, known: Language) -> bool:
    """Whether it has no negation, and has the shape and the part of speech that the place needs."""
    negates = not known.words("negation").isdisjoint(re.findall(r"'?\w+", item.text))
    if negates or known.is_fixed(item.text) or not re.fullmatch(place.pattern or ".*", item.text):
        return False
    pos = sum(tags.PARTS_OF_SPEECH[name] for name in item.pos)
    return not pos or not place.pos or bool(pos & place.pos)
