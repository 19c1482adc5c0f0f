"""Looking phrases up."""

import copy
import os
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

from ppdb import catalog, tags
from ppdb.errors import DatabaseError, InputError
from ppdb.files import StrPath
from ppdb.query.suggest import near_keys
from ppdb.records import Detail, Paraphrase
from ppdb.store import Store, open_store
from ppdb.text import JAPANESE, key, language_code

_TEXTS, _SCORES, _TAGS, _WEIGHT = range(4)


def open(path: StrPath | None = None) -> "Database":
    """Open a database read-only and memory-mapped.

    Without a path this is `$PPDB_PATH`, else the user's data folder, where each language is answered by the
    oldest database that holds it.
    """
    if path is not None:
        return Database([path])
    paths = [configured] if (configured := catalog.configured_path()) else catalog.databases()
    if not paths:
        raise DatabaseError(
            f"there is no database in {catalog.data_folder()} yet; build one with: ppdb build --lang ja"
        )
    return Database(paths)


class Database:
    """What `ppdb.open()` returns. It can be shared by threads, pickled, and inherited by a fork."""

    def __init__(self, paths: list[Any]) -> None:
        self._stores: dict[str, Store] = {}
        self._paths: dict[str, Path] = {}
        for path in paths:
            store = open_store(path)
            for lang in store.meta["languages"]:
                self._stores.setdefault(lang, store)
                self._paths.setdefault(lang, Path(os.path.abspath(path)))
        self._spaced = [lang for lang in self._stores if lang != "ja"]

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        self._check_open()
        return Database, ([str(path) for path in dict.fromkeys(self._paths.values())],)

    def __repr__(self) -> str:
        return f"<ppdb.Database {', '.join(map(str, dict.fromkeys(self._paths.values())))}>"

    def close(self) -> None:
        """Let go of the file. Other objects open on it are not affected."""
        self._stores, self._spaced = {}, []

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self._paths)

    def info(self, lang: str | None = None) -> dict[str, Any]:
        """The description stored in the file that answers for a language (default: the first), and its path."""
        lang = self._held(lang or self.languages[0])
        return {"path": str(self._paths[lang]), **copy.deepcopy(self._stores[lang].meta)}

    def paraphrases(
        self,
        phrase: str,
        k: int | None = 10,
        lang: str | None = None,
        *,
        min_score: float = 0.0,
        pos: str | None = None,
        all_registers: bool = False,
    ) -> list[Paraphrase]:
        """The best `k` paraphrases (None: all that are stored), best first; `[]` for an unknown phrase.

        `pos` keeps those known to be a noun, verb, adjective, adverb or other. `all_registers` lets archaic,
        vulgar and derogatory paraphrases of a neutral phrase through.
        """
        entry = self._find(phrase, lang)[2]
        texts, scores = entry[_TEXTS], entry[_SCORES]
        if min_score or pos is not None or k is None or k < 0 or max(entry[_TAGS], default=0) >= tags.ON_REQUEST:
            chosen = _choose(entry, k, min_score, pos, all_registers)
            return [Paraphrase(texts[n], scores[n]) for n in chosen]
        # This skips the named tuple's constructor, which is Python code and would double a lookup's time.
        return list(map(tuple.__new__, repeat(Paraphrase), zip(texts[:k], scores)))

    def details(
        self,
        phrase: str,
        k: int | None = 10,
        lang: str | None = None,
        *,
        min_score: float = 0.0,
        pos: str | None = None,
        all_registers: bool = False,
    ) -> list[Detail]:
        """The same list as `paraphrases`, with each one's tags, probabilities and pivots."""
        lang, found, entry = self._find(phrase, lang)
        chosen = _choose(entry, k, min_score, pos, all_registers)
        if not chosen:
            return []
        statistical, neural, dictionary, pivots, counts = self._stores[lang].get("details", lang, found)
        return [
            Detail(
                entry[_TEXTS][n],
                entry[_SCORES][n],
                tags.names(entry[_TAGS][n], tags.PARTS_OF_SPEECH),
                tags.names(entry[_TAGS][n], tags.REGISTERS),
                float(f"{statistical[n]:.6g}"),
                float(f"{neural[n]:.6g}"),
                float(f"{dictionary[n]:.6g}"),
                tuple(pivots[n]),
                tuple(counts[n]),
            )
            for n in chosen
        ]

    def language_of(self, phrase: str) -> str:
        """The language that a lookup without `lang` uses for this phrase."""
        return self._find(phrase, None)[0]

    def phrases(self, lang: str, prefix: str = "") -> Iterator[str]:
        """A language's phrases, as normalised, in code point order."""
        lang = self._held(lang)
        return self._stores[lang].keys(lang, key(prefix, lang))

    def suggest(self, phrase: str, k: int = 5, lang: str | None = None) -> list[str]:
        """Entries spelt nearly like the phrase, or that are a part of it."""
        lang = self._find(phrase, lang)[0]
        return near_keys(self._stores[lang], lang, key(phrase, lang))[:k]

    def _store(self, lang: str) -> Store:
        return self._stores[self._held(lang)]

    def _check_open(self) -> None:
        if not self._stores:
            raise DatabaseError("this database is closed; call ppdb.open() again")

    def _held(self, lang: str) -> str:
        self._check_open()
        if (lang := language_code(lang)) not in self._stores:
            raise DatabaseError(
                f"no database here holds {lang!r}, only {', '.join(self._stores)}; "
                f"build one with: ppdb build --lang {'ja' if lang == 'en' else lang}"
            )
        return lang

    def _find(self, phrase: str, lang: str | None) -> tuple[str, str, Any]:
        """The phrase's language, key and entry; a miss has an empty entry.

        The script decides between Japanese and the rest. Of those, the language in which the phrase is best
        attested wins, among the languages of the oldest file that has it.
        """
        if not isinstance(phrase, str):
            raise InputError(f"a phrase must be a string, not {type(phrase).__name__}; decode or convert it first")
        if lang is not None:
            choices = [lang if lang in self._stores else self._held(lang)]
        elif "ja" in self._stores and not phrase.isascii() and JAPANESE.search(key(phrase, "ja")):
            choices = ["ja"]
        else:
            choices = self._spaced or [self._held("ja")]
        best: tuple[str, str, Any] | None = None
        for choice in choices:
            store, found = self._stores[choice], key(phrase, choice)
            if best and store is not self._stores[best[0]]:
                break
            entry = store.get("entries", choice, found)
            if entry and (not best or entry[_WEIGHT] > best[2][_WEIGHT]):
                best = choice, found, entry
        if not best and lang is None and "ja" in self._stores and choices != ["ja"]:
            # Japanese has words in Latin letters too, such as ＣＤ.
            found = key(phrase, "ja")
            if entry := self._stores["ja"].get("entries", "ja", found):
                return "ja", found, entry
        return best or (choices[0], "", ([], [], [], 0))


def _choose(entry: Any, k: int | None, min_score: float, pos: str | None, all_registers: bool) -> list[int]:
    """The positions in an entry that pass the filters."""
    if k is not None and k < 0:
        raise InputError(f"cannot return {k} paraphrases; give a k of 0 or more")
    wanted, barred = 0 if pos is None else tags.pos_bit(pos), 0 if all_registers else tags.ON_REQUEST
    passing = [
        n
        for n, (score, tag) in enumerate(zip(entry[_SCORES], entry[_TAGS]))
        if score >= min_score and tag & (wanted | barred) == wanted
    ]
    return passing[:k]
