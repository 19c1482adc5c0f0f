"""Where no list knows a language's function words, its commonest words in the database are taken for them."""

import heapq
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from ppdb.lang import Language, language
from ppdb.lang.libraries import COMMONEST
from ppdb.query.lookup.database import Database, stores_of
from ppdb.query.lookup.stores import Stores
from ppdb.store.reader import Store

# A small database would lose all its words, so no more than one in this many is taken.
_ONE_IN = 10
# Finding them reads every entry, so it is done once for each open file.
_FOUND: WeakKeyDictionary[Store, dict[str, frozenset[str]]] = WeakKeyDictionary()


def known_stretches(db: Database, text: str, lang: str, unlisted_too: bool = False) -> set[tuple[int, int]]:
    """Where the text has a phrase of the database, or with `unlisted_too` any word, other than one of those words."""
    known = language(lang)
    barred = frozenset() if known.has_full_lists or known.function_words else _commonest(stores_of(db), lang)
    phrases = {(match.start, match.end): match.phrase for match in db.find(text, lang)}
    if unlisted_too:
        phrases = {span: known.key(text[slice(*span)]) for span in _words(text, known)} | phrases
    return {span for span, phrase in phrases.items() if phrase not in barred}


def _words(text: str, known: Language) -> Iterator[tuple[int, int]]:
    """Those that are in use, since a model can only guess at a misspelling or a name."""
    end = 0
    for word in known.tokenize(text).words if not known.space else [text[slice(*unit)] for unit in known.units(text)]:
        if (start := text.find(word, end)) >= 0:
            end = start + len(word)
            if len(word) > 1 and word.isalpha() and known.frequency(known.key(word)):
                yield start, end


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
