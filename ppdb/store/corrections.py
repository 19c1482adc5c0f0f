"""The corrections that a database records. Its entries already hold them; this is for asking about any pair."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgpack

from ppdb.store.reader import CORRECTIONS, Store

ADD, BLOCK = "add", "block"
# In the description that a full export carries: the records of each language.
CARRIED = "records"
_CACHED_KEYS = 1 << 12


class Correction(NamedTuple):
    """A line of a user's file. It is stored under the key of `phrase`, and of each of its forms."""

    action: str
    # As the file has them. A phrase that is blocked from every list has an empty `paraphrase`.
    phrase: str
    paraphrase: str
    # Such as "add.tsv, line 3".
    place: str
    # The key of the paraphrase that is added, in the form that it has under this key.
    added_key: str = ""
    # It is under the key of an inflected form, or of another spelling.
    is_form: bool = False

    @property
    def is_first_side(self) -> bool:
        """Of a blocked pair's two sides, this is true for one."""
        return self.action == ADD or not self.paraphrase or self.phrase < self.paraphrase

    @property
    def reason(self) -> str:
        """Why a pair that it holds for is listed, or isn't."""
        done = "added" if self.action == ADD else "blocked" if self.paraphrase else "blocked from every list"
        return f"{done} by {self.place}" + (f", as a form of {self}" if self.is_form else "")

    def fields(self) -> dict[str, str]:
        """What a user is shown of it as JSON."""
        return {"action": self.action, "phrase": self.phrase, "paraphrase": self.paraphrase, "place": self.place}

    def __str__(self) -> str:
        sign = "=>" if self.action == ADD else "<=>"
        return f"{self.phrase} {sign} {self.paraphrase}" if self.paraphrase else self.phrase


class Corrections:
    """One language's corrections, by the keys of phrases. It is false if there are none."""

    def __init__(self, store: Store, lang: str) -> None:
        self._store = store
        self._lang = lang
        self.of_key: Callable[[str], list[Correction]] = lru_cache(_CACHED_KEYS)(self._read)

    def __bool__(self) -> bool:
        return (CORRECTIONS, self._lang) in self._store.tables

    def _read(self, key: str) -> list[Correction]:
        stored = self._store.get(CORRECTIONS, self._lang, key) if self else None
        return [Correction(*fields) for fields in stored or ()]

    def items(self) -> Iterator[tuple[str, list[Correction]]]:
        for key in self._store.keys(self._lang, kind=CORRECTIONS) if self else ():
            yield key, self._read(key)

    def given(self) -> Iterator[Correction]:
        """The lines as the user gave them, in the order of their keys. A blocked pair comes once."""
        for _, found in self.items():
            yield from (one for one in found if not one.is_form and one.is_first_side)

    def of_pair(self, phrase_key: str, paraphrase_key: str) -> Correction | None:
        return deciding(self.of_key(phrase_key), self.of_key(paraphrase_key), paraphrase_key)

    def is_added(self, phrase_key: str, paraphrase_key: str) -> bool:
        found = self.of_pair(phrase_key, paraphrase_key)
        return found is not None and found.action == ADD

    def is_blocked(self, phrase_key: str, paraphrase_key: str) -> bool:
        """As a pair, in any of its forms, or because the paraphrase is blocked from every list."""
        found = self.of_pair(phrase_key, paraphrase_key)
        return found is not None and found.action == BLOCK


def deciding(of_phrase: list[Correction], of_paraphrase: list[Correction], paraphrase_key: str) -> Correction | None:
    """The correction that holds for a pair. An addition that a block overrides is never stored, so it comes first."""
    added = next((one for one in of_phrase if one.action == ADD and one.added_key == paraphrase_key), None)
    return added or next(blocking(of_phrase, of_paraphrase), None)


def blocking(of_phrase: list[Correction], of_paraphrase: list[Correction]) -> Iterator[Correction]:
    """A blocked pair is stored from both sides, so any form of one side meets any form of the other."""
    for one in of_paraphrase:
        if one.action != BLOCK:
            continue
        if not one.paraphrase:
            yield one
        for own in of_phrase:
            if own.action == BLOCK and (own.phrase, own.paraphrase) == (one.paraphrase, one.phrase):
                yield own._replace(is_form=own.is_form or one.is_form)


def packed(by_key: Mapping[str, Sequence[Sequence[Any]]]) -> list[tuple[bytes, bytes]]:
    """The items of a language's table, in key order."""
    return sorted((key.encode(), msgpack.packb(found)) for key, found in by_key.items())


def loaded(store: Store) -> dict[str, Any]:
    """The description of the corrections with all their records, for a full export. Its lists can't be restored."""
    records = {lang: dict(Corrections(store, lang).items()) for lang in store.meta[CORRECTIONS]["languages"]}
    return store.meta[CORRECTIONS] | {"is_permanent": True, CARRIED: records}


def unloaded(meta: dict[str, Any], languages: list[str]) -> tuple[dict[str, Any], dict[str, list[tuple[bytes, bytes]]]]:
    """A description without the records that an export put in it, and those of `languages` as their tables' items."""
    described = dict(meta.get(CORRECTIONS, {}))
    records = described.pop(CARRIED, {})
    tables = {lang: packed(records[lang]) for lang in languages if lang in records and lang in described["languages"]}
    meta = {name: value for name, value in meta.items() if name != CORRECTIONS}
    if tables:
        meta[CORRECTIONS] = described | {"languages": {lang: described["languages"][lang] for lang in tables}}
    return meta, tables


def summary(counts: Mapping[str, int]) -> str:
    """Of one language, from a database's description."""
    return (
        f"pairs added: {counts['added']:,}; pairs blocked: {counts['blocked']:,}; "
        f"phrases blocked: {counts['blocked_phrases']:,}; entries changed: {counts['entries']:,}"
    )
