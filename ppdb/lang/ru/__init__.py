"""Russian. pymorphy3 gives its lemmas, and names its forms."""

from functools import cached_property
from typing import Any

from ppdb import tags
from ppdb.lang.inflected import Inflected
from ppdb.lang.records import Analysis, Gloss
from ppdb.text import fold

_STRESS = "\u0301"
_PARTS_OF_SPEECH = {"NOUN": tags.NOUN, "INFN": tags.VERB, "ADJF": tags.ADJECTIVE, "ADVB": tags.ADVERB}
# What pymorphy3 calls a name, and a form that is rare or made with a prefix.
_NAMES = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"})
_UNUSUAL = frozenset({"Infr", "Arch", "Erro", "Dist", "Abbr", "Cmp2", "Supr", "V-oy", "V-ey", "V-ej", "V-be", "V-sh"})


class Russian(Inflected):
    has_listed_glosses = True

    @cached_property
    def _analyser(self) -> Any:
        import pymorphy3

        return pymorphy3.MorphAnalyzer()

    def key(self, phrase: str) -> str:
        """Most writers leave off the dots of ё, and textbooks add stress marks."""
        return fold(phrase).replace("ё", "е").replace(_STRESS, "")

    def _readings(self, word: str) -> list[Any]:
        """Those of its dictionary, the likeliest first. A guess would make up words."""
        return self._analyser.parse(word) if self._analyser.word_is_known(word) else []

    def _as_lemma(self, word: str) -> list[Any]:
        return [one for one in self._readings(word) if self.key(one.normal_form) == self.key(word)]

    def _lemma(self, word: str) -> str:
        readings = self._readings(word)
        if not readings:
            return word
        lemma = readings[0].normal_form
        return self.capitalised(lemma) if word[0].isupper() else lemma

    def _parts_of_speech(self, word: str) -> int:
        readings = self._as_lemma(word)
        return _PARTS_OF_SPEECH.get(readings[0].tag.POS, 0) if readings else 0

    def gloss(self, text: str) -> Gloss:
        return super().gloss(text.replace(_STRESS, ""))

    def analyse(self, key: str) -> Analysis:
        analysis = super().analyse(key)
        if " " in key:
            return analysis
        analysis = analysis._replace(tag=analysis.tag | self.parts_of_speech(key))
        unnegated = key.removeprefix("не")
        if (
            unnegated != key
            and self.parts_of_speech(key)
            and self.parts_of_speech(unnegated) == self.parts_of_speech(key)
        ):
            return analysis._replace(content=[self.base(unnegated)], affix="не")
        return analysis

    def sound(self, key: str) -> str:
        return key.replace("-", "").replace(" ", "")

    def _forms_of_word(self, lemma: str, pos: int) -> dict[str, str]:
        readings = [one for one in self._as_lemma(lemma) if _NAMES.isdisjoint(one.tag.grammemes)]
        found: dict[str, str] = {}
        for form in readings[0].lexeme if readings and lemma.islower() else ():
            if _UNUSUAL.isdisjoint(form.tag.grammemes) and self.is_in_use(form.word):
                found.setdefault(_name(form.tag), form.word)
        return found

    def frequency(self, word: str) -> float:
        return max(super().frequency(word), super().frequency(self.key(word)))

    def _is_mainly_form_of(self, form: str, lemma: str) -> bool:
        return self.key(self.lemma(form)) == self.key(lemma) or super()._is_mainly_form_of(form, lemma)


def _name(tag: Any) -> str:
    """A noun's gender is its own, and no part of its form. An adjective's accusative depends on its noun's animacy."""
    agreement = () if tag.POS == "NOUN" else (tag.gender, tag.animacy)
    parts = tag.POS, tag.case, tag.number, tag.person, tag.tense, tag.mood, tag.involvement, tag.voice, *agreement
    return " ".join(filter(None, parts))


LANGUAGE = Russian
