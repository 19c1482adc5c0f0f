"""The commonest entries that begin with what has been typed."""

import heapq
from itertools import islice
from typing import NamedTuple

from ppdb.lang import language
from ppdb.query.lookup.stores import Stores

# Keys are cheap to read and entries are not, and a common phrase is nearly always one of the shortest.
_MOST_KEYS, _MOST_ENTRIES = 50_000, 500


class Completion(NamedTuple):
    key: str
    lang: str
    is_exact: bool
    weight: int


def complete(stores: Stores, prefix: str, lang: str | None, count: int) -> list[Completion]:
    """Without `lang`, they are of every language. An entry that is the prefix itself comes first."""
    languages = [stores.held(lang)] if lang else list(stores.by_language)
    found = [one for code in languages for one in _in_language(stores, prefix, code)]
    best: dict[str, Completion] = {}
    for one in sorted(found, key=lambda one: (not one.is_exact, -one.weight, len(one.key))):
        best.setdefault(one.key, one)
    return list(best.values())[:count]


def _in_language(stores: Stores, prefix: str, lang: str) -> list[Completion]:
    start = stores.key(prefix, lang)
    if not start:
        return []
    if prefix[-1].isspace():
        start += language(lang).space
    keys = heapq.nsmallest(_MOST_ENTRIES, islice(stores.store(lang).keys(lang, start), _MOST_KEYS), key=len)
    entries = ((key, stores.entry(lang, key)) for key in keys)
    return [Completion(key, lang, key == start, entry.weight) for key, entry in entries if entry.texts]
