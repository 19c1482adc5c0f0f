"""A database as it reads with the corrections that are saved but not yet amended into it.

They are applied to each record as it is read, so every reader sees them. Only the spellings in the files are affected:
inflecting them is left to `ppdb amend`.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, cast

from ppdb.io.own_lists import Blocked, OwnPair
from ppdb.query.lookup.database import Database
from ppdb.query.lookup.stores import Stores
from ppdb.store.additions import Addition, with_additions
from ppdb.store.corrections import ADD, BLOCK, Correction, Corrections
from ppdb.store.finding import Finder
from ppdb.store.line_language import likeliest
from ppdb.store.reader import CORRECTIONS, Store
from ppdb.store.writer import Listed
from ppdb.text import CLOSING_MARKS, OPENING_MARKS, clean

_CORRECTED = ("entries", "details", CORRECTIONS)


class Contents(NamedTuple):
    """The databases' files, and what the user's two files hold."""

    paths: list[Path]
    added: list[OwnPair]
    blocked: Blocked


class CorrectedDatabase(Database):
    def __init__(self, contents: Contents) -> None:
        super().__init__(contents.paths)
        self.contents = contents
        if contents.added or contents.blocked.pairs or contents.blocked.phrases:
            self._stores = _CorrectedStores(contents)

    def reopen(self, contents: Contents) -> None:
        """In place, so that whatever holds this database keeps its models. No other thread may be reading."""
        stores = self._stores
        CorrectedDatabase.__init__(self, contents)
        vars(stores).update(vars(self._stores))
        self._stores = stores


class _CorrectedStores(Stores):
    def __init__(self, contents: Contents) -> None:
        super().__init__(contents.paths)
        stored = Finder(dict(self.by_language))
        changes = {lang: _Changes(stored, lang, contents.blocked) for lang in self.by_language}
        for _, line in groupby(contents.added, key=lambda pair: pair.line):
            pairs = list(line)
            for lang in likeliest(stored, [*dict.fromkeys(text for pair in pairs for text in pair[:2])])[:1]:
                changes[lang].add(pairs)
        overlays = {store: cast(Store, _Overlay(store, changes)) for store in self.by_language.values()}
        for lang, store in stored.by_language.items():
            self.by_language[lang] = overlays[store]
            self._corrections[lang] = Corrections(overlays[store], lang)


class _Changes:
    """One language's corrections, by key. A block overrides an addition."""

    def __init__(self, stored: Finder[Store], lang: str, blocked: Blocked) -> None:
        self._stored, self._lang = stored, lang
        self._store = stored.by_language[lang]
        self.additions: dict[str, dict[str, Addition]] = defaultdict(dict)
        self._blocks: dict[str, list[Correction]] = defaultdict(list)
        self._blocked_pairs = {(self._entry_key(pair.phrase), self._key(pair.paraphrase)) for pair in blocked.pairs}
        self._blocked_everywhere = set(map(self._key, blocked.phrases))
        lines = [pair[:2] for pair in blocked.pairs] + [(phrase, "") for phrase in blocked.phrases]
        for phrase, paraphrase in lines:
            for key in {self._entry_key(phrase), self._key(phrase)}:
                self._blocks[key].append(Correction(BLOCK, phrase, paraphrase, ""))

    def _key(self, text: str) -> str:
        return self._stored.key(text, self._lang)

    def _entry_key(self, text: str) -> str:
        """The key that a lookup of the text finds, or would find."""
        key = self._key(text)
        return self._stored.find(text, self._lang).key or key.rstrip(CLOSING_MARKS).lstrip(OPENING_MARKS) or key

    def _is_blocked(self, key: str, other: str) -> bool:
        return other in self._blocked_everywhere or (key, other) in self._blocked_pairs

    def add(self, pairs: list[OwnPair]) -> None:
        for phrase, paraphrase, line in pairs:
            key, other = self._entry_key(phrase), self._key(paraphrase)
            if key != other and not self._is_blocked(key, other):
                correction = Correction(ADD, phrase, paraphrase, f"line {line}", other)
                self.additions[key].setdefault(other, Addition(correction, clean(paraphrase), 0, 0))

    def get(self, kind: str, key: str) -> Any:
        record = self._store.get(kind, self._lang, key) if (kind, self._lang) in self._store.tables else None
        if kind == CORRECTIONS:
            return self._corrections(key, record or ())
        entry = record if kind == "entries" else self._store.get("entries", self._lang, key)
        if key not in self.additions and not (entry and self._loses_some(key, entry[0])):
            return record
        listed = self._listed(key, entry)
        if not listed:
            return None
        columns = list(zip(*listed))
        return [*columns[:3], entry[-1] if entry else 0] if kind == "entries" else columns[3:]

    def _loses_some(self, key: str, texts: list[str]) -> bool:
        may_lose = self._blocked_everywhere or key in self._blocks
        return bool(may_lose) and any(self._is_blocked(key, self._key(text)) for text in texts)

    def _listed(self, key: str, entry: list[Any] | None) -> list[Listed]:
        stored: list[Listed] = []
        if entry:
            details = self._store.get("details", self._lang, key)
            if not details or len(details[0]) != len(entry[0]):
                raise self._store.damaged(ValueError("an entry's details are missing"))
            stored = list(map(Listed, *entry[:3], *details))
        kept = [(other, item) for item in stored if not self._is_blocked(key, other := self._key(item.text))]
        if key in self.additions:
            return with_additions(self._stored, self._lang, self._store.cut, kept, self.additions[key])
        return [item for _, item in kept]

    def _corrections(self, key: str, record: Any) -> list[Correction]:
        """The database's own too, but for an addition that is now blocked."""
        stored = (Correction(*fields) for fields in record)
        kept = [one for one in stored if one.action != ADD or not self._is_blocked(key, one.added_key)]
        return [*(one.correction for one in self.additions.get(key, {}).values()), *self._blocks.get(key, ()), *kept]

    def keys(self, prefix: str, kind: str) -> Iterator[str]:
        stored = self._store.keys(self._lang, prefix, kind) if (kind, self._lang) in self._store.tables else iter(())
        own = self.additions.keys() | self._blocks if kind == CORRECTIONS else self.additions
        new = sorted(key for key in own if key.startswith(prefix))
        return (key for key, _ in groupby(heapq.merge(stored, new))) if new else stored


class _Overlay:
    """Stands in for a `Store`."""

    def __init__(self, store: Store, changes: dict[str, _Changes]) -> None:
        self._store, self._changes = store, changes
        self.tables = {*store.tables, *((CORRECTIONS, lang) for lang in store.meta["languages"])}
        # These two are read in every lookup.
        self.meta, self.cut = store.meta, store.cut

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)

    def get(self, kind: str, lang: str, key: str) -> Any:
        return self._changes[lang].get(kind, key) if kind in _CORRECTED else self._store.get(kind, lang, key)

    def keys(self, lang: str, prefix: str = "", kind: str = "entries") -> Iterator[str]:
        return self._changes[lang].keys(prefix, kind) if kind in _CORRECTED else self._store.keys(lang, prefix, kind)
