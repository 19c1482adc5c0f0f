"""Example pairs for a phrase and a paraphrase, from the sentences that a database keeps."""

from itertools import product
from typing import NamedTuple

from ppdb.errors import InputError
from ppdb.lang import Language, key, language
from ppdb.query.context.gaps import Gap
from ppdb.query.lookup.database import Database, stores_of
from ppdb.records import Example, Explanation
from ppdb.store.corrections import Correction
from ppdb.store.reader import Occurrence, sentence_key
from ppdb.text import check_query, clean

TRANSLATION, PIVOT, SUBSTITUTION = "translation", "pivot", "substitution"


class Slot(NamedTuple):
    """A sentence's tokens and a phrase's place among them."""

    words: tuple[str, ...]
    span: tuple[int, int]

    def gap(self, known: Language) -> Gap:
        """The same as running text."""
        written, (start, end) = known.spaced(self.words), self.span
        inside = "".join(written[start:end])
        before = "".join(written[:start]) + " " * inside.startswith(" ")
        return Gap(before, inside.strip(), "".join(written[end:]))

    def filled(self, phrase: str) -> "Slot":
        start, end = self.span
        words = phrase.split(" ")
        return Slot((*self.words[:start], *words, *self.words[end:]), (start, start + len(words)))


def example(kind: str, a: Slot, b: Slot, pivot: str = "", translations: tuple[str, ...] = ()) -> Example:
    return Example(kind, list(a.words), list(b.words), a.span, b.span, pivot, translations=translations)


def checked(phrase: str) -> str:
    if not isinstance(phrase, str) or not clean(check_query(phrase)):
        raise InputError("a phrase is empty; give a phrase and its paraphrase")
    return clean(phrase)


class Sentences:
    """One language's stored sentences."""

    def __init__(self, db: Database, lang: str) -> None:
        self.stores, self.lang = stores_of(db), lang
        self.store = self.stores.store(lang)

    def _occurrences(self, phrase: str) -> list[Occurrence]:
        stored = self.store.get("examples", self.lang, self.stores.key(phrase, self.lang))
        return list(map(Occurrence._make, stored or ()))

    def _slot(self, found: Occurrence) -> Slot:
        text = self.store.get("sentences", self.lang, sentence_key(found.sentence))
        if text is None:
            raise self.store.damaged(ValueError("a sentence is missing"))
        return Slot(tuple(text.split(" ")), (found.first, found.last))

    def corpus_pairs(self, phrase: str, paraphrase: str, count: int) -> list[Example]:
        """Pairs of sentences in which the two have the same pivot: one for each pivot, shared translations first."""
        both = product(self._occurrences(phrase), self._occurrences(paraphrase))
        matches = [(a, b) for a, b in both if a.pivot == b.pivot and a.sentence != b.sentence]
        by_pivot: dict[str, tuple[Occurrence, Occurrence]] = {}
        for a, b in sorted(matches, key=lambda two: two[0].translation != two[1].translation):
            by_pivot.setdefault(a.pivot, (a, b))
        examples = []
        for a, b in list(by_pivot.values())[:count]:
            kind = TRANSLATION if a.translation == b.translation else PIVOT
            examples.append(example(kind, self._slot(a), self._slot(b), a.pivot, self._translations(a, b)))
        return examples

    def _translations(self, *found: Occurrence) -> tuple[str, ...]:
        """Each is stored among the sentences of its own language."""
        texts = []
        for number in dict.fromkeys(one.translation for one in found):
            for lang in self.store.meta["languages"]:
                text = lang != self.lang and self.store.get("sentences", lang, sentence_key(number))
                if text:
                    texts.append(language(lang).detokenize(text.split(" ")))
                    break
        return tuple(texts)

    def _best_occurrences(self, phrase: str, count: int) -> list[Occurrence]:
        """Those under the phrase's commonest pivots. Another form of it serves only if there is nothing else."""
        found = self._occurrences(phrase)
        distinct = {one.sentence: one for one in found if one.inflected == found[0].inflected}
        return list(distinct.values())[:count]

    def substitutions(self, phrase: str, paraphrase: str, count: int) -> list[Example]:
        """Sentences of the phrase with the paraphrase put in, or failing that the other way round."""
        own = self._best_occurrences(phrase, count)
        examples = []
        for one in own or self._best_occurrences(paraphrase, count):
            slot = self._slot(one)
            a, b = (slot, slot.filled(paraphrase)) if own else (slot.filled(phrase), slot)
            examples.append(example(SUBSTITUTION, a, b, translations=self._translations(one)))
        return examples


def explain(db: Database, phrase: str, paraphrase: str, lang: str | None = None) -> Explanation:
    """Why a pair is listed: its rank, probabilities, counts and pivots, and example pairs. It needs no model.

    Args:
        db: An open database.
        phrase: The phrase whose list is searched.
        paraphrase: The one to look for in that list.
        lang: Their language. The default is that of a lookup of the phrase.

    >>> ppdb.explain(db, "creepy", "spooky").rank
    2
    """
    phrase, paraphrase = checked(phrase), checked(paraphrase)
    lang = stores_of(db).held(lang or db.language_of(phrase))
    listed = db.details(phrase, None, lang, min_score=0, all_registers=True)
    place = next((n for n, item in enumerate(listed) if key(item.text, lang) == key(paraphrase, lang)), None)
    sentences = Sentences(db, lang)
    examples = sentences.corpus_pairs(phrase, paraphrase, 3) or sentences.substitutions(phrase, paraphrase, 1)
    if place is None:
        return Explanation(phrase, paraphrase, lang, None, None, examples)
    return Explanation(phrase, paraphrase, lang, place + 1, listed[place], examples)


def correction_of(db: Database, found: Explanation) -> Correction | None:
    """The line of the user's files that added or blocked the pair."""
    stores = stores_of(db)
    return stores.corrections(found.lang).of_pair(*stores.pair_keys(found.lang, found.phrase, found.paraphrase))
