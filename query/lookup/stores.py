"""Which open file answers for each language, and which language a phrase is in."""

import os
import re
from collections.abc import Iterable, Sequence
from math import log1p
from pathlib import Path
from typing import Any, NamedTuple

from ppdb.errors import DatabaseError, InputError
from ppdb.io.files import StrPath
from ppdb.lang import by_script, key, language
from ppdb.store.corrections import Corrections
from ppdb.store.reader import OPPOSITES, Store, open_store
from ppdb.text import CLOSING_MARKS, MAX_QUERY, OPENING_MARKS, language_code

_LATIN_WORD = "[A-Za-z\u00c0-\u024f]+"


class Entry(NamedTuple):
    """A phrase's stored record. The three lists are in rank order."""

    texts: Sequence[str] = ()
    scores: Sequence[float] = ()
    tags: Sequence[int] = ()
    # How well attested the phrase is.
    weight: int = 0


class Opposites(NamedTuple):
    """A phrase's stored opposites, the surest first."""

    texts: Sequence[str] = ()
    tags: Sequence[int] = ()
    frequencies: Sequence[int] = ()


class Found(NamedTuple):
    """A miss has an empty key and an empty entry."""

    lang: str
    key: str = ""
    entry: Entry = Entry()


class Stores:
    """What a `Database` reads from. The rest of the query layer gets it from `stores_of`."""

    def __init__(self, paths: Iterable[StrPath]) -> None:
        self.by_language: dict[str, Store] = {}
        self.paths: dict[str, Path] = {}
        for path in paths:
            store = open_store(path)
            for lang in store.meta["languages"]:
                self.by_language.setdefault(lang, store)
                self.paths.setdefault(lang, Path(os.path.abspath(os.path.expanduser(path))))
        # The languages that their script tells apart, and the rest.
        self.with_own_script = [lang for lang in self.by_language if language(lang).own_script]
        self.others = [lang for lang in self.by_language if lang not in self.with_own_script]
        self._corrections = {lang: Corrections(store, lang) for lang, store in self.by_language.items()}

    def close(self) -> None:
        self._corrections.clear()
        self.by_language.clear()

    def check_open(self) -> None:
        if not self.by_language:
            raise DatabaseError("this database is closed; call ppdb.open() again")

    def held(self, lang: str) -> str:
        """The code of a language that is here."""
        self.check_open()
        lang = language_code(lang)
        if lang not in self.by_language:
            raise DatabaseError(
                f"no database here holds {lang!r}, only {', '.join(self.by_language)}; "
                f"build one with: ppdb build --lang {lang}"
            )
        return lang

    def store(self, lang: str) -> Store:
        return self.by_language[self.held(lang)]

    def meta(self, lang: str) -> dict[str, Any]:
        return self.store(lang).meta

    def corrections(self, lang: str) -> Corrections:
        return self._corrections[self.held(lang)]

    def has_senses_and_frequencies(self, lang: str) -> bool:
        meta = self.by_language[lang].meta
        return meta["format"] >= 3 and not self._is_imported(lang)

    def has_probabilities(self, lang: str) -> bool:
        """Whether a score is the probability that its pair is good. Only such a file stores a cut, and opposites."""
        return self.store(lang).cut is not None

    def _is_imported(self, lang: str) -> bool:
        return self.by_language[lang].meta.get("method") == "import"

    def require_senses_and_frequencies(self, lang: str, feature: str) -> None:
        if self._is_imported(lang):
            raise DatabaseError(
                f"{self.paths[lang]} was imported, so it lacks what {feature} needs; "
                f"use one that was made by: ppdb build --lang {lang}"
            )
        if not self.has_senses_and_frequencies(lang):
            raise DatabaseError(
                f"{self.paths[lang]} is from an older ppdb, and lacks what {feature} needs; "
                "rebuild it with ppdb build and --force"
            )

    def key(self, phrase: str, lang: str) -> str:
        """The phrase as the file that answers for `lang` would have stored it."""
        known = language(lang)
        return known.key(phrase) if self.by_language[lang].meta["format"] >= 3 else known.key_in_format_2(phrase)

    def entry(self, lang: str, stored_key: str) -> Entry:
        return Entry(*self.by_language[lang].get("entries", lang, stored_key) or ())

    def opposites(self, lang: str, stored_key: str) -> Opposites:
        if not self.has_probabilities(lang):
            return Opposites()
        return Opposites(*self.by_language[lang].get(OPPOSITES, lang, stored_key) or ())

    def find(self, phrase: str, lang: str | None) -> Found:
        """Without `lang`, a language's own script decides. A phrase in no such script may be in any language."""
        if not isinstance(phrase, str):
            raise InputError(f"a phrase must be a string, not {type(phrase).__name__}; decode or convert it first")
        # No key is this long, and normalising it could be slow.
        phrase = phrase if len(phrase) <= MAX_QUERY else ""
        if lang is not None:
            return self._best(phrase, [lang if lang in self.by_language else self.held(lang)])
        self.check_open()
        in_script = [code for code in self.with_own_script if language(code).is_in_own_script(key(phrase, code))]
        if in_script or not self.others:
            return self._best(phrase, in_script or self.with_own_script)
        found = self._best(phrase, self.others)
        if not found.key and self.with_own_script:
            # Japanese has words in Latin letters too, such as ＣＤ.
            borrowed = self._best(phrase, self.with_own_script)
            return borrowed if borrowed.key else found
        return found

    def _best(self, phrase: str, choices: list[str]) -> Found:
        """The language in which the phrase is best attested, among those of the oldest file that has it."""
        best = Found(choices[0])
        for lang in choices:
            if best.key and self.by_language[lang] is not self.by_language[best.lang]:
                break
            found = self._first_spelling(phrase, lang)
            if found.key and (not best.key or found.entry.weight > best.entry.weight):
                best = found
        return best

    def _first_spelling(self, phrase: str, lang: str) -> Found:
        stored_key = self.key(phrase, lang)
        entry = self.entry(lang, stored_key)
        if entry.texts:
            return Found(lang, stored_key, entry)
        for other in language(lang).other_keys(phrase):
            if (entry := self.entry(lang, other)).texts:
                return Found(lang, other, entry)
        # An abbreviation keeps its full stop: "etc.?" is "etc.".
        bare = stored_key.rstrip(CLOSING_MARKS).lstrip(OPENING_MARKS)
        if bare == stored_key:
            return Found(lang)
        if f"{bare}." in stored_key and (entry := self.entry(lang, f"{bare}.")).texts:
            return Found(lang, f"{bare}.", entry)
        return self._first_spelling(bare, lang)

    def language_of_text(self, text: str) -> str:
        """By the script that most of it is in, and among languages of one script by which knows its words best."""
        self.check_open()
        latin_words = len(re.findall(_LATIN_WORD, text))
        letters = {lang: len(re.findall(language(lang).own_script or "", text)) for lang in self.with_own_script}
        most = max(letters.values(), default=0)
        choices = self.others
        if not choices or most > latin_words:
            choices = [lang for lang, count in letters.items() if count == most]
        if len(choices) == 1:
            return choices[0]
        if by_script(text).code in choices and choices is not self.others:
            return by_script(text).code

        def familiarity(lang: str) -> float:
            words = (text[start:end] for start, end in language(lang).units(text))
            return sum(log1p(self.find(word, lang).entry.weight) for word in words)

        return max(choices, key=familiarity)
