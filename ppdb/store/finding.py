"""Which language a phrase is in, and under which key its entry is. A lookup and `amend` must agree on both."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from ppdb.errors import DatabaseError, InputError
from ppdb.lang import key, language
from ppdb.text import CLOSING_MARKS, MAX_QUERY, OPENING_MARKS, language_code


class Entry(NamedTuple):
    """A phrase's stored record. The three lists are in rank order."""

    texts: Sequence[str] = ()
    scores: Sequence[float] = ()
    tags: Sequence[int] = ()
    # How well attested the phrase is.
    weight: int = 0


_NO_ENTRY = Entry()


class Found(NamedTuple):
    """A miss has an empty key and an empty entry."""

    lang: str
    key: str = ""
    entry: Entry = _NO_ENTRY


class Readable(Protocol):
    meta: dict[str, Any]

    def get(self, kind: str, lang: str, key: str) -> Any: ...


File = TypeVar("File", bound=Readable)


class Finder(Generic[File]):
    def __init__(self, by_language: dict[str, File]) -> None:
        self.by_language = by_language
        # The languages that their script tells apart, and the rest.
        self.with_own_script = [lang for lang in by_language if language(lang).own_script]
        self.others = [lang for lang in by_language if lang not in self.with_own_script]
        # Where a phrase in ASCII is looked for first, if that is one language.
        self.language_of_ascii = self.others[0] if len(self.others) == 1 else None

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

    def key(self, phrase: str, lang: str) -> str:
        """The phrase as the file that answers for `lang` would have stored it."""
        known = language(lang)
        return known.key(phrase) if self.by_language[lang].meta["format"] >= 3 else known.key_in_format_2(phrase)

    def entry(self, lang: str, stored_key: str) -> Entry:
        record = self.by_language[lang].get("entries", lang, stored_key)
        return Entry._make(record) if record else _NO_ENTRY

    def find(self, phrase: str, lang: str | None) -> Found:
        """Without `lang`, a language's own script decides. A phrase in no such script may be in any language."""
        if not isinstance(phrase, str):
            raise InputError(f"a phrase must be a string, not {type(phrase).__name__}; decode or convert it first")
        # No key is this long, and normalising it could be slow.
        phrase = phrase if len(phrase) <= MAX_QUERY else ""
        if lang is not None:
            return self._best(phrase, [lang if lang in self.by_language else self.held(lang)])
        self.check_open()
        in_script = [] if phrase.isascii() else self._in_own_script(phrase)
        if in_script or not self.others:
            return self._best(phrase, in_script or self.with_own_script)
        found = self._best(phrase, self.others)
        if not found.key and self.with_own_script:
            # Japanese has words in Latin letters too, such as ＣＤ.
            borrowed = self._best(phrase, self.with_own_script)
            return borrowed if borrowed.key else found
        return found

    def _in_own_script(self, phrase: str) -> list[str]:
        return [code for code in self.with_own_script if language(code).is_in_own_script(key(phrase, code))]

    def _best(self, phrase: str, choices: list[str]) -> Found:
        """The language in which the phrase is best attested, among those of the oldest file that has it."""
        best = self._first_spelling(phrase, choices[0])
        for lang in choices[1:]:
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
