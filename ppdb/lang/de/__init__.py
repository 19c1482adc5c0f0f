"""German."""

from collections.abc import Iterator, Sequence
from itertools import product

from ppdb import tags
from ppdb.lang import libraries
from ppdb.lang.de import forms as german
from ppdb.lang.inflected import Inflected

# No word has more, and each doubles the number of spellings to try.
_MOST_SHARP_S = 4


class German(Inflected):
    capitalises_nouns = True
    verb_place = -1

    def other_keys(self, phrase: str) -> list[str]:
        """Capitals and Swiss German write ß as ss. Masse has an entry of its own, so it never finds Maße."""
        first, *rest = self.key(phrase).split("ss", _MOST_SHARP_S)
        spellings = product(("ss", "ß"), repeat=len(rest))
        return [first + "".join(map(str.__add__, letters, rest)) for letters in spellings][1:]

    def _base(self, word: str) -> str:
        """A key has lost its noun's capital."""
        is_noun = word not in libraries.lemma_table(self.code)
        return super()._base(word.capitalize() if is_noun else word)

    def sound(self, key: str) -> str:
        """An umlaut makes another word: schon and schön."""
        return key.casefold().replace("ph", "f").replace("-", "").replace(" ", "")

    def _parts_of_speech(self, word: str) -> int:
        if word[0].isupper():
            return tags.NOUN
        forms = libraries.paradigm(self.code, word)
        if german.is_verb(word, forms):
            return tags.VERB
        return tags.ADJECTIVE if any(form.endswith("em") for form in forms) else 0

    def named(self, lemma: str, forms: Sequence[str], pos: int) -> Iterator[tuple[str, str]]:
        if lemma[0].isupper():
            return german.noun_forms(lemma, forms)
        if german.is_verb(lemma, forms):
            return german.verb_forms(lemma, [*forms, *self._adjectival_participles(lemma, forms)])
        return super().named(lemma, forms, tags.ADJECTIVE)

    def _adjectival_participles(self, lemma: str, forms: Sequence[str]) -> list[str]:
        """The table has verloren and bestimmt as adjectives of their own, and not among their verbs' forms."""
        strong = [f"{form}en" for form in forms if f"{form}st" in forms]
        declined = [form[:-2] for form in forms if form.endswith("em") and not form.endswith("ndem")]
        table = libraries.lemma_table(self.code)
        return [form for form in (*strong, *declined) if form != lemma and form not in forms and form in table]


LANGUAGE = German
