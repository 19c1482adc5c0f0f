"""Which open file answers for each language, and what it holds."""

import os
import re
from collections.abc import Iterable, Sequence
from math import log1p
from pathlib import Path
from typing import Any, NamedTuple

from ppdb.errors import DatabaseError
from ppdb.io.files import StrPath
from ppdb.lang import by_script, language
from ppdb.store.corrections import ADD, BLOCK, Corrections
from ppdb.store.finding import Entry as Entry
from ppdb.store.finding import Finder
from ppdb.store.finding import Found as Found
from ppdb.store.reader import OPPOSITES, Store, open_store

_LATIN_WORD = "[A-Za-z\u00c0-\u024f]+"


class Opposites(NamedTuple):
    """A phrase's stored opposites, the surest first."""

    texts: Sequence[str] = ()
    tags: Sequence[int] = ()
    frequencies: Sequence[int] = ()


class Stores(Finder[Store]):
    """What a `Database` reads from. The rest of the query layer gets it from `stores_of`."""

    def __init__(self, paths: Iterable[StrPath]) -> None:
        by_language: dict[str, Store] = {}
        self.paths: dict[str, Path] = {}
        for path in paths:
            store = open_store(path)
            for lang in store.meta["languages"]:
                by_language.setdefault(lang, store)
                self.paths.setdefault(lang, Path(os.path.abspath(os.path.expanduser(path))))
        super().__init__(by_language)
        self._corrections = {lang: Corrections(store, lang) for lang, store in self.by_language.items()}

    def close(self) -> None:
        self._corrections.clear()
        self.by_language.clear()

    def store(self, lang: str) -> Store:
        return self.by_language[self.held(lang)]

    def meta(self, lang: str) -> dict[str, Any]:
        return self.store(lang).meta

    def corrections(self, lang: str) -> Corrections:
        return self._corrections[self.held(lang)]

    def correction(self, lang: str, phrase: str, paraphrase: str) -> str | None:
        """Whether the user added or blocked a pair, given as it is written: `ADD`, `BLOCK` or None."""
        corrections = self.corrections(lang)
        if not corrections:
            return None
        keys = self.pair_keys(lang, phrase, paraphrase)
        return ADD if corrections.is_added(*keys) else BLOCK if corrections.is_blocked(*keys) else None

    def pair_keys(self, lang: str, phrase: str, paraphrase: str) -> tuple[str, str]:
        return self.find(phrase, lang).key or self.key(phrase, lang), self.key(paraphrase, lang)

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

    def opposites(self, lang: str, stored_key: str) -> Opposites:
        if not self.has_probabilities(lang):
            return Opposites()
        return Opposites(*self.by_language[lang].get(OPPOSITES, lang, stored_key) or ())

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
