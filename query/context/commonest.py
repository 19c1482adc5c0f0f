"""Where no list knows a language's function words, its commonest words in the database are taken for them."""

import heapq
from weakref import WeakKeyDictionary

from ppdb.lang import language
from ppdb.lang.libraries import COMMONEST
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.lookup.stores import Stores
from ppdb.store.reader import Store

# A small database would lose all its words, so no more than one in this many is taken.
_ONE_IN = 10
# Finding them reads every entry, so it is done once for each open file.
_FOUND: WeakKeyDictionary[Store, dict[str, frozenset[str]]] = WeakKeyDictionary()


def known_stretches(db: Database, text: str, lang: str) -> set[tuple[int, int]]:
    """Where the text has a phrase of the database, other than one of those words."""
    known = language(lang)
    barred = frozenset() if known.has_full_lists or known.function_words else _commonest(stores_of(db), lang)
    return {(match.start, match.end) for match in db.find(text, lang) if match.phrase not in barred}


def _commonest(stores: Stores, lang: str) -> frozenset[str]:
    store = stores.store(lang)
    by_language = _FOUND.setdefault(store, {})
    if lang not in by_language:
        weights = {key: stores.entry(lang, key).weight for key in store.keys(lang, "") if " " not in key}
        count = min(COMMONEST, len(weights) // _ONE_IN)
        # A tie with the next word doesn't count, since a glossary's words all have one weight.
        next_weight = min(heapq.nlargest(count + 1, weights.values()), default=0)
        by_language[lang] = frozenset(key for key, weight in weights.items() if weight > next_weight)
    return by_language[lang]
