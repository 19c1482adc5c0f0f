"""The corrections that a database records. Its entries already hold them; this is for asking about any pair."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ppdb.store.reader import CORRECTIONS, Store

ADD, BLOCK = "add", "block"
_CACHED_KEYS = 1 << 12


class Correction(NamedTuple):
    """A line of a user's file. It is stored under the key of `phrase`, and of each of its forms."""

    action: str
    # As the file has them. A phrase that is blocked from every list has an empty `paraphrase`.
    phrase: str
    paraphrase: str
    # The file's name and the line's number, as in "add.tsv:3".
    place: str
    # The key of the paraphrase that is added, in the form that it has under this key.
    added_key: str = ""
    # It is under the key of an inflected form, or of another spelling.
    is_form: bool = False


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
    """The correction that holds for a pair, given those of its two keys. A block that overrides an addition has
    already removed it, so an addition comes first."""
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
