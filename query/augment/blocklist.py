"""The edits that the user has forbidden: to this augmenter, or in the database with `ppdb amend`."""

from collections.abc import Sequence
from typing import NamedTuple

from ppdb.lang import key
from ppdb.query.lookup.database import Database, stores_of


class _Keys(NamedTuple):
    pairs: set[tuple[str, str]]
    phrases: set[str]


class Blocklist:
    """Each of `pairs` goes one way. `phrases` are never put in."""

    def __init__(self, db: Database, pairs: Sequence[tuple[str, str]], phrases: Sequence[str]) -> None:
        self._db = db
        self._pairs, self._phrases = pairs, phrases
        # Each language has its own keys.
        self._keys: dict[str, _Keys] = {}

    def has(self, phrase: str, paraphrase: str, lang: str) -> bool:
        pairs, phrases = self._keys_in(lang)
        other = _unspaced_key(paraphrase, lang)
        if other in phrases or (_unspaced_key(phrase, lang), other) in pairs:
            return True
        stores = stores_of(self._db)
        corrections = stores.corrections(lang)
        return bool(corrections) and corrections.is_blocked(stores.key(phrase, lang), stores.key(paraphrase, lang))

    def _keys_in(self, lang: str) -> _Keys:
        if lang not in self._keys:
            pairs = {(_unspaced_key(phrase, lang), _unspaced_key(other, lang)) for phrase, other in self._pairs}
            self._keys[lang] = _Keys(pairs, {_unspaced_key(phrase, lang) for phrase in self._phrases})
        return self._keys[lang]


def _unspaced_key(text: str, lang: str) -> str:
    return key(text, lang).replace(" ", "")
