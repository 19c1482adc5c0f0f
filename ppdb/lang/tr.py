"""Turkish. Dictionaries list a verb by its infinitive, and Simplemma by its stem."""

import re
from collections.abc import Iterator, Sequence

from ppdb import tags
from ppdb.lang import libraries
from ppdb.lang.inflected import Inflected
from ppdb.lang.records import Analysis
from ppdb.text import clean

# A suffix's vowels agree with those before it, and its d with a voiceless consonant.
_HARMONY = str.maketrans("eıuüt", "aiiid")
# What a suffix gains or loses after a vowel, in the letters that `_HARMONY` leaves: kapı-ya is as ev-e.
_AFTER_A_VOWEL = [(re.compile(added), usual) for added, usual in (("^yor", "iyor"), ("^y|^s(?=i)|^n(?=in$)", ""))]


class Turkish(Inflected):
    negations = ("değil", "yok", "hiç", "asla", "hayır")

    def lower(self, text: str) -> str:
        """İ and i are one letter, and I and ı another."""
        return text.replace("İ", "i").replace("I", "ı").lower()

    def capitalised(self, text: str) -> str:
        return super().capitalised("İ" + text[1:] if text.startswith("i") else text)

    def key(self, phrase: str) -> str:
        return self.lower(clean(phrase))

    def other_keys(self, phrase: str) -> list[str]:
        """A keyboard without İ gives I for it."""
        return [self.key(clean(phrase).replace("I", "İ"))]

    def _stem(self, word: str, pos: int = tags.VERB) -> str:
        """An infinitive's stem, or any other word itself. As a noun, ekmek is bread."""
        may_be_infinitive = pos & tags.VERB and word.endswith(("mak", "mek"))
        return word[:-3] if may_be_infinitive and libraries.paradigm(self.code, word[:-3]) else word

    def _parts_of_speech(self, word: str) -> int:
        return tags.VERB if self._stem(word) != word else 0

    def analyse(self, key: str) -> Analysis:
        analysis = super().analyse(key)
        return analysis._replace(inflected=False) if self.parts_of_speech(key) else analysis

    def paradigm(self, lemma: str, pos: int) -> list[str]:
        stem = self._stem(lemma, pos)
        of_stem = [stem, *super().paradigm(stem, pos)] if stem != lemma else []
        return [form for form in (*super().paradigm(lemma, pos), *of_stem) if form != lemma]

    def _is_mainly_form_of(self, form: str, lemma: str) -> bool:
        return self.lemma(form) == self._stem(lemma) or super()._is_mainly_form_of(form, lemma)

    def named(self, lemma: str, forms: Sequence[str], pos: int) -> Iterator[tuple[str, str]]:
        """Suffixes are so regular that they name a form, whatever their number."""
        stem = self._stem(lemma, pos)
        for form in forms:
            # The stem's last letter may change, as in gitmek and gidiyor.
            if form.startswith(stem[:-1]):
                suffixes = form[len(stem) :].translate(_HARMONY)
                for added, usual in _AFTER_A_VOWEL if stem[-1] in "aeıioöuü" else ():
                    suffixes = added.sub(usual, suffixes)
                yield f"-{suffixes}", form


LANGUAGE = Turkish
