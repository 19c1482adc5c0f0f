"""A language with spaces whose words take endings. It serves every language that has no module of its own.

Simplemma gives a word's lemma and a lemma's forms, but doesn't say which form is which. So a form is named by its
ending, if the language's table in endings/ has it, and else by how it differs from its lemma. Forms of one name can
stand in for each other. A row has a part of speech, a name, and its endings: `er>é` takes parler to parlé.
A row that begins with `prefix` has those that make another form of a form, such as its negative.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from os.path import commonprefix
from typing import NamedTuple

from ppdb import tags
from ppdb.lang import boundaries, libraries, stems, wordlists
from ppdb.lang.base import Language
from ppdb.lang.records import Analysis, Gloss, TokenRule

_OPEN_CLASSES = tags.NOUN | tags.VERB | tags.ADJECTIVE
# A form that is this many times as frequent as its lemma is mostly another word: casa is seldom a form of casar.
_ANOTHER_WORD = 10
# A form with under this share of its lemma's frequency is mostly a mistake, such as hacido.
_MISSPELT = 1e-4
# A word with this many forms that are named as a verb's is one.
_FORMS_OF_A_VERB = 6
_PREFIX = "prefix"


class Ending(NamedTuple):
    pos: int
    name: str
    of_lemma: str
    of_form: str


class _Endings(NamedTuple):
    """Those that a lemma may take."""

    every: list[Ending]
    # The names of each ending of a form, in the table's order.
    names: dict[str, list[str]]


class Inflected(Language):
    lists_lemmas = True
    # A form is counted as its lemma, so a list of its own is that of another word: sagen is also a form of Sage.
    translated_bare = 0
    # Which word of a phrase that is a verb takes its endings.
    verb_place = 0

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.lemma = lru_cache(1 << 17)(self._lemma)
        self._word_forms = lru_cache(1 << 15)(self._forms_of_word)
        self._endings_after = lru_cache(1 << 12)(self._matching_endings)
        self.parts_of_speech = lru_cache(1 << 17)(self._parts_of_speech)

    # Lemmas

    def _lemma(self, word: str) -> str:
        """Only the table is trusted: a guess would make up words."""
        return libraries.lemma_table(self.code).get(word, word)

    def _base(self, word: str) -> str:
        """The stem covers the words that the table lacks, or takes for another's form."""
        return stems.stem(self.key(self.lemma(word)), self.code)

    def token_rule(self, text: str, tag: str) -> TokenRule:
        rule = super().token_rule(text, tag)
        if self.key(text) in self.grammar_words or self.is_fixed(self.key(text)):
            return rule
        lemma = self.lemma(text)
        # A name is no form of a common word, and the words of a longer phrase agree with each other.
        is_alike = lemma[0].isupper() == text[0].isupper() and boundaries.is_word(lemma)
        return rule._replace(texts=(text, text, text, lemma)) if is_alike else rule

    def gloss(self, text: str) -> Gloss:
        found = super().gloss(text)
        return found if found.is_definition or " " in text else found._replace(tag=self.parts_of_speech(text))

    def analyse(self, key: str) -> Analysis:
        analysis = super().analyse(key)
        is_form = " " not in key and self.key(self.lemma(key)) != key
        return analysis._replace(inflected=is_form, reading=self.sound(key))

    def sound(self, key: str) -> str:
        """What the spellings of one word share: its letters, without their accents."""
        return "".join(filter(str.isalnum, unicodedata.normalize("NFD", key.casefold())))

    def _parts_of_speech(self, word: str) -> int:
        """What its forms show it to be, or 0."""
        may_be_verb = self._endings_after(word[-self._longest_ending :], tags.VERB).every
        forms = libraries.paradigm(self.code, word) if may_be_verb else []
        if len(forms) < _FORMS_OF_A_VERB:
            return 0
        names = {name for name, _ in self.named(word, forms, tags.VERB)}
        return tags.VERB if len(names) >= _FORMS_OF_A_VERB else 0

    # Forms

    def forms(self, text: str, tag: int, rare_too: bool = False) -> dict[str, str]:
        words = text.split(" ")
        if len(words) == 1:
            return self._word_forms(text, tag & _OPEN_CLASSES or _OPEN_CLASSES)
        # A reflexive pronoun would have to change with its verb.
        if not self.parts_of_speech(words[self.verb_place]) & tags.VERB or self.words("pronoun").intersection(words):
            return {}
        found = {}
        for name, form in self._word_forms(words[self.verb_place], tags.VERB).items():
            words[self.verb_place] = form
            found[name] = " ".join(words)
        return found

    def headword_forms(self, text: str, tag: int, rare_too: bool) -> dict[str, str]:
        if " " in text and not rare_too or self.key(text) in self.grammar_words:
            return {}
        forms = self.forms(text, tag, rare_too)
        return {name: form for name, form in forms.items() if " " in form or self._is_mainly_form_of(form, text)}

    def _is_mainly_form_of(self, form: str, lemma: str) -> bool:
        if self.key(form) in self.grammar_words:
            return False
        return self.lemma(form) == lemma or self.frequency(form) < _ANOTHER_WORD * self.frequency(lemma)

    def _forms_of_word(self, lemma: str, pos: int) -> dict[str, str]:
        """The table has forms that nobody writes. So a form must be in use, and the commonest one takes a name."""
        forms = [form for form in self.paradigm(lemma, pos) if form[0].isupper() == lemma[0].isupper()]
        least = _MISSPELT * self.frequency(lemma)
        named = [(name, form) for name, form in self.named(lemma, forms, pos) if self.is_in_use(form, least)]
        found: dict[str, str] = {}
        for name, form in named:
            if name not in found or self.frequency(form) > self.frequency(found[name]):
                found[name] = form
        taken = set(found.values())
        others = (form for form in forms if form not in taken and self.is_in_use(form, least))
        return found | {_difference(lemma, form): form for form in others}

    def paradigm(self, lemma: str, pos: int) -> list[str]:
        return libraries.paradigm(self.code, lemma)

    def is_in_use(self, word: str, least: float = 0.0) -> bool:
        return self.frequency(word) > least or not libraries.frequencies(self.code)

    def named(self, lemma: str, forms: Sequence[str], pos: int) -> Iterator[tuple[str, str]]:
        """Each name with a form that may have it. Of a form's several names, the likeliest comes first."""
        endings, names = self._endings_after(lemma[-self._longest_ending :], pos)
        made = [lemma.removesuffix(ending.of_lemma) + ending.of_form for ending in endings]
        table, regular = libraries.lemma_table(self.code), set()
        for ending, form in zip(endings, made):
            # The table gives a form only one lemma, so there compras is a form of the noun compra and not of comprar.
            if form in forms or form == lemma or self.is_in_use(form) and table.get(form) in made:
                regular.add(form)
                yield ending.name, form
        for form in forms:
            if form not in regular:
                longest = next((names[form[n:]] for n in range(len(form)) if form[n:] in names), ())
                prefix = next((one for one in self._prefixes if _gains(one, lemma, form)), "")
                yield from ((prefix + name, form) for name in longest)

    def _matching_endings(self, tail: str, pos: int) -> _Endings:
        found = _Endings([one for one in self._endings if one.pos & pos and tail.endswith(one.of_lemma)], {})
        for one in found.every:
            found.names.setdefault(one.of_form, []).append(one.name)
        return found

    @cached_property
    def _longest_ending(self) -> int:
        return max((len(one.of_lemma) for one in self._endings), default=1)

    @cached_property
    def _endings(self) -> list[Ending]:
        return [
            Ending(sum(map(tags.pos_bit, kinds.split())), name, *change.split(">"))
            for kinds, name, changes in wordlists.endings(self.code)
            if kinds != _PREFIX
            for change in changes.split()
        ]

    @cached_property
    def _prefixes(self) -> list[str]:
        return [one for kind, _, listed in wordlists.endings(self.code) if kind == _PREFIX for one in listed.split()]


def _gains(prefix: str, lemma: str, form: str) -> bool:
    """Czech nechá is a form of nechat with no prefix, and nenechá has one."""
    return form.startswith(prefix + lemma[0] if lemma[0] == prefix[0] else prefix)


def _difference(lemma: str, form: str) -> str:
    shared = len(commonprefix([lemma, form]))
    return f"{lemma[shared:]}>{form[shared:]}"
